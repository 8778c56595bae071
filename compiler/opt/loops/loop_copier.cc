#include "compiler/opt/loops/loop_copier.h"

#include <algorithm>

namespace fathom::opt::loops {

LoopCopier::LoopCopier(LoopBody& body, const Test* passing)
    : body_(body), graph_(body.graph()), copies_(body.nest().nodes), unfinished_(body.arena()) {
  const bool has_copied_exit = std::ranges::any_of(body.fixed(), [&](Node* node) {
    if (passing != nullptr && node == passing->node) return false;
    for (ir::Edge& edge : node->successors()) {
      if (!body.IsVariant(edge.user)) return true;
    }
    return false;
  });
  if (has_copied_exit) CloseLoop(body);
}

Node* LoopCopier::Map(Node* node) {
  if (!body_.IsVariant(node)) return node;
  if (Node* known = copies_.Get(node)) return known;
  Node* copy = graph_.Clone(node);
  copies_.Set(node, copy);
  unfinished_.push_back(copy);
  return copy;
}

Node* LoopCopier::CopyOf(Node* node) {
  Node* result = Map(node);
  while (!unfinished_.empty()) {
    Node* copy = unfinished_.pop_back();
    for (uint32_t slot = 0; slot < copy->input_count(); ++slot) {
      graph_.SetInput(copy, slot, Map(copy->input(slot)));
    }
  }
  return result;
}

void LoopCopier::CopyFixed(Point start, std::span<Node* const> nodes, Omissions omissions) {
  copies_.Clear();
  copies_.Set(body_.head(), start.control);
  for (size_t i = 0; i < body_.phis().size(); ++i) copies_.Set(body_.phis()[i], start.values[i]);
  for (Node* node : nodes.subspan(1)) {
    const bool is_omitted =
        (omissions.safepoint && node == body_.safepoint()) ||
        (omissions.test != nullptr && (node == omissions.test->node || node == omissions.test->passed));
    if (is_omitted) {
      copies_.Set(node, Map(node->control()));
      continue;
    }
    CopyOf(node);
    if (node->Has(ir::kBranch)) CopyExits(node);
  }
}

void LoopCopier::CopyExits(Node* branch) {
  ArenaVector<Node*> exits(graph_.arena());
  for (ir::Edge& edge : branch->successors()) {
    if (!body_.IsVariant(edge.user)) exits.push_back(edge.user);
  }
  for (Node* exit : exits) {
    Node* region = exit->next();
    graph_.AppendInput(
        region, graph_.Add(exit->op(), exit->type(), {Map(branch)}, exit->attribute(), exit->position()));
    for (ir::Edge& edge : region->anchored()) {
      if (edge.user->Is(Op::kPhi)) graph_.AppendInput(edge.user, CopyOf(edge.user->phi_value(0)));
    }
  }
}

Point LoopCopier::CopyIteration(Point start, Omissions omissions) {
  CopyFixed(start, body_.fixed(), omissions);
  const std::span<Node*> next = Duplicate(body_.arena(), body_.phis());
  for (Node*& value : next) value = CopyOf(LoopBody::NextValue(value));
  return {CopyOf(body_.back_edge()), next};
}

Point LoopCopier::CopyUpTo(Point start, const Test& test) {
  const std::span<Node* const> fixed = body_.fixed();
  CopyFixed(start, {fixed.begin(), std::ranges::find(fixed, test.node) + 1}, {});
  return start.With(CopyOf(test.passed));
}

void LoopCopier::CopyLoop(Point entry, uint32_t flags) {
  NewLoop loop(body_, entry, body_.head()->attribute().As<ir::LoopInfo>().flags | flags);
  loop.Close(CopyIteration(loop.head(), {}));
}

}  // namespace fathom::opt::loops
