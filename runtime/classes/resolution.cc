#include "runtime/classes/resolution.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/access.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/dispatch.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/loader_constraints.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {
namespace {

using bytecode::Bytecode;

Method* LookUpInClasses(Class* klass, absl::string_view name, absl::string_view descriptor) {
  const uint32_t hash = HashSignature(name, descriptor);
  for (Class* owner = klass; owner != nullptr; owner = owner->superclass()) {
    for (Method& method : owner->methods) {
      if (method.signature_hash != hash || method.name != name || method.descriptor != descriptor) continue;
      // An interface has only the public instance methods of Object.
      const bool is_inherited =
          !klass->is_interface || owner == klass || (method.Is(bytecode::kAccPublic) && !method.is_static);
      return is_inherited ? &method : nullptr;
    }
  }
  return nullptr;
}

// The one default method if there is just one, else any.
Method* LookUpInInterfaces(Class* klass, absl::string_view name, absl::string_view descriptor) {
  const auto methods = MostSpecificInterfaceMethods(klass, name, descriptor);
  const auto concrete =
      std::find_if(methods.begin(), methods.end(), [](Method* method) { return !method->is_abstract; });
  if (concrete != methods.end()) return *concrete;
  return methods.empty() ? nullptr : methods[0];
}

Method* LookUpInstanceMethod(Class* klass, absl::string_view name, absl::string_view descriptor) {
  Method* method = LookUpInClasses(klass, name, descriptor);
  while (method != nullptr && method->is_static) {
    method = LookUpInClasses(method->owner()->superclass(), name, descriptor);
  }
  return method != nullptr ? method : LookUpInInterfaces(klass, name, descriptor);
}

std::string Quoted(const MemberQuery& query) {
  return absl::StrCat("'", bytecode::PrettyMethod(query.klass->ExternalName(), query.name, query.descriptor),
                      "'");
}

const char* AccessWord(uint16_t access_flags) {
  if ((access_flags & bytecode::kAccProtected) != 0) return "protected ";
  return (access_flags & bytecode::kAccPrivate) != 0 ? "private " : "";
}

// `describe` names the member for a message.
bool CheckAccess(Thread* thread, const MemberQuery& query, Class* holder, uint16_t access_flags,
                 absl::FunctionRef<std::string()> describe) {
  if (query.accessor == nullptr || !query.checks_access) return true;
  if (CanAccessMember(thread, query.accessor, query.klass, holder, access_flags)) return true;
  if (thread != nullptr && thread->has_exception()) return false;
  return Refuse(thread, kIllegalAccessError, [&] {
    std::string message = absl::StrFormat("class %s tried to access %s (%s)", query.accessor->ExternalName(),
                                          describe(), DescribeOrigins(query.accessor, holder));
    if ((access_flags & bytecode::kAccPrivate) != 0) {
      absl::StrAppend(&message, DescribeNestFailure(query.accessor), DescribeNestFailure(holder));
    }
    return message;
  });
}

bool CheckConstraints(Thread* thread, const MemberQuery& query, Class* holder, absl::string_view member_kind,
                      absl::FunctionRef<std::string()> describe) {
  if (query.accessor == nullptr || !query.checks_constraints) return true;
  Class* accessor = query.accessor;
  const absl::string_view type = ImposeConstraints(query.descriptor, accessor->loader, holder->loader);
  if (type.empty()) return true;
  return Refuse(thread, kLinkageError, [&] {
    return absl::StrFormat(
        "loader constraint violation: when resolving %s %s the class loader %s of the current class, %s, and "
        "the "
        "class loader %s for the %s's defining class, %s, have different Class objects for the type %s used "
        "in the "
        "signature (%s; %s)",
        member_kind, describe(), accessor->loader->Describe(), accessor->name, holder->loader->Describe(),
        member_kind, holder->name, type, DescribeOrigin(accessor, /*with_parent_loader=*/true),
        DescribeOrigin(holder, /*with_parent_loader=*/true));
  });
}

bool IsDirectSuperinterface(const Class* klass, const Class* interface) {
  const auto& direct = klass->direct_interfaces;
  return std::find(direct.begin(), direct.end(), interface) != direct.end();
}

// JVMS 6.5, invokespecial.
Method* SelectSpecial(Thread* thread, const MemberQuery& query, Method* resolved) {
  Class* current = query.accessor;
  Class* start = query.klass;
  if (resolved->is_constructor()) {
    if (resolved->owner() == start) return resolved;
    return Refuse(thread, kNoSuchMethodError, [&] { return Quoted(query); });
  }
  Method* selected = resolved;
  if (current != nullptr && current != start) {
    if (start->is_interface && !current->is_magic_accessor && !IsDirectSuperinterface(current, start)) {
      return Refuse(thread, kIncompatibleClassChangeError, [&] {
        return absl::StrFormat("Interface method reference: %s, is in an indirect superinterface of %s",
                               Quoted(query), current->ExternalName());
      });
    }
    if (!start->is_interface && current->IsSubtypeOf(start)) {
      start = current->superclass();
      selected = LookUpInstanceMethod(start, query.name, query.descriptor);
    }
  }
  if (selected->owner() != start && selected->owner()->is_interface &&
      Select(start, selected).error == SelectionError::kConflict) {
    if (thread != nullptr) ThrowSelectionError(thread, start, selected);
    return nullptr;
  }
  if (!selected->is_abstract) return selected;
  return Refuse(thread, kAbstractMethodError, [&] { return Quoted(query); });
}

}  // namespace

