// A method's basic blocks, as the parser needs them: reducible, free of subroutines, ordered, and with
// liveness.
//
// Several blocks may cover the same bytecode. A subroutine is copied for each jsr, and the part of a loop
// that is entered from the side is copied so that it leads to the loop's head. On-stack replacement enters
// that way.
#pragma once

#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "compiler/bytecode/class_file.h"
#include "compiler/bytecode/java_kind.h"
#include "compiler/support/arena.h"
#include "compiler/support/bit_set.h"

namespace fathom::parse {

// A load or store of a local variable. An iinc is one of each.
struct LocalAccess {
  uint16_t local;
  JavaKind kind;
  bool is_write;
  // Nothing reads the variable's value after this access.
  bool is_last = false;
};

struct BytecodeBlock {
  // A dispatch block has no bytecode: it sends an exception to one of its handlers. Its start is some bci
  // that just those handlers cover.
  int32_t start = 0;
  int32_t end = 0;
  int32_t last_bci = 0;
  // Rows of the exception table.
  std::span<const uint16_t> handlers;
  // The successors and then, if the block can throw to a handler, its dispatch block. The successors of an if
  // are the next block and the target; of a switch, the default and the cases; of a dispatch block, the
  // handlers.
  std::span<BytecodeBlock*> edges;
  bool has_exception_edge = false;
  std::span<LocalAccess> accesses;
  // Monitors entered less monitors exited, and how many the method has entered at the block's start.
  int32_t lock_change = 0;
  int32_t lock_depth = 0;

  // Its place in BlockMap::blocks().
  uint32_t index = 0;
  bool is_loop_head = false;
  // The head of the innermost loop around it. For a head, that is the loop around its own.
  BytecodeBlock* outer_head = nullptr;
  BitSet live_in;
  // For a loop head: the locals that the loop assigns.
  BitSet assigned;

  // The state of the depth-first search that finds loops.
  bool is_visited = false;
  uint32_t search_depth = 0;
  BytecodeBlock* copy = nullptr;

  bool is_dispatch() const { return !handlers.empty(); }
  BytecodeBlock* on_exception() const { return has_exception_edge ? edges.back() : nullptr; }
  std::span<BytecodeBlock*> successors() const { return edges.first(edges.size() - has_exception_edge); }
  // The head of its innermost loop, or null.
  const BytecodeBlock* loop() const { return is_loop_head ? this : outer_head; }
  bool IsIn(const BytecodeBlock* head) const {
    const BytecodeBlock* around = loop();
    while (around != nullptr && around != head) around = around->outer_head;
    return around == head;
  }

  // A block with the same bytecode and edges.
  BytecodeBlock* Clone(Arena& arena) const;
};

class BlockMap {
 public:
  // Copying stops here.
  static constexpr size_t kMaxBlocks = 100'000;
  // A loop's phis and its copies grow with the square of the depth.
  static constexpr int kMaxLoopDepth = 100;

  // `entry_bci` is host::kMethodEntry, or where an on-stack replacement enters.
  static absl::StatusOr<const BlockMap*> Build(Arena& arena, const bytecode::Code& code, int32_t entry_bci);

  // In reverse postorder, the entry first: an edge that does not lead forward is a loop's back edge.
  std::span<BytecodeBlock* const> blocks() const { return blocks_; }
  BytecodeBlock* entry() const { return blocks_.front(); }
  bool has_loops() const { return has_loops_; }
  // No frame holds more monitors than this, beside the method's own.
  uint32_t monitor_count() const { return monitor_count_; }
  // For on-stack replacement: the kind of each local at the entry, or kVoid if it is dead.
  std::span<const JavaKind> entry_locals() const { return entry_locals_; }

 private:
  std::span<BytecodeBlock* const> blocks_;
  bool has_loops_ = false;
  uint32_t monitor_count_ = 0;
  std::span<const JavaKind> entry_locals_;
};

}  // namespace fathom::parse
