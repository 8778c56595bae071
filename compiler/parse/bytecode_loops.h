// Finds the loops among bytecode blocks, and copies blocks until each loop is entered only at its head.
#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "compiler/parse/block_map.h"

namespace fathom::parse {

// Yields the blocks that can be reached, in reverse postorder: from `side_entry` if there is one, else from
// `start`. Either way the loops are those of the method as it runs from `start`.
absl::StatusOr<std::span<BytecodeBlock* const>> OrderBlocksAndFindLoops(Arena& arena, BytecodeBlock* start,
                                                                        BytecodeBlock* side_entry);

}  // namespace fathom::parse
