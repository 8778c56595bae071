// The x86-64 back end: from a finished graph to machine code. It serves every tier.
#pragma once

#include "absl/status/statusor.h"
#include "compiler/host/compiled_code.h"
#include "compiler/ir/graph.h"
#include "compiler/ir/phases.h"

namespace fathom::x64 {

// The graph has no dead nodes (Graph::RemoveDeadNodes). The result is complete, with the graph's positions
// and assumptions, and has been shown to the observer.
absl::StatusOr<host::CompiledCode> GenerateCode(ir::Graph& graph, ir::Phases& phases);

}  // namespace fathom::x64
