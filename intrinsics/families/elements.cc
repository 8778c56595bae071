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

// The sum of each element times its power of 31. Beyond the run, the weights are zero.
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

// Whether nothing can have seen a new array, or will if one of the checks since its allocation fails.
bool IsUnseen(const LibraryCallKit& kit, const Node* array) {
  constexpr int kLookBack = 8;
  if (!array->Is(Op::kAllocateArray) || array->has_uses()) return false;
  const Node* node = kit.control();
  for (int steps = 0; steps < kLookBack && (node->Is(Op::kGuard) || node->Is(Op::kCheck)); ++steps) {
    node = node->control();
  }
  return node == array;
}

// A new array that is written at once needs no zeros. That goes for the part that copyOf writes too, and the
// rest is then zeroed here.
void SpareZeroing(LibraryCallKit& kit, const Place& to, Node* count) {
  Node* array = to.base;
  if (kit.is_dead() || !to.index->IsInteger(0) || !IsUnseen(kit, array)) return;
  const JavaKind element = array->attribute().As<ir::ArrayInfo>().element;
  Node* length = array->input(ir::slot::kLength)->Uncast();
  const auto is_length = [&](Node* node) { return node->Uncast() == length; };
  const Node* written = count->Uncast();
  const bool is_clamped = written->Is(Op::kMin) && (is_length(written->lhs()) || is_length(written->rhs()));
  if (element != to.access.type || !(is_length(count) || (is_clamped && !length->is_constant()))) return;
  kit.graph().SetAttribute(array, ir::ArrayInfo{element, /*is_unzeroed=*/true});
  if (!is_clamped || is_length(count)) return;
  const auto zero_the_rest = [&] {
    const Place rest = kit.Element(array, count, element);
    return kit.Call(kit.bulk().Fill, Written{rest}, BytesOf(kit, rest, kit.Sub(length, count)), kit.Long(0));
  };
  kit.If(kit.Less(count, length), kEven, zero_the_rest, []() -> Node* { return nullptr; });
}

// The starts of four vectors that overlap as much as it takes to cover a run of one to four vectors.
using Pieces = std::array<Node*, 4>;

using PieceWriter = absl::FunctionRef<void(ir::VectorBuilder&, ir::Shape, const Pieces&)>;

void InPiecesOr(LibraryCallKit& kit, ir::Shape shape, Node* count, PieceWriter write_pieces,
                LibraryCallKit::Path otherwise) {
  Node* last = kit.Sub(count, kit.Int(shape.lanes));
  const auto in_pieces = [&]() -> Node* {
    Node* second = kit.Min(last, kit.Int(shape.lanes));
    ir::VectorBuilder vector(kit);
    write_pieces(vector, shape, {kit.Int(0), second, kit.Sub(last, second), last});
    return nullptr;
  };
  kit.If(kit.Below(last, kit.Int(3 * shape.lanes + 1)), kEven, in_pieces, otherwise);
}

Pieces LoadPieces(LibraryCallKit& kit, ir::VectorBuilder& vector, ir::Shape shape, const Place& from,
                  const Pieces& pieces) {
  Pieces values = {};
  for (size_t i = 0; i < pieces.size(); ++i) {
    values[i] = vector.Load(shape, from.base, kit.Add(from.index, pieces[i]), from.access);
  }
  return values;
}

// A load must wait for a masked store to reach the cache, so what is likely to be read back at once is
// written in whole pieces where it can be: numbers, and new arrays. Text that is appended to a buffer is
// masked if the processor can, since its length varies too much for the extra branch to be predicted.
void WriteRun(LibraryCallKit& kit, const Place& to, Node* count, PieceWriter write_pieces,
              absl::FunctionRef<Node*(ShortVector&)> short_value, LibraryCallKit::Path call_routine) {
  const auto write_masked = [&](ShortVector& vector) -> Node* {
    vector.Write(to, short_value(vector));
    return nullptr;
  };
  const auto masked_or_bulk = [&] {
    return ShortOrBulk(kit, count, to.access.type, Reach::kExact, write_masked, call_routine);
  };
  const int lanes = std::min(16 >> PrimitiveSizeLog2(to.access.type), 8);
  const bool is_appended_text = lanes == 8 && !to.base->Uncast()->Is(Op::kAllocateArray);
  if (!kit.is_optimizing() || (is_appended_text && ShortLanes(kit, to.access.type, Reach::kExact) != 0)) {
    masked_or_bulk();
  } else {
    InPiecesOr(kit, {ir::Shape::LaneOf(to.access.type), lanes}, count, write_pieces, masked_or_bulk);
  }
}

}  // namespace

