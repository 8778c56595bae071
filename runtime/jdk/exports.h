// The JDK's native libraries import their VM from a shared object called libjvm.so. Unless the process
// already holds one of that name, the loader finds HotSpot's.
#pragma once

#include "absl/status/status.h"

namespace fathom::vm {

// Loads, once, a libjvm.so whose symbols are this VM's functions. It must precede any library of the JDK.
absl::Status PublishExports();

}  // namespace fathom::vm
