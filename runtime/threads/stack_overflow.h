// The reserve that lets a method with @ReservedStackAccess finish. The JDK puts that on the steps of its
// locks, which an overflow halfway would leave held by nobody.
#pragma once

#include <cstddef>

#include "runtime/threads/thread.h"

namespace fathom::vm {

// How far beyond its limit each of a thread's two stacks may then grow.
inline constexpr ptrdiff_t kReservedStackSize = 16 << 10;

// Whether such a method is among the thread's innermost frames.
bool MayUseReservedStack(Thread* thread);

}  // namespace fathom::vm
