#include "compiler/opt/facts.h"

#include "compiler/ir/address.h"
#include "compiler/ir/conditions.h"
#include "compiler/ir/inference.h"

namespace fathom::opt {
namespace {

// How many facts of one value a question looks at.
constexpr int kRecentFacts = 16;

// A set of the ways in which two integers may be ordered.
enum Order : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kAnyOrder = 7 };

uint8_t Mirrored(uint8_t orders) {
  return (orders & kEqual) | (orders & kLess) << 2 | (orders & kGreater) >> 2;
}

const Type* BoundOf(const Node* cast) { return cast->attribute().As<const Type*>(); }

bool IsComparison(const Node* test) { return test->Is(Op::kCmp) || test->Is(Op::kSubTypeCheck); }
bool Compares(const Node* test, Relation relation) {
  return test->Is(Op::kCmp) && test->relation() == relation;
}

// The signed orders of its operands that a comparison of integers leaves possible.
uint8_t OrdersAllowedBy(Condition condition) {
  const Node* test = condition.test;
  if (test->relation() == Relation::kBelow) {
    if (!condition.is_negated) return test->rhs()->type()->is_non_negative() ? kLess : kLess | kGreater;
    return test->lhs()->type()->is_non_negative() ? kEqual | kGreater : kAnyOrder;
  }
  const uint8_t holds = test->relation() == Relation::kEqual ? kEqual : kLess;
  return condition.is_negated ? kAnyOrder & ~holds : holds;
}

std::optional<Condition> ConditionOf(const Node* source) {
  const std::optional<Condition> condition = ir::ConditionBelow(source);
  if (!condition.has_value()) return std::nullopt;
  const Condition plain = Builder::Test(condition->test);
  return condition->is_negated ? !plain : plain;
}

}  // namespace

Facts::Key Facts::KeyOf(Node* value) {
  value = value->Uncast();
  if (!value->Is(Op::kLoadRange) && !value->Is(Op::kLoadKlass)) return kKeysPerNode * value->id();
  return kKeysPerNode * value->value()->Uncast()->id() + (value->Is(Op::kLoadRange) ? 1 : 2);
}

void Facts::Add(Node* subject, Node* source) {
  const Key key = KeyOf(subject);
  Recent(key);
  lists_[key] = graph_.arena().New<Fact>(Fact{source, block_, lists_[key]});
}

// The walk never returns to a block that it has left behind, so facts that do not hold here are dropped for
// good.
const Facts::Fact* Facts::Recent(Key key) {
  if (key >= lists_.size()) lists_.resize(key + 1);
  Fact*& first = lists_[key];
  while (first != nullptr && !first->block->Dominates(block_)) first = first->next;
  return first;
}

void Facts::Learn(Node* point) {
  if (const std::optional<Condition> condition = ConditionOf(point)) {
    Node* test = condition->test;
    if (IsComparison(test)) {
      for (const Edge& operand : test->inputs()) {
        if (!operand.input->is_constant()) Add(operand.input, point);
      }
    } else if (!test->is_constant()) {
      Add(test, point);
    }
  } else if (point->Is(Op::kInitCheck) && point->input(slot::kClass)->is_constant() &&
             !point->next()->Is(Op::kCatch)) {
    Add(point->input(slot::kClass), point);
  } else if (point->Is(Op::kCatchProj) && point->attribute().As<ir::Case>().index == 0) {
    Node* thrower = point->control()->control();
    if (thrower->Is(Op::kInitCheck) && thrower->input(slot::kClass)->is_constant()) {
      Add(thrower->input(slot::kClass), thrower);
    }
  }
  // A cast's own bound holds at its pin. Its type may owe more to other casts, further down.
  for (const Edge& edge : point->Is(Op::kStart) ? ir::EdgeList(nullptr) : point->anchored()) {
    if (edge.user->Is(Op::kCast) && !edge.user->Uncast()->is_constant()) Add(edge.user, edge.user);
  }
}

template <typename Visitor>
void Facts::ForEachSource(Node* value, Visitor visit) {
  const Fact* fact = Recent(KeyOf(value));
  for (int seen = 0; fact != nullptr && seen < kRecentFacts; ++seen, fact = fact->next) visit(fact->source);
}

template <typename Visitor>
void Facts::ForEachComparison(Node* value, Visitor visit) {
  ForEachSource(value, [&](Node* source) {
    const std::optional<Condition> condition = ConditionOf(source);
    if (condition.has_value() && IsComparison(condition->test)) visit(source, *condition);
  });
}

const Type* Facts::NarrowByOwnFacts(Node* value, const Type* type) {
  const Key key = KeyOf(value);
  ForEachSource(value, [&](const Node* source) {
    if (source->Is(Op::kCast)) type = graph_.types().Join(type, BoundOf(source));
    const std::optional<Condition> condition = ConditionOf(source);
    if (!condition.has_value() || !IsComparison(condition->test)) return;
    for (uint32_t operand = 0; operand < 2 && !type->is_empty; ++operand) {
      if (KeyOf(condition->test->input(operand)) == key) {
        type = NarrowOperand(graph_.types(), *condition, operand, type);
      }
    }
  });
  return type;
}

