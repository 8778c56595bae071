// Prints graphs as text IR: each block's fixed nodes in order, and each floating node ahead of its first use.
#pragma once

#include <span>
#include <string>

#include "compiler/ir/graph.h"

namespace fathom::ir {

// The graph alone, for reading. It copes with most malformed graphs. A node is called n and its id, unless
// `names` has a name for that id.
std::string PrintGraph(const Graph& graph, std::span<const std::string> names = {});

// With the declarations and positions that make it loadable. The same graph gives the same text, whatever its
// ids.
std::string WriteTextIr(const Graph& graph);

std::string TypeText(const Type* type);
std::string AttributeText(const Graph& graph, const Node& node);

}  // namespace fathom::ir
