// Survives a broken invariant in work that can be abandoned whole, such as one compilation.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace fathom {

// If a FATHOM_CHECK fails inside `work`, the stack is unwound to here, and the result is a kInternal error.
absl::Status RunRecoverably(absl::FunctionRef<void()> work);

// Unwinds in the same way, and makes `why` the result. Outside RunRecoverably it ends the process.
[[noreturn]] void Abandon(const absl::Status& why);

}  // namespace fathom
