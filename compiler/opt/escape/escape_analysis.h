// Partial escape analysis: an object stays in registers until something needs it in the heap.
//
// One walk of the blocks follows each new object as a *virtual* one. Its stores and loads become data flow,
// its locks disappear, and frame states describe it as a VirtualObject. Where it escapes it is
// *materialized*, on that path alone. Phis of virtual objects are virtual objects with phis for fields.
//
// The walk only plans its edits. It guesses that a loop leaves virtual objects virtual, and that a state to
// re-execute from is at hand wherever one escapes. A wrong guess is recorded, and the walk starts over.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

// Yields whether it changed the graph. It then says nothing of the objects that are left, since another run
// may remove more.
bool EliminateAllocations(ir::Graph& graph);

}  // namespace fathom::opt
