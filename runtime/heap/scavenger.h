// The young collection.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fathom::vm {

// Copies the live young objects, and leaves eden empty. One that has survived `tenuring_age` times, or does
// not fit among the survivors, is promoted. The world is stopped. Returns how many bytes of the earlier
// survivors were still alive.
size_t Scavenge(uint32_t tenuring_age);

}  // namespace fathom::vm
