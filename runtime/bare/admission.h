// Decides whether a method can run on the bare host, before any of it is compiled.
#pragma once

#include "absl/status/status.h"
#include "runtime/bare/bare_host.h"

namespace fathom::bare {

// Checks and verifies a method that C++ is to call, and all that it may call in turn. A refusal is
// kUnimplemented, and names the bytecode, the reason and the chain of calls.
absl::Status Admit(BareHost& host, Method& root);

}  // namespace fathom::bare
