// Files and the terminal. Results go to standard output, and all else to standard error.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace fathom::cli {

// To standard output if the path is empty or "-".
absl::Status WriteResult(const std::string& path, absl::string_view contents);

// "fathom: MESSAGE".
void Report(absl::string_view message);

// Reports an error, if there is one. The compiler's own faults exit with 1, and the user's with 2.
int ExitStatusOf(const absl::StatusOr<int>& result);

}  // namespace fathom::cli
