#include "compiler/opt/passes.h"

#include <algorithm>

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
#include "compiler/opt/merge_loads.h"
#include "compiler/opt/split_if.h"
#include "compiler/opt/stores.h"

namespace fathom::opt {
namespace {

constexpr Pass kPasses[] = {
    {"gvn", Canonicalize, "Fold, rewrite and number values, and remove dead paths."},
    {"ccp", PropagateConstants, "Propagate constants and types through loops."},
    {"loads", EliminateLoads, "Slice memory, and reuse loaded and stored values."},
    {"checks", EliminateChecks, "Remove tests that earlier ones decide."},
    {"widen-checks", EliminateAndWidenChecks, "The same, and fold range guards into earlier ones."},
    {"split-if", SplitIfs, "Split tests through the merges that decide them."},
    {"escape", [](ir::Graph& graph) { EliminateAllocations(graph); },
     "Keep objects in registers until they escape."},
    {"boxes", [](ir::Graph& graph) { ExpandBoxes(graph); }, "Expand the boxing that is left."},
    {"locks", CoarsenLocks, "Keep a monitor that is entered again at once."},
    {"cmove", MakeConditionalMoves, "Turn unpredictable branches into conditional moves."},
    {"divisions", ExpandDivisions, "Divide by constants by multiplying."},
    {"stores", EliminateStores, "Remove stores that nothing can see."},
    {"merge-loads", MergeLoads, "Merge the loads of adjacent bytes that make up a number."},
    {"merge-stores", MergeStores, "Merge adjacent narrow stores."},
    {"initializing-stores", MarkInitializingStores, "Mark the stores that need no barrier."},
    {"fences", EliminateFences, "Drop the fences of volatile stores that no thread can miss."},
    {"guard-states", FoldGuardStates, "Put constants in the states of guards, for what they test."},
};

}  // namespace

std::span<const Pass> ScalarPasses() { return kPasses; }

const Pass* FindPass(std::span<const Pass> table, absl::string_view name) {
  const auto found =
      std::find_if(table.begin(), table.end(), [&](const Pass& pass) { return pass.name == name; });
  return found != table.end() ? &*found : nullptr;
}

void RunPass(const Pass& pass, ir::Graph& graph) {
  Canonicalize(graph);
  pass.run(graph);
  Canonicalize(graph);
}

}  // namespace fathom::opt
