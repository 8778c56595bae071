// VectorBuilder's moves across lanes.
#include <algorithm>
#include <array>

#include "compiler/ir/vector_builder.h"
#include "compiler/support/check.h"

namespace fathom::ir {
namespace {

// The span of the byte shuffle, and of the smallest register.
constexpr int kBlockBytes = 16;

// The shape in which a shuffle works: it holds both a source and the result.
Shape WorkingShape(Shape source, size_t result_lanes) {
  return {source.lane,
          std::max({source.lanes, static_cast<int>(result_lanes), kBlockBytes / source.lane_bytes()})};
}

}  // namespace

Node* VectorBuilder::Shuffle(Inputs sources, std::span<const int> indices) {
  const Shape from = Shape::Of(sources[0]);
  const Shape to{from.lane, static_cast<int>(indices.size())};
  bool is_identity = true;
  for (int lane = 0; lane < to.lanes; ++lane) {
    is_identity &= indices[lane] == kAnyLane || (indices[lane] == lane && lane < from.lanes);
  }
  if (is_identity) return Reinterpret(sources[0], to);

  const bool has_permute = has_avx512_
                               ? from.lane != JavaKind::kByte || target_.Has(host::CpuFeature::kAvx512Vbmi)
                               : from.lane_bytes() >= 4;
  const bool spans_blocks = WorkingShape(from, indices.size()).bytes() > kBlockBytes;
  return Reinterpret(
      has_permute && spans_blocks ? ShuffleByPermutes(sources, indices) : ShuffleByBytes(sources, indices),
      to);
}

// A permute for each source, or with AVX-512 for each two, and blends between them.
Node* VectorBuilder::ShuffleByPermutes(Inputs sources, std::span<const int> indices) {
  const Shape from = Shape::Of(sources[0]);
  const Shape work = WorkingShape(from, indices.size());
  // AVX2 permutes a long as two ints.
  const int pieces = !has_avx512_ && from.lane_bytes() == 8 ? 2 : 1;
  const Shape unit = pieces == 2 ? work.Recut(JavaKind::kInt) : work;
  const int at_once = has_avx512_ ? 2 : 1;

  Node* result = nullptr;
  for (int first = 0; first < static_cast<int>(sources.size()); first += at_once) {
    std::array<int64_t, kMaxVectorBytes> selectors{};
    uint64_t taken = 0;
    bool takes_second = false;
    for (size_t lane = 0; lane < indices.size(); ++lane) {
      const int source = indices[lane] / from.lanes - first;
      if (indices[lane] == kAnyLane || source < 0 || source >= at_once) continue;
      taken |= uint64_t{1} << lane;
      takes_second |= source == 1;
      const int selector = source * work.lanes + indices[lane] % from.lanes;
      for (int piece = 0; piece < pieces; ++piece) {
        selectors[lane * pieces + piece] = selector * pieces + piece;
      }
    }
    if (taken == 0) continue;
    Node* second = takes_second ? Reinterpret(sources[first + 1], unit) : nullptr;
    Node* part = Make(Op::kVectorRearrange, unit,
                      {Constant(unit.AsInteger(), selectors), Reinterpret(sources[first], unit), second});
    part = Reinterpret(part, work);
    result = result == nullptr ? part : Blend(ConstantMask(work, taken), part, result);
  }
  return result;
}

// A byte shuffle stays within its block, so each source is rotated by as many blocks as its bytes must
// travel.
Node* VectorBuilder::ShuffleByBytes(Inputs sources, std::span<const int> indices) {
  const Shape from = Shape::Of(sources[0]);
  const Shape work = WorkingShape(from, indices.size()).Recut(JavaKind::kByte);
  const int size = from.lane_bytes();
  const int blocks = work.bytes() / kBlockBytes;

  Node* result = Zero(work);
  for (int source = 0; source < static_cast<int>(sources.size()); ++source) {
    for (int rotation = 0; rotation < blocks; ++rotation) {
      std::array<int64_t, kMaxVectorBytes> selectors;
      selectors.fill(-1);
      bool is_used = false;
      for (int to = 0; to < static_cast<int>(indices.size()) * size; ++to) {
        const int index = indices[to / size];
        if (index == kAnyLane || index / from.lanes != source) continue;
        const int byte = index % from.lanes * size + to % size;
        if (byte / kBlockBytes != (to / kBlockBytes + rotation) % blocks) continue;
        selectors[to] = byte % kBlockBytes;
        is_used = true;
      }
      if (!is_used) continue;
      Node* bytes = Reinterpret(sources[source], work);
      Node* rotated = Window(bytes, bytes, rotation * kBlockBytes);
      result = Or(result, Instruction(Op::kVectorShuffleBytes, {rotated, Constant(work, selectors)}));
    }
  }
  return result;
}

// AVX2 has no instruction that cuts lanes. Gather the low parts in each block, and then bring those together.
Node* VectorBuilder::CutByShuffles(Node* value, Shape to) {
  const Shape from = Shape::Of(value);
  const int ratio = from.lane_bytes() / to.lane_bytes();
  const int ints_in_block = kBlockBytes / ratio / 4;
  std::array<int, kMaxVectorBytes> indices;
  if (to.lane == JavaKind::kInt || from.bytes() <= kBlockBytes || ints_in_block == 0) {
    for (int lane = 0; lane < to.lanes; ++lane) indices[lane] = lane * ratio;
    return Shuffle({Recut(value, to.lane)}, std::span(indices).first(to.lanes));
  }
  std::array<int64_t, kBlockBytes> bytes;
  for (int i = 0; i < kBlockBytes; ++i) {
    bytes[i] = (i / to.lane_bytes() * from.lane_bytes() + i % to.lane_bytes()) % kBlockBytes;
  }
  Node* gathered = Instruction(Op::kVectorShuffleBytes, {value, RepeatedBytes(from, bytes)});
  for (int i = 0; i < 2 * ints_in_block; ++i) indices[i] = i / ints_in_block * 4 + i % ints_in_block;
  return Reinterpret(Shuffle({Recut(gathered, JavaKind::kInt)}, std::span(indices).first(2 * ints_in_block)),
                     to);
}

Node* VectorBuilder::Rearrange(Node* value, Node* indices) {
  const Shape shape = Shape::Of(value);
  FATHOM_CHECK(shape.lane_bytes() >= 4 && shape.lanes >= 4);
  if (has_avx512_ || shape.lane_bytes() == 4) {
    return Make(Op::kVectorRearrange, shape, {indices, value, nullptr});
  }
  // Long i is ints 2i and 2i + 1.
  const Shape longs = shape.AsInteger();
  Node* doubled = Shift(Op::kLShift, And(indices, Splat(longs, 3)), 1);
  Node* pairs = Or(Or(doubled, Shift(Op::kLShift, doubled, 32)), Splat(longs, int64_t{1} << 32));
  return Reinterpret(Rearrange(Recut(value, JavaKind::kInt), pairs), shape);
}

// A permute reaches two vectors. The indices' higher bits choose between the results.
Node* VectorBuilder::LookUp(Inputs table, Node* indices) {
  const Shape whole = Shape::Of(table[0]);
  if (table.size() <= 2) {
    Node* found =
        Make(Op::kVectorRearrange, whole,
             {Reinterpret(indices, whole.AsInteger()), table[0], table.size() == 2 ? table[1] : nullptr});
    return Reinterpret(found, Shape::Of(indices).With(whole.lane));
  }
  const size_t half = std::bit_ceil(table.size()) / 2;
  const Shape shape = Shape::Of(indices);
  Node* bit = And(indices, Splat(shape, static_cast<int64_t>(half) * whole.lanes));
  Node* lower = LookUp(Inputs(table.data(), half), indices);
  return Blend(Compare(Relation::kEqual, bit, Zero(shape)), lower,
               LookUp(Inputs(table.data() + half, table.size() - half), indices));
}

Node* VectorBuilder::Window(Node* low, Node* high, int first) {
  if (first == 0) return low;
  const int bytes = first * Shape::Of(low).lane_bytes();
  FATHOM_CHECK(bytes % 4 == 0 && Shape::Of(low).bytes() >= kBlockBytes);
  return Instruction(Op::kVectorSlice, {low, high}, bytes);
}

Node* VectorBuilder::FirstLane(Node* value) {
  return builder_.Append(Op::kExtract, builder_.types().All(KindOf(Shape::Of(value).lane)), {value});
}

Node* VectorBuilder::Reduce(Op op, Node* value) {
  Shape shape = Shape::Of(value);
  while (shape.bytes() > kBlockBytes) {
    shape.lanes /= 2;
    value = Binary(op, Reinterpret(value, shape), Make(Op::kVectorPart, shape, {value}, 1));
  }
  for (int lanes = shape.lanes / 2; lanes > 0; lanes /= 2) {
    value = Binary(op, value, Window(value, value, lanes));
  }
  return FirstLane(value);
}

Node* VectorBuilder::Spread(Op op, Node* value) {
  for (int lanes = Shape::Of(value).lanes / 2; lanes > 0; lanes /= 2) {
    value = Binary(op, value, Window(value, value, lanes));
  }
  return value;
}

Node* VectorBuilder::AddInOrder(Node* sum, Node* value) {
  return builder_.Append(Op::kAddReductionV, builder_.types().All(sum->kind()), {sum, value});
}

}  // namespace fathom::ir
