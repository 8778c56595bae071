#include "tools/cli/io.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "compiler/support/files.h"
#include "tools/cli/commands.h"

namespace fathom::cli {

absl::Status WriteResult(const std::string& path, absl::string_view contents) {
  if (!path.empty() && path != "-") return WriteFile(path, contents);
  const bool is_written =
      std::fwrite(contents.data(), 1, contents.size(), stdout) == contents.size() && std::fflush(stdout) == 0;
  // A reader such as `head` may stop early.
  if (is_written || errno == EPIPE) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("cannot write to standard output: ", std::strerror(errno)));
}

void Report(absl::string_view message) { absl::FPrintF(stderr, "fathom: %s\n", message); }

int ExitStatusOf(const absl::StatusOr<int>& result) {
  if (result.ok()) return *result;
  Report(result.status().message());
  return absl::IsInternal(result.status()) ? kExitFailure : kExitUsage;
}

}  // namespace fathom::cli
