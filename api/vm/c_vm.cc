#include "fathom/c_vm.h"

#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>

#include "absl/container/fixed_array.h"
#include "absl/strings/strip.h"
#include "api/c_error.h"
#include "fathom/vm.h"

struct FathomVm {
  fathom::Vm vm;
};

struct FathomMethod {
  fathom::AnyMethod method;
  std::string letters;
};

struct FathomObject {
  fathom::Object object;
};

namespace fathom {
namespace {

Object ObjectOf(const FathomObject* handle) { return handle == nullptr ? Object() : handle->object; }
FathomObject* HandleOf(const Object& object) { return object.is_null() ? nullptr : new FathomObject{object}; }

VmValue FromC(char letter, FathomVmValue value) {
  if (letter == 'L') return {0, ObjectOf(value.object)};
  return {static_cast<uint64_t>(value.j), {}};  // The narrower members are its low bytes.
}

FathomVmValue ToC(char letter, const VmValue& value) {
  return letter == 'L' ? FathomVmValue{.object = HandleOf(value.object)}
                       : FathomVmValue{.j = static_cast<int64_t>(value.bits)};
}

FathomError* Deliver(const absl::StatusOr<Object>& made, FathomObject** handle) {
  *handle = HandleOf(made.value_or(Object()));
  return ToCError(made.status());
}

absl::Status TakeStatus(FathomError* error) {
  absl::string_view message = fathom_error_message(error);
  const char* thrown = fathom_error_thrown_class(error);
  if (thrown != nullptr && absl::ConsumePrefix(&message, thrown)) absl::ConsumePrefix(&message, ": ");
  absl::Status status = thrown != nullptr ? ThrownError(thrown, message) : absl::UnknownError(message);
  fathom_error_free(error);
  return status;
}

absl::StatusOr<VmValue> CallNative(FathomNative function, void* context, const std::string& letters,
                                   std::span<const VmValue> arguments) {
  absl::FixedArray<FathomVmValue> converted(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) converted[i] = ToC(letters[i], arguments[i]);
  FathomVmValue result = {.j = 0};
  FathomError* error = function(context, converted.data(), &result);
  VmValue value = FromC(letters.back(), result);
  FathomObject* returned = letters.back() == 'L' ? result.object : nullptr;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (letters[i] == 'L' && converted[i].object != returned) delete converted[i].object;
  }
  delete returned;
  if (error != nullptr) return TakeStatus(error);
  return value;
}

}  // namespace
}  // namespace fathom

using fathom::ObjectOf;
using fathom::ToCError;

FathomError* fathom_vm_create(const char* jdk, const char* const* options, size_t option_count,
                              FathomVm** vm) {
  absl::StatusOr<fathom::Vm> created =
      fathom::Vm::Create({.options = {options, options + option_count}, .jdk = jdk == nullptr ? "" : jdk});
  *vm = nullptr;
  if (!created.ok()) return ToCError(created.status());
  *vm = new FathomVm{*std::move(created)};
  return nullptr;
}

FathomError* fathom_vm_add_to_class_path(FathomVm* vm, const char* path) {
  return ToCError(vm->vm.AddToClassPath(path));
}

FathomError* fathom_vm_find(FathomVm* vm, const char* method, FathomMethod** found) {
  const absl::StatusOr<fathom::AnyMethod> any = vm->vm.FindAny(method);
  *found = any.ok() ? new FathomMethod{*any, any->Letters()} : nullptr;
  return ToCError(any.status());
}

void fathom_vm_free(FathomVm* vm) { delete vm; }

FathomError* fathom_method_call(const FathomMethod* method, const FathomVmValue* arguments,
                                size_t argument_count, FathomVmValue* result) {
  absl::FixedArray<fathom::VmValue> converted(argument_count);
  // With any other count the call fails, and says so.
  if (argument_count + 1 == method->letters.size()) {
    for (size_t i = 0; i < argument_count; ++i) {
      converted[i] = fathom::FromC(method->letters[i], arguments[i]);
    }
  }
  const absl::StatusOr<fathom::VmValue> value = method->method.Call(converted);
  if (value.ok() && result != nullptr) *result = fathom::ToC(method->letters.back(), *value);
  return ToCError(value.status());
}

void fathom_method_free(FathomMethod* method) { delete method; }

FathomError* fathom_vm_bind(FathomVm* vm, const FathomMethod* method, FathomNative function, void* context) {
  return ToCError(vm->vm.BindAny(method->method,
                                 std::bind_front(fathom::CallNative, function, context, method->letters)));
}

FathomError* fathom_error_new_thrown(const char* class_name, const char* message) {
  return ToCError(fathom::ThrownError(class_name, absl::NullSafeStringView(message)));
}

FathomError* fathom_string_new(const char* text, size_t size, FathomObject** string) {
  return fathom::Deliver(fathom::Object::NewString({text, size}), string);
}

FathomError* fathom_object_to_string(const FathomObject* object, char** text, size_t* size) {
  *text = nullptr;
  const absl::StatusOr<std::string> result = ObjectOf(object).ToString();
  if (!result.ok()) return ToCError(result.status());
  *text = static_cast<char*>(std::malloc(result->size() + 1));
  if (*text == nullptr) return ToCError(absl::ResourceExhaustedError("out of memory"));
  std::memcpy(*text, result->c_str(), result->size() + 1);
  if (size != nullptr) *size = result->size();
  return nullptr;
}

void fathom_object_free(FathomObject* object) { delete object; }

FathomError* fathom_array_new(char element, size_t length, const void* elements, FathomObject** array) {
  return fathom::Deliver(fathom::Object::NewArray(element, length, elements), array);
}

FathomError* fathom_array_length(const FathomObject* array, size_t* length) {
  const absl::StatusOr<size_t> result = ObjectOf(array).ArrayLength();
  *length = result.value_or(0);
  return ToCError(result.status());
}

FathomError* fathom_array_read(const FathomObject* array, char element, size_t start, size_t count,
                               void* to) {
  return ToCError(ObjectOf(array).ReadArray(element, start, count, to));
}

FathomError* fathom_array_write(const FathomObject* array, char element, size_t start, size_t count,
                                const void* from) {
  return ToCError(ObjectOf(array).WriteArray(element, start, count, from));
}
