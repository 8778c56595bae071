// How much of a method the optimizer would parse, given that it leaves out what the profile never saw.
#pragma once

#include <cstdint>

#include "compiler/ir/graph.h"

namespace fathom::parse {

// In bytes of bytecode. All of them, if there is no profile to go by.
int64_t ReachedSize(const ir::Graph& graph, const host::Method& method);

}  // namespace fathom::parse
