// Math and StrictMath. Nothing here declines, so the bare host can offer all of it.
#include <limits>

#include "intrinsics/families/families.h"
#include "intrinsics/library_call_kit.h"

namespace fathom::intrinsics {
namespace {

template <Op kOp>
Node* Unary(LibraryCallKit& kit, Node* value) {
  return kit.Unary(kOp, value);
}

template <Op kOp>
Node* Binary(LibraryCallKit& kit, Node* lhs, Node* rhs) {
  return kit.Binary(kOp, lhs, rhs);
}

template <ir::Rounding kRounding>
Node* ToWhole(LibraryCallKit& kit, Node* value) {
  return kit.Unary(Op::kRoundDoubleMode, value, kRounding);
}

Node* Fma(LibraryCallKit& kit, Node* lhs, Node* rhs, Node* addend) {
  return kit.Pure(Op::kFma, lhs->kind(), {lhs, rhs, addend});
}

// math::Pow defines these two powers in the same way.
Node* Pow(LibraryCallKit& kit, Node* base, Node* exponent) {
  if (exponent == kit.Double(2)) return kit.Mul(base, base);
  if (exponent != kit.Double(0.5)) return kit.Binary(Op::kPow, base, exponent);
  // Unlike a root, the power of -0.0 is 0.0, and that of negative infinity is infinity.
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return kit.Select(kit.Equal(base, kit.Double(-kInfinity)), kit.Double(kInfinity),
                    kit.Unary(Op::kSqrt, kit.Add(base, kit.Double(0))));
}

// floor(x + 0.5) would be wrong just below a half, where the sum rounds up.
Node* RoundDouble(LibraryCallKit& kit, Node* value) {
  Node* floor = ToWhole<ir::Rounding::kFloor>(kit, value);
  Node* goes_up = kit.ToValue(kit.LessEqual(kit.Double(0.5), kit.Sub(value, floor)));
  return kit.Add(kit.Convert(floor, Kind::kLong), kit.Convert(goes_up, Kind::kLong));
}

Node* RoundFloat(LibraryCallKit& kit, Node* value) {
  Node* sum = kit.Add(kit.Convert(value, Kind::kDouble), kit.Double(0.5));
  return kit.Convert(ToWhole<ir::Rounding::kFloor>(kit, sum), Kind::kInt);
}

Node* CopySign(LibraryCallKit& kit, Node* magnitude, Node* sign) {
  const bool is_float = magnitude->kind() == Kind::kFloat;
  const Kind integer = is_float ? Kind::kInt : Kind::kLong;
  const int64_t sign_bit =
      is_float ? std::numeric_limits<int32_t>::min() : std::numeric_limits<int64_t>::min();
  const auto bits = [&](Node* value, int64_t mask) {
    return kit.And(kit.Pure(Op::kMove, integer, {value}), kit.Constant(integer, mask));
  };
  return kit.Pure(Op::kMove, magnitude->kind(), {kit.Or(bits(magnitude, ~sign_bit), bits(sign, sign_bit))});
}

// Zeros and NaN are their own signum.
Node* Signum(LibraryCallKit& kit, Node* value) {
  Node* one = value->kind() == Kind::kFloat ? kit.Float(1) : kit.Double(1);
  const Condition is_signed = kit.Less(kit.Zero(value->kind()), kit.Unary(Op::kAbs, value));
  return kit.Select(is_signed, CopySign(kit, one, value), value);
}

template <Op kOp, Op kOverflow>
Node* Exact(LibraryCallKit& kit, Node* lhs, Node* rhs) {
  kit.Require(!LibraryCallKit::Test(kit.Pure(kOverflow, Kind::kInt, {lhs, rhs})),
              lhs->kind() == Kind::kInt ? host::Failure::kIntOverflow : host::Failure::kLongOverflow);
  return kit.Binary(kOp, lhs, rhs);
}

constexpr auto kAddExact = Exact<Op::kAdd, Op::kOverflowAdd>;
constexpr auto kSubtractExact = Exact<Op::kSub, Op::kOverflowSub>;
constexpr auto kMultiplyExact = Exact<Op::kMul, Op::kOverflowMul>;

template <int kStep>
Node* StepExact(LibraryCallKit& kit, Node* value) {
  return kAddExact(kit, value, kit.Constant(value->kind(), kStep));
}

Node* NegateExact(LibraryCallKit& kit, Node* value) {
  return kSubtractExact(kit, kit.Zero(value->kind()), value);
}

constexpr Holder kMath = {"java/lang/Math", "math", kAnyHost};
constexpr Holder kStrictMath = {"java/lang/StrictMath", "math", kAnyHost};
constexpr Holder kExact = {"java/lang/Math", "exact-arithmetic", kAnyHost};

#define FATHOM_MIN_MAX(holder, suffix, type, letter)                                           \
  holder.Expand<Binary<Op::kMin>>("_min" suffix, "min", "(" type type ")" type, "Min" letter), \
      holder.Expand<Binary<Op::kMax>>("_max" suffix, "max", "(" type type ")" type, "Max" letter)

#define FATHOM_EXACT(type, letter)                                                                        \
  kExact.Expand<kAddExact>("_addExact" letter, "addExact", "(" type type ")" type, "OverflowAdd" letter), \
      kExact.Expand<kSubtractExact>("_subtractExact" letter, "subtractExact", "(" type type ")" type,     \
                                    "OverflowSub" letter),                                                \
      kExact.Expand<kMultiplyExact>("_multiplyExact" letter, "multiplyExact", "(" type type ")" type,     \
                                    "OverflowMul" letter),                                                \
      kExact.Expand<StepExact<1>>("_incrementExact" letter, "incrementExact", "(" type ")" type,          \
                                  "OverflowAdd" letter),                                                  \
      kExact.Expand<StepExact<-1>>("_decrementExact" letter, "decrementExact", "(" type ")" type,         \
                                   "OverflowAdd" letter),                                                 \
      kExact.Expand<NegateExact>("_negateExact" letter, "negateExact", "(" type ")" type,                 \
                                 "OverflowSub" letter)

constexpr Intrinsic kRows[] = {
    // In the order of math::Function.
    kMath.Expand<Unary<Op::kSin>>("_dsin", "sin", "(D)D", "SinD"),
    kMath.Expand<Unary<Op::kCos>>("_dcos", "cos", "(D)D", "CosD"),
    kMath.Expand<Unary<Op::kTan>>("_dtan", "tan", "(D)D", "TanD"),
    kMath.Expand<Unary<Op::kExp>>("_dexp", "exp", "(D)D", "ExpD"),
    kMath.Expand<Unary<Op::kLog>>("_dlog", "log", "(D)D", "LogD"),
    kMath.Expand<Unary<Op::kLog10>>("_dlog10", "log10", "(D)D", "Log10D"),
    kMath.Expand<Pow>("_dpow", "pow", "(DD)D", "PowD; MulD or SqrtD for a constant 2 or 0.5"),

    kMath.Expand<Unary<Op::kSqrt>>("_dsqrt", "sqrt", "(D)D", "SqrtD"),
    kStrictMath.Expand<Unary<Op::kSqrt>>("_dsqrt", "sqrt", "(D)D", "SqrtD"),
    kMath.Expand<Unary<Op::kAbs>>("_iabs", "abs", "(I)I", "AbsI"),
    kMath.Expand<Unary<Op::kAbs>>("_labs", "abs", "(J)J", "AbsL"),
    kMath.Expand<Unary<Op::kAbs>>("_fabs", "abs", "(F)F", "AbsF"),
    kMath.Expand<Unary<Op::kAbs>>("_dabs", "abs", "(D)D", "AbsD"),
    FATHOM_MIN_MAX(kMath, "", "I", "I"),
    FATHOM_MIN_MAX(kMath, "L", "J", "L"),
    FATHOM_MIN_MAX(kMath, "F", "F", "F"),
    FATHOM_MIN_MAX(kMath, "D", "D", "D"),
    FATHOM_MIN_MAX(kStrictMath, "", "I", "I"),
    FATHOM_MIN_MAX(kStrictMath, "F", "F", "F"),
    FATHOM_MIN_MAX(kStrictMath, "D", "D", "D"),
    kMath.Expand<Fma>("_fmaF", "fma", "(FFF)F", "FmaF"),
    kMath.Expand<Fma>("_fmaD", "fma", "(DDD)D", "FmaD"),
    kMath.Expand<ToWhole<ir::Rounding::kFloor>>("_floor", "floor", "(D)D", "RoundDoubleMode"),
    kMath.Expand<ToWhole<ir::Rounding::kCeil>>("_ceil", "ceil", "(D)D", "RoundDoubleMode"),
    kMath.Expand<ToWhole<ir::Rounding::kNearestEven>>("_rint", "rint", "(D)D", "RoundDoubleMode"),
    kMath.Expand<RoundFloat>("_roundF", "round", "(F)I", "RoundDoubleMode ConvD2I"),
    kMath.Expand<RoundDouble>("_roundD", "round", "(D)J", "RoundDoubleMode ConvD2L"),
    kMath.Expand<CopySign>("_fcopySign", "copySign", "(FF)F", "MoveF2I AndI OrI"),
    kMath.Expand<CopySign>("_dcopySign", "copySign", "(DD)D", "MoveD2L AndL OrL"),
    kMath.Expand<Signum>("_fsignum", "signum", "(F)F", "CMoveF").FallsBackOn("_fcopySign"),
    kMath.Expand<Signum>("_dsignum", "signum", "(D)D", "CMoveD").FallsBackOn("_dcopySign"),
    kMath.Expand<Binary<Op::kMulHi>>("_multiplyHigh", "multiplyHigh", "(JJ)J", "MulHiL"),
    FATHOM_EXACT("I", "I"),
    FATHOM_EXACT("J", "L"),
};

}  // namespace

Rows MathRows() { return kRows; }

}  // namespace fathom::intrinsics
