// The optimizer's passes, in order. The quick tier runs none: its graph goes from the parser to the back end.
#pragma once

#include "absl/status/status.h"
#include "compiler/ir/graph.h"
#include "compiler/ir/phases.h"
#include "compiler/parse/graph_builder.h"

namespace fathom {

// `builder` is the one that parsed the graph, and inlines into it again.
absl::Status Optimize(ir::Graph& graph, parse::GraphBuilder& builder, ir::Phases& phases);

}  // namespace fathom
