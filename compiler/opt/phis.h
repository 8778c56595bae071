// What Canonicalize knows of phis.
#pragma once

#include "compiler/opt/vocabulary.h"

namespace fathom::opt {

// The phi's type, narrowed to what its values allow.
const Type* NarrowedPhiType(Types& types, const Node* phi);

// What replaces a phi that has the same value on every path, perhaps by way of casts or a cycle of phis. Null
// if it has several.
Node* OnlyValueOf(Builder& builder, Node* phi);

}  // namespace fathom::opt
