// Puts constants into the states of guards, for the booleans whose values are known whenever a guard fails.
//
// A bet on the result of an inlined predicate leaves that result on the stack of the guard's state, and so
// would have it computed as well as tested.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

// Such a state holds only where its guard fails, so no pass that moves a guard or shares its state may
// follow.
void FoldGuardStates(ir::Graph& graph);

}  // namespace fathom::opt
