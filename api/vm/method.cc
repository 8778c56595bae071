// Finding and calling Java's methods.
#include "api/vm/method.h"

#include <algorithm>
#include <memory>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/vm/entry.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/support/status_macros.h"
#include "compiler/support/suggest.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/jdk/natives/classes.h"
#include "runtime/jdk/well_known.h"

namespace fathom {
namespace {

using internal::InVm;
using internal::ObjectAccess;
using internal::TakeError;

// The descriptors of its arguments and result, as the embedder sees them.
std::vector<std::string> TypesOf(const vm::Method& method) {
  const std::string self = bytecode::DescriptorOfClass(method.holder->name);
  std::vector<std::string> types;
  if (!method.is_static && !method.is_constructor()) types.push_back(self);
  for (const absl::string_view type : bytecode::Parameters(method.descriptor)) types.emplace_back(type);
  types.emplace_back(method.is_constructor() ? self : bytecode::ReturnType(method.descriptor));
  return types;
}

bool Fits(const vm::Method& method, const std::vector<std::string>& wanted) {
  return wanted.empty() ||
         std::ranges::equal(wanted, TypesOf(method), [](const std::string& want, const std::string& type) {
           return want.empty() ? KindOfDescriptor(type[0]) == JavaKind::kReference : want == type;
         });
}

// Its own and those that it inherits, but for bridges and those that are overridden.
std::vector<vm::Method*> MethodsOf(vm::Class* klass) {
  std::vector<vm::Method*> methods;
  const auto add_from = [&](vm::Class* holder) {
    for (vm::Method& method : holder->methods) {
      const bool is_overridden = std::ranges::any_of(methods, [&](const vm::Method* own) {
        return own->name == method.name && own->descriptor == method.descriptor;
      });
      if (!is_overridden && !method.is_class_initializer() && (holder == klass || !method.is_constructor())) {
        methods.push_back(&method);
      }
    }
  };
  for (vm::Class* holder = klass; holder != nullptr; holder = holder->superclass()) add_from(holder);
  for (const host::Class* holder : klass->interfaces) add_from(vm::Class::From(holder));
  return methods;
}

absl::StatusOr<vm::Method*> Choose(vm::Class* klass, absl::string_view name, absl::string_view descriptor,
                                   const std::vector<std::string>& types) {
  std::vector<std::string> other_names;
  std::vector<std::string> overloads;
  std::vector<vm::Method*> fitting;
  for (vm::Method* method : MethodsOf(klass)) {
    if (method->name != name) {
      other_names.emplace_back(method->name);
      continue;
    }
    overloads.push_back(absl::StrCat(method->name, method->descriptor));
    if (absl::StartsWith(method->descriptor, descriptor) && Fits(*method, types)) fitting.push_back(method);
  }
  if (fitting.size() > 1) {
    std::erase_if(fitting, [](const vm::Method* method) { return method->Is(bytecode::kAccBridge); });
  }
  if (fitting.size() == 1) return fitting[0];

  const std::string subject = absl::StrCat(klass->ExternalName(), "::", name);
  if (overloads.empty()) {
    return absl::NotFoundError(
        absl::StrCat("no method ", subject, DidYouMean(NearMatches(name, other_names))));
  }
  return absl::InvalidArgumentError(
      absl::StrCat(subject, fitting.empty() ? " has no overload of that signature" : " is ambiguous",
                   "; it has ", absl::StrJoin(overloads, ", ")));
}

vm::Class* LoadApplicationClass(vm::Thread* thread, absl::string_view name) {
  const vm::Value loader = vm::CallStatic(thread, vm::known_classes.class_loader, "getSystemClassLoader",
                                          "()Ljava/lang/ClassLoader;");
  return thread->has_exception() ? nullptr : vm::LoadClass(thread, vm::ClassLoader::Of(loader.AsRef()), name);
}

}  // namespace

absl::StatusOr<vm::Value> ToJava(const VmValue& value, const VmType& type) {
  if (SlotCount(type.kind) == 2) return vm::Value::FromBits(value.bits);
  if (type.kind != JavaKind::kReference) {
    return vm::Value(vm::Narrow(type.kind, static_cast<int32_t>(value.bits)));
  }
  const vm::Ref object = ObjectAccess::Unwrap(value.object);
  if (object && !object.klass()->IsSubtypeOf(type.klass)) {
    return absl::InvalidArgumentError(
        absl::StrCat("a ", object.klass()->ExternalName(), " is not a ", type.klass->ExternalName()));
  }
  return vm::Value(object);
}

VmValue FromJava(vm::Value value, JavaKind kind) {
  if (kind == JavaKind::kReference) return {0, ObjectAccess::Wrap(value.AsRef())};
  return {value.bits, {}};
}

absl::StatusOr<AnyMethod> Vm::FindAs(absl::string_view method, const std::vector<std::string>& types) const {
  ASSIGN_OR_RETURN(const bytecode::MethodName name, bytecode::MethodName::Parse(method));
  return InVm([&](vm::Thread* thread) -> absl::StatusOr<AnyMethod> {
    vm::Class* klass = LoadApplicationClass(thread, name.holder);
    if (klass == nullptr || !vm::LinkClass(thread, klass)) return TakeError(thread);
    auto record = std::make_shared<AnyMethod::Record>();
    ASSIGN_OR_RETURN(record->method,
                     Choose(klass, name.name == "new" ? "<init>" : name.name, name.descriptor, types));
    for (const std::string& type : TypesOf(*record->method)) {
      VmType& parameter = record->parameters.emplace_back(VmType{KindOfDescriptor(type[0])});
      if (parameter.kind != JavaKind::kReference) continue;
      parameter.klass = vm::LoadClass(thread, record->method->owner()->loader, bytecode::ClassNameOf(type));
      if (parameter.klass == nullptr) return TakeError(thread);
    }
    record->result = record->parameters.back();
    record->parameters.pop_back();
    return AnyMethod(std::move(record));
  });
}

absl::StatusOr<VmValue> AnyMethod::Call(std::span<const VmValue> arguments) const {
  vm::Method* method = record_->method;
  if (arguments.size() != record_->parameters.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat(method->PrettyName(), " takes ", record_->parameters.size(), " arguments"));
  }
  return InVm([&](vm::Thread* thread) -> absl::StatusOr<VmValue> {
    if (!vm::Initialize(thread, method->owner())) return TakeError(thread);
    absl::InlinedVector<vm::Value, 8> values;
    vm::Handle constructed;
    if (method->is_constructor()) {
      constructed = thread->NewHandle(vm::AllocateUnconstructed(thread, method->owner()->mirror));
      if (constructed.is_null()) return TakeError(thread);
      values.push_back(constructed);
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      ASSIGN_OR_RETURN(values.emplace_back(), ToJava(arguments[i], record_->parameters[i]));
    }
    const vm::Value result =
        method->is_static ? vm::CallJava(thread, method, values) : vm::CallVirtual(thread, method, values);
    if (thread->has_exception()) return TakeError(thread);
    return FromJava(constructed.is_null() ? result : constructed, record_->result.kind);
  });
}

std::string AnyMethod::Letters() const {
  std::string letters;
  for (const VmType& parameter : record_->parameters) letters += DescriptorLetter(parameter.kind);
  return letters + DescriptorLetter(record_->result.kind);
}

}  // namespace fathom
