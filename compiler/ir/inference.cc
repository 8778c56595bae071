#include "compiler/ir/inference.h"

#include "compiler/ir/address.h"
#include "compiler/ir/constant_memory.h"
#include "compiler/ir/evaluator.h"
#include "compiler/ir/integer_types.h"

namespace fathom::ir {
namespace {

// Narrows `bound`, unless nothing would be left.
const Type* Within(Types& types, const Type* bound, const Type* type) {
  const Type* joined = types.Join(type, bound);
  return joined->is_empty ? bound : joined;
}

const Type* TypeOfOutcome(Types& types, std::optional<bool> outcome) {
  return outcome.has_value() ? types.Constant(Kind::kInt, *outcome) : types.Boolean();
}

const Type* InferTest(Types& types, const Node& test) {
  Node* lhs = test.lhs()->Uncast();
  Node* rhs = test.rhs()->Uncast();
  if (lhs == rhs && !IsFloating(lhs->kind())) {
    return TypeOfOutcome(types, test.Is(Op::kSubTypeCheck) || test.relation() == Relation::kEqual);
  }
  if (lhs->kind() == Kind::kRef && AreDistinctByOrigin(lhs, rhs)) return TypeOfOutcome(types, false);
  return TypeOfOutcome(types, DecideTest(types, test, test.lhs()->type(), test.rhs()->type()));
}

const Type* FoldConstants(Types& types, const Node& node) {
  int64_t operands[kMaxOperands];
  const uint32_t count = OperandCount(node);
  for (uint32_t slot = count; slot-- > 0;) {
    const Type* type = node.input(slot)->type();
    if (!type->is_constant() || !IsNumeric(type->kind)) return nullptr;
    operands[slot] = type->bits();
  }
  const std::optional<int64_t> value = Evaluate(node, {operands, count});
  return value.has_value() ? types.Constant(node.kind(), *value) : nullptr;
}

const Type* InferArithmetic(Types& types, const Node& node) {
  if (node.Is(Op::kCMove)) {
    const Type* condition = node.input(0)->type();
    if (condition->is_constant()) return node.input(condition->bits() != 0 ? 1 : 2)->type();
    return types.Meet(node.input(1)->type(), node.input(2)->type());
  }
  if (const Type* constant = FoldConstants(types, node)) return constant;
  if (node.Is(Op::kCmp)) return InferTest(types, node);
  if (node.Is(Op::kCmp3)) return types.Range(Kind::kInt, -1, 1);
  if (IsInteger(node.kind()) && IsInteger(node.input(0)->kind())) return InferIntegerType(types, node);
  return IsNumeric(node.kind()) ? types.All(node.kind()) : node.type();
}

const Type* InferLoad(Graph& graph, const Node& load) {
  if (const Type* constant = ReadConstantMemory(graph, load)) return constant;
  Types& types = graph.types();
  const Access access = load.access();
  if (load.kind() == Kind::kInt) return Within(types, load.type(), types.Declared(access.type));

  const host::Class* holder = load.base()->type()->klass;
  if (holder == nullptr || holder->component == nullptr) return load.type();
  // Every store into an array is checked, so here even an interface is proved.
  if (load.kind() == Kind::kRef && access.is_element && access.is_typed) {
    return Within(types, load.type(), types.Instance(holder->component, Nullness::kMaybeNull));
  }
  if (IsClassFieldLoad(load, graph.layout().class_component)) {
    return Within(types, load.type(), types.Class(holder->component, false));
  }
  return load.type();
}

const Type* InferNewArray(Types& types, const Node& allocation) {
  const Type* klass = allocation.input(slot::kClass)->type();
  const Type* length = allocation.input(slot::kLength)->type();
  Type type = *types.Instance(klass->klass, Nullness::kNotNull, klass->is_exact);
  if (length->max >= 0) {
    type.min = std::max<int64_t>(length->min, 0);
    type.max = length->max;
  }
  return Within(types, allocation.type(), types.Intern(type));
}

bool HasEmptyInput(const Node& node) {
  for (const Edge& edge : node.inputs()) {
    if (edge.input != nullptr && edge.input->type()->is_empty) return true;
  }
  return false;
}

}  // namespace

const Type* InferType(Graph& graph, const Node& node) {
  Types& types = graph.types();
  if (HasEmptyInput(node)) [[unlikely]]
    return types.Empty(node.kind());
  if (IsArithmetic(node.op())) return InferArithmetic(types, node);
  switch (node.op()) {
    case Op::kCast:
      return Within(types, node.attribute().As<const Type*>(), node.input(slot::kCastValue)->type());
    case Op::kLoad: return InferLoad(graph, node);
    case Op::kLoadKlass: return types.Class(node.value()->type()->klass, node.value()->type()->is_exact);
    case Op::kLoadRange: return types.Range(Kind::kInt, node.value()->type()->min, node.value()->type()->max);
    case Op::kSubTypeCheck: return InferTest(types, node);
    case Op::kAllocateArray: return InferNewArray(types, node);
    case Op::kCompareAndSwap: return types.Boolean();
    default: return node.type();
  }
}

std::optional<bool> DecideTest(Types& types, const Node& test, const Type* lhs, const Type* rhs) {
  if (test.Is(Op::kSubTypeCheck)) {
    if (!rhs->is_exact) return std::nullopt;
    const Type* subtypes = types.Class(rhs->klass, false);
    if (Types::IsSubtype(lhs, subtypes)) return true;
    if (Types::HaveDisjointClasses(lhs, subtypes)) return false;
    return std::nullopt;
  }
  if (IsInteger(lhs->kind)) return DecideRelation(test.relation(), *lhs, *rhs);
  if (IsFloating(lhs->kind)) return std::nullopt;
  if (rhs->is_null() && lhs->kind == Kind::kRef) {
    if (lhs->nullness == Nullness::kMaybeNull) return std::nullopt;
    return lhs->is_null();
  }
  if (types.Join(lhs, rhs)->is_empty) return false;
  if (lhs->is_constant() && rhs->is_constant()) return true;
  return std::nullopt;
}

}  // namespace fathom::ir
