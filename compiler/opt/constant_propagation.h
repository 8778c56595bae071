// Conditional constant propagation, over the whole type lattice.
//
// Canonicalize starts from "any value" and cannot learn what a loop keeps true. This pass starts from "no
// value" and "never reached", and widens only as far as it must. Without a loop the two agree, and it is
// skipped.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

void PropagateConstants(ir::Graph& graph);

}  // namespace fathom::opt
