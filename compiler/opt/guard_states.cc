#include "compiler/opt/guard_states.h"

#include <optional>

#include "compiler/ir/conditions.h"
#include "compiler/opt/vocabulary.h"

namespace fathom::opt {
namespace {

// As far as the parser looks for a state to share.
constexpr int kLookBack = 16;

std::optional<bool> ValueOnFailure(const Node* guard, Node* value) {
  if (!value->Has(ir::kTest) && !value->Is(Op::kXor)) return std::nullopt;
  const Condition wanted = Builder::Test(value);
  if (!wanted.test->Has(ir::kTest)) return std::nullopt;
  const Node* node = guard;
  for (int steps = 0; steps < kLookBack && !node->Has(ir::kMerge) && !node->Is(Op::kStart); ++steps) {
    if (const std::optional<Condition> passed = ir::ConditionBelow(node)) {
      const Condition plain = Builder::Test(passed->test);
      const bool holds = (plain.is_negated == passed->is_negated) != (node == guard);
      if (plain.test == wanted.test) return holds != wanted.is_negated;
    }
    node = node->control();
  }
  return std::nullopt;
}

}  // namespace

void FoldGuardStates(Graph& graph) {
  ForEachNode(graph, Op::kGuard, [&](Node* guard) {
    for (uint32_t i = slot::kCallerState + 1; i < guard->state()->input_count(); ++i) {
      Node* value = guard->state()->input(i);
      const std::optional<bool> known = value != nullptr ? ValueOnFailure(guard, value) : std::nullopt;
      if (!known.has_value()) continue;
      if (!guard->state()->has_one_use()) graph.SetInput(guard, slot::kState, graph.Clone(guard->state()));
      graph.SetInput(guard->state(), i, Builder(graph).Int(*known));
    }
  });
}

}  // namespace fathom::opt
