#include "fathom/c_api.h"

#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/fixed_array.h"
#include "absl/strings/str_cat.h"
#include "api/c_error.h"
#include "compiler/bytecode/descriptor.h"
#include "fathom/jit.h"

struct FathomError {
  std::string message;
  std::optional<std::string> thrown_class;
};

struct FathomJit {
  fathom::Jit jit;
};

struct FathomFunction {
  fathom::AnyFunction function;
  std::string descriptor;
  // Each has the parameter's kind and, for an array, its element's.
  std::vector<fathom::Value> parameters;
};

namespace fathom {
namespace {

Value FromC(const Value& parameter, const FathomValue& argument) {
  switch (parameter.kind) {
    case JavaKind::kLong: return argument.j;
    case JavaKind::kFloat: return argument.f;
    case JavaKind::kDouble: return argument.d;
    case JavaKind::kReference: break;
    default: return argument.i;
  }
  if (argument.array.data == nullptr && argument.array.length == SIZE_MAX) return nullptr;
  Value array = parameter;
  array.data = argument.array.data;
  array.length = argument.array.length;
  return array;
}

FathomValue ToC(const Value& value) {
  FathomValue result{};
  if (value.kind == JavaKind::kReference) {
    result.array = {value.data, value.is_array() ? value.length : SIZE_MAX};
  } else {
    result.j = static_cast<int64_t>(value.bits);  // The narrower members are its low bytes.
  }
  return result;
}

}  // namespace

FathomError* ToCError(const absl::Status& status) {
  return status.ok() ? nullptr : new FathomError{std::string(status.message()), ThrownClass(status)};
}

}  // namespace fathom

using fathom::ToCError;

const char* fathom_error_message(const FathomError* error) { return error->message.c_str(); }
const char* fathom_error_thrown_class(const FathomError* error) {
  return error->thrown_class.has_value() ? error->thrown_class->c_str() : nullptr;
}
void fathom_error_free(FathomError* error) { delete error; }

FathomError* fathom_jit_create(const char* const* options, size_t option_count, FathomJit** jit) {
  absl::StatusOr<fathom::Jit> created = fathom::Jit::Create({options, options + option_count});
  *jit = created.ok() ? new FathomJit{std::move(*created)} : nullptr;
  return ToCError(created.status());
}

FathomError* fathom_jit_define(FathomJit* jit, const void* class_bytes, size_t size) {
  return ToCError(jit->jit.Define({static_cast<const uint8_t*>(class_bytes), size}));
}

FathomError* fathom_jit_define_file(FathomJit* jit, const char* path) {
  return ToCError(jit->jit.DefineFile(path));
}

FathomError* fathom_jit_compile(FathomJit* jit, const char* method, FathomFunction** function) {
  *function = nullptr;
  const absl::StatusOr<fathom::AnyFunction> compiled = jit->jit.CompileAny(method);
  if (!compiled.ok()) return ToCError(compiled.status());
  *function = new FathomFunction{*compiled, std::string(compiled->descriptor()), {}};
  for (absl::string_view type : fathom::bytecode::Parameters(compiled->descriptor())) {
    fathom::Value& parameter = (*function)->parameters.emplace_back();
    parameter.kind = fathom::KindOfDescriptor(type[0]);
    if (type[0] == '[') parameter.element = fathom::KindOfDescriptor(type[1]);
  }
  return nullptr;
}

void fathom_jit_free(FathomJit* jit) { delete jit; }

const char* fathom_function_descriptor(const FathomFunction* function) {
  return function->descriptor.c_str();
}

FathomError* fathom_function_call(const FathomFunction* function, const FathomValue* arguments,
                                  size_t argument_count, FathomValue* result) {
  // With the wrong count, the values stay empty and Call reports it.
  absl::FixedArray<fathom::Value, 8> values(argument_count);
  for (size_t i = 0; argument_count == function->parameters.size() && i < argument_count; ++i) {
    values[i] = fathom::FromC(function->parameters[i], arguments[i]);
  }
  const absl::StatusOr<fathom::Value> value = function->function.Call({values.data(), values.size()});
  if (value.ok() && result != nullptr) *result = fathom::ToC(*value);
  return ToCError(value.status());
}

void fathom_function_free(FathomFunction* function) { delete function; }
