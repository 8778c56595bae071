// The order of blocks in the code: hot paths fall through, cold blocks come last, empty ones vanish, and a
// loop ends in its exit test.
#pragma once

#include <span>

#include "compiler/codegen/machine_code.h"

namespace fathom::codegen {

struct BlockLayout {
  struct Entry {
    const ir::Block* block = nullptr;
    // If a hot loop starts here, its last block.
    const ir::Block* loop_end = nullptr;
    // It stands in for a jump to the block, which has its own entry. Only the block before leads here.
    bool is_copy = false;
  };

  // Where a jump to a block goes: past any blocks that do nothing.
  const ir::Block* Destination(const ir::Block* block) const { return destinations[block->index]; }

  std::span<Entry> order;
  std::span<const ir::Block*> destinations;
};

// Registers are allocated, since moves decide which blocks are empty.
BlockLayout LayOutBlocks(const MachineCode& code);

}  // namespace fathom::codegen
