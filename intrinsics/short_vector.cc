#include "intrinsics/short_vector.h"

namespace fathom::intrinsics {
namespace {

// Most strings and arrays that programs handle are short.
constexpr float kShortProbability = 0.7F;

bool CanMaskBytes(const LibraryCallKit& kit) { return kit.graph().target().Has(host::CpuFeature::kAvx512); }

}  // namespace

ShortVector::ShortVector(LibraryCallKit& kit, int lanes, Node* count)
    : VectorBuilder(kit),
      lanes_(lanes),
      count_(count),
      mask_(CanMaskBytes(kit) ? FirstLanes(ShapeOf(JavaKind::kByte), count) : nullptr) {}

Node* ShortVector::Read(const Place& place, JavaKind unit, bool is_signed) {
  const ir::Shape shape = ShapeOf(place.access.type);
  Node* value = Load(shape, place.base, place.index, place.access, mask_);
  return shape == ShapeOf(unit) ? value : Resize(value, ShapeOf(unit).lane, is_signed);
}

void ShortVector::Write(const Place& place, Node* value, Node* count) {
  const ir::Shape shape = ShapeOf(place.access.type);
  if (shape != ir::Shape::Of(value)) value = Resize(value, shape.lane, false);
  Store(place.base, place.index, value, place.access, count != nullptr ? FirstLanes(shape, count) : mask_);
}

Node* ShortVector::LanesWhere(ir::Relation relation, Node* lhs, Node* rhs) {
  return Trim(MaskBits(And(mask_, Compare(relation, lhs, rhs))));
}

// A masked load makes the lanes that do not matter zero.
Node* ShortVector::LanesThatDiffer(Node* lhs, Node* rhs) {
  const auto all = static_cast<int64_t>(~uint64_t{0} >> (64 - lanes_));
  return Trim(scalar().Xor(MaskBits(Compare(ir::Relation::kEqual, lhs, rhs)), scalar().Long(all)));
}

Node* ShortVector::NegativeLanes(Node* value) {
  return Trim(MaskBits(Compare(ir::Relation::kLess, value, Zero(ir::Shape::Of(value)))));
}

Node* ShortVector::Trim(Node* bits) {
  if (mask_ != nullptr) return bits;
  ir::Builder& kit = scalar();
  return kit.And(bits, kit.Xor(kit.Binary(Op::kLShift, kit.Long(-1), count_), kit.Long(-1)));
}

Node* ShortVector::FirstOrNone(Node* bits) {
  ir::Builder& kit = scalar();
  return kit.Select(kit.Equal(bits, kit.Long(0)), kit.Int(-1),
                    kit.Pure(Op::kCountTrailingZeros, Kind::kInt, {bits}));
}

int ShortLanes(const LibraryCallKit& kit, JavaKind unit, Reach reach) {
  const int bytes = kit.graph().target().vector_bytes();
  const bool may_overreach = reach == Reach::kReadsArrays && kit.layout().readable_after_array >= bytes;
  return kit.is_optimizing() && (CanMaskBytes(kit) || may_overreach) ? bytes >> PrimitiveSizeLog2(unit) : 0;
}

Node* ShortOrBulk(LibraryCallKit& kit, Node* count, JavaKind widest, Reach reach,
                  absl::FunctionRef<Node*(ShortVector&)> inline_path, LibraryCallKit::Path bulk_path) {
  int lanes = ShortLanes(kit, widest, reach);
  if (lanes == 0) return bulk_path();
  while (lanes > 16 && count->type()->max <= lanes / 2) lanes /= 2;
  const auto build_inline = [&] {
    ShortVector vector(kit, lanes, count);
    return inline_path(vector);
  };
  return kit.If(kit.Below(count, kit.Int(lanes + 1)), kShortProbability, build_inline, bulk_path);
}

}  // namespace fathom::intrinsics
