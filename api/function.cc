#include "fathom/function.h"

#include "compiler/support/status_macros.h"
#include "runtime/bare/function.h"

namespace fathom {

AnyFunction::AnyFunction(bare::Function function)
    : function_(std::make_shared<const bare::Function>(std::move(function))), entry_(function_->entry()) {}

absl::StatusOr<Value> AnyFunction::Call(std::span<const Value> arguments) const {
  ASSIGN_OR_RETURN(const bare::Outcome outcome, function_->Call(arguments));
  if (outcome.exception.has_value()) return ErrorOf(*outcome.exception);
  return outcome.value;
}

absl::Status AnyFunction::ErrorOf(const bare::Exception& exception) {
  return ThrownError(exception.class_name, exception.message);
}

absl::Status AnyFunction::UnusableArray() const { return function_->UnusableArray(); }
absl::string_view AnyFunction::descriptor() const { return function_->method().descriptor; }
std::span<const uint8_t> AnyFunction::code() const { return function_->code(); }

}  // namespace fathom
