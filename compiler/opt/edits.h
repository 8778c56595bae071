// Changes to the graph that several passes make. Each leaves it well-formed, and the rest to Canonicalize.
#pragma once

#include <optional>

#include "compiler/opt/vocabulary.h"

namespace fathom::opt {

void QueueUsers(Graph& graph, const Node* node);
// As Graph::Replace, but it also queues the users' users, since patterns are two levels deep.
void ReplaceValue(Graph& graph, Node* node, Node* replacement);

// Kills a fixed node, all that is reached only through it, and all that is computed from those. Control flow
// is reducible, so a loop dies with its entry and no dead cycle is left.
void KillFrom(Graph& graph, Node* first);
// Removes a branch that always goes to this projection.
void KeepOnly(Graph& graph, Node* projection);
// The successor of a Jump or Catch that has this Case::index.
Node* ProjectionFor(const Node* branch, uint32_t index);
// Unlinks a node whose value is unused and that may throw, together with its Catch.
void RemoveThrower(Graph& graph, Node* node);

// Undoes slicing: moves the memory input of each load down to the earliest point at which the load can be
// made. A pass that adds stores must do so first, or one might come between a load's memory and its other
// inputs.
void LowerMemoryInputs(Graph& graph, EarlyPoints& points);

// An If whose two ways both lead straight into one Region, which may have further paths.
struct Diamond {
  Node* branch;
  Node* merge;
  uint32_t true_path;
  uint32_t false_path;

  // The diamond whose true side is this path of a Region.
  static std::optional<Diamond> At(Node* merge, uint32_t path);

  // Replaces the branch with a CMove for each phi. Their values must not depend on the projections.
  void Flatten(Graph& graph) const;
};

}  // namespace fathom::opt
