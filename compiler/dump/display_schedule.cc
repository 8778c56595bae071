#include "compiler/dump/display_schedule.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "compiler/ir/early_points.h"

namespace fathom::dump {
namespace {

using ir::Block;
using ir::Node;

bool Floats(const Node* node) { return node != nullptr && !node->Has(ir::kFixed) && !node->Is(ir::Op::kPhi); }

bool ReadsMemory(const Node* node) {
  return std::any_of(node->inputs().begin(), node->inputs().end(), [](const ir::Edge& edge) {
    return edge.input != nullptr && edge.kind() == ir::EdgeKind::kMemory;
  });
}

class DisplayScheduler {
 public:
  DisplayScheduler(const ir::Graph& graph, const ir::ControlFlow& flow)
      : graph_(graph), flow_(flow), early_(graph, flow), latest_(graph), seen_(graph) {}

  std::vector<std::vector<Node*>> Run() {
    for (Node* node : graph_.nodes()) {
      if (!node->is_dead() && !Floats(node)) VisitInputs(node);
    }
    for (auto node = postorder_.rbegin(); node != postorder_.rend(); ++node) Place(*node);

    // A node goes ahead of the fixed node that it is due at. Among those, inputs come first.
    std::multimap<uint32_t, Node*> order;
    for (Node* node : graph_.nodes()) {
      if (!node->is_dead() && node->Is(ir::Op::kPhi)) order.emplace(After(node->merge()).time, node);
    }
    for (Node* node : postorder_) {
      if (!node->is_constant() && !node->Has(ir::kState)) order.emplace(latest_[node].time, node);
    }
    for (const Block* block : flow_.blocks()) {
      ir::ForEachFixed(block, [&](Node* node) { order.emplace(2 * early_.RankOf(node), node); });
    }

    std::vector<std::vector<Node*>> blocks(flow_.blocks().size());
    for (const auto& [time, node] : order) {
      const Block* block =
          Floats(node) ? latest_[node].block : flow_.BlockOf(node->Has(ir::kFixed) ? node : node->merge());
      blocks[block->index].push_back(node);
    }
    return blocks;
  }

 private:
  // Fixed nodes have the even times, and the gaps between them the odd ones.
  struct Point {
    Block* block = nullptr;
    uint32_t time = 0;
  };

  Point After(const Node* fixed) const { return {flow_.BlockOf(fixed), 2 * early_.RankOf(fixed) + 1}; }
  Point EndOf(const Block* block) const {
    return After(block->last->Has(ir::kBlockEnd) ? block->last->control() : block->last);
  }

  void VisitInputs(Node* root) {
    for (const ir::Edge& edge : root->inputs()) {
      if (Floats(edge.input)) NeedBy(edge.input, After(ir::PointOfUse(edge)));
    }
    std::vector<std::pair<Node*, uint32_t>> stack = {{root, 0}};
    while (!stack.empty()) {
      auto& [node, slot] = stack.back();
      if (slot == node->input_count()) {
        if (node != root) postorder_.push_back(node);
        stack.pop_back();
      } else if (Node* input = node->input(slot++); Floats(input) && !std::exchange(seen_[input], true)) {
        stack.emplace_back(input, 0);
      }
    }
  }

  void NeedBy(const Node* node, Point use) {
    Point& known = latest_[node];
    Block* const common =
        known.block == nullptr ? use.block : ir::ControlFlow::CommonDominator(known.block, use.block);
    uint32_t time = EndOf(common).time;
    if (known.block == common) time = std::min(time, known.time);
    if (use.block == common) time = std::min(time, use.time);
    known = {common, time};
  }

  // All its users have been placed.
  void Place(Node* node) {
    Point place = latest_[node];
    if (!node->Has(ir::kState)) {
      const Point earliest = After(early_.Of(node));
      for (Block* block = place.block; block != nullptr && earliest.block->Dominates(block);
           block = block->dominator) {
        if (block->loop_depth() < place.block->loop_depth()) place = EndOf(block);
      }
      if (ReadsMemory(node) || node->Is(ir::Op::kParm)) place = earliest;
    }
    latest_[node] = place;
    for (const ir::Edge& edge : node->inputs()) {
      if (Floats(edge.input)) NeedBy(edge.input, place);
    }
  }

  const ir::Graph& graph_;
  const ir::ControlFlow& flow_;
  ir::EarlyPoints early_;
  ir::NodeMap<Point> latest_;
  ir::NodeMap<bool> seen_;
  std::vector<Node*> postorder_;
};

}  // namespace

std::vector<std::vector<Node*>> ScheduleForDisplay(const ir::Graph& graph, const ir::ControlFlow& flow) {
  return DisplayScheduler(graph, flow).Run();
}

}  // namespace fathom::dump
