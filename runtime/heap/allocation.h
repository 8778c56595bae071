// Allocation where the collector cannot run: in deoptimization, and in making an error.
#pragma once

#include <cstdint>

#include "runtime/heap/object.h"

namespace fathom::vm {

class Thread;

// An instance, or an array of `length`. It neither fails nor stops for the collector, but may overdraw the
// heap, so it is only for small objects.
Ref AllocateWithoutCollecting(Thread* thread, Class* klass, int32_t length);

// For a caller that is about to allocate so, and may do that without end. False if the heap is full.
bool CollectIfEdenIsSpent(Thread* thread);

}  // namespace fathom::vm
