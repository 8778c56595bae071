#include "compiler/ir/integer_types.h"

#include <algorithm>
#include <bit>

namespace fathom::ir {
namespace {

// Holds any sum or product of two longs, so that nothing here overflows.
using Wide = __int128;

struct Interval {
  Wide min;
  Wide max;
};

Interval Hull(std::initializer_list<Wide> values) { return {std::min(values), std::max(values)}; }

Interval Sum(const Type& a, const Type& b) { return {Wide{a.min} + b.min, Wide{a.max} + b.max}; }
Interval Difference(const Type& a, const Type& b) { return {Wide{a.min} - b.max, Wide{a.max} - b.min}; }
Interval Product(const Type& a, const Type& b) {
  return Hull({Wide{a.min} * b.min, Wide{a.min} * b.max, Wide{a.max} * b.min, Wide{a.max} * b.max});
}
Interval Magnitudes(const Type& a) {
  return {std::max({Wide{0}, Wide{a.min}, -Wide{a.max}}), std::max(-Wide{a.min}, Wide{a.max})};
}

// Sign extension keeps the unsigned order, so this serves ints too.
Interval AsUnsigned(const Type& a) {
  if ((a.min ^ a.max) < 0) return {a.ones, ~a.zeros};
  return {static_cast<uint64_t>(a.min), static_cast<uint64_t>(a.max)};
}

uint64_t LowBits(int count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

Type WithBits(Kind kind, uint64_t zeros, uint64_t ones) {
  return {.kind = kind, .min = MinOf(kind), .max = MaxOf(kind), .zeros = zeros, .ones = ones};
}

// Exact results wrap to a range if they all wrap by the same amount.
Type Wrapped(Kind kind, Interval exact, uint64_t zeros = 0, uint64_t ones = 0) {
  Type type = WithBits(kind, zeros, ones);
  const int64_t min = Wrap(kind, static_cast<uint64_t>(exact.min));
  const int64_t max = Wrap(kind, static_cast<uint64_t>(exact.max));
  if (exact.min - min == exact.max - max) {
    type.min = min;
    type.max = max;
  }
  return type;
}

// A bit of a sum is known where both operands' bits are, and the least and greatest sums agree on the carry.
Type AddWithCarry(Interval exact, const Type& a, uint64_t b_zeros, uint64_t b_ones, uint64_t carry) {
  const uint64_t least = a.ones + b_ones + carry;
  const uint64_t greatest = ~a.zeros + ~b_zeros + carry;
  const uint64_t known_carries = ~(greatest ^ a.zeros ^ b_zeros) | (least ^ a.ones ^ b_ones);
  const uint64_t known = (a.zeros | a.ones) & (b_zeros | b_ones) & known_carries;
  return Wrapped(a.kind, exact, ~least & known, least & known);
}

Type Multiply(const Type& a, const Type& b) {
  return Wrapped(a.kind, Product(a, b), LowBits(std::countr_one(a.zeros) + std::countr_one(b.zeros)));
}

Type Divide(const Type& a, const Type& b) {
  if (b.min > 0 || b.max < 0) {
    const auto quotient = [](int64_t x, int64_t y) { return y == -1 ? -Wide{x} : Wide{x / y}; };
    return Wrapped(a.kind, Hull({quotient(a.min, b.min), quotient(a.min, b.max), quotient(a.max, b.min),
                                 quotient(a.max, b.max)}));
  }
  if (b.min == 0) return Wrapped(a.kind, Hull({0, a.min, a.max}));
  const Wide largest = Magnitudes(a).max;
  return Wrapped(a.kind, {-largest, largest});
}

Type Remainder(const Type& a, const Type& b) {
  const Wide largest = std::max<Wide>(Magnitudes(b).max - 1, 0);
  return Wrapped(a.kind, {std::clamp<Wide>(a.min, -largest, 0), std::clamp<Wide>(a.max, 0, largest)});
}

// Clearing bits lowers a value that is not negative.
Type BitwiseAnd(const Type& a, const Type& b) {
  Type type = WithBits(a.kind, a.zeros | b.zeros, a.ones & b.ones);
  if (a.is_non_negative()) type.max = a.max;
  if (b.is_non_negative()) type.max = std::min(type.max, b.max);
  return type;
}

Type ShiftByConstant(Op op, const Type& a, int count) {
  if (op == Op::kLShift) {
    const Wide scale = Wide{1} << count;
    return Wrapped(a.kind, {a.min * scale, a.max * scale}, a.zeros << count | LowBits(count),
                   a.ones << count);
  }
  if (op == Op::kRShift || a.is_non_negative() || count == 0) {
    return Wrapped(a.kind, {a.min >> count, a.max >> count}, static_cast<int64_t>(a.zeros) >> count,
                   static_cast<int64_t>(a.ones) >> count);
  }
  const uint64_t kept = LowBits(BitWidth(a.kind) - count);
  return WithBits(a.kind, a.zeros >> count | ~kept, a.ones >> count & kept);
}

Type Shift(Op op, const Type& a, const Type& count) {
  const int last = BitWidth(a.kind) - 1;
  const bool is_in_range = count.min >= 0 && count.max <= last;
  const int least = static_cast<int>(is_in_range ? count.min : count.ones & last);
  const int most = static_cast<int>(is_in_range ? count.max : ~count.zeros & last);
  if (least == most) return ShiftByConstant(op, a, least);
  if (op == Op::kLShift) {
    const Interval exact = Hull({a.min, a.max, a.min * (Wide{1} << most), a.max * (Wide{1} << most)});
    return Wrapped(a.kind, exact, LowBits(std::countr_one(a.zeros) + least));
  }
  if (op == Op::kRShift || a.is_non_negative()) {
    return Wrapped(a.kind, Hull({a.min >> least, a.min >> most, a.max >> least, a.max >> most}));
  }
  return WithBits(a.kind, least == 0 ? 0 : ~LowBits(last + 1 - least), 0);
}

Type CountBits(Op op, const Type& a) {
  const int width = BitWidth(a.kind);
  // The leading zeros, trailing zeros or ones of these bound those of the value.
  const auto count = [&](uint64_t bits) -> Wide {
    bits &= LowBits(width);
    if (op == Op::kPopCount) return std::popcount(bits);
    return op == Op::kCountLeadingZeros ? width - static_cast<int>(std::bit_width(bits))
                                        : std::min(std::countr_zero(bits), width);
  };
  Interval counts = Hull({count(a.ones), count(~a.zeros)});
  if (op != Op::kPopCount && !a.MayBe(0)) counts.max = std::min<Wide>(counts.max, width - 1);
  return Wrapped(Kind::kInt, counts);
}

const Type* Narrow(Types& types, const Type& a, JavaKind to) {
  Type type = *types.Declared(to);
  if (Types::IsSubtype(&a, types.Declared(to))) return &a;
  const uint64_t kept = to == JavaKind::kBoolean ? 1 : LowBits(8 << PrimitiveSizeLog2(to));
  type.zeros |= a.zeros & kept;
  type.ones |= a.ones & kept;
  return types.Intern(type);
}

const Type* MayOverflow(Types& types, Kind kind, Interval exact) {
  if (exact.min >= MinOf(kind) && exact.max <= MaxOf(kind)) return types.Constant(Kind::kInt, 0);
  return types.Boolean();
}

Type InferBinary(Op op, const Type& a, const Type& b) {
  const Kind kind = a.kind;
  switch (op) {
    case Op::kAdd: return AddWithCarry(Sum(a, b), a, b.zeros, b.ones, 0);
    case Op::kSub: return AddWithCarry(Difference(a, b), a, b.ones, b.zeros, 1);
    case Op::kMul: return Multiply(a, b);
    case Op::kMulHi:
      return Wrapped(kind, {Product(a, b).min >> BitWidth(kind), Product(a, b).max >> BitWidth(kind)});
    case Op::kDiv: return Divide(a, b);
    case Op::kMod: return Remainder(a, b);
    case Op::kUDiv: return a.is_non_negative() ? Wrapped(kind, {0, a.max}) : WithBits(kind, 0, 0);
    case Op::kUMod:
      return b.is_non_negative() ? Wrapped(kind, {0, std::max<int64_t>(b.max - 1, 0)}) : WithBits(kind, 0, 0);
    case Op::kMin:
      return Wrapped(kind, {std::min(a.min, b.min), std::min(a.max, b.max)}, a.zeros & b.zeros,
                     a.ones & b.ones);
    case Op::kMax:
      return Wrapped(kind, {std::max(a.min, b.min), std::max(a.max, b.max)}, a.zeros & b.zeros,
                     a.ones & b.ones);
    case Op::kAnd: return BitwiseAnd(a, b);
    case Op::kOr: return WithBits(kind, a.zeros & b.zeros, a.ones | b.ones);
    case Op::kXor:
      return WithBits(kind, (a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros));
    case Op::kLShift:
    case Op::kRShift:
    case Op::kURShift: return Shift(op, a, b);
    default: return WithBits(kind, 0, 0);
  }
}

}  // namespace

const Type* InferIntegerType(Types& types, const Node& node) {
  const Kind kind = node.kind();
  const Type& a = *node.input(0)->type();
  switch (node.op()) {
    case Op::kNeg:
      return types.Intern(Wrapped(kind, {-Wide{a.max}, -Wide{a.min}}, LowBits(std::countr_one(a.zeros))));
    case Op::kAbs: return types.Intern(Wrapped(kind, Magnitudes(a)));
    case Op::kConv: return types.Intern(Wrapped(kind, {a.min, a.max}, a.zeros, a.ones));
    case Op::kNarrow: return Narrow(types, a, node.attribute().As<JavaKind>());
    case Op::kPopCount:
    case Op::kCountLeadingZeros:
    case Op::kCountTrailingZeros: return types.Intern(CountBits(node.op(), a));
    case Op::kOverflowAdd: return MayOverflow(types, a.kind, Sum(a, *node.rhs()->type()));
    case Op::kOverflowSub: return MayOverflow(types, a.kind, Difference(a, *node.rhs()->type()));
    case Op::kOverflowMul: return MayOverflow(types, a.kind, Product(a, *node.rhs()->type()));
    default: break;
  }
  const Type* all = types.All(kind);
  if (node.input_count() < 2 || a.kind != kind || (&a == all && node.rhs()->type() == all)) return all;
  return types.Intern(InferBinary(node.op(), a, *node.rhs()->type()));
}

std::optional<bool> DecideRelation(Relation relation, const Type& lhs, const Type& rhs) {
  const bool is_unsigned = relation == Relation::kBelow;
  const Interval a = is_unsigned ? AsUnsigned(lhs) : Interval{lhs.min, lhs.max};
  const Interval b = is_unsigned ? AsUnsigned(rhs) : Interval{rhs.min, rhs.max};
  if (relation == Relation::kEqual) {
    if (a.max < b.min || b.max < a.min || ((lhs.zeros & rhs.ones) | (lhs.ones & rhs.zeros)) != 0) {
      return false;
    }
    if (a.min == a.max && b.min == b.max) return true;
  } else {
    if (a.max < b.min) return true;
    if (a.min >= b.max) return false;
  }
  return std::nullopt;
}

}  // namespace fathom::ir
