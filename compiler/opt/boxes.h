// Expands each Box that escape analysis has left into what valueOf does: a lookup in the cache, or a new
// object.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

// Yields whether there were any. If so, loads need slicing again.
bool ExpandBoxes(ir::Graph& graph);

}  // namespace fathom::opt
