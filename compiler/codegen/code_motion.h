// The first half of scheduling: Click's global code motion.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/codegen/state_walker.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/graph.h"

namespace fathom::codegen {

// Fixed nodes are numbered in block order, and the place just after one is a point. Of two points of which
// one dominates the other, that one has the lower number.
struct Placement {
  enum class Mark : uint8_t { kUnseen, kOpen, kPlaced, kReopened, kOrdered };

  const ir::Block* block = nullptr;
  // The first point at which it can be computed.
  uint32_t earliest = 0;
  // The length of the longest chain of floating nodes that ends in it.
  uint16_t height = 0;
  // Fixed nodes, phis, parameters and constants have their order from the start.
  Mark mark = Mark::kUnseen;
  bool has_user_in_block = false;
};

// Whether the stress modes may compute a node sooner than it is needed. A vector must not cross a safepoint.
inline bool MayRunEarly(const ir::Node* node) {
  return !node->Has(ir::kState) && node->kind() < ir::Kind::kVector;
}

class CodeMotion {
 public:
  // It may copy nodes.
  CodeMotion(ir::Graph& graph, const ir::ControlFlow& flow);

  Placement& operator[](const ir::Node* node) { return placements_[node->id()]; }
  // Frame states included.
  std::span<ir::Node* const> floating() const { return {floating_.data(), floating_.size()}; }
  // Parameters and constants.
  std::span<ir::Node* const> entry_values() const { return {entry_values_.data(), entry_values_.size()}; }
  // Null, unless the graph is malformed: then a node that is used where it cannot be computed.
  const ir::Node* misplaced() const { return misplaced_; }
  uint32_t point_count() const { return static_cast<uint32_t>(points_.size()); }

  // A frame state stands for its virtual objects, whose values count as its own.
  template <typename Visitor>
  void ForEachInput(const ir::Node* node, Visitor visit) {
    if (node->Is(ir::Op::kFrameState)) {
      if (ir::Node* caller = node->input(ir::slot::kCallerState)) visit(caller);
      states_.ForEachValue(node, visit);
      return;
    }
    for (const ir::Edge& edge : node->inputs()) {
      if (edge.input != nullptr) visit(edge.input);
    }
  }

 private:
  struct Point {
    const ir::Block* block;
    // By the rest of the block.
    ir::SliceSet written_after;
  };

  void NumberPoints(const ir::Block& block);
  void FindFloatingInputs(const ir::Block& block);
  void Discover(ir::Node* root);
  void AddUse(const ir::Node* node, const ir::Block* block, bool is_direct);
  void Place(ir::Node* node);
  bool SplitAmongUses(ir::Node* node);
  const ir::Block* BlockOfUse(const ir::Edge& use);
  const ir::Block* AboveWrites(const ir::Node* load, const ir::Block* latest) const;
  static const ir::Block* OutOfLoops(const ir::Block* earliest, const ir::Block* latest);

  ir::Graph& graph_;
  const ir::Block* entry_;
  StateWalker states_;
  ArenaVector<Placement> placements_;
  ArenaVector<Point> points_;
  ArenaVector<ir::Node*> floating_;
  ArenaVector<ir::Node*> entry_values_;
  ArenaVector<ir::Node*> stack_;
  const ir::Node* misplaced_ = nullptr;
};

}  // namespace fathom::codegen
