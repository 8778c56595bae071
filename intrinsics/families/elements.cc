#include "intrinsics/families/elements.h"

#include <algorithm>
#include <array>

#include "intrinsics/short_vector.h"

namespace fathom::intrinsics {
namespace {

constexpr host::Symbol kPowersSymbol = {"PowersOf31", bulk::kPowersOf31.data()};

Node* LanesThatDiffer(ShortVector& vector, const Place& first, const Place& second) {
  return vector.LanesThatDiffer(vector.Read(first, second.access.type), vector.Read(second));
}

// The sum of each element times its power of 31.
Node* HashShortRun(LibraryCallKit& kit, ShortVector& vector, const Place& place, Node* count, bool is_signed,
                   int initial) {
  Node* table = kit.Pure(Op::kSymbol, Kind::kLong, {}, &kPowersSymbol);
  Place powers = LibraryCallKit::Immutable(table, 0, JavaKind::kInt);
  powers.index = kit.Sub(kit.Int(bulk::kHighestPowerOf31), count);
  powers.access.scale = 2;
  Node* head = initial == 0 ? kit.Int(0) : kit.Mul(kit.Read(powers), kit.Int(initial));
  powers.access.offset = sizeof(int32_t);
  Node* weights = vector.Load(vector.ShapeOf(JavaKind::kInt), table, powers.index, powers.access);
  return kit.Add(head,
                 vector.Reduce(Op::kAdd, vector.Mul(vector.Read(place, JavaKind::kInt, is_signed), weights)));
}

// The starts of four vectors that overlap as much as it takes to cover a run of one to four vectors.
using Pieces = std::array<Node*, 4>;

// A load must wait for a masked store to reach the cache, so what is likely to be read back at once is
// written in whole pieces where it can be: numbers, and new arrays. Text that is appended to a buffer is not,
// since its length varies too much for the extra branch to be predicted.
void WriteRun(LibraryCallKit& kit, const Place& to, Node* count,
              absl::FunctionRef<void(ir::VectorBuilder&, ir::Shape, const Pieces&)> write_pieces,
              absl::FunctionRef<Node*(ShortVector&)> short_value, LibraryCallKit::Path call_routine) {
  const auto write_masked = [&](ShortVector& vector) -> Node* {
    vector.Write(to, short_value(vector));
    return nullptr;
  };
  const auto masked_or_bulk = [&] {
    return ShortOrBulk(kit, count, to.access.type, write_masked, call_routine);
  };
  const int lanes = std::min(16 >> PrimitiveSizeLog2(to.access.type), 8);
  if (!kit.is_optimizing() || (lanes == 8 && !to.base->Uncast()->Is(Op::kAllocateArray))) {
    masked_or_bulk();
    return;
  }
  Node* last = kit.Sub(count, kit.Int(lanes));
  const auto in_pieces = [&]() -> Node* {
    Node* second = kit.Min(last, kit.Int(lanes));
    ir::VectorBuilder vector(kit);
    write_pieces(vector, {ir::Shape::LaneOf(to.access.type), lanes},
                 {kit.Int(0), second, kit.Sub(last, second), last});
    return nullptr;
  };
  kit.If(kit.Below(last, kit.Int(3 * lanes + 1)), kEven, in_pieces, masked_or_bulk);
}

}  // namespace

Node* BytesOf(LibraryCallKit& kit, const Place& place, Node* count) {
  return kit.LShift(kit.Convert(count, Kind::kLong), kit.layout().SizeLog2(place.access.type));
}

Node* RepeatedBits(LibraryCallKit& kit, Node* value, JavaKind kind) {
  if (IsFloating(value->kind()))
    value = kit.Pure(Op::kMove, kind == JavaKind::kFloat ? Kind::kInt : Kind::kLong, {value});
  const uint64_t unit = ~uint64_t{0} >> (64 - (8 << PrimitiveSizeLog2(kind)));
  Node* bits = kit.And(kit.Convert(value, Kind::kLong), kit.Long(static_cast<int64_t>(unit)));
  return kit.Mul(bits, kit.Long(static_cast<int64_t>(~uint64_t{0} / unit)));
}

void CopyElements(LibraryCallKit& kit, const Place& from, const Place& to, Node* count) {
  const bool widens = from.access.type != to.access.type;
  const auto copy_pieces = [&](ir::VectorBuilder& vector, ir::Shape shape, const Pieces& pieces) {
    Pieces values = {};
    for (size_t i = 0; i < pieces.size(); ++i) {
      values[i] = vector.Load(shape.With(ir::Shape::LaneOf(from.access.type)), from.base,
                              kit.Add(from.index, pieces[i]), from.access);
      if (widens) values[i] = vector.Resize(values[i], shape.lane, false);
    }
    for (size_t i = 0; i < pieces.size(); ++i)
      vector.Store(to.base, kit.Add(to.index, pieces[i]), values[i], to.access);
  };
  WriteRun(
      kit, to, count, copy_pieces, [&](ShortVector& vector) { return vector.Read(from); },
      [&] {
        return widens ? kit.Call(kit.bulk().Inflate, from, Written{to}, count)
                      : kit.Call(kit.bulk().CopyBytes, from, Written{to}, BytesOf(kit, to, count));
      });
}

void FillElements(LibraryCallKit& kit, const Place& to, Node* count, Node* value) {
  const JavaKind element = to.access.type;
  const auto fill_pieces = [&](ir::VectorBuilder& vector, ir::Shape shape, const Pieces& pieces) {
    Node* values = vector.Replicate(shape, value);
    for (Node* piece : pieces) vector.Store(to.base, kit.Add(to.index, piece), values, to.access);
  };
  WriteRun(
      kit, to, count, fill_pieces,
      [&](ShortVector& vector) { return vector.Replicate(vector.ShapeOf(element), value); },
      [&] {
        return kit.Call(kit.bulk().Fill, Written{to}, BytesOf(kit, to, count),
                        RepeatedBits(kit, value, element));
      });
}

Node* FindMismatch(LibraryCallKit& kit, const Place& first, const Place& second, Node* count) {
  const JavaKind unit = second.access.type;
  const auto call_routine = [&] {
    if (first.access.type != unit) return kit.Call(kit.bulk().MismatchLatin1Utf16, first, second, count);
    Node* byte = kit.Call(kit.bulk().Mismatch, first, second, BytesOf(kit, second, count));
    return kit.Convert(kit.RShift(byte, PrimitiveSizeLog2(unit)), Kind::kInt);
  };
  return ShortOrBulk(
      kit, count, unit,
      [&](ShortVector& vector) { return vector.FirstOrNone(LanesThatDiffer(vector, first, second)); },
      call_routine);
}

Node* HaveEqualElements(LibraryCallKit& kit, Node* first, Node* second, JavaKind element) {
  Node* count = kit.LoadRange(first);
  const Place lhs = kit.Elements(first, element);
  const Place rhs = kit.Elements(second, element);
  const auto compare_vector = [&](ShortVector& vector) {
    return kit.ToValue(kit.Equal(LanesThatDiffer(vector, lhs, rhs), kit.Long(0)));
  };
  const auto call_routine = [&] {
    return kit.ToValue(
        kit.Less(kit.Call(kit.bulk().Mismatch, lhs, rhs, BytesOf(kit, lhs, count)), kit.Long(0)));
  };
  return kit.If(
      kit.Equal(count, kit.LoadRange(second)), kLikely,
      [&] { return ShortOrBulk(kit, count, element, compare_vector, call_routine); },
      [&] { return kit.Int(0); });
}

Node* HashElements(LibraryCallKit& kit, const Place& place, Node* count, bool is_signed, int initial) {
  const auto call_routine = [&] {
    const bulk::Routines& bulk = kit.bulk();
    const auto call = [&](auto routine) { return kit.Call(routine, place, count, kit.Int(initial)); };
    switch (place.access.type) {
      case JavaKind::kByte: return is_signed ? call(bulk.HashBytes) : call(bulk.HashLatin1);
      case JavaKind::kChar: return call(bulk.HashChars);
      case JavaKind::kShort: return call(bulk.HashShorts);
      default: return call(bulk.HashInts);
    }
  };
  return ShortOrBulk(
      kit, count, JavaKind::kInt,
      [&](ShortVector& vector) { return HashShortRun(kit, vector, place, count, is_signed, initial); },
      call_routine);
}

}  // namespace fathom::intrinsics
