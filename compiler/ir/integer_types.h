// Type transfer functions for integers: the range and the known bits of a result, from those of its operands.
#pragma once

#include <optional>

#include "compiler/ir/node.h"
#include "compiler/ir/type.h"

namespace fathom::ir {

// For an arithmetic node that yields an integer from integers, none of which has the empty type.
const Type* InferIntegerType(Types& types, const Node& node);

// Whether the relation holds for all pairs of values of two integer types, or for none.
std::optional<bool> DecideRelation(Relation relation, const Type& lhs, const Type& rhs);

}  // namespace fathom::ir