const Type* Facts::TypeOf(Node* value) {
  Types& types = graph_.types();
  const Type* type = value->type();
  if (value->is_constant()) return type;
  if (value->Is(Op::kLoadKlass)) {
    const Type* object = NarrowByOwnFacts(value->value(), value->value()->type());
    type = types.Join(type, types.Class(object->klass, object->is_exact));
  } else if (value->Is(Op::kAdd) && value->kind() == Kind::kInt && value->rhs()->is_constant()) {
    const Type* root = NarrowByOwnFacts(value->lhs(), value->lhs()->type());
    const int64_t min = root->min + value->rhs()->bits();
    const int64_t max = root->max + value->rhs()->bits();
    if (!root->is_empty && min >= INT32_MIN && max <= INT32_MAX) {
      type = types.Join(type, types.Range(Kind::kInt, min, max));
    }
  }
  return NarrowByOwnFacts(value, type);
}

std::optional<Facts::Verdict> Facts::Decide(Node* test) {
  if (!IsComparison(test)) {
    std::optional<Verdict> verdict;
    ForEachSource(test, [&](Node* source) {
      const std::optional<Condition> known = ConditionOf(source);
      if (known.has_value() && known->test == test) verdict = Verdict{!known->is_negated, source};
    });
    return verdict;
  }

  const Type* lhs = TypeOf(test->lhs());
  const Type* rhs = TypeOf(test->rhs());
  // Facts contradict each other only on a path that is never taken.
  if (lhs->is_empty || rhs->is_empty) return std::nullopt;
  if (const std::optional<Verdict> verdict = DecideByOrder(test, lhs, rhs)) return verdict;
  if (const std::optional<bool> value = ir::DecideTest(graph_.types(), *test, lhs, rhs)) {
    return Verdict{*value};
  }
  if (Compares(test, Relation::kBelow) && rhs->is_non_negative() && IsWithinRange(test, lhs)) {
    return Verdict{true};
  }
  return std::nullopt;
}

// By the earlier comparisons of the same two values.
std::optional<Facts::Verdict> Facts::DecideByOrder(const Node* test, const Type* lhs, const Type* rhs) {
  const Key left = KeyOf(test->lhs());
  const Key right = KeyOf(test->rhs());
  std::optional<Verdict> same;
  uint8_t orders = kAnyOrder;
  ForEachComparison(test->lhs()->is_constant() ? test->rhs() : test->lhs(), [&](Node* source,
                                                                                Condition known) {
    const Key first = KeyOf(known.test->lhs());
    const Key second = KeyOf(known.test->rhs());
    const bool is_swapped = first == right && second == left;
    if ((!is_swapped && (first != left || second != right)) || known.test->op() != test->op()) return;
    if (known.test->attribute() == test->attribute() && (!is_swapped || Compares(test, Relation::kEqual))) {
      same = Verdict{!known.is_negated, source};
    } else if (IsInteger(lhs->kind)) {
      orders &= is_swapped ? Mirrored(OrdersAllowedBy(known)) : OrdersAllowedBy(known);
    }
  });
  if (same.has_value() || orders == kAnyOrder) return same;

  if (test->relation() == Relation::kBelow && !(lhs->is_non_negative() && rhs->is_non_negative())) {
    return std::nullopt;
  }
  const uint8_t wanted = test->relation() == Relation::kEqual ? kEqual : kLess;
  if (orders != wanted && (orders & wanted) != 0) return std::nullopt;
  return Verdict{orders == wanted};
}

Node* Facts::HigherPinFor(Node* cast) {
  Node* pin = nullptr;
  ForEachSource(cast, [&](const Node* source) {
    if (source->Is(Op::kCast) && !source->is_dead() && Types::IsSubtype(BoundOf(source), BoundOf(cast))) {
      pin = source->pin();
    }
  });
  return pin;
}

Facts::Bracket Facts::BracketOf(const Node* check) {
  const ir::Offset index = ir::Offset::Of(check->lhs());
  const Key length = KeyOf(check->rhs());
  Bracket bracket;
  ForEachComparison(check->rhs(), [&](Node* source, Condition known) {
    if (known.is_negated || !Compares(known.test, Relation::kBelow) || KeyOf(known.test->rhs()) != length) {
      return;
    }
    const ir::Offset other = ir::Offset::Of(known.test->lhs());
    if (other.root != index.root) return;
    const int64_t distance = other.constant - index.constant;
    if (bracket.lowest == nullptr || distance < bracket.low) {
      bracket.lowest = source;
      bracket.low = distance;
    }
    if (bracket.highest == nullptr || distance > bracket.high) {
      bracket.highest = source;
      bracket.high = distance;
    }
  });
  return bracket;
}

// The length is not negative.
bool Facts::IsWithinRange(const Node* check, const Type* index) {
  const Bracket bracket = BracketOf(check);
  if (bracket.highest != nullptr && bracket.high >= 0 && (bracket.low <= 0 || index->is_non_negative())) {
    return true;
  }

  // a[i - 1], where 0 < i and i <= length.
  const ir::Offset offset = ir::Offset::Of(check->lhs());
  if (offset.root == nullptr || offset.constant >= 0 || TypeOf(offset.root)->min < -offset.constant) {
    return false;
  }
  const Key root = KeyOf(offset.root);
  const Key length = KeyOf(check->rhs());
  bool is_within = false;
  ForEachComparison(offset.root, [&](Node*, Condition known) {
    is_within |= Compares(known.test, Relation::kLess) &&
                 KeyOf(known.test->input(known.is_negated ? 1 : 0)) == root &&
                 KeyOf(known.test->input(known.is_negated ? 0 : 1)) == length;
  });
  return is_within;
}

}  // namespace fathom::opt
