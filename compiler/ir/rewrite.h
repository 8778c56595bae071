// Applies the rewrite rules. The builder tries them on a node before it exists, and Canonicalize whenever its
// inputs change.
#pragma once

#include "compiler/ir/builder.h"

namespace fathom::ir {

namespace rules {
struct Rule;
}  // namespace rules

inline bool IsCommutative(const Node& node) {
  return node.Has(kCommutative) || (node.Is(Op::kCmp) && node.relation() == Relation::kEqual);
}

// Commutative operands are ordered so that equal nodes look alike: a constant last, else the older first.
inline bool HasOperandsOutOfOrder(const Node& node) {
  if (!IsCommutative(node)) return false;
  const Node* lhs = node.lhs();
  const Node* rhs = node.rhs();
  return lhs->is_constant() != rhs->is_constant() ? lhs->is_constant() : lhs->id() > rhs->id();
}

// What the first rule that fits makes of a pure node whose operands are in order. Null if none fits.
Node* Rewrite(Builder& builder, const Node& node);
// The same for one rule, which must be for the node's opcode.
Node* ApplyRule(Builder& builder, const rules::Rule& rule, const Node& node);

// Whether the option DisableRules leaves a rewrite of this name on.
bool IsRuleEnabled(const Graph& graph, const char* name);
// Tells the observer of a rewrite, if there is one.
void TraceRule(const Graph& graph, const char* name, const Node& node, const Node* replacement);

}  // namespace fathom::ir
