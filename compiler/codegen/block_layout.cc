#include "compiler/codegen/block_layout.h"

#include <algorithm>
#include <limits>

namespace fathom::codegen {
namespace {

using ir::Block;

// A block is cold if it runs this rarely, for each run of the head of its loop or of the method.
constexpr float kColdShare = 0.002F;
// A trace runs on into a merge, leaving its other predecessors for later, if it brings this share of the
// flow.
constexpr float kDominantShare = 0.7F;
// The runs for each run of the method from which a loop is aligned.
constexpr float kHotLoopFrequency = 4;
// A tail is copied for a predecessor that brings this share of its flow, if it is no longer than this.
constexpr float kLeastCopiedShare = 0.02F;
constexpr size_t kMostDispatchInstructions = 24;
constexpr size_t kMostExitInstructions = 2;

// Strings blocks into traces, each of which follows the likeliest edges.
class TraceBuilder {
 public:
  explicit TraceBuilder(const MachineCode& code)
      : code_(code), facts_(code.arena().NewArray<Facts>(code.blocks.size())), order_(code.arena()) {
    layout_.destinations = code.arena().NewArray<const Block*>(code.blocks.size());
    order_.reserve(code.blocks.size());
  }

  BlockLayout Run() {
    ThreadEmptyBlocks();
    Classify();
    for (bool cold : {false, true}) {
      for (const Block* block : code_.flow.blocks()) {
        if (IsUnplaced(block) && facts_[block->index].is_cold == cold) FollowTrace(block);
      }
    }
    if (code_.is_optimizing()) {
      MarkHotLoops();
      CopyTails();
    }
    layout_.order = {order_.data(), order_.size()};
    return layout_;
  }

 private:
  struct Facts {
    bool is_cold = false;
    bool is_placed = false;
    // Of a loop's head: something has been placed that jumps back to it.
    bool is_closed = false;
    bool is_rotated = false;
    // Forward edges from blocks that are neither placed nor cold.
    uint32_t waiting = 0;
  };

  void ThreadEmptyBlocks() {
    for (size_t i = code_.blocks.size(); i-- > 0;) {
      const MachineBlock& block = code_.blocks[i];
      const Instruction& first = *code_.instructions[block.first];
      const bool is_empty = first.Has(Instruction::kGoto) && first.moves.empty();
      const Block* destination = block.source;
      if (is_empty && i != 0 && !destination->first->is_loop()) {
        destination = destination->successors[0];
        if (destination->index > i) destination = layout_.Destination(destination);
      }
      layout_.destinations[i] = destination;
    }
  }

  void Classify() {
    for (const Block* block : code_.flow.blocks()) {
      Facts& facts = facts_[block->index];
      const ir::Loop* around = block->first->is_loop() ? block->loop->parent : block->loop;
      const Block* head = around != nullptr ? around->head() : code_.flow.blocks().front();
      facts.is_cold = facts_[head->index].is_cold || block->frequency < head->frequency * kColdShare;
      if (facts.is_cold || !IsUnplaced(block)) continue;
      for (const Block* successor : block->successors) {
        const Block* destination = layout_.Destination(successor);
        if (destination->index > block->index) ++facts_[destination->index].waiting;
      }
    }
  }

  bool IsUnplaced(const Block* block) const {
    return layout_.Destination(block) == block && !facts_[block->index].is_placed;
  }

  void FollowTrace(const Block* block) {
    while (block != nullptr) {
      Place(block);
      block = Follower(order_.back().block);
    }
  }

  void Place(const Block* block) {
    facts_[block->index].is_placed = true;
    order_.push_back({block});
    for (const Block* successor : block->successors) {
      const Block* destination = layout_.Destination(successor);
      Facts& facts = facts_[destination->index];
      if (destination->index > block->index) {
        facts.waiting -= facts_[block->index].is_cold ? 0 : 1;
      } else {
        facts.is_closed = true;
        if (block->successors.size() == 1 && !std::exchange(facts.is_rotated, true)) {
          Rotate(*destination->loop);
        }
      }
    }
  }

