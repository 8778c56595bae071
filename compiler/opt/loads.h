// Memory slicing and load elimination.
//
// A load's memory input moves up to the last point that may write its slice, which lets it float out of loops
// and makes equal loads one node. Then its value is sought: in a store, in an earlier load, or as the zero of
// a new object. The search passes stores that cannot alias, and builds phis where it comes through merges and
// loops.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

void EliminateLoads(ir::Graph& graph);

}  // namespace fathom::opt
