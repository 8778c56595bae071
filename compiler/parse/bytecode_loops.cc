// One depth-first search finds the loops. An edge to a block on the search's path makes that block a head. An
// edge to a finished block whose loop is finished too enters that loop from the side, and goes to a copy
// instead; the search then copies what lies between there and the head.

#include "compiler/parse/bytecode_loops.h"

#include <algorithm>

namespace fathom::parse {
namespace {

bool IsOnPath(const BytecodeBlock* block) { return block->search_depth != 0; }

// Puts `head`, which is on the path, in its place in the chain of loops around `block`.
void AddToLoop(BytecodeBlock* block, BytecodeBlock* head) {
  while (head != nullptr && block != head && block->outer_head != head) {
    BytecodeBlock* known = block->outer_head;
    if (known != nullptr && known->search_depth > head->search_depth) {
      block = known;
    } else {
      block->outer_head = head;
      block = std::exchange(head, known);
    }
  }
}

class LoopSearch {
 public:
  explicit LoopSearch(Arena& arena) : arena_(arena), path_(arena), postorder_(arena) {}

  // The block, or the copy of it that an edge from the end of the path must lead to. A dispatch block never
  // becomes a head, since no frame state describes it.
  BytecodeBlock* Enterable(BytecodeBlock* block) {
    while (IsOnPath(block) ? block->is_dispatch()
                           : block->outer_head != nullptr && !IsOnPath(block->outer_head)) {
      if (block->copy == nullptr) block->copy = block->Clone(arena_);
      block = block->copy;
    }
    return block;
  }

  // False if there are too many blocks.
  bool Search(BytecodeBlock* entry) {
    if (!entry->is_visited) Push(entry);
    while (!path_.empty()) {
      if (postorder_.size() + path_.size() > BlockMap::kMaxBlocks) return false;
      Step& step = path_.back();
      if (step.next_edge < step.block->edges.size()) {
        Follow(step.block, step.next_edge++);
      } else {
        Pop();
      }
    }
    return true;
  }

  void Forget() {
    for (BytecodeBlock* block : postorder_) {
      block->is_visited = block->is_loop_head = false;
      block->outer_head = block->copy = nullptr;
    }
    postorder_.clear();
  }

  std::span<BytecodeBlock* const> TakeReversePostorder() {
    std::reverse(postorder_.begin(), postorder_.end());
    for (uint32_t i = 0; i < postorder_.size(); ++i) postorder_[i]->index = i;
    return {postorder_.data(), postorder_.size()};
  }

 private:
  struct Step {
    BytecodeBlock* block;
    uint32_t next_edge;
  };

  void Push(BytecodeBlock* block) {
    path_.push_back({block, 0});
    block->is_visited = true;
    block->search_depth = static_cast<uint32_t>(path_.size());
  }

  void Pop() {
    BytecodeBlock* block = path_.pop_back().block;
    if (!path_.empty()) AddToLoop(path_.back().block, block->outer_head);
    block->search_depth = 0;
    postorder_.push_back(block);
  }

  // Edges are followed last first, so that the order keeps to the bytecode's where it can.
  void Follow(BytecodeBlock* block, uint32_t nth) {
    BytecodeBlock*& edge = block->edges[block->edges.size() - 1 - nth];
    BytecodeBlock* target = edge = Enterable(edge);
    if (!target->is_visited) {
      target->lock_depth = block->lock_depth + (target->is_dispatch() ? 0 : block->lock_change);
      Push(target);
    } else if (IsOnPath(target)) {
      target->is_loop_head = true;
      AddToLoop(block, target);
    } else {
      AddToLoop(block, target->outer_head);
    }
  }

  Arena& arena_;
  ArenaVector<Step> path_;
  ArenaVector<BytecodeBlock*> postorder_;
};

}  // namespace

absl::StatusOr<std::span<BytecodeBlock* const>> OrderBlocksAndFindLoops(Arena& arena, BytecodeBlock* start,
                                                                        BytecodeBlock* side_entry) {
  LoopSearch search(arena);
  bool fits = search.Search(start);
  if (fits && side_entry != nullptr) {
    BytecodeBlock* entry = search.Enterable(side_entry);
    entry->lock_depth = side_entry->lock_depth;
    fits = search.Search(entry);
    search.Forget();
    fits = fits && search.Search(entry);
  }
  if (!fits) return absl::ResourceExhaustedError("irreducible loops need too many copies of their blocks");
  return search.TakeReversePostorder();
}

}  // namespace fathom::parse
