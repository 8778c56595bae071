#include "compiler/opt/loops/linear.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "compiler/support/check.h"

namespace fathom::opt::loops {
namespace {

constexpr int kMaxDepth = 5;
// With this, the range of any sum is far within a Wide.
constexpr int64_t kMaxFactor = int64_t{1} << 40;
constexpr Wide kUnbounded = Wide{1} << 120;

bool HaveSameValue(Node* a, Node* b) {
  a = a->Uncast();
  b = b->Uncast();
  return a == b ||
         (a->Is(Op::kLoadRange) && b->Is(Op::kLoadRange) && a->value()->Uncast() == b->value()->Uncast());
}

Wide WidthOf(const Node* node) { return Interval::Of(node).max - Interval::Of(node).min; }

}  // namespace

Linear Linear::Leaf(Node* node) {
  if (node->is_constant()) return node->bits();
  Linear leaf;
  leaf.AddTerm({node, 1});
  return leaf;
}

Linear Linear::Decompose(Node* node, Interval known, int depth) {
  if (depth == kMaxDepth) return Leaf(node);
  const auto input = [&](uint32_t slot) {
    return Decompose(node->input(slot), Interval::Of(node->input(slot)), depth + 1);
  };
  Linear sum;
  switch (node->op()) {
    case Op::kAdd: sum = input(0) + input(1); break;
    case Op::kSub: sum = input(0) - input(1); break;
    case Op::kNeg: sum = input(0) * -1; break;
    case Op::kMul:
      if (!node->rhs()->is_constant()) return Leaf(node);
      sum = input(0) * node->rhs()->bits();
      break;
    case Op::kLShift:
      if (!node->rhs()->is_constant() || static_cast<uint64_t>(node->rhs()->bits()) > 30) return Leaf(node);
      sum = input(0) * (int64_t{1} << node->rhs()->bits());
      break;
    case Op::kConv:
      if (!ir::IsInteger(node->value()->kind())) return Leaf(node);
      sum = input(0);
      break;
    case Op::kCast:
      // The cast of a leaf is the same term, with a narrower range.
      sum = Decompose(node->input(ir::slot::kCastValue), known, depth + 1);
      if (sum.count_ == 1 && sum.terms_[0].node->Uncast() == node->Uncast()) return Leaf(node);
      break;
    default: return Leaf(node);
  }
  // Had it wrapped, it would be outside of what is known.
  const Wide period = Wide{1} << (node->kind() == Kind::kInt ? 32 : 64);
  return sum.range().IsWithin({known.max - period + 1, known.min + period - 1}) ? sum : Leaf(node);
}

void Linear::AddTerm(Term term) {
  Term* end = terms_.data() + count_;
  Term* same =
      std::find_if(terms_.data(), end, [&](const Term& t) { return HaveSameValue(t.node, term.node); });
  if (same == end) {
    is_valid_ &= count_ < terms_.size();
    if (is_valid_) terms_[count_++] = term;
    return;
  }
  if (WidthOf(term.node) < WidthOf(same->node)) same->node = term.node;
  same->factor += term.factor;
  is_valid_ &= std::abs(same->factor) <= kMaxFactor;
  if (same->factor == 0) *same = terms_[--count_];
}

Linear Linear::operator+(const Linear& other) const {
  Linear sum = *this;
  sum.is_valid_ &= other.is_valid_ && !__builtin_add_overflow(constant_, other.constant_, &sum.constant_);
  for (const Term& term : other.terms()) {
    if (sum.is_valid_) sum.AddTerm(term);
  }
  return sum;
}

Linear Linear::operator*(int64_t factor) const {
  Linear product = *this;
  product.is_valid_ &= !__builtin_mul_overflow(constant_, factor, &product.constant_);
  if (factor == 0) product.count_ = 0;
  for (Term& term : std::span(product.terms_).first(product.count_)) {
    const Wide scaled = Wide{term.factor} * factor;
    product.is_valid_ &= -kMaxFactor <= scaled && scaled <= kMaxFactor;
    if (product.is_valid_) term.factor = static_cast<int64_t>(scaled);
  }
  return product;
}

Interval Linear::range() const {
  if (!is_valid_) return {-kUnbounded, kUnbounded};
  Interval sum = {constant_, constant_};
  for (const Term& term : terms()) {
    const Interval values = Interval::Of(term.node);
    sum.min += (term.factor > 0 ? values.min : values.max) * term.factor;
    sum.max += (term.factor > 0 ? values.max : values.min) * term.factor;
  }
  return sum;
}

Linear Linear::Reduced() const {
  int64_t divisor = 0;
  for (const Term& term : terms()) divisor = std::gcd(divisor, term.factor);
  if (!is_valid_ || divisor <= 1) return *this;
  Linear reduced = *this;
  for (Term& term : std::span(reduced.terms_).first(count_)) term.factor /= divisor;
  reduced.constant_ = constant_ / divisor - (constant_ % divisor < 0);
  return reduced;
}

Node* Linear::Build(Builder& builder, Kind kind) const {
  FATHOM_CHECK(is_valid_);
  const auto constant = [&](int64_t value) {
    return builder.Constant(kind, kind == Kind::kInt ? static_cast<int32_t>(value) : value);
  };
  Node* sum = constant(0);
  for (const bool is_added : {true, false}) {
    for (const Term& term : terms()) {
      if ((term.factor > 0) != is_added) continue;
      Node* multiple = builder.Mul(builder.Convert(term.node, kind), constant(std::abs(term.factor)));
      sum = is_added ? builder.Add(sum, multiple) : builder.Sub(sum, multiple);
    }
  }
  return builder.Add(sum, constant(constant_));
}

// As `added >= subtracted` or `added > subtracted`, in ints if both sides fit.
Condition Linear::IsNotNegative(Builder& builder) const {
  FATHOM_CHECK(Fits(Kind::kLong));
  Linear added;
  Linear subtracted;
  for (const Term& term : terms()) {
    (term.factor > 0 ? added : subtracted).AddTerm({term.node, std::abs(term.factor)});
  }
  const bool is_strict = constant_ < 0;
  const Linear rest = Linear(constant_) + is_strict;
  if (subtracted.count_ == 0 ||
      (added.count_ != 0 && !(added + rest).Fits(Kind::kInt) && rest.constant() > 0)) {
    subtracted = subtracted - rest;
  } else {
    added = added + rest;
  }
  if (!added.Fits(Kind::kLong) || !subtracted.Fits(Kind::kLong)) {
    return !builder.Less(Build(builder, Kind::kLong), builder.Long(0));
  }
  const Kind kind = added.Fits(Kind::kInt) && subtracted.Fits(Kind::kInt) ? Kind::kInt : Kind::kLong;
  Node* greater = added.Build(builder, kind);
  Node* lesser = subtracted.Build(builder, kind);
  return is_strict ? builder.Less(lesser, greater) : !builder.Less(greater, lesser);
}

bool Inequalities::Add(std::span<const Linear> values) {
  if (!std::ranges::all_of(values,
                           [](const Linear& value) { return AlwaysHolds(value) || MayHold(value); })) {
    return false;
  }
  for (const Linear& value : values) {
    if (AlwaysHolds(value)) continue;
    Linear* kin =
        std::ranges::find_if(values_, [&](const Linear& other) { return (other - value).is_constant(); });
    if (kin == values_.end()) {
      values_.push_back(value);
    } else if (value.constant() < kin->constant()) {
      *kin = value;
    }
  }
  return true;
}

}  // namespace fathom::opt::loops
