// Which local variables matter where. The parser forgets the others, so that no phi or frame state holds
// them.
//
// A long or double counts only in its first slot. Each function takes the blocks in reverse postorder.
#pragma once

#include <span>

#include "compiler/parse/block_map.h"

namespace fathom::parse {

// Sets each block's `live_in`, and `is_last` in its accesses.
void FindLiveLocals(Arena& arena, std::span<BytecodeBlock* const> blocks, uint32_t local_count);

// The kind as which each local is read after the first block's start, or kVoid.
std::span<const JavaKind> FindLiveKinds(Arena& arena, std::span<BytecodeBlock* const> blocks,
                                        uint32_t local_count);

// Sets `assigned` in each loop head.
void FindLoopAssignments(Arena& arena, std::span<BytecodeBlock* const> blocks, uint32_t local_count);

}  // namespace fathom::parse
