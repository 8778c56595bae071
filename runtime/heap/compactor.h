// The full collection.
#pragma once

#include <cstdint>

namespace fathom::vm {

// Slides every live object to the start of the old generation, and unloads dead classes and code. The world
// is stopped. See ReferenceProcessor for `soft_lifetime`.
void Compact(int64_t soft_lifetime);

}  // namespace fathom::vm