  // The loop's trace ends in a jump to its head. If it ended in an exit test instead, that would do the jump.
  void Rotate(const ir::Loop& loop) {
    BlockLayout::Entry* test = nullptr;
    float best = 0;
    for (BlockLayout::Entry* entry = order_.end(); entry != order_.begin();) {
      const Block* block = (--entry)->block;
      if (!loop.Contains(block)) return;
      // Nothing falls out of a jump through a table, so that is the best end of all.
      if (block->last->Is(ir::Op::kJump) && block->loop == &loop) {
        best = std::numeric_limits<float>::infinity();
        test = entry;
      }
      for (const Block* exit : block->successors) {
        if (block->loop != &loop || block->successors.size() != 2 || loop.Contains(exit)) continue;
        // A test that most iterations skip would add a jump to them.
        if (exit->frequency < best || block->frequency < loop.head()->frequency * kDominantShare) continue;
        best = exit->frequency;
        test = entry;
      }
      if (block != loop.head()) continue;
      if (test != nullptr) std::rotate(entry, test + 1, order_.end());
      return;
    }
  }

  const Block* Follower(const Block* block) const {
    const Block* best = nullptr;
    float best_flow = 0;
    const bool is_cold = facts_[block->index].is_cold;
    for (const Block* successor : block->successors) {
      const Block* destination = layout_.Destination(successor);
      const Facts& facts = facts_[destination->index];
      const float flow = std::min(block->frequency, successor->frequency);
      if (facts.is_placed || facts.is_cold != is_cold || flow <= best_flow) continue;
      if (block->loop != nullptr && !block->loop->Contains(destination) &&
          !facts_[block->loop->head()->index].is_closed) {
        continue;
      }
      const float total =
          destination->first->is_loop() ? destination->loop->entry()->frequency : destination->frequency;
      if (facts.waiting != 0 && flow < total * kDominantShare) continue;
      best = destination;
      best_flow = flow;
    }
    return best;
  }

  // Marks the run of each innermost loop's blocks that holds its head.
  void MarkHotLoops() {
    for (size_t first = 0, end = 0; first < order_.size(); first = end) {
      const ir::Loop* loop = order_[first].block->loop;
      bool has_head = false;
      for (end = first; end < order_.size() && order_[end].block->loop == loop; ++end) {
        has_head |= order_[end].block->first->is_loop();
      }
      if (has_head && loop->is_innermost && loop->head()->frequency >= kHotLoopFrequency) {
        order_[first].loop_end = order_[end - 1].block;
      }
    }
  }

  // Replaces a jump to a short way out of the method, or to the dispatch of a switch, with a copy of that.
  void CopyTails() {
    ArenaVector<BlockLayout::Entry> order(code_.arena());
    order.reserve(order_.size());
    for (size_t i = 0; i < order_.size(); ++i) {
      const Block* block = order_[i].block;
      order.push_back(order_[i]);
      if (block->successors.size() != 1 || facts_[block->index].is_cold) continue;
      const Block* tail = layout_.Destination(block->successors[0]);
      if (i + 1 < order_.size() && order_[i + 1].block == tail) continue;
      if (block->frequency >= tail->frequency * kLeastCopiedShare) AppendCopyOfTail(tail, order);
    }
    order_.swap(order);
  }

  void AppendCopyOfTail(const Block* block, ArenaVector<BlockLayout::Entry>& order) const {
    const size_t start = order.size();
    for (size_t size = 0;;) {
      for (const Instruction* instruction : code_.InstructionsOf(code_.BlockOf(block))) {
        size += 1 + instruction->moves.size();
        if (size > kMostDispatchInstructions) return order.resize(start);
      }
      order.push_back({.block = block, .is_copy = true});
      if (block->last->Is(ir::Op::kJump)) return;
      if (block->successors.empty()) break;
      block = layout_.Destination(*std::ranges::max_element(block->successors, {}, &Block::frequency));
    }
    const MachineBlock& exit = code_.BlockOf(block);
    if (order.size() > start + 1 || exit.end - exit.first > kMostExitInstructions) order.resize(start);
  }

  const MachineCode& code_;
  BlockLayout layout_;
  std::span<Facts> facts_;
  ArenaVector<BlockLayout::Entry> order_;
};

}  // namespace

BlockLayout LayOutBlocks(const MachineCode& code) { return TraceBuilder(code).Run(); }

}  // namespace fathom::codegen
