// The optimizing pipeline. It is fixed: a pass runs again only where an earlier one has given it new work.

#include "compiler/driver/pipelines.h"

#include <algorithm>
#include <initializer_list>

#include "compiler/opt/boxes.h"
#include "compiler/opt/canonicalize.h"
#include "compiler/opt/checks.h"
#include "compiler/opt/conditional_moves.h"
#include "compiler/opt/constant_propagation.h"
#include "compiler/opt/divisions.h"
#include "compiler/opt/escape/escape_analysis.h"
#include "compiler/opt/fences.h"
#include "compiler/opt/guard_states.h"
#include "compiler/opt/loads.h"
#include "compiler/opt/locks.h"
#include "compiler/opt/loops/loops.h"
#include "compiler/opt/merge_loads.h"
#include "compiler/opt/split_if.h"
#include "compiler/opt/stores.h"
#include "compiler/support/status_macros.h"

namespace fathom {
namespace {

constexpr int kMostInliningRounds = 4;
// Removing a container may show that what it held does not escape either.
constexpr int kMostEscapeRounds = 3;

bool HasLoops(const ir::Graph& graph) {
  return std::ranges::any_of(graph.nodes(),
                             [](const ir::Node* node) { return node->is_loop() && !node->is_dead(); });
}

// It takes a walk of the whole graph, so it is done only where dead phis would be in a pass's way.
void RemoveDeadCycles(ir::Graph& graph) {
  if (HasLoops(graph)) graph.RemoveDeadNodes();
}

// A load that is not sliced stays in its loop, and with it every check of what it loads.
void ExpandBoxes(ir::Graph& graph) {
  if (!opt::ExpandBoxes(graph) || !HasLoops(graph)) return;
  opt::CanonicalizeLocally(graph);
  opt::EliminateLoads(graph);
  opt::CanonicalizeLocally(graph);
  graph.RemoveDeadNodes();
}

class Optimizer {
 public:
  Optimizer(ir::Graph& graph, parse::GraphBuilder& builder, ir::Phases& phases)
      : graph_(graph), builder_(builder), phases_(phases) {}

  absl::Status Run() {
    RETURN_IF_ERROR(Phase("Iter GVN 1", {}));
    RETURN_IF_ERROR(Phase("PhaseCCP 1", {opt::PropagateConstants}));
    RETURN_IF_ERROR(Simplify());
    RETURN_IF_ERROR(InlineExposedCalls());
    RETURN_IF_ERROR(EliminateAllocations());
    RETURN_IF_ERROR(Phase("Boxes, Locks and Stores", {ExpandBoxes, opt::CoarsenLocks, opt::EliminateStores}));
    RETURN_IF_ERROR(Phase("Conditional Moves", {opt::MakeConditionalMoves}));
    RETURN_IF_ERROR(OptimizeLoops());
    return Phase("Optimize finished",
                 {opt::EliminateAndWidenChecks, opt::MergeLoads, opt::MergeStores,
                  opt::MarkInitializingStores, opt::EliminateFences, opt::FoldGuardStates});
  }

 private:
  // Each pass takes a canonical graph.
  absl::Status Phase(const char* name, std::initializer_list<void (*)(ir::Graph&)> passes) {
    opt::CanonicalizeLocally(graph_);
    for (auto* pass : passes) {
      pass(graph_);
      opt::CanonicalizeLocally(graph_);
    }
    return phases_.End(name);
  }

  absl::Status Simplify() {
    RETURN_IF_ERROR(Phase("Eliminate Loads", {opt::EliminateLoads}));
    RETURN_IF_ERROR(Phase("Eliminate Checks", {opt::EliminateChecks}));
    return Phase("Split If", {opt::SplitIfs, RemoveDeadCycles});
  }

  absl::Status InlineExposedCalls() {
    for (int round = 0; round < kMostInliningRounds; ++round) {
      ASSIGN_OR_RETURN(const bool inlined, builder_.InlineExposedCalls());
      if (!inlined) break;
      graph_.RemoveDeadNodes();
      RETURN_IF_ERROR(Phase("Incremental Inline", {}));
      RETURN_IF_ERROR(Simplify());
    }
    return absl::OkStatus();
  }

  absl::Status EliminateAllocations() {
    for (int round = 0; round < kMostEscapeRounds; ++round) {
      const bool has_changed = opt::EliminateAllocations(graph_);
      RETURN_IF_ERROR(Phase("Escape Analysis", {}));
      if (!has_changed) break;
      RETURN_IF_ERROR(Simplify());
    }
    return absl::OkStatus();
  }

  absl::Status OptimizeLoops() {
    const bool has_loops = opt::SimplifyLoops(graph_);
    RETURN_IF_ERROR(phases_.End("PhaseIdealLoop"));
    if (has_loops || HasLoops(graph_)) {
      RETURN_IF_ERROR(Phase("Iter GVN 2", {opt::EliminateLoads, opt::EliminateChecks, RemoveDeadCycles}));
    }
    RETURN_IF_ERROR(Phase("Expand Divisions", {opt::ExpandDivisions}));
    return has_loops ? Phase("Vectorize and Unroll", {opt::ShapeLoops}) : absl::OkStatus();
  }

  ir::Graph& graph_;
  parse::GraphBuilder& builder_;
  ir::Phases& phases_;
};

}  // namespace

absl::Status Optimize(ir::Graph& graph, parse::GraphBuilder& builder, ir::Phases& phases) {
  return Optimizer(graph, builder, phases).Run();
}

}  // namespace fathom
