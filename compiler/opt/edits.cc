#include "compiler/opt/edits.h"

#include "compiler/support/check.h"

namespace fathom::opt {

void QueueUsers(Graph& graph, const Node* node) {
  for (const Edge& use : node->uses()) {
    if (!use.user->Has(ir::kState)) graph.Queue(use.user);
  }
}

void ReplaceValue(Graph& graph, Node* node, Node* replacement) {
  for (const Edge& use : node->uses()) {
    if (use.user->Has(ir::kPure)) QueueUsers(graph, use.user);
  }
  graph.Replace(node, replacement);
}

void KillFrom(Graph& graph, Node* first) {
  ArenaVector<Node*> dead(graph.arena());
  const auto kill = [&](Node* node) {
    graph.Kill(node);
    dead.push_back(node);
  };
  kill(first);
  // Control goes first, so that the phis of live merges have let go of their dead values.
  for (size_t i = 0; i < dead.size(); ++i) {
    while (!dead[i]->successors().empty()) {
      const Edge& edge = dead[i]->successors().front();
      Node* next = edge.user;
      const bool survives =
          next->is_loop() ? edge.slot() == slot::kBackEdge : next->Is(Op::kRegion) && next->input_count() > 1;
      if (survives) {
        graph.RemovePath(next, edge.slot());
      } else {
        kill(next);
      }
    }
  }
  for (size_t i = 0; i < dead.size(); ++i) {
    while (dead[i]->has_uses()) kill(dead[i]->uses().front().user);
    while (!dead[i]->anchored().empty()) kill(dead[i]->anchored().front().user);
  }
}

void KeepOnly(Graph& graph, Node* projection) {
  Node* branch = projection->control();
  for (const Edge& edge : branch->successors()) {
    if (edge.user != projection) KillFrom(graph, edge.user);
  }
  graph.Unlink(projection);
  graph.Unlink(branch);
}

Node* ProjectionFor(const Node* branch, uint32_t index) {
  for (const Edge& edge : branch->successors()) {
    if (edge.user->attribute().As<ir::Case>().index == index) return edge.user;
  }
  FATHOM_UNREACHABLE();
}

void RemoveThrower(Graph& graph, Node* node) {
  if (node->next()->Is(Op::kCatch)) KeepOnly(graph, ProjectionFor(node->next(), 0));
  graph.Unlink(node);
}

void LowerMemoryInputs(Graph& graph, EarlyPoints& points) {
  for (Node* node : graph.nodes()) {
    if (node->is_floating_read() && !node->is_dead() && node->memory() != nullptr) {
      graph.SetInput(node, slot::kMemory, points.Of(node));
    }
  }
}

std::optional<Diamond> Diamond::At(Node* merge, uint32_t path) {
  if (!merge->input(path)->Is(Op::kIfTrue)) return std::nullopt;
  Node* branch = merge->input(path)->control();
  const Edge& other = branch->Projection(false)->successors().front();
  if (other.user != merge) return std::nullopt;
  return Diamond{branch, merge, path, other.slot()};
}

void Diamond::Flatten(Graph& graph) const {
  Builder builder(graph, nullptr, branch->position());
  ForEachPhi(merge, [&](Node* phi) {
    Node* if_true = phi->phi_value(true_path);
    Node* if_false = phi->phi_value(false_path);
    if (if_true == if_false) return;
    graph.SetInput(phi, slot::kFirstPhiValue + true_path,
                   builder.Select({branch->condition()}, if_true, if_false));
  });
  KeepOnly(graph, branch->Projection(true));
}

}  // namespace fathom::opt
