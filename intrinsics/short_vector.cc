#include "intrinsics/short_vector.h"

namespace fathom::intrinsics {
namespace {

// Most strings and arrays that programs handle are short.
constexpr float kShortProbability = 0.7F;

}  // namespace

ShortVector::ShortVector(LibraryCallKit& kit, int lanes, Node* count)
    : VectorBuilder(kit), lanes_(lanes), mask_(FirstLanes(ShapeOf(JavaKind::kByte), count)) {}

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
  return MaskBits(And(mask_, Compare(relation, lhs, rhs)));
}

// Both were loaded, so the lanes that do not matter are equal.
Node* ShortVector::LanesThatDiffer(Node* lhs, Node* rhs) {
  const auto all = static_cast<int64_t>(~uint64_t{0} >> (64 - lanes_));
  return scalar().Xor(MaskBits(Compare(ir::Relation::kEqual, lhs, rhs)), scalar().Long(all));
}

Node* ShortVector::FirstOrNone(Node* bits) {
  ir::Builder& kit = scalar();
  return kit.Select(kit.Equal(bits, kit.Long(0)), kit.Int(-1),
                    kit.Pure(Op::kCountTrailingZeros, Kind::kInt, {bits}));
}

int ShortLanes(const LibraryCallKit& kit, JavaKind unit) {
  const bool can_mask = kit.is_optimizing() && kit.graph().target().Has(host::CpuFeature::kAvx512);
  return can_mask ? 64 >> PrimitiveSizeLog2(unit) : 0;
}

Node* ShortOrBulk(LibraryCallKit& kit, Node* count, JavaKind widest,
                  absl::FunctionRef<Node*(ShortVector&)> inline_path, LibraryCallKit::Path bulk_path) {
  int lanes = ShortLanes(kit, widest);
  if (lanes == 0) return bulk_path();
  while (lanes > 16 && count->type()->max <= lanes / 2) lanes /= 2;
  const auto build_inline = [&] {
    ShortVector vector(kit, lanes, count);
    return inline_path(vector);
  };
  return kit.If(kit.Below(count, kit.Int(lanes + 1)), kShortProbability, build_inline, bulk_path);
}

}  // namespace fathom::intrinsics
