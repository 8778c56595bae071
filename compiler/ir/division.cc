#include "compiler/ir/division.h"

#include <algorithm>
#include <bit>

#include "compiler/ir/evaluator.h"
#include "compiler/ir/inference.h"

namespace fathom::ir {
namespace {

using Wide = unsigned __int128;

// floor(n / d) is floor(n * multiplier / 2^shift).
struct Reciprocal {
  Wide multiplier;
  int shift;
};

// With multiplier = ceil(2^shift / d), the product is too large by n * excess / (d * 2^shift). That leaves
// the floor alone as long as n * excess < 2^shift. The divisor is no power of two, and below 2^63.
Reciprocal ReciprocalOf(uint64_t divisor, uint64_t largest_dividend, int least_shift) {
  for (int shift = least_shift;; ++shift) {
    const Wide power = Wide{1} << shift;
    const Wide multiplier = power / divisor + 1;
    const Wide excess = multiplier * divisor - power;
    if (largest_dividend * excess < power) return {multiplier, shift};
  }
}

uint64_t Magnitude(int64_t value) { return value < 0 ? -static_cast<uint64_t>(value) : value; }

// Adding d - 1 to a negative dividend makes the shift round toward zero.
Node* BiasedForShift(Builder& builder, Node* dividend, int log2) {
  const int width = BitWidth(dividend->kind());
  return builder.Add(dividend, builder.URShift(builder.RShift(dividend, width - 1), width - log2));
}

Node* SignedQuotient(Builder& builder, Node* dividend, uint64_t divisor) {
  const Kind kind = dividend->kind();
  if (std::has_single_bit(divisor)) {
    const int log2 = std::countr_zero(divisor);
    return builder.RShift(BiasedForShift(builder, dividend, log2), log2);
  }
  const uint64_t largest = std::max(Magnitude(dividend->type()->min), Magnitude(dividend->type()->max));
  const auto [multiplier, shift] = ReciprocalOf(divisor, largest, kind == Kind::kLong ? 64 : 0);
  const auto factor = static_cast<int64_t>(multiplier);
  Node* floor;
  if (kind == Kind::kLong) {
    // A multiplier with its top bit set is taken as negative, which leaves the product one dividend short.
    Node* high = builder.Binary(Op::kMulHi, dividend, builder.Long(factor));
    floor = builder.RShift(factor < 0 ? builder.Add(high, dividend) : high, shift - 64);
  } else if (multiplier * largest <= INT32_MAX && shift < 32) {
    floor = builder.RShift(builder.Mul(dividend, builder.Constant(kind, factor)), shift);
  } else {
    Node* product = builder.Mul(builder.Convert(dividend, Kind::kLong), builder.Long(factor));
    floor = builder.Convert(builder.RShift(product, shift), kind);
  }
  // For a negative dividend the floor is one too low.
  return builder.Sub(floor, builder.RShift(dividend, BitWidth(kind) - 1));
}

Node* UnsignedQuotient(Builder& builder, Node* dividend, uint64_t divisor) {
  if (std::has_single_bit(divisor)) return builder.URShift(dividend, std::countr_zero(divisor));
  const bool is_long = dividend->kind() == Kind::kLong;
  const auto [multiplier, shift] = ReciprocalOf(divisor, is_long ? UINT64_MAX : UINT32_MAX, 64);
  Node* wide =
      is_long ? dividend : builder.And(builder.Convert(dividend, Kind::kLong), builder.Long(UINT32_MAX));
  Node* high = builder.Binary(Op::kUMulHi, wide, builder.Long(static_cast<int64_t>(multiplier)));
  if (multiplier >> 64 == 0) return builder.Convert(builder.URShift(high, shift - 64), dividend->kind());
  // The multiplier has 65 bits, so the dividend is still to be added. Halving first keeps the sum in range.
  return builder.URShift(builder.Add(builder.URShift(builder.Sub(wide, high), 1), high), shift - 65);
}

}  // namespace

Node* ExpandDivision(Builder& builder, const Node& node) {
  if (!IsDivision(node.op()) || !IsInteger(node.kind()) || !node.rhs()->is_constant()) return nullptr;
  const bool is_signed = node.Is(Op::kDiv) || node.Is(Op::kMod);
  const int64_t divisor = node.rhs()->bits();
  const uint64_t magnitude = Magnitude(divisor);
  if (magnitude < 2 || (!is_signed && divisor < 0)) return nullptr;

  Node* dividend = node.lhs();
  Node* result = is_signed ? SignedQuotient(builder, dividend, magnitude)
                           : UnsignedQuotient(builder, dividend, magnitude);
  if (node.Is(Op::kMod) || node.Is(Op::kUMod)) {
    result = builder.Sub(dividend,
                         builder.Mul(result, builder.Constant(node.kind(), static_cast<int64_t>(magnitude))));
  } else if (divisor < 0) {
    result = builder.Unary(Op::kNeg, result);
  }
  // Inference cannot see the range of a remainder in these steps. It holds everywhere.
  return builder.Cast(builder.graph().start(), result, InferType(builder.graph(), node));
}

}  // namespace fathom::ir
