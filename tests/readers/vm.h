// The VM that the targets share. It interprets, and compiles only when they ask.
#pragma once

#include "absl/status/status.h"
#include "compiler/host/tier.h"
#include "runtime/classes/method.h"
#include "runtime/threads/thread.h"

namespace fathom::testing {

inline constexpr char kPrograms[] = "tests/conformance/programs.jar";

// Boots it on the first call.
vm::Thread* VmThread();

// Only an internal error is a fault.
inline absl::Status FaultIn(const absl::Status& status) {
  return absl::IsInternal(status) ? status : absl::OkStatus();
}

// With the checkers on.
absl::Status FaultInCompiling(vm::Method& method, host::Tier tier);

}  // namespace fathom::testing
