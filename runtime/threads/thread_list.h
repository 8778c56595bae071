// The attached threads. Joining and leaving wait for any stop of the world to end.
#pragma once

#include "runtime/threads/thread.h"

namespace fathom::vm {

// Both are called in the safe state.
void AddThread(Thread* thread);
void RemoveThread(Thread* thread);

void SetCurrentThread(Thread* thread);

}  // namespace fathom::vm
