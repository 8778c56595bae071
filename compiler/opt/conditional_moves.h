// Turns branches that only choose between values into CMove, Min, Max or Abs.
//
// A CMove computes both sides and waits for its condition, while a branch that is predicted costs almost
// nothing. So the more even a branch is, the more work it pays to do on both sides, and a lopsided one is
// left alone.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

void MakeConditionalMoves(ir::Graph& graph);

}  // namespace fathom::opt
