// Linking (JVMS 5.4) and initialization (JVMS 5.5). Each returns false with an exception pending.
#pragma once

#include "runtime/classes/class.h"

namespace fathom::vm {

// Verifies the class and its supertypes, and imposes the loader constraints of its overriding methods.
bool LinkClass(Thread* thread, Class* klass);

bool InitializeSlowly(Thread* thread, Class* klass);

// On success the class is initialized, or this very thread is initializing it.
inline bool Initialize(Thread* thread, Class* klass) {
  return klass->is_initialized.load(std::memory_order_acquire) || InitializeSlowly(thread, klass);
}

}  // namespace fathom::vm
