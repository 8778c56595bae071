// The tiles of vector and mask nodes. VectorBuilder makes only nodes that the processor has an instruction
// for, so these just fold loads, constants and masks into them.
#include <array>
#include <cstring>
#include <utility>

#include "compiler/ir/vector_builder.h"
#include "compiler/x64/matcher.h"
#include "compiler/x64/vector_variant.h"

namespace fathom::x64 {
namespace {

using ir::Shape;

constexpr int kLeastRegisterBytes = 16;

bool HasAvx512(const Matcher& m) { return m.Has(host::CpuFeature::kAvx512); }
int RegisterBytes(const Node* vector) { return std::max(Shape::Of(vector).bytes(), kLeastRegisterBytes); }

VectorVariant VariantFor(Op op, const Node* vector, int detail = 0) {
  return {op, Shape::Of(vector).lane, static_cast<uint8_t>(Shape::Of(vector).bytes()),
          static_cast<uint8_t>(detail)};
}

Value ConstantValue(Matcher& m, const Node* constant) {
  std::array<uint8_t, ir::kMaxVectorBytes> bytes{};
  for (uint32_t word = 0; word + 1 < constant->input_count(); ++word) {
    const int64_t bits = constant->input(word + 1)->bits();
    std::memcpy(&bytes[word * sizeof(bits)], &bits, sizeof(bits));
  }
  return m.VectorConstant(std::span(bytes).first(RegisterBytes(constant)));
}

// A register is the same whatever its shape, and the allocator makes constants where it needs them.
Value ValueOf(Matcher& m, Node* node) {
  while (node->Is(Op::kVectorReinterpret)) node = node->value();
  return node->Is(Op::kConV) ? ConstantValue(m, node) : m[node];
}

Operand In(Matcher& m, Node* node) { return Use(ValueOf(m, node)); }

bool IsFoldable(const Matcher& m, const Node* node, int least_bytes = kLeastRegisterBytes) {
  return node->Is(Op::kLoadVector) && node->input(ir::slot::kMask) == nullptr &&
         Shape::Of(node).bytes() >= least_bytes && m.CanFold(node);
}

Operand SourceOf(Matcher& m, Node* node) {
  if (IsFoldable(m, node)) return m.AddressOf(node);
  // A home is only as large as its own value.
  const bool is_widened =
      node->Is(Op::kVectorReinterpret) && RegisterBytes(node->value()) < RegisterBytes(node);
  return is_widened ? In(m, node) : UseOrHome(ValueOf(m, node));
}

bool Emit(Matcher& m, Opcode opcode, Node* node, std::initializer_list<Operand> operands, int detail = 0) {
  m.Emit(opcode, RegisterBytes(node), operands, VariantFor(node->op(), node, detail));
  return true;
}

bool IsZero(const Node* node) { return ir::VectorBuilder::IsFilledWith(node, 0); }

// Memory.

bool SelectAccess(Matcher& m, Opcode opcode, const Node* access, const Node* vector, Operand first,
                  Operand second) {
  std::array<Operand, 4> operands = {first, second};
  size_t count = 2;
  if (Node* mask = access->input(ir::slot::kMask)) {
    operands[count++] = In(m, mask);
    if (Shape::Of(vector).bytes() < kLeastRegisterBytes) operands[count++] = m.Temporary(Kind::kMask);
  }
  m.Emit(opcode, RegisterBytes(vector), std::span<const Operand>(operands).first(count),
         static_cast<uint32_t>(VariantFor(access->op(), vector)));
  return true;
}

bool Load(Matcher& m, Node* node) {
  return SelectAccess(m, Opcode::kVectorLoad, node, node, Result(m[node]), m.AddressOf(node));
}

bool Store(Matcher& m, Node* node) {
  Operand address = m.AddressOf(node);
  SelectAccess(m, Opcode::kVectorStore, node, node->stored(), address, In(m, node->stored()));
  const ir::Access access = node->access();
  if (access.type != JavaKind::kReference || m.layout().card_shift == 0 || access.is_initializing) {
    return true;
  }
  // References need the collector's barrier, and a vector may lie in two cards.
  address.flags = 0;
  m.Emit(Opcode::kMarkCard, 8, {Result(m.NewValue(Kind::kLong)), address});
  address.number += ir::Shape::Of(node->stored()).bytes() - 1;
  m.Emit(Opcode::kMarkCard, 8, {Result(m.NewValue(Kind::kLong)), address});
  return true;
}

bool Gather(Matcher& m, Node* node) {
  Operand address = m.OriginOf(node->base(), node->access());
  address.index = m[node->index()];
  address.scale = node->access().scale;
  const Operand scratch =
      HasAvx512(m) ? m.Temporary(Kind::kMask) : Exclusive(Result(m.NewVector(RegisterBytes(node))));
  return Emit(m, Opcode::kVectorGather, node,
              {Exclusive(Result(m[node])), address, In(m, node->input(ir::slot::kMask)), scratch});
}

bool AddressBits(Matcher& m, Node* node) {
  m.Emit(Opcode::kLea, 4, {Result(m[node]), m.AddressOf(node)});
  return true;
}

// To and from scalars.

bool Copy(Matcher& m, Node* node) {
  const Value source = ValueOf(m, node);
  m.Emit(Opcode::kCopy, std::min<int>(RegisterBytes(node), m.code().values[source].bytes),
         {Result(m[node]), UseOrHome(source)});
  return true;
}

bool Replicate(Matcher& m, Node* node) {
  return Emit(m, Opcode::kVectorBroadcast, node, {Result(m[node]), Use(m[node->input(1)])});
}

bool Extract(Matcher& m, Node* node) {
  m.Emit(Opcode::kVectorExtract, kLeastRegisterBytes, {Result(m[node]), In(m, node->input(1))},
         VariantFor(node->op(), node->input(1)));
  return true;
}

bool AddInOrder(Matcher& m, Node* node) {
  Node* vector = node->input(2);
  const auto temporary = [&] { return Exclusive(Result(m.NewVector(kLeastRegisterBytes))); };
  m.Emit(Opcode::kVectorAddInOrder, RegisterBytes(vector),
         {Result(m[node]), Use(m[node->input(1)]), Exclusive(In(m, vector)), temporary(), temporary()},
         VariantFor(node->op(), vector));
  return true;
}

bool Call(Matcher& m, Node* node) {
  std::array<Value, 2> arguments;
  for (uint32_t slot = 0; slot < node->input_count(); ++slot) arguments[slot] = m[node->input(slot)];
  m.CallLeaf(node->attribute().As<const ir::Routine*>()->symbol, m[node],
             std::span(arguments).first(node->input_count()));
  return true;
}

// Arithmetic.

bool Unary(Matcher& m, Node* node) {
  return Emit(m, Opcode::kVectorUnary, node, {Result(m[node]), SourceOf(m, node->value())},
              static_cast<int>(node->attribute().bits()));
}

bool Not(Matcher& m, Node* node) {
  std::array<uint8_t, ir::kMaxVectorBytes> ones;
  ones.fill(0xFF);
  const Value all = m.VectorConstant(std::span(ones).first(RegisterBytes(node)));
  m.Emit(Opcode::kVectorBinary, RegisterBytes(node), {Result(m[node]), In(m, node->value()), UseOrHome(all)},
         VariantFor(Op::kXorV, node));
  return true;
}

bool Binary(Matcher& m, Node* node) {
  return Emit(m, Opcode::kVectorBinary, node,
              {Result(m[node]), In(m, node->lhs()), SourceOf(m, node->rhs())});
}

bool Commutative(Matcher& m, Node* node) {
  const bool is_ordered = (node->Is(Op::kMinV) || node->Is(Op::kMaxV)) && Shape::Of(node).is_floating();
  if (is_ordered || !(IsFoldable(m, node->lhs()) || node->lhs()->Is(Op::kConV))) return Binary(m, node);
  return Emit(m, Opcode::kVectorBinary, node,
              {Result(m[node]), In(m, node->rhs()), SourceOf(m, node->lhs())});
}

// x + (mask ? y : 0)
bool MaskedAdd(Matcher& m, Node* node) {
  Node* blend = node->rhs();
  if (!HasAvx512(m) || Shape::Of(node).is_floating() || !m.Owns(blend, Op::kVectorBlend) ||
      !IsZero(blend->input(2))) {
    return false;
  }
  return Emit(
      m, Opcode::kVectorMaskedBinary, node,
      {Result(m[node]), Overwrite(ValueOf(m, node->lhs())), In(m, blend->input(1)), In(m, blend->input(0))});
}

bool Shift(Matcher& m, Node* node) {
  const Operand count =
      node->rhs()->is_constant() ? Immediate(static_cast<int32_t>(node->rhs()->bits())) : In(m, node->rhs());
  return Emit(m, Opcode::kVectorShift, node, {Result(m[node]), In(m, node->lhs()), count});
}

bool Fma(Matcher& m, Node* node) {
  return Emit(
      m, Opcode::kVectorFma, node,
      {Result(m[node]), Overwrite(ValueOf(m, node->input(2))), In(m, node->lhs()), SourceOf(m, node->rhs())});
}

bool Blend(Matcher& m, Node* node) {
  const Operand mask = In(m, node->input(0));
  if (HasAvx512(m) && IsZero(node->input(2))) {
    return Emit(m, Opcode::kVectorBlend, node, {Result(m[node]), mask, In(m, node->input(1))});
  }
  return Emit(m, Opcode::kVectorBlend, node,
              {Result(m[node]), mask, In(m, node->input(1)), In(m, node->input(2))});
}

// Across lanes.

bool Cast(Matcher& m, Node* node) {
  Node* value = node->value();
  const Shape from = Shape::Of(value);
  // An instruction that extends reads just the bytes that it needs, if its result fills a register.
  const bool extends =
      Shape::Of(node).bytes() > from.bytes() && Shape::Of(node).bytes() >= kLeastRegisterBytes;
  const Operand source = extends && IsFoldable(m, value, 0) ? m.AddressOf(value) : In(m, value);
  m.Emit(Opcode::kVectorCast, RegisterBytes(node), {Result(m[node]), source},
         VectorVariant{node->op(), Shape::Of(node).lane, static_cast<uint8_t>(from.bytes()),
                       static_cast<uint8_t>(from.lane)});
  return true;
}

bool Part(Matcher& m, Node* node) {
  m.Emit(Opcode::kVectorPart, RegisterBytes(node),
         {Result(m[node]), In(m, node->value()), Immediate(static_cast<int32_t>(node->integer()))},
         VariantFor(node->op(), node->value()));
  return true;
}

bool Slice(Matcher& m, Node* node) {
  const Operand result = HasAvx512(m) ? Result(m[node]) : Exclusive(Result(m[node]));
  return Emit(
      m, Opcode::kVectorSlice, node,
      {result, In(m, node->lhs()), In(m, node->rhs()), Immediate(static_cast<int32_t>(node->integer()))});
}

bool Rearrange(Matcher& m, Node* node) {
  if (node->input(2) == nullptr) {
    return Emit(m, Opcode::kVectorPermute, node,
                {Result(m[node]), In(m, node->input(0)), In(m, node->input(1))});
  }
  return Emit(m, Opcode::kVectorPermuteTwo, node,
              {Result(m[node]), Overwrite(ValueOf(m, node->input(0))), In(m, node->input(1)),
               SourceOf(m, node->input(2))});
}

bool Compress(Matcher& m, Node* node) {
  return Emit(m, Opcode::kVectorCompress, node, {Result(m[node]), In(m, node->lhs()), In(m, node->rhs())});
}

// Masks.

// Gives `result` the lanes of `within`, or of all, in which the comparison holds or fails.
bool SelectCompare(Matcher& m, Node* result, const Node* compare, bool is_negated, Node* within) {
  Node* lhs = compare->lhs();
  Node* rhs = compare->rhs();
  const bool is_floating = Shape::Of(lhs).is_floating();
  const ir::Relation relation = compare->relation();
  int predicate = relation == ir::Relation::kEqual       ? kLanesEqual
                  : relation == ir::Relation::kLessEqual ? kLanesLessEqual
                                                         : kLanesLess;
  // AVX2 compares integers only for being equal or greater.
  if (HasAvx512(m) || is_floating || predicate == kLanesEqual ? IsFoldable(m, lhs) : true) {
    std::swap(lhs, rhs);
    if (predicate == kLanesLess) predicate = is_floating ? kFloatsGreater : kLanesGreater;
    if (predicate == kLanesLessEqual) predicate = kFloatsGreaterEqual;
  }
  predicate =
      (is_negated ? predicate ^ kNegated : predicate) | (relation == ir::Relation::kBelow ? kUnsigned : 0);
  const Operand operands[] = {Result(m[result]), In(m, lhs), SourceOf(m, rhs),
                              within != nullptr ? In(m, within) : Operand()};
  m.Emit(Opcode::kVectorCompare, RegisterBytes(lhs), std::span(operands, within != nullptr ? 4 : 3),
         static_cast<uint32_t>(VariantFor(compare->op(), lhs, predicate)));
  return true;
}

bool Compare(Matcher& m, Node* node) { return SelectCompare(m, node, node, false, nullptr); }

bool NegatedCompare(Matcher& m, Node* node) {
  return m.Owns(node->value(), Op::kVectorMaskCmp) && SelectCompare(m, node, node->value(), true, nullptr);
}

bool MaskedCompare(Matcher& m, Node* node) {
  if (m.Owns(node->lhs(), Op::kVectorMaskCmp)) {
    return SelectCompare(m, node, node->lhs(), node->Is(Op::kAndNotV), node->rhs());
  }
  return node->Is(Op::kAndV) && m.Owns(node->rhs(), Op::kVectorMaskCmp) &&
         SelectCompare(m, node, node->rhs(), false, node->lhs());
}

bool EmitMask(Matcher& m, Opcode opcode, Node* node, const Node* mask,
              std::initializer_list<Operand> operands) {
  m.Emit(opcode, Shape::Of(mask).lanes, operands, VariantFor(node->op(), mask));
  return true;
}

bool MaskNot(Matcher& m, Node* node) {
  return EmitMask(m, Opcode::kMaskLogic, node, node, {Result(m[node]), In(m, node->value())});
}

bool MaskLogic(Matcher& m, Node* node) {
  return EmitMask(m, Opcode::kMaskLogic, node, node,
                  {Result(m[node]), In(m, node->lhs()), In(m, node->rhs())});
}

bool MaskOfFirst(Matcher& m, Node* node) {
  return EmitMask(m, Opcode::kMaskOfFirst, node, node,
                  {Result(m[node]), Use(m[node->input(1)]), m.Temporary(Kind::kLong)});
}

bool MaskFromBits(Matcher& m, Node* node) {
  return EmitMask(m, Opcode::kMaskFromBits, node, node, {Result(m[node]), Use(m[node->input(1)])});
}

bool MaskToBits(Matcher& m, Node* node) {
  return EmitMask(m, Opcode::kMaskToBits, node, node->input(1), {Result(m[node]), In(m, node->input(1))});
}

constexpr Tile kTiles[] = {
    {Op::kLoadVector, kAnyKind, "vector-load", Load},
    {Op::kLoadVectorGather, kAnyKind, "gather", Gather},
    {Op::kStoreVector, kAnyKind, "vector-store", Store},
    {Op::kAddressBits, kAnyKind, "address-bits", AddressBits},
    {Op::kConV, kAnyKind, "vector-constant", Copy},
    {Op::kVectorReinterpret, kAnyKind, "reinterpret", Copy},
    {Op::kReplicate, kAnyKind, "broadcast", Replicate},
    {Op::kExtract, kAnyKind, "first-lane", Extract},
    {Op::kAddReductionV, kAnyKind, "add-in-order", AddInOrder},
    {Op::kCallVector, kAnyKind, "vector-call", Call},

    {Op::kAddV, kVectors, "masked-add", MaskedAdd},
    {Op::kAddV, kVectors, "vector-add", Commutative},
    {Op::kSubV, kVectors, "vector-sub", Binary},
    {Op::kMulV, kVectors, "vector-mul", Commutative},
    {Op::kMulWideV, kVectors, "vector-mul-wide", Commutative},
    {Op::kUMulWideV, kVectors, "vector-mul-wide", Commutative},
    {Op::kDivV, kVectors, "vector-div", Binary},
    {Op::kMinV, kVectors, "vector-min", Commutative},
    {Op::kMaxV, kVectors, "vector-max", Commutative},
    {Op::kUMinV, kVectors, "vector-min", Commutative},
    {Op::kUMaxV, kVectors, "vector-max", Commutative},
    {Op::kAndV, kVectors, "vector-and", Commutative},
    {Op::kOrV, kVectors, "vector-or", Commutative},
    {Op::kXorV, kVectors, "vector-xor", Commutative},
    {Op::kAndNotV, kVectors, "vector-and-not", Binary},
    {Op::kNotV, kVectors, "vector-not", Not},
    {Op::kAbsV, kVectors, "vector-abs", Unary},
    {Op::kSqrtV, kVectors, "vector-sqrt", Unary},
    {Op::kRoundV, kVectors, "vector-round", Unary},
    {Op::kPopCountV, kVectors, "vector-count-bits", Unary},
    {Op::kCountLeadingZerosV, kVectors, "vector-count-bits", Unary},
    {Op::kFmaV, kVectors, "vector-fma", Fma},
    {Op::kLShiftV, kVectors, "vector-shift", Shift},
    {Op::kRShiftV, kVectors, "vector-shift", Shift},
    {Op::kURShiftV, kVectors, "vector-shift", Shift},
    {Op::kRotateLeftV, kVectors, "vector-rotate", Shift},
    {Op::kVectorBlend, kVectors, "vector-blend", Blend},

    {Op::kVectorCast, kVectors, "vector-cast", Cast},
    {Op::kVectorUCast, kVectors, "vector-cast", Cast},
    {Op::kVectorPart, kVectors, "vector-part", Part},
    {Op::kVectorSlice, kVectors, "vector-slice", Slice},
    {Op::kVectorRearrange, kVectors, "permute", Rearrange},
    {Op::kVectorShuffleBytes, kVectors, "shuffle-bytes", Binary},
    {Op::kCompressV, kVectors, "compress", Compress},

    {Op::kVectorMaskCmp, kAnyKind, "vector-compare", Compare},
    {Op::kNotV, kMasks, "negated-compare", NegatedCompare},
    {Op::kNotV, kMasks, "mask-not", MaskNot},
    {Op::kAndV, kMasks, "masked-compare", MaskedCompare},
    {Op::kAndV, kMasks, "mask-logic", MaskLogic},
    {Op::kAndNotV, kMasks, "masked-compare", MaskedCompare},
    {Op::kAndNotV, kMasks, "mask-logic", MaskLogic},
    {Op::kOrV, kMasks, "mask-logic", MaskLogic},
    {Op::kXorV, kMasks, "mask-logic", MaskLogic},
    {Op::kVectorMaskGen, kAnyKind, "first-lanes", MaskOfFirst},
    {Op::kVectorLongToMask, kAnyKind, "mask-from-bits", MaskFromBits},
    {Op::kVectorMaskToLong, kAnyKind, "mask-to-bits", MaskToBits},
};

}  // namespace

std::span<const Tile> VectorTiles() { return kTiles; }

}  // namespace fathom::x64
