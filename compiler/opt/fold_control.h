// What Canonicalize does to a fixed node: it removes decided tests with their dead paths, merges of one path,
// empty diamonds, and nodes that have lost their purpose.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

void FoldControl(ir::Graph& graph, ir::Node* node);

}  // namespace fathom::opt
