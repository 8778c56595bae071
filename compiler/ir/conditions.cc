#include "compiler/ir/conditions.h"

#include <algorithm>

#include "compiler/ir/evaluator.h"

namespace fathom::ir {
namespace {

const Type* Excluding(Types& types, const Type* type, const Type* other) {
  if (other->is_null() && type->kind == Kind::kRef) return types.Join(type, types.NotNull());
  if (!IsInteger(type->kind) || !other->is_constant()) return type;
  if (type == other) return types.Empty(type->kind);
  Type narrowed = *type;
  if (narrowed.min == other->min) ++narrowed.min;
  if (narrowed.max == other->max) --narrowed.max;
  return types.Intern(narrowed);
}

// The values that are less than (or greater than) some value of `other`; or, unless it is strict, equal.
const Type* Ordered(Types& types, bool is_less, bool is_strict, const Type* other) {
  const Kind kind = other->kind;
  if (is_strict && (is_less ? other->max == MinOf(kind) : other->min == MaxOf(kind))) {
    return types.Empty(kind);
  }
  return is_less ? types.Range(kind, MinOf(kind), other->max - is_strict)
                 : types.Range(kind, other->min + is_strict, MaxOf(kind));
}

// What the condition proves of a value that is no cast.
const Type* ProvedType(Types& types, Condition condition, Node* value) {
  const Node* test = condition.test;
  const Type* type = value->type();
  if (!test->Is(Op::kCmp) && !test->Is(Op::kSubTypeCheck)) return type;
  for (uint32_t slot = 0; slot < 2; ++slot) {
    // The other operand's type may hold only below its own pins, unless it is a constant.
    if (!test->input(1 - slot)->is_constant()) continue;
    Node* operand = test->input(slot);
    if (operand->Uncast() == value) return NarrowOperand(types, condition, slot, type);
    if (operand->Is(Op::kLoadKlass) && operand->value()->Uncast() == value) {
      const Type* klass = NarrowOperand(types, condition, slot, types.All(Kind::kMeta));
      return types.Join(type, types.Instance(klass->klass, Nullness::kNotNull, klass->is_exact));
    }
  }
  return type;
}

bool IsRangeCheckOf(const Graph& graph, const Node* load, Condition condition) {
  const Node* test = condition.test;
  if (condition.is_negated || !test->Is(Op::kCmp) || test->relation() != Relation::kBelow ||
      !IsPlainElementLoad(graph, *load) || test->lhs()->Uncast() != load->index()->Uncast()) {
    return false;
  }
  const Node* length = test->rhs();
  if (length->is_constant()) return length->bits() >= 0 && length->bits() <= load->base()->type()->min;
  return length->Is(Op::kLoadRange) && length->value()->Uncast() == load->base()->Uncast();
}

}  // namespace

const Type* NarrowOperand(Types& types, Condition condition, uint32_t operand, const Type* type) {
  const Node* test = condition.test;
  const Type* other = test->input(1 - operand)->type();
  const bool holds = !condition.is_negated;
  if (test->Is(Op::kSubTypeCheck)) {
    return holds && operand == 0 ? types.Join(type, types.Class(other->klass, false)) : type;
  }
  if (IsFloating(type->kind)) return type;
  if (test->relation() == Relation::kEqual) {
    return holds ? types.Join(type, other) : Excluding(types, type, other);
  }

  const bool is_less = holds == (operand == 0);
  if (test->relation() == Relation::kBelow) {
    // The unsigned order is the signed one, as long as the greater side is not negative.
    if (!(is_less ? other : type)->is_non_negative()) return type;
    const Type* non_negative = types.Range(type->kind, 0, MaxOf(type->kind));
    type = types.Join(type, non_negative);
    other = types.Join(other, non_negative);
    if (other->is_empty) return other;
  }
  return types.Join(type, Ordered(types, is_less, holds, other));
}

bool IsJustifiedBy(Graph& graph, const Node* dependant, Condition condition) {
  Types& types = graph.types();
  if (dependant->Is(Op::kCast)) {
    const Type* proved = ProvedType(types, condition, dependant->input(slot::kCastValue)->Uncast());
    return !proved->is_empty && Types::IsSubtype(proved, dependant->attribute().As<const Type*>());
  }
  if (IsDivision(dependant->op())) {
    const Node* test = condition.test;
    return condition.is_negated && test->Is(Op::kCmp) && test->relation() == Relation::kEqual &&
           test->rhs()->IsInteger(0) && test->lhs()->Uncast() == dependant->rhs()->Uncast();
  }
  return IsRangeCheckOf(graph, dependant, condition);
}

void MoveJustified(Graph& graph, Node* from, Node* to, Condition condition) {
  for (Edge& edge : from->anchored()) {
    if (edge.kind() == EdgeKind::kPin && IsJustifiedBy(graph, edge.user, condition)) {
      graph.SetInput(edge.user, edge.slot(), to);
    }
  }
}

bool IsPlainElementLoad(const Graph& graph, const Node& node) {
  if (!node.Is(Op::kLoad) || node.index() == nullptr || !node.base()->type()->is_not_null()) return false;
  const Access access = node.access();
  return access.is_element && access.is_typed && access.offset == 0 &&
         access.slice == ArraySlice(access.type) && access.scale == graph.layout().SizeLog2(access.type);
}

}  // namespace fathom::ir
