#include "compiler/opt/canonicalize.h"

#include "compiler/ir/inference.h"
#include "compiler/ir/rewrite.h"
#include "compiler/opt/edits.h"
#include "compiler/opt/fold_control.h"
#include "compiler/opt/phis.h"

namespace fathom::opt {
namespace {

// A state needs the value, and not what is known of it.
void DropCasts(Graph& graph, Node* state) {
  for (const Edge& edge : state->inputs()) {
    if (edge.input != nullptr && edge.input->Is(Op::kCast)) {
      graph.SetInput(state, edge.slot(), edge.input->Uncast());
    }
  }
}

Node* FindEqualOrNumber(Graph& graph, Node* node) {
  Node* equal = graph.FindEqual(node);
  if (equal == nullptr) {
    graph.Number(node);
  } else if (equal->type() != node->type()) {
    // Each has a bound of its own, and both hold.
    const Type* both = graph.types().Join(equal->type(), node->type());
    if (!both->is_empty) graph.SetType(equal, both);
    graph.Queue(equal);
  }
  return equal;
}

// What replaces a phi or a pure node, or null if it stays.
Node* Simplify(Graph& graph, Node* node) {
  if (ir::HasOperandsOutOfOrder(*node)) {
    Node* lhs = node->lhs();
    graph.SetInput(node, 0, node->rhs());
    graph.SetInput(node, 1, lhs);
  }
  const bool is_phi = node->Is(Op::kPhi);
  const Type* type = is_phi ? NarrowedPhiType(graph.types(), node) : ir::InferType(graph, *node);
  if (type->is_constant()) return graph.Constant(type);
  if (type != node->type()) {
    graph.SetType(node, type);
    QueueUsers(graph, node);
  }
  Builder builder(graph, nullptr, node->position());
  Node* rewritten = is_phi ? OnlyValueOf(builder, node) : ir::Rewrite(builder, *node);
  // A rule's result is made of nodes that may still be waiting for their own turn, and so may be this one.
  return rewritten != nullptr && rewritten != node ? rewritten : FindEqualOrNumber(graph, node);
}

void VisitFloating(Graph& graph, Node* node) {
  // With one phi fewer, or with simpler ones, a diamond may be empty.
  if (node->Is(Op::kPhi)) graph.Queue(node->merge());
  if (!node->has_uses()) {
    graph.Kill(node);
  } else if (node->Has(ir::kState)) {
    DropCasts(graph, node);
  } else if (!node->is_constant()) {
    if (Node* replacement = Simplify(graph, node)) ReplaceValue(graph, node, replacement);
  }
}

}  // namespace

void Canonicalize(Graph& graph) {
  if (graph.queues_changes() && !graph.has_queued()) return;
  CanonicalizeLocally(graph);
  graph.RemoveDeadNodes();
  CanonicalizeLocally(graph);
}

void CanonicalizeLocally(Graph& graph) {
  if (!graph.queues_changes()) {
    graph.set_queues_changes(true);
    for (Node* node : graph.nodes()) {
      if (!node->is_dead()) graph.Queue(node);
    }
  }
  while (Node* node = graph.TakeQueued()) {
    if (node->Has(ir::kFixed)) {
      FoldControl(graph, node);
    } else {
      VisitFloating(graph, node);
    }
  }
}

ValueCanonicalizer::~ValueCanonicalizer() {
  for (Node* node : set_aside_) graph_.Queue(node);
}

void ValueCanonicalizer::Drain(EarlyPoints* points) {
  while (Node* node = graph_.TakeQueued()) {
    if (node->Has(ir::kFixed)) {
      set_aside_.push_back(node);
    } else {
      if (points != nullptr) points->Forget(node);
      VisitFloating(graph_, node);
    }
  }
}

}  // namespace fathom::opt
