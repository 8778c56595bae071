// The VM's side of compiler/host/runtime_calls.inc.
#pragma once

#include "runtime/tiering/stubs.h"

namespace fathom::vm {

void HandleRuntimeCall(Thread* thread, RuntimeStubFrame* stub);

}  // namespace fathom::vm
