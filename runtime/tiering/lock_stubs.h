// The fast paths of locking and unlocking, which compiled code reaches as runtime calls. They do in machine
// code what monitor.cc does when it need not wait, and preserve every register.
#pragma once

#include "compiler/host/runtime_call.h"

namespace fathom::vm {

// Puts one in front of the stub of kLock or kUnlock. False if the code cache has no room.
bool AddFastPathOfLocks(host::RuntimeCall call);

}  // namespace fathom::vm
