// The life of the VM in a command that inspects classes.
#pragma once

#include <functional>

#include "absl/status/statusor.h"
#include "tools/cli/classes.h"
#include "tools/cli/invocation.h"

namespace fathom::cli {

// Boots the VM, runs the warm-up program if there is one, then `work`, and ends the process with its status.
// It returns only if it could not get as far as the VM.
absl::StatusOr<int> RunInVm(const Invocation& invocation,
                            const std::function<absl::StatusOr<int>(const Classes&)>& work);

}  // namespace fathom::cli