Field* LookUpField(Class* klass, absl::string_view name, absl::string_view descriptor) {
  Field* field = klass->DeclaredField(name, descriptor);
  if (field != nullptr && !field->is_injected()) return field;
  for (Class* interface : klass->direct_interfaces) {
    if (Field* constant = LookUpField(interface, name, descriptor)) return constant;
  }
  return klass->super == nullptr ? nullptr : LookUpField(klass->superclass(), name, descriptor);
}

Method* LookUpMethod(Class* klass, absl::string_view name, absl::string_view descriptor) {
  Method* method = LookUpInClasses(klass, name, descriptor);
  return method != nullptr ? method : LookUpInInterfaces(klass, name, descriptor);
}

Field* ResolveField(Thread* thread, const MemberQuery& query) {
  Field* field = LookUpField(query.klass, query.name, query.descriptor);
  if (field == nullptr) return Refuse(thread, kNoSuchFieldError, [&] { return std::string(query.name); });
  Class* holder = field->owner();
  const auto for_access = [&] {
    return absl::StrCat(AccessWord(field->access_flags), "field ", holder->ExternalName(), ".", field->name);
  };
  const auto for_constraints = [&] { return absl::StrCat("\"", field->name, "\""); };
  return CheckAccess(thread, query, holder, field->access_flags, for_access) &&
                 CheckConstraints(thread, query, holder, "field", for_constraints)
             ? field
             : nullptr;
}

Method* ResolveMethod(Thread* thread, const MemberQuery& query, Bytecode op, bool is_interface_reference) {
  if (query.klass->is_interface != is_interface_reference) {
    return Refuse(thread, kIncompatibleClassChangeError, [&] {
      if (op == Bytecode::kInvokestatic || op == Bytecode::kInvokespecial) {
        return absl::StrCat("Method ", Quoted(query), " must be ", is_interface_reference ? "" : "Interface",
                            "Methodref constant");
      }
      return is_interface_reference
                 ? absl::StrCat("Found class ", query.klass->ExternalName(), ", but interface was expected")
                 : absl::StrCat("Found interface ", query.klass->ExternalName(), ", but class was expected");
    });
  }
  Method* method = LookUpPolymorphicMethod(query.klass, query.name);
  if (method == nullptr) method = LookUpMethod(query.klass, query.name, query.descriptor);
  if (method == nullptr) return Refuse(thread, kNoSuchMethodError, [&] { return Quoted(query); });

  Class* holder = method->owner();
  const bool is_array_clone = query.klass->is_array() && method->name == "clone";
  const uint16_t access_flags = is_array_clone ? uint16_t{bytecode::kAccPublic} : method->access_flags;
  const auto for_access = [&] {
    return absl::StrCat(method->is_abstract ? "abstract " : "", AccessWord(access_flags), "method '",
                        method->PrettyName(), "'");
  };
  if (!CheckAccess(thread, query, holder, access_flags, for_access)) return nullptr;
  if (IsSignaturePolymorphic(method)) return method;
  return CheckConstraints(thread, query, holder, "method", [&] { return Quoted(query); }) ? method : nullptr;
}

Method* LinkInvocation(Thread* thread, Bytecode op, const MemberQuery& query, Method* resolved) {
  if (resolved->is_static != (op == Bytecode::kInvokestatic)) {
    return Refuse(thread, kIncompatibleClassChangeError, [&] {
      if (op == Bytecode::kInvokestatic) return "Expected static method " + Quoted(query);
      return (op == Bytecode::kInvokevirtual ? "Expecting non-static method "
                                             : "Expected instance not static method ") +
             Quoted(query);
    });
  }
  if (op != Bytecode::kInvokespecial || IsSignaturePolymorphic(resolved)) return resolved;
  return SelectSpecial(thread, query, resolved);
}

Method* LookUpPolymorphicMethod(Class* klass, absl::string_view name) {
  if (klass != known_classes.method_handle && klass != known_classes.var_handle) return nullptr;
  Method* method = klass->DeclaredMethod(name);
  return method != nullptr && IsSignaturePolymorphic(method) ? method : nullptr;
}

bool IsSignaturePolymorphic(const Method* method) {
  return method->is_native && method->Is(bytecode::kAccVarargs) &&
         (method->holder == known_classes.method_handle || method->holder == known_classes.var_handle);
}

}  // namespace fathom::vm