Node* BytesOf(LibraryCallKit& kit, const Place& place, Node* count) {
  return kit.LShift(kit.Convert(count, Kind::kLong), kit.layout().SizeLog2(place.access.type));
}

Node* RepeatedBits(LibraryCallKit& kit, Node* value, JavaKind kind) {
  if (IsFloating(value->kind())) {
    value = kit.Pure(Op::kMove, kind == JavaKind::kFloat ? Kind::kInt : Kind::kLong, {value});
  }
  const uint64_t unit = ~uint64_t{0} >> (64 - (8 << PrimitiveSizeLog2(kind)));
  Node* bits = kit.And(kit.Convert(value, Kind::kLong), kit.Long(static_cast<int64_t>(unit)));
  return kit.Mul(bits, kit.Long(static_cast<int64_t>(~uint64_t{0} / unit)));
}

void CopyElements(LibraryCallKit& kit, const Place& from, const Place& to, Node* count) {
  if (from.base->Uncast() != to.base) SpareZeroing(kit, to, count);
  const bool widens = from.access.type != to.access.type;
  const auto copy_pieces = [&](ir::VectorBuilder& vector, ir::Shape shape, const Pieces& pieces) {
    const Pieces values =
        LoadPieces(kit, vector, shape.With(ir::Shape::LaneOf(from.access.type)), from, pieces);
    for (size_t i = 0; i < pieces.size(); ++i) {
      vector.Store(to.base, kit.Add(to.index, pieces[i]), vector.Resize(values[i], shape.lane, false),
                   to.access);
    }
  };
  WriteRun(
      kit, to, count, copy_pieces, [&](ShortVector& vector) { return vector.Read(from); },
      [&] {
        return widens ? kit.Call(kit.bulk().Inflate, from, Written{to}, count)
                      : kit.Call(kit.bulk().CopyBytes, from, Written{to}, BytesOf(kit, to, count));
      });
}

Node* CardTable(LibraryCallKit& kit, const Place& to) {
  if (kit.layout().card_shift == 0 || to.access.is_initializing) return kit.Long(0);
  return kit.Read(LibraryCallKit::Immutable(kit.Thread(), kit.layout().thread_card_table, JavaKind::kLong));
}

void CopyReferenceElements(LibraryCallKit& kit, const Place& from, const Place& to, Node* count) {
  const auto call_routine = [&] {
    Node* bytes = BytesOf(kit, to, count);
    if (to.access.is_initializing) return kit.Call(kit.bulk().CopyBytes, from, Written{to}, bytes);
    return kit.Call(kit.bulk().CopyReferences, from, Written{to}, bytes, CardTable(kit, to),
                    kit.Int(kit.layout().card_shift));
  };
  const auto copy_pieces = [&](ir::VectorBuilder& vector, ir::Shape shape, const Pieces& pieces) {
    const Pieces values = LoadPieces(kit, vector, shape, from, pieces);
    for (size_t i = 0; i < pieces.size(); ++i) {
      // The barriers of the outer pieces cover the cards of the inner ones.
      ir::Access access = to.access;
      access.is_initializing |= i != 0 && i != pieces.size() - 1;
      vector.Store(to.base, kit.Add(to.index, pieces[i]), values[i], access);
    }
  };
  if (kit.is_optimizing() && kit.layout().reference_size_log2 == 2) {
    InPiecesOr(kit, {JavaKind::kInt, 4}, count, copy_pieces, call_routine);
  } else {
    call_routine();
  }
}

void FillElements(LibraryCallKit& kit, const Place& to, Node* count, Node* value) {
  SpareZeroing(kit, to, count);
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
      first.access.is_element && second.access.is_element ? Reach::kReadsArrays : Reach::kExact,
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
    return kit.Known(kit.Call(kit.bulk().AreEqual, lhs, rhs, BytesOf(kit, lhs, count)),
                     kit.types().Boolean());
  };
  return kit.If(
      kit.Equal(count, kit.LoadRange(second)), kLikely,
      [&] { return ShortOrBulk(kit, count, element, Reach::kReadsArrays, compare_vector, call_routine); },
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
      kit, count, JavaKind::kInt, Reach::kReadsArrays,
      [&](ShortVector& vector) { return HashShortRun(kit, vector, place, count, is_signed, initial); },
      call_routine);
}

}  // namespace fathom::intrinsics
