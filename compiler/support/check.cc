#include "compiler/support/check.h"

#include <cstdio>
#include <cstdlib>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "compiler/support/recovery.h"

namespace fathom {
namespace {

// The one C++ exception in Fathom. It never leaves RunRecoverably.
struct BrokenInvariant {
  std::string message;
};

thread_local int recoverable_depth = 0;

}  // namespace

void FailInvariant(const char* file, int line, const char* what) {
  const std::string message = absl::StrCat("internal error at ", file, ":", line, ": ", what);
  if (recoverable_depth > 0) throw BrokenInvariant{message};
  std::fprintf(stderr, "fathom: %s\n", message.c_str());
  std::abort();
}

absl::Status RunRecoverably(absl::FunctionRef<void()> work) {
  ++recoverable_depth;
  const absl::Cleanup leave = [] { --recoverable_depth; };
  try {
    work();
    return absl::OkStatus();
  } catch (const BrokenInvariant& broken) {
    return absl::InternalError(broken.message);
  }
}

}  // namespace fathom
