// Sums, products and quotients. In canonical form a constant is added, never subtracted, and added last.
// Floating point is never reassociated.
#include <cmath>

#include "compiler/ir/evaluator.h"
#include "compiler/ir/rules/vocabulary.h"

namespace fathom::ir::rules {
namespace {

bool HasExactReciprocal(Kind kind, double value) {
  int exponent = 0;
  const int limit = kind == Kind::kFloat ? 126 : 1022;
  return std::fabs(std::frexp(value, &exponent)) == 0.5 && std::abs(exponent) < limit;
}

FATHOM_PREDICATE_OF_ONE(HasExactReciprocal, HasExactReciprocal(a.kind(), FloatingValue(a.kind(), a.bits())))
FATHOM_PREDICATE_OF_ONE(HasPositiveNegation, a.bits() < 0 && a.bits() != MinOf(a.kind()))
FATHOM_PREDICATE_OF_ONE(IsOtherVariable, !a.is_constant() && !IsPhiOfLoop(a))
FATHOM_PREDICATE_OF_TWO(IsAtMost, a.type()->max <= c.type()->min)
FATHOM_PREDICATE_OF_TWO(IsLess, a.type()->max < c.type()->min)

Node* UnpinDivision(Builder& builder, const Node& division) {
  if (division.input(slot::kDivisionPin) == nullptr || division.rhs()->type()->MayBe(0)) return nullptr;
  return builder.Divide(division.op(), division.lhs(), division.rhs(), nullptr);
}

constexpr Rule kRules[] = {
    Rule("combine-constants", Same(Same(x, j), k))
        .Over({Op::kAdd, Op::kMul, Op::kAnd, Op::kOr, Op::kXor, Op::kMin, Op::kMax})
        .Becomes(Same(x, Same(j, k))),
    Rule("idempotent", Same(x, x)).Over({Op::kAnd, Op::kOr, Op::kMin, Op::kMax}).For(kNumbers).Becomes(x),
    Rule("self-inverse", Same(Same(x)))
        .Over({Op::kNeg, Op::kReverseBytes, Op::kReverse})
        .For(kNumbers)
        .Becomes(x),

    Rule("add-zero", Add(x, 0)).Becomes(x),
    Rule("add-to-difference", Add(Sub(j, x), k)).Becomes(Sub(Add(j, k), x)),
    Rule("add-undoes-sub", Add(Sub(x, y), y)).Becomes(x),
    Rule("add-negation", Add(x, Neg(y))).Becomes(Sub(x, y)),
    Rule("add-two-offsets", Add(Add(x, j), Add(y, k))).Becomes(Add(Add(x, y), Add(j, k))),
    // The indices of an unrolled loop then differ by constants. Elsewhere it would lengthen a chain of sums.
    Rule("add-offset-last", Add(Add(x, k), y))
        .When(IsLoopPhi(x), IsOtherVariable(y))
        .Becomes(Add(Add(x, y), k)),

    Rule("sub-self", Sub(x, x)).Becomes(0),
    Rule("sub-constant", Sub(x, k)).Becomes(Add(x, Neg(k))),
    Rule("sub-from-zero", Sub(0, x)).Becomes(Neg(x)),
    Rule("sub-undoes-add", Sub(Add(x, y), y)).Becomes(x),
    Rule("sub-own-sum", Sub(x, Add(x, y))).Becomes(Neg(y)),
    Rule("sub-own-difference", Sub(x, Sub(x, y))).Becomes(y),
    Rule("sub-from-own-difference", Sub(Sub(x, y), x)).Becomes(Neg(y)),
    Rule("sub-common-term", Sub(Add(x, y), Add(x, z))).Becomes(Sub(y, z)),
    Rule("sub-negation", Sub(x, Neg(y))).Becomes(Add(x, y)),
    Rule("sub-offset-from-constant", Sub(j, Add(x, k))).Becomes(Sub(Sub(j, k), x)),
    Rule("sub-offset-last", Sub(y, Add(x, k)))
        .When(IsLoopPhi(x), IsOtherVariable(y))
        .Becomes(Sub(Sub(y, x), k)),
    Rule("sub-own-bits", Sub(x, And(x, k))).Becomes(And(x, Xor(k, -1))),
    Rule("negate-difference", Neg(Sub(x, y))).Becomes(Sub(y, x)),

    Rule("multiply-by-one", Mul(x, 1)).For(kNumbers).Becomes(x),
    Rule("multiply-by-minus-one", Mul(x, -1)).Becomes(Neg(x)),
    Rule("multiply-by-shifting", Mul(x, k)).When(IsPowerOfTwo(k)).Becomes(LShift(x, Log2(k))),
    Rule("multiply-shifted", Mul(LShift(x, j), k)).Becomes(Mul(x, LShift(k, j))),
    Rule("scale-offset-last", Same(Add(x, j), k))
        .Over({Op::kMul, Op::kLShift})
        .When(IsLoopPhi(x))
        .Becomes(Add(Same(x, k), Same(j, k))),
    Rule("double-by-adding", Mul(x, 2)).For(kFloating).Becomes(Add(x, x)),

    Rule("divide-by-one", Div(x, 1)).For(kNumbers).Becomes(x),
    Rule("divide-by-minus-one", Div(x, -1)).Becomes(Neg(x)),
    // Division rounds toward zero and a shift rounds down, so they agree only for x >= 0.
    Rule("divide-by-shifting", Div(x, k)).When(IsNonNegative(x), IsPowerOfTwo(k)).Becomes(RShift(x, Log2(k))),
    Rule("divide-unsigned-by-shifting", UDiv(x, k)).When(IsPowerOfTwo(k)).Becomes(URShift(x, Log2(k))),
    Rule("divide-by-reciprocal", Div(x, k))
        .For(kFloating)
        .When(HasExactReciprocal(k))
        .Becomes(Mul(x, Div(1, k))),
    Rule("remainder-by-masking", Mod(x, k))
        .When(IsNonNegative(x), IsPowerOfTwo(k))
        .Becomes(And(x, Sub(k, 1))),
    Rule("remainder-unsigned-by-masking", UMod(x, k)).When(IsPowerOfTwo(k)).Becomes(And(x, Sub(k, 1))),
    Rule("remainder-by-negative", Mod(x, k)).When(HasPositiveNegation(k)).Becomes(Mod(x, Neg(k))),
    Rule("remainder-of-less", Same(x, y))
        .Over({Op::kMod, Op::kUMod})
        .When(IsNonNegative(x), IsLess(x, y))
        .Becomes(x),
    Rule("divisor-is-not-zero", Op::kDiv, UnpinDivision).Over({Op::kDiv, Op::kMod, Op::kUDiv, Op::kUMod}),

    Rule("abs-of-non-negative", Abs(x)).When(IsNonNegative(x)).Becomes(x),
    Rule("abs-of-abs", Abs(Abs(x))).For(kNumbers).Becomes(Abs(x)),
    Rule("abs-of-negation", Abs(Neg(x))).For(kNumbers).Becomes(Abs(x)),
    Rule("min-by-range", Min(x, y)).When(IsAtMost(x, y)).Becomes(x),
    Rule("max-by-range", Max(x, y)).When(IsAtMost(x, y)).Becomes(y),
};

}  // namespace

std::span<const Rule> ArithmeticRules() { return kRules; }

}  // namespace fathom::ir::rules
