// Memory that is known at compile time: trusted final and @Stable fields of constant objects, the elements of
// stable arrays, and what Layout places in a constant class.
#pragma once

#include <cstdint>

#include "compiler/ir/graph.h"

namespace fathom::ir {

// The constant that a Load yields, or null.
const Type* ReadConstantMemory(Graph& graph, const Node& load);

// Whether the node loads a member of Layout, given by its offset, from a class.
bool IsClassFieldLoad(const Node& node, int32_t offset);
// Whether it loads the class that a java.lang.Class object stands for.
bool IsMirroredClassLoad(const Graph& graph, const Node& node);

}  // namespace fathom::ir
