// Makes one wide load of the adjacent bytes of an array that a number is put together from, in either order.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

// The wide load is no access to one element, so it comes after the passes that look for those.
void MergeLoads(ir::Graph& graph);

}  // namespace fathom::opt
