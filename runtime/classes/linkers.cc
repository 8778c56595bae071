#include "runtime/classes/linkers.h"

#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/support/check.h"
#include "runtime/classes/class_builder.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/dispatch.h"
#include "runtime/jdk/well_known.h"

namespace fathom::vm {
namespace {

using host::Linker;

absl::string_view Erase(absl::string_view type) {
  const JavaKind kind = KindOfDescriptor(type[0]);
  if (kind == JavaKind::kReference) return "Ljava/lang/Object;";
  return kind < JavaKind::kInt ? "I" : type;
}

std::string EraseDescriptor(absl::string_view descriptor) {
  std::string erased = "(";
  for (absl::string_view type : bytecode::Parameters(descriptor)) absl::StrAppend(&erased, Erase(type));
  absl::StrAppend(&erased, ")", Erase(bytecode::ReturnType(descriptor)));
  return erased;
}

}  // namespace

Linker LinkerNamed(absl::string_view name) {
  if (name == "invokeBasic") return Linker::kInvokeBasic;
  if (name == "linkToStatic") return Linker::kLinkToStatic;
  if (name == "linkToSpecial") return Linker::kLinkToSpecial;
  if (name == "linkToVirtual") return Linker::kLinkToVirtual;
  if (name == "linkToInterface") return Linker::kLinkToInterface;
  return Linker::kNone;
}

Method* LinkerMethod(Method* declared, absl::string_view descriptor) {
  static auto* const methods = new absl::flat_hash_map<std::string, Method*>;
  const std::string erased = EraseDescriptor(descriptor);
  const std::lock_guard lock(MetadataLock());
  Method*& method = (*methods)[absl::StrCat(declared->name, erased)];
  if (method == nullptr) {
    const uint16_t access_flags = (declared->access_flags & ~bytecode::kAccVarargs) | bytecode::kAccSynthetic;
    method =
        BuildSyntheticMethod(declared->owner(), declared->name, erased, access_flags, MethodKind::kLinker);
    method->linker = LinkerNamed(declared->name);
  }
  return method;
}

Method* MethodOfMemberName(Ref member_name) {
  const Ref resolved = member_name.GetRef(known_fields.member_name_method);
  return resolved ? Method::At(resolved.Get<uint32_t>(known_fields.resolved_method_target)) : nullptr;
}

Method* TargetOfLinker(const Method* linker, Ref first, Ref last) {
  if (linker->linker == Linker::kLinkToStatic) return MethodOfMemberName(last);
  if (!first) return nullptr;
  switch (linker->linker) {
    case Linker::kInvokeBasic:
      return MethodOfMemberName(
          first.GetRef(known_fields.method_handle_form).GetRef(known_fields.lambda_form_entry));
    case Linker::kLinkToSpecial: return MethodOfMemberName(last);
    case Linker::kLinkToVirtual:
      return first.klass()->VirtualMethodAt(last.Get<int32_t>(known_fields.member_name_index));
    case Linker::kLinkToInterface:
      return InterfaceMethodAt(first.klass(), last.Get<uint32_t>(known_fields.member_name_index));
    default: FATHOM_UNREACHABLE();
  }
}

}  // namespace fathom::vm
