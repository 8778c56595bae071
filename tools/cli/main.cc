// The `fathom` program.
#include <malloc.h>

#include <string>
#include <vector>

#include "compiler/support/status_macros.h"
#include "tools/cli/commands.h"
#include "tools/cli/invocation.h"
#include "tools/cli/io.h"

namespace fathom::cli {
namespace {

absl::StatusOr<int> Dispatch(std::span<const std::string> arguments) {
  if (!arguments.empty() && arguments[0] == "run") return RunCommand(arguments.subspan(1));
  ASSIGN_OR_RETURN(const Invocation invocation, ParseInvocation(arguments));
  return invocation.command == nullptr ? 0 : invocation.command(invocation);
}

}  // namespace
}  // namespace fathom::cli

int main(int argc, char** argv) {
  // Left alone, glibc grows a thread's heap a page at a time, with a system call for each.
  constexpr int kHeapStep = 4 << 20;
  mallopt(M_TOP_PAD, kHeapStep);
  mallopt(M_MMAP_THRESHOLD, kHeapStep);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  return fathom::cli::ExitStatusOf(fathom::cli::Dispatch(arguments));
}
