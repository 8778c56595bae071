#include "compiler/ir/control_flow.h"

#include <algorithm>

#include "compiler/support/check.h"

namespace fathom::ir {
namespace {

constexpr float kMostTrips = 1e4F;
constexpr float kLeastFrequency = 1e-20F;
constexpr float kMostFrequency = 1e25F;

uint32_t CaseOf(const Node* projection) {
  if (projection->Is(Op::kIfTrue)) return 0;
  return projection->Is(Op::kIfFalse) ? 1 : projection->attribute().As<Case>().index;
}

bool IsHead(const Block* block) { return block->first->is_loop(); }

std::span<Block*> ForwardPredecessors(const Block* block) {
  return IsHead(block) ? block->predecessors.first(1) : block->predecessors;
}

// The loop in which a block counts as one step: a head stands for its whole loop, in the loop around that.
Loop* EnclosingLoop(const Block* block) { return IsHead(block) ? block->loop->parent : block->loop; }

}  // namespace

float ProbabilityOf(const Node* projection) {
  if (projection->Is(Op::kIfTrue)) return projection->control()->probability();
  if (projection->Is(Op::kIfFalse)) return 1 - projection->control()->probability();
  return projection->attribute().As<Case>().probability;
}

ControlFlow::ControlFlow(const Graph& graph) : arena_(graph.arena()), loops_(arena_), block_of_(graph) {
  FindBlocks(graph);
  FindLoops();
  if (!loops_.empty()) MakeLoopsAdjacent();
  FindDominators();
  SummarizeEffects();
  EstimateFrequencies();
}

// A block is listed once all its forward predecessors are, depth first, which gives a reverse postorder.
void ControlFlow::FindBlocks(const Graph& graph) {
  ArenaVector<Block*> order(arena_);
  ArenaVector<Block*> ready(arena_);
  const auto block_at = [&](Node* first) {
    Block*& block = block_of_[first];
    if (block == nullptr) {
      block = arena_.New<Block>();
      block->first = first;
      block->predecessors = arena_.NewArray<Block*>(first->input_count());
      block->index =
          static_cast<uint32_t>(ForwardPredecessors(block).size());  // Counts down until it is listed.
    }
    return block;
  };

  ready.push_back(block_at(graph.start()));
  while (!ready.empty()) {
    Block* block = ready.pop_back();
    block->index = static_cast<uint32_t>(order.size());
    order.push_back(block);

    Node* node = block->first;
    for (Node* next = node->next(); next != nullptr && !next->Has(kBlockStart); next = node->next()) {
      node = next;
      block_of_[node] = block;
      block->writes |= node->Writes();
      block->has_safepoint |= node->Has(kSafepoint);
    }
    block->last = node;

    size_t count = 0;
    for ([[maybe_unused]] Edge& edge : node->successors()) ++count;
    block->successors = arena_.NewArray<Block*>(count);
    for (Edge& edge : node->successors()) {
      Block* successor = block->successors[--count] = block_at(edge.user);
      successor->predecessors[edge.slot()] = block;
    }
    if (node->Has(kBranch)) {
      std::sort(block->successors.begin(), block->successors.end(),
                [](const Block* a, const Block* b) { return CaseOf(a->first) < CaseOf(b->first); });
    }
    for (size_t i = block->successors.size(); i-- > 0;) {
      Block* successor = block->successors[i];
      const bool is_back_edge = IsHead(successor) && successor->first->input(slot::kBackEdge) == node;
      if (!is_back_edge && --successor->index == 0) ready.push_back(successor);
    }
  }
  blocks_ = {order.data(), order.size()};
}

// Walks back from each latch, inner loops first, stepping over the loops that are already known.
void ControlFlow::FindLoops() {
  ArenaVector<Block*> pending(arena_);
  for (size_t i = blocks_.size(); i-- > 0;) {
    Block* head = blocks_[i];
    if (!IsHead(head)) continue;
    Loop* loop = head->loop = arena_.New<Loop>();
    loop->blocks = blocks_.subspan(i, 1);
    loops_.push_back(loop);
    FATHOM_CHECK(loop->latch() != nullptr);
    pending.push_back(loop->latch());
    while (!pending.empty()) {
      Block* block = pending.pop_back();
      if (block->loop == nullptr) {
        block->loop = loop;
        for (Block* predecessor : block->predecessors) pending.push_back(predecessor);
        continue;
      }
      Loop* inner = block->loop;
      while (inner->parent != nullptr) inner = inner->parent;
      if (inner == loop) continue;
      inner->parent = loop;
      loop->is_innermost = false;
      pending.push_back(inner->entry());
    }
  }
  std::reverse(loops_.begin(), loops_.end());
  for (Loop* loop : loops_) loop->depth = loop->parent != nullptr ? loop->parent->depth + 1 : 1;
}

// A head reserves room for its whole loop, which its blocks then fill in their old order.
void ControlFlow::MakeLoopsAdjacent() {
  const std::span<uint32_t> sizes = arena_.NewArray<uint32_t>(blocks_.size(), 1);
  for (size_t i = blocks_.size(); i-- > 0;) {
    if (const Loop* around = EnclosingLoop(blocks_[i])) sizes[around->head()->index] += sizes[i];
  }
  const std::span<Block*> order = arena_.NewArray<Block*>(blocks_.size());
  const std::span<uint32_t> next_free = arena_.NewArray<uint32_t>(blocks_.size());
  uint32_t next_free_outside = 0;
  for (Block* block : blocks_) {
    const Loop* around = EnclosingLoop(block);
    uint32_t& next = around != nullptr ? next_free[around->head()->index] : next_free_outside;
    const uint32_t place = std::exchange(next, next + sizes[block->index]);
    order[place] = block;
    if (IsHead(block)) {
      next_free[block->index] = place + 1;
      block->loop->blocks = order.subspan(place, sizes[block->index]);
    }
  }
  blocks_ = order;
  for (uint32_t i = 0; i < blocks_.size(); ++i) blocks_[i]->index = i;
}

void ControlFlow::FindDominators() {
  for (Block* block : blocks_.subspan(1)) {
    Block* dominator = block->predecessors[0];
    for (Block* other : ForwardPredecessors(block)) {
      while (other != dominator) {
        if (other->index > dominator->index) {
          other = other->dominator;
        } else {
          dominator = dominator->dominator;
        }
      }
    }
    block->dominator = dominator;
    block->dominator_depth = dominator->dominator_depth + 1;
  }
  for (size_t i = blocks_.size(); i-- > 1;) {
    blocks_[i]->dominator->dominated_count += blocks_[i]->dominated_count;
  }
  const std::span<uint32_t> next_free = arena_.NewArray<uint32_t>(blocks_.size(), 1);
  for (Block* block : blocks_.subspan(1)) {
    uint32_t& next = next_free[block->dominator->index];
    block->preorder = std::exchange(next, next + block->dominated_count);
    next_free[block->index] = block->preorder + 1;
  }
}

void ControlFlow::SummarizeEffects() {
  for (size_t i = blocks_.size(); i-- > 0;) {
    Block* block = blocks_[i];
    Loop* loop = block->loop;
    if (loop == nullptr) continue;
    loop->writes |= block->writes;
    loop->has_safepoint |= block->has_safepoint;
    if (!IsHead(block)) continue;
    block->writes_since_dominator = loop->writes;
    if (loop->parent == nullptr) continue;
    loop->parent->writes |= loop->writes;
    loop->parent->has_safepoint |= loop->has_safepoint;
  }
  const std::span<const Block*> visitor = arena_.NewArray<const Block*>(blocks_.size());
  for (Block* block : blocks_) {
    if (!block->first->Is(Op::kRegion)) continue;
    for (const Block* between : block->predecessors) {
      for (; between != block->dominator && visitor[between->index] != block; between = between->dominator) {
        visitor[between->index] = block;
        block->writes_since_dominator |= between->writes;
        block->writes_since_dominator |= between->writes_since_dominator;
      }
    }
  }
}

// A loop's head runs 1 / (1 - p) times for each entry, where p is the chance of reaching the back edge.
void ControlFlow::EstimateFrequencies() {
  const std::span<float> trips = arena_.NewArray<float>(blocks_.size(), 1);
  const auto propagate = [&](std::span<Block* const> blocks) {
    blocks.front()->frequency = 1;
    for (Block* block : blocks.subspan(1)) {
      float frequency = 0;
      for (const Block* predecessor : ForwardPredecessors(block)) frequency += predecessor->frequency;
      if (block->first->Has(kProjection)) frequency *= ProbabilityOf(block->first);
      block->frequency = std::clamp(frequency * trips[block->index], kLeastFrequency, kMostFrequency);
    }
  };
  for (size_t i = loops_.size(); i-- > 0;) {
    const Loop* loop = loops_[i];
    propagate(loop->blocks);
    trips[loop->head()->index] = 1 / std::max(1 - loop->latch()->frequency, 1 / kMostTrips);
  }
  propagate(blocks_);
}

}  // namespace fathom::ir
