// Hardware faults: those that stand for a null check, and crashes.
#pragma once

#include "absl/strings/string_view.h"

namespace fathom::vm {

// A fault that is not the VM's goes to the handler that was there before. If there was none, it is a crash.
void InstallFaultHandlers();

// Prints the reason with the Java and native stacks, and aborts.
[[noreturn]] void Fatal(absl::string_view reason);

}  // namespace fathom::vm
