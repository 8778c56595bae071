// The words that rules are written in. rule.h explains the language.
#pragma once

#include <bit>
#include <cstdint>

#include "compiler/ir/rule.h"

namespace fathom::ir::rules {

constexpr Term Named(Variable variable) { return Term(Atom{Atom::Tag::kVariable, variable}); }

inline constexpr Term x = Named(kX), y = Named(kY), z = Named(kZ), b = Named(kB);
inline constexpr Term i = Named(kI), j = Named(kJ), k = Named(kK);
inline constexpr Term width = Term(Atom{Atom::Tag::kWidth});

template <typename Attribute = int>
constexpr Term Apply(Op op, std::initializer_list<Term> operands, Kind kind = Kind::kVoid,
                     Attribute attribute = {}) {
  return Term(Atom{Atom::Tag::kOperation, static_cast<int8_t>(attribute), op, 0, kind}, operands);
}

constexpr Term Same(Term value) { return Term(Atom{Atom::Tag::kSame}, {value}); }
constexpr Term Same(Term lhs, Term rhs) { return Term(Atom{Atom::Tag::kSame}, {lhs, rhs}); }

// clang-format off
constexpr Term Add(Term lhs, Term rhs)          { return Apply(Op::kAdd, {lhs, rhs}); }
constexpr Term Sub(Term lhs, Term rhs)          { return Apply(Op::kSub, {lhs, rhs}); }
constexpr Term Mul(Term lhs, Term rhs)          { return Apply(Op::kMul, {lhs, rhs}); }
// In a result, a division has no pin.
constexpr Term Div(Term lhs, Term rhs)          { return Apply(Op::kDiv, {lhs, rhs}); }
constexpr Term Mod(Term lhs, Term rhs)          { return Apply(Op::kMod, {lhs, rhs}); }
constexpr Term UDiv(Term lhs, Term rhs)         { return Apply(Op::kUDiv, {lhs, rhs}); }
constexpr Term UMod(Term lhs, Term rhs)         { return Apply(Op::kUMod, {lhs, rhs}); }
constexpr Term Neg(Term value)                  { return Apply(Op::kNeg, {value}); }
constexpr Term Abs(Term value)                  { return Apply(Op::kAbs, {value}); }
constexpr Term Min(Term lhs, Term rhs)          { return Apply(Op::kMin, {lhs, rhs}); }
constexpr Term Max(Term lhs, Term rhs)          { return Apply(Op::kMax, {lhs, rhs}); }
constexpr Term Sqrt(Term value)                 { return Apply(Op::kSqrt, {value}); }

constexpr Term And(Term lhs, Term rhs)          { return Apply(Op::kAnd, {lhs, rhs}); }
constexpr Term Or(Term lhs, Term rhs)           { return Apply(Op::kOr, {lhs, rhs}); }
constexpr Term Xor(Term lhs, Term rhs)          { return Apply(Op::kXor, {lhs, rhs}); }
constexpr Term LShift(Term value, Term count)   { return Apply(Op::kLShift, {value, count}); }
constexpr Term RShift(Term value, Term count)   { return Apply(Op::kRShift, {value, count}); }
constexpr Term URShift(Term value, Term count)  { return Apply(Op::kURShift, {value, count}); }
constexpr Term Rotate(Term value, Term count)   { return Apply(Op::kRotateLeft, {value, count}); }
constexpr Term Log2(Term power_of_two)          { return Apply(Op::kCountTrailingZeros, {power_of_two}, Kind::kInt); }

constexpr Term Not(Term boolean)                { return Xor(boolean, 1); }
constexpr Term Equal(Term lhs, Term rhs)        { return Apply(Op::kCmp, {lhs, rhs}, Kind::kInt, Relation::kEqual); }
constexpr Term Less(Term lhs, Term rhs)         { return Apply(Op::kCmp, {lhs, rhs}, Kind::kInt, Relation::kLess); }
constexpr Term Below(Term lhs, Term rhs)        { return Apply(Op::kCmp, {lhs, rhs}, Kind::kInt, Relation::kBelow); }
constexpr Term LessEqual(Term lhs, Term rhs)    { return Apply(Op::kCmp, {lhs, rhs}, Kind::kInt, Relation::kLessEqual); }
constexpr Term Cmp3(Term lhs, Term rhs, int nan) { return Apply(Op::kCmp3, {lhs, rhs}, Kind::kInt, nan); }
constexpr Term CMove(Term condition, Term if_true, Term if_false) { return Apply(Op::kCMove, {condition, if_true, if_false}); }

constexpr Term ToByte(Term value)               { return Apply(Op::kNarrow, {value}, Kind::kInt, JavaKind::kByte); }
constexpr Term ToShort(Term value)              { return Apply(Op::kNarrow, {value}, Kind::kInt, JavaKind::kShort); }
constexpr Term ToChar(Term value)               { return Apply(Op::kNarrow, {value}, Kind::kInt, JavaKind::kChar); }
constexpr Term ToInt(Term value)                { return Apply(Op::kConv, {value}, Kind::kInt); }
constexpr Term ToLong(Term value)               { return Apply(Op::kConv, {value}, Kind::kLong); }
constexpr Term ToFloat(Term value)              { return Apply(Op::kConv, {value}, Kind::kFloat); }
constexpr Term ToDouble(Term value)             { return Apply(Op::kConv, {value}, Kind::kDouble); }
// In a result: to the root's kind, if it is not of that kind already.
constexpr Term Converted(Term value)            { return Apply(Op::kConv, {value}); }
// clang-format on

inline bool IsPhiOfLoop(const Node& node) { return node.Is(Op::kPhi) && node.merge()->is_loop(); }

// Defines a predicate on one variable, which `test` knows as the node `a`, or on two: `a` and `c`.
#define FATHOM_PREDICATE_OF_ONE(name, test)                                                            \
  constexpr Predicate name(Term only) {                                                                \
    return {only, []([[maybe_unused]] const Node& root, const Node& a, const Node&) { return test; }}; \
  }
#define FATHOM_PREDICATE_OF_TWO(name, test)                                                        \
  constexpr Predicate name(Term first, Term second) {                                              \
    return {first, second,                                                                         \
            []([[maybe_unused]] const Node& root, const Node& a, const Node& c) { return test; }}; \
  }

FATHOM_PREDICATE_OF_ONE(IsNonNegative, a.type()->is_non_negative())
FATHOM_PREDICATE_OF_ONE(IsPowerOfTwo, a.bits() > 0 && std::has_single_bit(static_cast<uint64_t>(a.bits())))
FATHOM_PREDICATE_OF_ONE(IsMinimum, a.bits() == MinOf(a.kind()))
FATHOM_PREDICATE_OF_ONE(IsLoopPhi, IsPhiOfLoop(a))
FATHOM_PREDICATE_OF_ONE(IsNoLoopPhi, !IsPhiOfLoop(a))
FATHOM_PREDICATE_OF_ONE(FitsInInt, a.type()->min >= INT32_MIN && a.type()->max <= INT32_MAX)

}  // namespace fathom::ir::rules
