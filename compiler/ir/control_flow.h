// The control skeleton: blocks, dominators, loops, frequencies and what each part writes.
//
// It is a snapshot. It stays valid while fixed nodes come and go inside blocks (the write sets may then hold
// too much), but not once a branch or merge changes. Every edge into a merge leaves a block that has no other
// successor, since a branch always leads to projections: there are no critical edges.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/ir/graph.h"

namespace fathom::ir {

struct Loop;

struct Block {
  // Its place in ControlFlow::blocks().
  uint32_t index = 0;
  // A kBlockStart node, and the last fixed node: a branch, an exit, or whatever leads into a merge.
  Node* first = nullptr;
  Node* last = nullptr;
  // In the order of the merge's inputs.
  std::span<Block*> predecessors;
  // IfTrue before IfFalse; other projections by their Case.
  std::span<Block*> successors;

  Block* dominator = nullptr;
  uint32_t dominator_depth = 0;
  // Its interval in a preorder walk of the dominator tree.
  uint32_t preorder = 0;
  uint32_t dominated_count = 1;

  // The innermost loop that holds it, or null.
  Loop* loop = nullptr;
  // How often it runs for each run of the method.
  float frequency = 0;

  SliceSet writes;
  // What any path from the end of its dominator to its start may write; for a loop's head, the whole loop
  // too.
  SliceSet writes_since_dominator;
  bool has_safepoint = false;

  bool Dominates(const Block* other) const { return other->preorder - preorder < dominated_count; }
  inline uint32_t loop_depth() const;
};

struct Loop {
  Loop* parent = nullptr;
  // 1 for an outermost loop.
  uint32_t depth = 1;
  bool is_innermost = true;
  // The head first. Inner loops' blocks are included.
  std::span<Block* const> blocks;
  SliceSet writes;
  bool has_safepoint = false;

  Block* head() const { return blocks.front(); }
  Block* entry() const { return head()->predecessors[slot::kEntry]; }
  Block* latch() const { return head()->predecessors[slot::kBackEdge]; }
  bool Contains(const Block* block) const { return block->index - head()->index < blocks.size(); }
};

uint32_t Block::loop_depth() const { return loop != nullptr ? loop->depth : 0; }

class ControlFlow {
 public:
  // Every input of every reachable merge must be reachable, as it is after Graph::RemoveDeadNodes.
  explicit ControlFlow(const Graph& graph);

  // In a reverse postorder in which each loop's blocks are adjacent.
  std::span<Block* const> blocks() const { return blocks_; }
  // Outer loops come before those inside them.
  std::span<Loop* const> loops() const { return {loops_.data(), loops_.size()}; }
  // Null for a floating node, or for a fixed one that is newer than the snapshot and was not placed.
  Block* BlockOf(const Node* fixed) const { return block_of_.Get(fixed); }
  void Place(const Node* fixed, Block* block) { block_of_[fixed] = block; }

  static Block* CommonDominator(Block* a, Block* b) {
    while (!a->Dominates(b)) a = a->dominator;
    return a;
  }

 private:
  void FindBlocks(const Graph& graph);
  void FindLoops();
  void MakeLoopsAdjacent();
  void FindDominators();
  void SummarizeEffects();
  void EstimateFrequencies();

  Arena& arena_;
  std::span<Block*> blocks_;
  ArenaVector<Loop*> loops_;
  NodeMap<Block*> block_of_;
};

// The probability that a branch goes to this projection.
float ProbabilityOf(const Node* projection);

// A place for every node that is computed. Frame states have none.
struct Schedule {
  const ControlFlow& flow;
  // By Block::index: its nodes in order, starting with Block::first and the phis.
  std::span<std::span<Node*>> nodes;
};

}  // namespace fathom::ir
