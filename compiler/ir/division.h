// Integer division by a constant, as a multiplication by its scaled reciprocal.
#pragma once

#include "compiler/ir/builder.h"

namespace fathom::ir {

// The value of a Div, Mod, UDiv or UMod, computed without dividing and with the same type. Null for any other
// node, and if the divisor is no constant that this helps with.
Node* ExpandDivision(Builder& builder, const Node& node);

}  // namespace fathom::ir
