// A mirror holds an array of its class's names, and then of each method's name and descriptor. Threads may
// race to fill it, since the strings are interned.
#include "runtime/classes/frame_names.h"

#include "compiler/support/check.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/module.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {
namespace {

constexpr int32_t kFirstMethod = static_cast<int32_t>(ClassName::kModuleVersion) + 1;

Ref NamesOf(const Class* klass) { return klass->mirror.GetRef(known_fields.mirror_trace_names); }

Ref Kept(const Class* klass, int32_t index) {
  const Ref names = NamesOf(klass);
  return names ? names.GetElement<Ref>(index) : nullptr;
}

Ref Keep(Thread* thread, const Class* klass, int32_t index, absl::string_view text) {
  if (thread->has_exception()) return nullptr;
  if (!NamesOf(klass)) {
    const auto count = static_cast<int32_t>(kFirstMethod + 2 * klass->methods.size());
    const Ref names = AllocateArray(thread, known_classes.object_array, count);
    if (!names) return nullptr;
    klass->mirror.SetRef(known_fields.mirror_trace_names, names);
  }
  const Ref name = InternString(thread, text);
  NamesOf(klass).SetElement<Ref>(index, name);
  return name;
}

Ref NameAt(Thread* thread, const Class* klass, int32_t index, absl::string_view text) {
  if (text.empty()) return nullptr;
  const Ref kept = Kept(klass, index);
  return kept ? kept : Keep(thread, klass, index, text);
}

// What the VM makes up has no frames.
int32_t IndexOf(const Method* method) {
  const auto slot = static_cast<size_t>(method - method->owner()->methods.data());
  FATHOM_CHECK(slot < method->owner()->methods.size());
  return static_cast<int32_t>(kFirstMethod + 2 * slot);
}

}  // namespace

Ref NameOf(Thread* thread, const Class* klass, ClassName which) {
  const auto index = static_cast<int32_t>(which);
  switch (which) {
    case ClassName::kSourceFile: return NameAt(thread, klass, index, klass->file->source_file);
    case ClassName::kModule: return NameAt(thread, klass, index, klass->module()->name);
    case ClassName::kModuleVersion: return NameAt(thread, klass, index, klass->module()->version);
    case ClassName::kClass: break;
  }
  const Ref kept = Kept(klass, index);
  return kept ? kept : Keep(thread, klass, index, klass->ExternalName());
}

Ref NameOf(Thread* thread, const Method* method) {
  return NameAt(thread, method->owner(), IndexOf(method), method->name);
}

Ref DescriptorOf(Thread* thread, const Method* method) {
  return NameAt(thread, method->owner(), IndexOf(method) + 1, method->descriptor);
}

}  // namespace fathom::vm
