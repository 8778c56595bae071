// Replaces integer divisions by constants with multiplications. It comes late, since the rules and the loop
// passes see more in a Div or Mod than in its expansion.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

void ExpandDivisions(ir::Graph& graph);

}  // namespace fathom::opt
