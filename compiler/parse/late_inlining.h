// Inlining into a graph that is already built, once optimization has exposed a call's target.
#pragma once

#include "compiler/parse/graph_builder.h"

namespace fathom::parse {

// Replaces the call with what a direct one becomes, if its receiver's type now binds it. Yields whether it
// did.
bool BindLate(GraphBuilder& builder, const VirtualCall& call);

}  // namespace fathom::parse
