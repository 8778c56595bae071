// The young collection.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fathom::vm {

// Which objects are promoted, beside those that do not fit among the survivors.
struct Tenuring {
  // Those that have survived this often.
  uint32_t age = 0;
  // Also all that old objects reach. What only a stack reaches is spared: it is apt to die next, and would
  // then keep alive whatever had been stored in it.
  bool is_eager = false;
};

// Copies the live young objects, and leaves eden empty. The world is stopped. Returns how many bytes of the
// earlier survivors were still alive.
size_t Scavenge(Tenuring tenuring);

}  // namespace fathom::vm
