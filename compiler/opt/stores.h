// Passes over stores. Each looks at a short stretch of the control chain at a time.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

// Removes a store that is overwritten before anything can see it, and one that writes zero into a new object.
void EliminateStores(ir::Graph& graph);

// Makes one wide store of adjacent ones into an array, if they write constants or the parts of one value.
void MergeStores(ir::Graph& graph);

// Marks the stores into an object that is new since the last safepoint, which need no barrier. No pass that
// adds a safepoint may follow.
void MarkInitializingStores(ir::Graph& graph);

}  // namespace fathom::opt
