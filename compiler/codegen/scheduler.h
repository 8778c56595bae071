// Gives every floating node a block, and every block an order.
//
// A node goes as late as its users allow, so that paths that do not need it do not pay for it, and then out
// of any loop that its inputs let it leave. A load stays above the next write to its slice. Within a block, a
// node comes just before the first that needs it, which keeps few values live.
#pragma once

#include "compiler/ir/control_flow.h"
#include "compiler/ir/graph.h"

namespace fathom::codegen {

ir::Schedule ScheduleNodes(const ir::Graph& graph, const ir::ControlFlow& flow);

}  // namespace fathom::codegen
