// Type inference, constant folding included.
//
// A type follows only from a node's inputs, its pins and its declared bound. So it holds wherever the node
// can be computed, and floating never makes it false.
#pragma once

#include <optional>

#include "compiler/ir/graph.h"

namespace fathom::ir {

// The type of a node other than a phi, which need not be in the graph yet. For a node that reads memory, its
// present type is its declared bound. The result is empty only if an input's type is: a contradiction marks a
// path that the folding of its branch is about to remove, and until then any type will do.
const Type* InferType(Graph& graph, const Node& node);

// The outcome of a Cmp or SubTypeCheck for operands of these types, if it is always the same.
std::optional<bool> DecideTest(Types& types, const Node& test, const Type* lhs, const Type* rhs);

}  // namespace fathom::ir
