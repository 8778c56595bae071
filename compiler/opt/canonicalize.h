// Iterative global value numbering: brings the nodes on the graph's worklist, and all that they affect, into
// canonical form. The first call visits every node and turns the worklist on for good.
//
// Afterwards no node is dead or unreachable, no test is constant or negated, no Region has one path, and no
// phi has one value. Types of arithmetic are inferred anew from the inputs; those of loads and phis only
// narrow, so a pass that gives a phi new values must see to its type.
#pragma once

#include "compiler/ir/early_points.h"

namespace fathom::opt {

// Ahead of the first call, Graph::RemoveDeadNodes must have removed whatever is malformed.
void Canonicalize(ir::Graph& graph);

// The same at a cost that depends only on the changes. It finds dead nodes by counting uses, so it leaves
// dead cycles of phis, and it needs all fixed nodes to be reachable.
void CanonicalizeLocally(ir::Graph& graph);

// The same for floating nodes alone, so that a pass can do it after each of its steps and keep its
// ControlFlow. The fixed nodes go back on the worklist when it is destroyed.
class ValueCanonicalizer {
 public:
  explicit ValueCanonicalizer(ir::Graph& graph) : graph_(graph), set_aside_(graph.arena()) {}
  ~ValueCanonicalizer();

  // It keeps `points` true, if they are given.
  void Drain(ir::EarlyPoints* points = nullptr);

 private:
  ir::Graph& graph_;
  ArenaVector<ir::Node*> set_aside_;
};

}  // namespace fathom::opt
