// What the VM prints as it dies. docs/internals/runtime.md describes it.
#pragma once

#include <csignal>

#include "runtime/threads/signal_context.h"

namespace fathom::vm {

// Prints the report to the standard error, and aborts.
[[noreturn]] void ReportCrash(const siginfo_t& info, SignalContext context);

}  // namespace fathom::vm
