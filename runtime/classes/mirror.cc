#include "runtime/classes/mirror.h"

#include <string>
#include <vector>

#include "compiler/bytecode/descriptor.h"
#include "compiler/support/check.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/field_layout.h"
#include "runtime/classes/hierarchy.h"
#include "runtime/classes/loading.h"
#include "runtime/classes/package_access.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {
namespace {

Ref primitive_mirrors[kJavaKindCount];

std::vector<Class*>& ClassesAwaitingMirrors() {
  static auto* const classes = new std::vector<Class*>;
  return *classes;
}

bool CanCreateMirrors() { return !PrimitiveMirror(JavaKind::kVoid).is_null(); }

void AssignModule(Class* klass, Ref module) {
  for (; klass != nullptr; klass = Class::At(klass->array_class)) {
    klass->mirror.SetRef(known_fields.mirror_module, module);
  }
}

}  // namespace

bool CreateMirror(Thread* thread, Class* klass) {
  if (!CanCreateMirrors()) {
    ClassesAwaitingMirrors().push_back(klass);
    return true;
  }
  const StaticFieldsSize statics = LayOutStaticFields(klass, known_classes.mirror->instance_size);
  const Ref mirror = AllocateMirror(thread, known_classes.mirror, statics.bytes, statics.references);
  if (!mirror) return false;
  mirror.Set<uint32_t>(kMirrorClassOffset, klass->address());
  mirror.SetRef(known_fields.mirror_loader, klass->loader->object);
  mirror.SetRef(known_fields.mirror_module, klass->module()->object);
  if (klass->is_array()) {
    const Class* component = klass->component_class();
    mirror.SetRef(known_fields.mirror_component,
                  component != nullptr ? component->mirror : PrimitiveMirror(klass->element_kind));
  }
  klass->space().SetRoot(klass->mirror, mirror);
  return true;
}

void CreateFirstMirrors(Thread* thread) {
  for (int kind = 0; kind < kJavaKindCount; ++kind) {
    if (static_cast<JavaKind>(kind) == JavaKind::kReference) continue;
    ClassLoader::Boot()->space->SetRoot(primitive_mirrors[kind],
                                        AllocateMirror(thread, known_classes.mirror, 0, 0));
  }
  for (Class* klass : ClassesAwaitingMirrors()) FATHOM_CHECK(CreateMirror(thread, klass));
}

void AssignModuleToMirrors(Module* module) {
  ForEachClass([&](Class* klass) {
    if (klass->module() == module) AssignModule(klass, module->object);
  });
  if (module != Module::JavaBase()) return;
  for (int kind = 0; kind < kJavaKindCount; ++kind) {
    if (primitive_mirrors[kind]) primitive_mirrors[kind].SetRef(known_fields.mirror_module, module->object);
    if (kind < static_cast<int>(JavaKind::kReference)) {
      AssignModule(PrimitiveArrayClass(static_cast<JavaKind>(kind)), module->object);
    }
  }
}

JavaKind MirroredKind(Ref mirror) {
  if (MirroredClass(mirror) != nullptr) return JavaKind::kReference;
  int kind = 0;
  while (primitive_mirrors[kind] != mirror) ++kind;
  return static_cast<JavaKind>(kind);
}

Ref PrimitiveMirror(JavaKind kind) { return primitive_mirrors[static_cast<int>(kind)]; }

std::string DescriptorOfMirror(Ref mirror) {
  if (const Class* klass = MirroredClass(mirror)) return bytecode::DescriptorOfClass(klass->name);
  return {DescriptorLetter(MirroredKind(mirror))};
}

Ref LoadMirror(Thread* thread, absl::string_view descriptor, Class* context) {
  const JavaKind kind = KindOfDescriptor(descriptor[0]);
  if (kind != JavaKind::kReference) return PrimitiveMirror(kind);
  const Class* klass = LoadClassFor(thread, context, bytecode::ClassNameOf(descriptor));
  return klass == nullptr ? Ref() : klass->mirror;
}

Ref LoadParameterMirrors(Thread* thread, absl::string_view method_descriptor, Class* context) {
  const HandleScope scope(thread);
  const Handle mirrors = thread->NewHandle(
      AllocateArray(thread, known_classes.mirror_array, bytecode::ParameterCount(method_descriptor)));
  if (mirrors.is_null()) return nullptr;
  int32_t index = 0;
  for (absl::string_view type : bytecode::Parameters(method_descriptor)) {
    const Ref mirror = LoadMirror(thread, type, context);
    if (!mirror) return nullptr;
    mirrors->SetElement<Ref>(index++, mirror);
  }
  return *mirrors;
}

}  // namespace fathom::vm
