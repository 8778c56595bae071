// Runs another program, with no shell between.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace fathom {

struct ProgramResult {
  // 128 and the signal's number, if one ended it.
  int exit_status;
  std::string output;
  std::string errors;
};

// Looks the program up on the path. It is killed once it has used `cpu_seconds`.
absl::StatusOr<ProgramResult> RunProgram(std::vector<std::string> command, absl::string_view input,
                                         int cpu_seconds);

}  // namespace fathom
