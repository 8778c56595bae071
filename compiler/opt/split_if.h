// Splits a test through the merge before it: a path on which the outcome is known goes straight to that side.
//
// This is what turns an inlined method's `return false`, or its null result, back into a jump. Whatever is
// computed from the merge's phis is computed anew on each side.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

void SplitIfs(ir::Graph& graph);

}  // namespace fathom::opt
