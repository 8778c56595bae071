// The commands of the `fathom` program. docs/commands.md describes them.
#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "tools/cli/invocation.h"

namespace fathom::cli {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;

absl::StatusOr<int> RunCommand(std::span<const std::string> arguments);

absl::StatusOr<int> CallCommand(const Invocation& invocation);
absl::StatusOr<int> GraphCommand(const Invocation& invocation);
absl::StatusOr<int> AsmCommand(const Invocation& invocation);
absl::StatusOr<int> ExplainCommand(const Invocation& invocation);
absl::StatusOr<int> OptCommand(const Invocation& invocation);
absl::StatusOr<int> CompileCommand(const Invocation& invocation);
absl::StatusOr<int> ReplayCommand(const Invocation& invocation);
absl::StatusOr<int> IntrinsicsCommand(const Invocation& invocation);
absl::StatusOr<int> BenchCommand(const Invocation& invocation);
absl::StatusOr<int> NodesCommand(const Invocation& invocation);
absl::StatusOr<int> OptionsCommand(const Invocation& invocation);

}  // namespace fathom::cli
