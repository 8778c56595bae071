// The order of fixed nodes, and for each floating node the earliest point at which it can be computed.
//
// Like the ControlFlow that it extends, it is a snapshot. An answer is kept once it is given. When a node's
// inputs move up, value numbering may give it uses that its old point does not dominate, so it must be
// forgotten.
#pragma once

#include <cstdint>

#include "compiler/ir/control_flow.h"

namespace fathom::ir {

class EarlyPoints {
 public:
  EarlyPoints(const Graph& graph, const ControlFlow& flow);

  // A fixed node is its own point, and a phi has its merge. Any other node has the lowest of its inputs'
  // points. It must be part of no cycle without a phi.
  Node* Of(Node* node) {
    Node* known = points_.Get(node);
    return known != nullptr ? known : Compute(node);
  }

  // Drops what is known of a floating node that has changed, and of all that follows from it.
  void Forget(Node* node);

  // Of two fixed nodes. A node dominates itself.
  bool Dominates(const Node* a, const Node* b) const {
    return ranks_.Get(a) <= ranks_.Get(b) && flow_.BlockOf(a)->Dominates(flow_.BlockOf(b));
  }
  // Whether a value can be computed by the end of a fixed node.
  bool IsAvailableAt(Node* value, const Node* point) {
    return value == nullptr || Dominates(Of(value), point);
  }

  // Ascends along the blocks of the ControlFlow, and within each.
  uint32_t RankOf(const Node* fixed) const { return ranks_.Get(fixed); }
  // Admits a new fixed node, which directly follows `like`.
  void Place(Node* fixed, const Node* like) {
    ranks_[fixed] = ranks_.Get(like);
    points_[fixed] = fixed;
  }

 private:
  Node* Compute(Node* node);

  Node* start_;
  const ControlFlow& flow_;
  NodeMap<uint32_t> ranks_;
  NodeMap<Node*> points_;
  ArenaVector<Node*> pending_;
};

// The fixed node by the end of which an edge of a fixed node or phi needs its input. Null for other users.
inline Node* PointOfUse(const Edge& use) {
  if (use.user->Is(Op::kPhi)) return use.user->merge()->input(use.slot() - slot::kFirstPhiValue);
  return use.user->Has(kFixed) ? use.user->control() : nullptr;
}

// Visits a block's fixed nodes in order. The visitor may unlink the node that it is given.
template <typename Visitor>
void ForEachFixed(const Block* block, Visitor visit) {
  for (Node* node = block->first; node != nullptr;) {
    Node* next = node->next();
    visit(node);
    node = next != nullptr && !next->Has(kBlockStart) ? next : nullptr;
  }
}

}  // namespace fathom::ir
