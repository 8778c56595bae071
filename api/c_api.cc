#include "fathom/c_api.h"

#include <algorithm>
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
  static constexpr size_t kFewParameters = 8;

  const fathom::bare::Entry& entry() const { return function.entry_; }
  FathomError* ErrorOf(const fathom::bare::Exception& thrown) const {
    return fathom::ToCError(fathom::AnyFunction::ErrorOf(thrown));
  }

  fathom::AnyFunction function;
  std::string descriptor;
  // Each has the parameter's kind and, for an array, its element's.
  std::vector<fathom::Value> parameters;
  fathom::JavaKind result;
  // It has few parameters, whatever fills one's member of a FathomValue suits it, and it returns no array.
  bool is_plain;
};

namespace fathom {
namespace {

[[gnu::always_inline]] inline Value FromC(const Value& parameter, const FathomValue& argument) {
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

bool IsPlain(const FathomFunction& function) {
  const auto needs_no_check = [](const Value& parameter) {
    return parameter.kind == JavaKind::kReference ? parameter.element < JavaKind::kReference
                                                  : parameter.kind >= JavaKind::kInt;
  };
  return function.parameters.size() <= FathomFunction::kFewParameters &&
         function.result != JavaKind::kReference && std::ranges::all_of(function.parameters, needs_no_check);
}

// It takes any call, and says what is wrong with one.
[[gnu::noinline]] FathomError* CallWithChecks(const FathomFunction& function,
                                              std::span<const FathomValue> arguments, FathomValue* result) {
  // With the wrong count, the values stay empty and Call reports it.
  absl::FixedArray<Value, FathomFunction::kFewParameters> values(arguments.size());
  for (size_t i = 0; arguments.size() == function.parameters.size() && i < arguments.size(); ++i) {
    values[i] = FromC(function.parameters[i], arguments[i]);
  }
  const absl::StatusOr<Value> value = function.function.Call({values.data(), values.size()});
  if (value.ok() && result != nullptr) *result = ToC(*value);
  return ToCError(value.status());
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
  *function = new FathomFunction{*compiled,
                                 std::string(compiled->descriptor()),
                                 {},
                                 fathom::bytecode::ReturnKind(compiled->descriptor()),
                                 false};
  for (absl::string_view type : fathom::bytecode::Parameters(compiled->descriptor())) {
    fathom::Value& parameter = (*function)->parameters.emplace_back();
    parameter.kind = fathom::KindOfDescriptor(type[0]);
    if (type[0] == '[') parameter.element = fathom::KindOfDescriptor(type[1]);
  }
  (*function)->is_plain = fathom::IsPlain(**function);
  return nullptr;
}

void fathom_jit_free(FathomJit* jit) { delete jit; }

const char* fathom_function_descriptor(const FathomFunction* function) {
  return function->descriptor.c_str();
}

FathomError* fathom_function_call(const FathomFunction* function, const FathomValue* arguments,
                                  size_t argument_count, FathomValue* result) {
  namespace bare = fathom::bare;
  const auto call_with_checks = [&] {
    return fathom::CallWithChecks(*function, {arguments, argument_count}, result);
  };
  if (!function->is_plain || argument_count != function->parameters.size()) return call_with_checks();
  bare::CallFrame frame;
  uint64_t stack[FathomFunction::kFewParameters];
  bare::ArraySlot arrays[FathomFunction::kFewParameters];
  bare::FrameWriter writer(frame, stack, arrays, function->entry().array_classes);
  for (size_t i = 0; i < argument_count; ++i) {
    if (!writer.Add(fathom::FromC(function->parameters[i], arguments[i]))) return call_with_checks();
  }
  bare::ResultRegisters registers;
  if (const auto thrown = bare::Enter(function->entry(), frame, registers)) return function->ErrorOf(*thrown);
  if (result != nullptr) {
    *result = fathom::ToC(function->result == fathom::JavaKind::kVoid ? fathom::Value()
                                                                      : registers.As(function->result));
  }
  return nullptr;
}

void fathom_function_free(FathomFunction* function) { delete function; }
