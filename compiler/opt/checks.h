// Removes the tests that earlier ones decide, in one walk of the dominator tree: identical tests, those that
// follow by range, order or class, repeated InitChecks, and safepoints that no loop needs. It also makes one
// unsigned guard of `0 <= i && i < n`.
//
// What a removed test held down moves up to the identical test only if that alone justifies it.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

void EliminateChecks(ir::Graph& graph);

// The same for a graph with several range guards. It also widens them, so that two serve for a[i], a[i + 1],
// a[i + 2] and so on. That hides which access a guard is for, so it comes after the loop passes.
void EliminateAndWidenChecks(ir::Graph& graph);

}  // namespace fathom::opt
