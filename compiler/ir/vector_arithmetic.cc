// VectorBuilder's arithmetic.
#include <array>

#include "compiler/ir/vector_builder.h"
#include "compiler/support/check.h"

namespace fathom::ir {

Node* VectorBuilder::And(Node* lhs, Node* rhs) {
  if (lhs == nullptr || lhs == rhs) return rhs;
  if (rhs == nullptr || IsFilledWith(rhs, -1)) return lhs;
  rhs = MaskFor(Shape::Of(lhs), rhs);
  if (lhs->Is(Op::kNotV)) return Instruction(Op::kAndNotV, {lhs->value(), rhs});
  if (rhs->Is(Op::kNotV)) return Instruction(Op::kAndNotV, {rhs->value(), lhs});
  return Instruction(Op::kAndV, {lhs, rhs});
}

Node* VectorBuilder::Or(Node* lhs, Node* rhs) {
  if (IsFilledWith(lhs, 0)) return rhs;
  return Instruction(Op::kOrV, {lhs, MaskFor(Shape::Of(lhs), rhs)});
}

Node* VectorBuilder::Xor(Node* lhs, Node* rhs) {
  if (IsFilledWith(lhs, 0)) return rhs;
  return Instruction(Op::kXorV, {lhs, MaskFor(Shape::Of(lhs), rhs)});
}

Node* VectorBuilder::Not(Node* value) {
  return value->Is(Op::kNotV) ? value->value() : Instruction(Op::kNotV, {value});
}

Node* VectorBuilder::Unary(Op op, Node* value, Attribute attribute) {
  const Shape shape = Shape::Of(value);
  switch (op) {
    case Op::kNeg:
      return shape.is_floating() ? Instruction(Op::kXorV, {value, SignBits(shape)}) : Sub(Zero(shape), value);
    case Op::kAbs:
      if (shape.is_floating()) return Instruction(Op::kAndNotV, {SignBits(shape), value});
      if (shape.lane == JavaKind::kLong && !has_avx512_) {
        return MinMax(Op::kMax, value, Unary(Op::kNeg, value));
      }
      return Instruction(Op::kAbsV, {value});
    case Op::kSqrt: return Instruction(Op::kSqrtV, {value});
    case Op::kRoundDoubleMode: return Instruction(Op::kRoundV, {value}, attribute);
    case Op::kPopCount: return PopCount(value);
    case Op::kCountLeadingZeros: return CountLeadingZeros(value);
    case Op::kCountTrailingZeros: return PopCount(And(Not(value), Add(value, Splat(shape, -1))));
    case Op::kReverseBytes: return ReverseBytes(value);
    case Op::kReverse: return Reverse(value);
    default: FATHOM_UNREACHABLE();
  }
}

Node* VectorBuilder::Binary(Op op, Node* lhs, Node* rhs) {
  const Shape shape = Shape::Of(lhs);
  switch (op) {
    case Op::kAdd:
      if (!shape.is_floating() && IsFilledWith(lhs, 0)) return rhs;
      return Instruction(Op::kAddV, {lhs, rhs});
    case Op::kSub: return Instruction(Op::kSubV, {lhs, rhs});
    case Op::kMul:
      if (shape.lane == JavaKind::kLong && !has_avx512_) return MultiplyLongs(lhs, rhs);
      return Instruction(Op::kMulV, {lhs, rhs});
    case Op::kMulHi:
    case Op::kUMulHi: return MultiplyHigh(op, lhs, rhs);
    case Op::kDiv: return Instruction(Op::kDivV, {lhs, rhs});
    case Op::kMin:
    case Op::kMax: return MinMax(op, lhs, rhs);
    case Op::kAnd: return And(lhs, rhs);
    case Op::kOr: return Or(lhs, rhs);
    case Op::kXor: return Xor(lhs, rhs);
    default: FATHOM_CHECK(op > Op::kLoadVector); return Instruction(op, {lhs, rhs});
  }
}

Node* VectorBuilder::MinMax(Op op, Node* lhs, Node* rhs) {
  const Shape shape = Shape::Of(lhs);
  const bool is_min = op == Op::kMin;
  if (shape.lane == JavaKind::kLong && !has_avx512_) {
    return Blend(Compare(Relation::kLess, lhs, rhs), is_min ? lhs : rhs, is_min ? rhs : lhs);
  }
  const Op instruction = is_min ? Op::kMinV : Op::kMaxV;
  Node* result = Instruction(instruction, {lhs, rhs});
  if (!shape.is_floating()) return result;

  // The instruction yields its second operand for zeros and NaN, so the two orders differ only there.
  result = Instruction(is_min ? Op::kOrV : Op::kAndV, {result, Instruction(instruction, {rhs, lhs})});
  for (Node* operand : {rhs, lhs}) {
    if (!IsFilledWith(operand, 0)) {
      result = Blend(Compare(Relation::kEqual, operand, operand), result, operand);
    }
  }
  return result;
}

Node* VectorBuilder::MultiplyLongs(Node* lhs, Node* rhs) {
  Node* crossed = Add(Instruction(Op::kUMulWideV, {Shift(Op::kURShift, lhs, 32), rhs}),
                      Instruction(Op::kUMulWideV, {lhs, Shift(Op::kURShift, rhs, 32)}));
  return Add(Instruction(Op::kUMulWideV, {lhs, rhs}), Shift(Op::kLShift, crossed, 32));
}

// Long multiplication with 32-bit digits.
Node* VectorBuilder::MultiplyHigh(Op op, Node* lhs, Node* rhs) {
  const Shape shape = Shape::Of(lhs);
  const auto high = [&](Node* value) { return Shift(Op::kURShift, value, 32); };
  const auto times = [&](Node* a, Node* b) { return Instruction(Op::kUMulWideV, {a, b}); };
  Node* first = Add(times(high(lhs), rhs), high(times(lhs, rhs)));
  Node* second = Add(times(lhs, high(rhs)), And(first, Splat(shape, UINT32_MAX)));
  Node* product = Add(Add(times(high(lhs), high(rhs)), high(first)), high(second));
  if (op == Op::kUMulHi) return product;
  // Read as unsigned, a negative factor is 2^64 too large.
  return Sub(product, Add(And(Shift(Op::kRShift, lhs, 63), rhs), And(Shift(Op::kRShift, rhs, 63), lhs)));
}

Node* VectorBuilder::Shift(Op op, Node* value, int count) {
  return count == 0 ? value : Shift(op, value, builder_.Int(count));
}

// Shift(op, value, int) also comes here, with its count as a constant.
Node* VectorBuilder::Shift(Op op, Node* value, Node* counts) {
  const Shape shape = Shape::Of(value);
  switch (op) {
    case Op::kLShift: return Instruction(Op::kLShiftV, {value, counts});
    case Op::kURShift: return Instruction(Op::kURShiftV, {value, counts});
    case Op::kRShift: {
      if (shape.lane != JavaKind::kLong || has_avx512_) return Instruction(Op::kRShiftV, {value, counts});
      Node* signs = Compare(Relation::kLess, value, Zero(shape));
      return Xor(Shift(Op::kURShift, Xor(value, signs), counts), signs);
    }
    case Op::kRotateLeft: {
      if (has_avx512_ && shape.lane_bytes() >= 4) return Instruction(Op::kRotateLeftV, {value, counts});
      Node* rest = counts->is_constant() ? builder_.Int(shape.lane_bits() - static_cast<int>(counts->bits()))
                                         : Sub(Splat(shape, shape.lane_bits()), counts);
      return Or(Shift(Op::kLShift, value, counts), Shift(Op::kURShift, value, rest));
    }
    default: FATHOM_UNREACHABLE();
  }
}

// For each byte, low[its low nibble] + high[its high nibble].
Node* VectorBuilder::LookUpNibbles(Node* value, std::span<const int64_t, 16> low,
                                   std::span<const int64_t, 16> high) {
  const Shape shape = Shape::Of(value);
  Node* nibble = Splat(shape, 0x0F0F0F0F0F0F0F0F);
  Node* lows = Instruction(Op::kVectorShuffleBytes, {RepeatedBytes(shape, low), And(value, nibble)});
  Node* highs = Instruction(Op::kVectorShuffleBytes,
                            {RepeatedBytes(shape, high), And(Shift(Op::kURShift, value, 4), nibble)});
  return Reinterpret(Add(lows, highs), shape);
}

Node* VectorBuilder::PopCount(Node* value) {
  if (has_avx512_ && target_.Has(host::CpuFeature::kAvx512Popcount)) {
    return Instruction(Op::kPopCountV, {value});
  }
  static constexpr std::array<int64_t, 16> kOnes = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
  const Shape shape = Shape::Of(value);
  Node* counts = LookUpNibbles(value, kOnes, kOnes);
  for (int bits = shape.lane_bits() / 2; bits >= 8; bits /= 2) {
    counts = Add(counts, Shift(Op::kURShift, counts, bits));
  }
  return And(counts, Splat(shape, 0xFF));
}

Node* VectorBuilder::CountLeadingZeros(Node* value) {
  if (has_avx512_) return Instruction(Op::kCountLeadingZerosV, {value});
  for (int bits = 1; bits < Shape::Of(value).lane_bits(); bits *= 2) {
    value = Or(value, Shift(Op::kURShift, value, bits));
  }
  return PopCount(Not(value));
}

Node* VectorBuilder::ReverseBytes(Node* value) {
  const Shape shape = Shape::Of(value);
  std::array<int64_t, 16> indices;
  for (int i = 0; i < 16; ++i) indices[i] = i ^ (shape.lane_bytes() - 1);
  return Instruction(Op::kVectorShuffleBytes, {value, RepeatedBytes(shape, indices)});
}

Node* VectorBuilder::Reverse(Node* value) {
  static constexpr std::array<int64_t, 16> kMirrored = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
  std::array<int64_t, 16> raised;
  for (int i = 0; i < 16; ++i) raised[i] = kMirrored[i] << 4;
  return ReverseBytes(LookUpNibbles(value, raised, kMirrored));
}

}  // namespace fathom::ir
