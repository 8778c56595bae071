// Lock coarsening: a monitor that is exited only to be entered again stays held, and one that is held already
// is not entered again for a few stores. Escape analysis removes the locks of objects that no other thread
// can see.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

void CoarsenLocks(ir::Graph& graph);

}  // namespace fathom::opt
