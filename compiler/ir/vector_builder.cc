// Constants, memory, conversions and masks. vector_arithmetic.cc and vector_shuffles.cc have the rest.
#include "compiler/ir/vector_builder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "compiler/support/check.h"

namespace fathom::ir {

VectorBuilder::VectorBuilder(Builder& builder)
    : builder_(builder),
      pin_(builder.control()),
      target_(builder.graph().target()),
      has_avx512_(target_.Has(host::CpuFeature::kAvx512)) {}

bool VectorBuilder::CanMask(host::Target target, Shape shape) {
  return target.Has(host::CpuFeature::kAvx512) || (shape.lane_bytes() >= 4 && shape.bytes() >= 16);
}

const Type* VectorBuilder::TypeOf(Shape shape) const {
  return builder_.types().Vector(Kind::kVector, shape.lane, shape.lanes);
}

const Type* VectorBuilder::MaskTypeOf(Shape shape) const {
  if (!has_avx512_) return TypeOf(shape.AsInteger());
  return builder_.types().Vector(Kind::kMask, JavaKind::kByte, shape.lanes);
}

Node* VectorBuilder::Make(Op op, Shape shape, Inputs inputs, Attribute attribute) {
  return builder_.Pure(op, TypeOf(shape), inputs, attribute);
}

Node* VectorBuilder::Instruction(Op op, Inputs inputs, Attribute attribute) {
  return builder_.Pure(op, inputs[0]->type(), inputs, attribute);
}

Node* VectorBuilder::Constant(Shape shape, std::span<const int64_t> bits) {
  std::array<int64_t, kMaxVectorBytes / 8> words{};
  for (int lane = 0; lane < shape.lanes; ++lane) {
    std::memcpy(reinterpret_cast<char*>(words.data()) + lane * shape.lane_bytes(), &bits[lane],
                shape.lane_bytes());
  }
  std::array<Node*, 1 + words.size()> inputs{pin_};
  const int count = (shape.bytes() + 7) / 8;
  for (int i = 0; i < count; ++i) inputs[1 + i] = builder_.Long(words[i]);
  return Make(Op::kConV, shape, Inputs(inputs.data(), 1 + count));
}

Node* VectorBuilder::Sequence(Shape shape, int64_t first, int64_t step) {
  std::array<int64_t, kMaxVectorBytes> bits;
  for (int lane = 0; lane < shape.lanes; ++lane) {
    bits[lane] = static_cast<int64_t>(static_cast<uint64_t>(first) + lane * static_cast<uint64_t>(step));
  }
  return Constant(shape, bits);
}

Node* VectorBuilder::Splat(Shape shape, int64_t bits) { return Sequence(shape, bits, 0); }

Node* VectorBuilder::RepeatedBytes(Shape shape, std::span<const int64_t, 16> bytes) {
  std::array<int64_t, kMaxVectorBytes> bits;
  for (size_t i = 0; i < bits.size(); ++i) bits[i] = bytes[i % 16];
  return Constant(shape.Recut(JavaKind::kByte), bits);
}

Node* VectorBuilder::Replicate(Shape shape, Node* scalar) {
  if (shape.lane == JavaKind::kLong) scalar = builder_.Convert(scalar, Kind::kLong);
  return scalar->is_constant() ? Splat(shape, scalar->bits()) : Make(Op::kReplicate, shape, {pin_, scalar});
}

Node* VectorBuilder::Load(Shape shape, Node* base, Node* index, Access access, Node* mask) {
  return LoadAt(builder_.control(), shape, base, index, access, mask);
}

Node* VectorBuilder::LoadAt(Node* point, Shape shape, Node* base, Node* index, Access access, Node* mask) {
  FATHOM_CHECK(mask == nullptr || CanMask(target_, shape));
  Node* memory = access.slice == Slice::kImmutable ? nullptr : point;
  return Make(Op::kLoadVector, shape, {point, base, index, memory, MaskFor(shape, mask)}, access);
}

Node* VectorBuilder::Gather(Shape shape, Node* base, Node* indices, Access access, Node* mask) {
  Node* point = builder_.control();
  Node* memory = access.slice == Slice::kImmutable ? nullptr : point;
  return Make(Op::kLoadVectorGather, shape, {point, base, indices, memory, MaskFor(shape, mask)}, access);
}

void VectorBuilder::Store(Node* base, Node* index, Node* value, Access access, Node* mask) {
  FATHOM_CHECK(mask == nullptr || CanMask(target_, Shape::Of(value)));
  builder_.Append(Op::kStoreVector, {base, index, value, MaskFor(Shape::Of(value), mask)}, access);
}

Node* VectorBuilder::Reinterpret(Node* value, Shape shape) {
  if (value->Is(Op::kVectorReinterpret) && Shape::Of(value).bytes() >= shape.bytes()) value = value->value();
  return Shape::Of(value) == shape ? value : Make(Op::kVectorReinterpret, shape, {value});
}

Node* VectorBuilder::Resize(Node* value, JavaKind lane, bool is_signed) {
  const Shape from = Shape::Of(value);
  const Shape to = from.With(lane);
  if (to == from) return value;
  if (to.bytes() > from.bytes()) return Make(is_signed ? Op::kVectorCast : Op::kVectorUCast, to, {value});
  return has_avx512_ ? Make(Op::kVectorCast, to, {value}) : CutByShuffles(value, to);
}

Node* VectorBuilder::Convert(Node* value, JavaKind lane) {
  const Shape from = Shape::Of(value);
  const Shape to = from.With(lane);
  if (!from.is_floating() && !to.is_floating()) return Resize(value, lane, /*is_signed=*/true);
  FATHOM_CHECK(has_avx512_ || (from.lane != JavaKind::kLong && lane != JavaKind::kLong));
  Node* converted = Make(Op::kVectorCast, to, {value});
  if (to.is_floating()) return converted;

  // The processor answers MIN where Java wants MAX, and for NaN, where it wants zero.
  const double bound = std::ldexp(1, to.lane_bits() - 1);
  Node* too_large = Replicate(from, from.lane == JavaKind::kFloat ? builder_.Float(static_cast<float>(bound))
                                                                  : builder_.Double(bound));
  Node* max = Splat(to, lane == JavaKind::kInt ? INT32_MAX : INT64_MAX);
  Node* saturated = Blend(Compare(Relation::kLessEqual, too_large, value), max, converted);
  return Blend(Compare(Relation::kEqual, value, value), saturated, Zero(to));
}

Node* VectorBuilder::MaskFor(Shape shape, Node* mask) {
  if (mask == nullptr || has_avx512_ || Shape::Of(mask).lane_bytes() == shape.lane_bytes()) return mask;
  return Resize(mask, shape.AsInteger().lane, /*is_signed=*/true);
}

Node* VectorBuilder::Compare(Relation relation, Node* lhs, Node* rhs) {
  const Shape shape = Shape::Of(lhs);
  if (relation == Relation::kBelow && !has_avx512_) {
    return Compare(Relation::kLess, Xor(lhs, SignBits(shape)), Xor(rhs, SignBits(shape)));
  }
  return builder_.Pure(Op::kVectorMaskCmp, MaskTypeOf(shape), {lhs, rhs}, relation);
}

Node* VectorBuilder::FirstLanes(Shape shape, Node* count) {
  if (count->is_constant()) {
    return ConstantMask(shape, count->bits() >= 64 ? ~uint64_t{0} : (uint64_t{1} << count->bits()) - 1);
  }
  if (has_avx512_) return builder_.Pure(Op::kVectorMaskGen, MaskTypeOf(shape), {pin_, count});
  return Compare(Relation::kLess, Sequence(shape.AsInteger()), Replicate(shape.AsInteger(), count));
}

Node* VectorBuilder::ConstantMask(Shape shape, uint64_t bits) {
  if (has_avx512_) {
    return builder_.Pure(Op::kVectorLongToMask, MaskTypeOf(shape),
                         {pin_, builder_.Long(static_cast<int64_t>(bits))});
  }
  std::array<int64_t, kMaxVectorBytes> lanes;
  for (int lane = 0; lane < shape.lanes; ++lane) lanes[lane] = -static_cast<int64_t>(bits >> lane & 1);
  return Constant(shape.AsInteger(), lanes);
}

Node* VectorBuilder::Blend(Node* mask, Node* if_true, Node* if_false) {
  if (mask == nullptr || if_true == if_false) return if_true;
  if (mask->Is(Op::kNotV)) return Blend(mask->value(), if_false, if_true);
  const Shape shape = Shape::Of(if_true);
  mask = MaskFor(shape, mask);
  if (!has_avx512_ && IsFilledWith(if_false, 0)) return Instruction(Op::kAndV, {if_true, mask});
  if (!has_avx512_ && IsFilledWith(if_true, 0)) return Make(Op::kAndNotV, shape, {mask, if_false});
  return Make(Op::kVectorBlend, shape, {mask, if_true, if_false});
}

Node* VectorBuilder::MaskBits(Node* mask) {
  if (!has_avx512_ && Shape::Of(mask).lane == JavaKind::kShort) mask = Resize(mask, JavaKind::kByte, true);
  const Shape shape = Shape::Of(mask);
  Node* bits = builder_.Append(Op::kVectorMaskToLong, builder_.types().All(Kind::kLong), {mask});
  const bool has_stray_bits = has_avx512_ ? shape.lanes < 8 : shape.bytes() < 16;
  return has_stray_bits ? builder_.And(bits, builder_.Long((1 << shape.lanes) - 1)) : bits;
}

bool VectorBuilder::IsFilledWith(const Node* vector, int64_t word) {
  if (!vector->Is(Op::kConV)) return false;
  return std::ranges::all_of(vector->inputs().subspan(1),
                             [&](const Edge& edge) { return edge.input->bits() == word; });
}

}  // namespace fathom::ir
