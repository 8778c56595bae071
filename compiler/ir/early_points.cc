#include "compiler/ir/early_points.h"

namespace fathom::ir {

EarlyPoints::EarlyPoints(const Graph& graph, const ControlFlow& flow)
    : start_(graph.start()), flow_(flow), ranks_(graph), points_(graph), pending_(graph.arena()) {
  uint32_t rank = 0;
  for (const Block* block : flow.blocks()) {
    ForEachFixed(block, [&](Node* node) {
      ranks_[node] = rank++;
      points_[node] = node;
    });
  }
}

void EarlyPoints::Forget(Node* node) {
  for (pending_.push_back(node); !pending_.empty();) {
    const Node* top = pending_.pop_back();
    if (top->Has(kFixed) || top->Is(Op::kPhi) || points_.Get(top) == nullptr) continue;
    points_[top] = nullptr;
    for (const Edge& use : top->uses()) pending_.push_back(use.user);
  }
}

Node* EarlyPoints::Compute(Node* node) {
  pending_.push_back(node);
  while (!pending_.empty()) {
    Node* top = pending_.back();
    const size_t depth = pending_.size();
    Node* lowest = start_;
    for (const Edge& edge : top->Is(Op::kPhi) ? top->inputs().first(1) : top->inputs()) {
      if (edge.input == nullptr) continue;
      Node* point = points_.Get(edge.input);
      if (point == nullptr) {
        pending_.push_back(edge.input);
      } else if (ranks_.Get(point) > ranks_.Get(lowest)) {
        lowest = point;
      }
    }
    if (top->Is(Op::kVirtualObject)) {
      // Virtual objects may form cycles. While its inputs wait, it constrains none of them.
      points_[top] = lowest;
    }
    if (pending_.size() == depth) points_[pending_.pop_back()] = lowest;
  }
  return points_.Get(node);
}

}  // namespace fathom::ir
