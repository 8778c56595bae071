// Drops the fence that follows a volatile store, where no thread could tell. The store keeps its order.
#pragma once

#include "compiler/ir/graph.h"

namespace fathom::opt {

// The fence keeps a later volatile load from passing the store. That cannot be seen if the object has not
// been published yet, and cannot happen if another fence comes first.
void EliminateFences(ir::Graph& graph);

}  // namespace fathom::opt
