// The fields and methods of instructions. A pool entry remembers its member; what depends on the instruction
// is checked for each one.
#include <optional>
#include <string>

#include "absl/strings/str_format.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "runtime/classes/constant_resolution.h"
#include "runtime/classes/dispatch.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/linkers.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/pool_entry.h"
#include "runtime/heap/metadata_space.h"
#include "runtime/jdk/invoke_upcalls.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {
namespace {

using bytecode::Bytecode;
using bytecode::Instruction;

// The member that `resolve` finds. A failure is not remembered: nothing can make it succeed later but a class
// that becomes accessible.
template <typename Member, typename Resolve>
Member* ResolveMemberOnce(Thread* thread, Class* context, int pool_index, Resolve resolve) {
  PoolEntry& entry = context->pool_entries[pool_index];
  if (!entry.is_resolved()) {
    const Member* member = resolve();
    if (member == nullptr || !entry.Settle(thread, context, member)) return nullptr;
  }
  return FromLowAddress<Member>(entry.target);
}

bool CheckFinalUpdate(Thread* thread, const Method* method, const Field* field) {
  const Class* current = method->owner();
  const auto refuse = [&](absl::string_view from) -> bool {
    return Refuse(thread, kIllegalAccessError, [&] {
      return absl::StrFormat("Update to %s final field %s.%s attempted from a different %s",
                             field->is_static ? "static" : "non-static", field->owner()->ExternalName(),
                             field->name, from);
    });
  };
  if (field->owner() != current) {
    return refuse(absl::StrFormat("class (%s) than the field's declaring class", current->ExternalName()));
  }
  const absl::string_view initializer = field->is_static ? "<clinit>" : "<init>";
  if (current->file->major_version < 53 || method->name == initializer) return true;
  return refuse(absl::StrFormat("method (%s) than the initializer method %s ", method->name, initializer));
}

// `find` asks the JDK for the adapter.
std::optional<CallSiteLink> LinkAdapter(Thread* thread, Class* context, PoolEntry& entry,
                                        absl::FunctionRef<Adapter()> find) {
  if (!entry.is_resolved()) {
    if (thread == nullptr || entry.RepeatFailure(thread)) return std::nullopt;
    const HandleScope scope(thread);
    const Adapter adapter = find();
    if (adapter.method != nullptr) {
      context->space().DependOn(adapter.method->owner()->space());
      Initialize(thread, adapter.method->owner());
    }
    if (!entry.Settle(thread, context, adapter.method, *adapter.appendix)) return std::nullopt;
  }
  return CallSiteLink{entry.method(), entry.method()->owner(), entry.object ? &entry.object : nullptr};
}

}  // namespace

Field* ResolveFieldSite(Thread* thread, Method* method, int bci) {
  const Instruction instruction(method->code->bytes, bci);
  const int index = instruction.pool_index();
  Class* context = method->owner();
  Field* field = ResolveMemberOnce<Field>(thread, context, index, [&] {
    const MemberQuery query = QueryAt(thread, context, index);
    return query.klass == nullptr ? nullptr : ResolveField(thread, query);
  });
  if (field == nullptr) return nullptr;

  const Bytecode op = instruction.op();
  const bool wants_static = op == Bytecode::kGetstatic || op == Bytecode::kPutstatic;
  if (field->is_static != wants_static) {
    return Refuse(thread, kIncompatibleClassChangeError, [&] {
      return absl::StrFormat("Expected %s field %s.%s", wants_static ? "static" : "non-static",
                             QueryAt(thread, context, index).klass->ExternalName(), field->name);
    });
  }
  const bool is_update = op == Bytecode::kPutfield || op == Bytecode::kPutstatic;
  return is_update && field->is_final && !CheckFinalUpdate(thread, method, field) ? nullptr : field;
}

std::optional<CallSiteLink> ResolveCallSite(Thread* thread, Method* method, int bci) {
  const Instruction instruction(method->code->bytes, bci);
  const int index = instruction.pool_index();
  Class* context = method->owner();
  if (instruction.op() == Bytecode::kInvokedynamic) {
    return LinkAdapter(thread, context, DynamicSiteEntry(method, bci),
                       [&] { return LinkDynamicCall(thread, context, index); });
  }
  const MemberQuery query = QueryAt(thread, context, index);
  if (query.klass == nullptr) return std::nullopt;
  const bool is_interface_reference = context->file->pool.tag(index) == bytecode::Tag::kInterfaceMethodref;
  const auto resolve = [&] { return ResolveMethod(thread, query, instruction.op(), is_interface_reference); };

  // The entry of a signature-polymorphic method holds not the method but what stands for it.
  const bool is_polymorphic = LookUpPolymorphicMethod(query.klass, query.name) != nullptr;
  Method* resolved = is_polymorphic ? resolve() : ResolveMemberOnce<Method>(thread, context, index, resolve);
  Method* target = resolved == nullptr ? nullptr : LinkInvocation(thread, instruction.op(), query, resolved);
  if (target == nullptr) return std::nullopt;
  if (is_polymorphic && LinkerNamed(query.name) == host::Linker::kNone) {
    return LinkAdapter(thread, context, context->pool_entries[index],
                       [&] { return LinkInvoker(thread, context, target, query.descriptor); });
  }
  if (is_polymorphic) {
    target = ResolveMemberOnce<Method>(thread, context, index,
                                       [&] { return LinkerMethod(target, query.descriptor); });
  }
  const bool needs_selector = instruction.op() != Bytecode::kInvokespecial && !target->is_statically_bound &&
                              target->vtable_offset == 0;
  const auto selector_of = instruction.op() == Bytecode::kInvokevirtual ? VirtualSelectorOf : SelectorOf;
  return CallSiteLink{target, query.klass, nullptr, needs_selector ? selector_of(target) : 0};
}

}  // namespace fathom::vm
