// Checks the invariants that every pass may rely on, and must keep: well-formed edges and control flow,
// operands of the right kinds, a place for every floating node that its inputs dominate and that dominates
// its uses, and no write between a load and the memory that it reads.
#pragma once

#include "absl/status/status.h"
#include "compiler/ir/graph.h"

namespace fathom::ir {

// Looks at the live nodes, and changes nothing. The error names the first node at fault.
absl::Status Verify(const Graph& graph);

// Whether an arithmetic node's operands have the kinds that its opcode and its own kind call for.
bool HasFittingOperands(const Node& node);

}  // namespace fathom::ir
