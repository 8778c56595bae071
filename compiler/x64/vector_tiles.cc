// The tiles of vector and mask nodes.
#include "compiler/x64/matcher.h"

namespace fathom::x64 {

std::span<const Tile> VectorTiles() { return {}; }

}  // namespace fathom::x64
