// The forms of allocation that only compiled code's runtime needs.
#pragma once

#include <cstdint>

#include "runtime/heap/object.h"

namespace fathom::vm {

class Thread;

// An instance, or an array of `length`. It neither fails nor stops for the collector, but may overdraw the
// heap, so it is only for small objects.
Ref AllocateWithoutCollecting(Thread* thread, Class* klass, int32_t length);

}  // namespace fathom::vm
