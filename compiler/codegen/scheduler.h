// Gives every floating node a block, and every block an order.
//
// A node goes as late as its users allow, so that paths that do not need it do not pay for it, and then out
// of any loop that its inputs let it leave. A load stays above the next write to its slice. Within a block, a
// node comes just before the first that needs it, which keeps few values live.
#pragma once

#include "absl/status/statusor.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/graph.h"

namespace fathom::codegen {

// Fails if the graph is malformed.
absl::StatusOr<ir::Schedule> ScheduleNodes(ir::Graph& graph, const ir::ControlFlow& flow);

}  // namespace fathom::codegen
