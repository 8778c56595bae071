// What follows from the outcome of a test.
#pragma once

#include <optional>

#include "compiler/ir/graph.h"

namespace fathom::ir {

// What holds below a Guard, a Check, an IfTrue or an IfFalse. Other nodes establish nothing.
inline std::optional<Condition> ConditionBelow(const Node* node) {
  switch (node->op()) {
    case Op::kGuard:
    case Op::kCheck: return Condition{node->condition(), !node->check().expected};
    case Op::kIfTrue: return Condition{node->control()->condition(), false};
    case Op::kIfFalse: return Condition{node->control()->condition(), true};
    default: return std::nullopt;
  }
}

// Narrows the type of a Cmp's or SubTypeCheck's operand, given that the condition holds.
const Type* NarrowOperand(Types& types, Condition condition, uint32_t operand, const Type* type);

// Whether a pinned node needs its pin for this condition alone, and so may follow the test wherever it moves.
// Others are at a test by accident: their own was folded away, or they must simply stay in their place.
bool IsJustifiedBy(Graph& graph, const Node* dependant, Condition condition);
// Gives the nodes that are pinned at `from`, and that the condition justifies, the pin `to`.
void MoveJustified(Graph& graph, Node* from, Node* to, Condition condition);

// Whether a Load reads exactly the array element that its index names.
bool IsPlainElementLoad(const Graph& graph, const Node& node);

}  // namespace fathom::ir
