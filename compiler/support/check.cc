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
struct Abandoned {
  absl::Status why;
};

thread_local int recoverable_depth = 0;

}  // namespace

void FailInvariant(const char* file, int line, const char* what) {
  Abandon(absl::InternalError(absl::StrCat("internal error at ", file, ":", line, ": ", what)));
}

void Abandon(const absl::Status& why) {
  if (recoverable_depth > 0) throw Abandoned{why};
  std::fprintf(stderr, "fathom: %s\n", std::string(why.message()).c_str());
  std::abort();
}

absl::Status RunRecoverably(absl::FunctionRef<void()> work) {
  ++recoverable_depth;
  const absl::Cleanup leave = [] { --recoverable_depth; };
  try {
    work();
    return absl::OkStatus();
  } catch (const Abandoned& abandoned) {
    return abandoned.why;
  }
}

}  // namespace fathom
