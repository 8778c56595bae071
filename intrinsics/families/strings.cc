// Strings in both coders: comparing, searching and hashing.
#include "intrinsics/families/elements.h"
#include "intrinsics/families/families.h"
#include "intrinsics/families/text.h"
#include "intrinsics/short_vector.h"

namespace fathom::intrinsics {
namespace {

using enum Coding;

// The JDK checks the index before it calls these two.
Node* GetChar(LibraryCallKit& kit, Node* value, Node* index) {
  return Text(kit, value, kUtf16).CharAt(index);
}

Node* PutChar(LibraryCallKit& kit, Node* value, Node* index, Node* character) {
  kit.Write(Text(kit, value, kUtf16).At(index), character);
  return nullptr;
}

Node* Equals(LibraryCallKit& kit, Node* first, Node* second) {
  first = kit.NotNull(first);
  return HaveEqualElements(kit, first, kit.NotNull(second), JavaKind::kByte);
}

template <Coding kFirst, Coding kSecond>
Node* CompareTo(LibraryCallKit& kit, Node* first_value, Node* second_value) {
  const Text first(kit, first_value, kFirst);
  const Text second(kit, second_value, kSecond);
  Node* count = kit.Min(first.length(), second.length());
  Node* index = kFirst == kLatin1 ? FindMismatch(kit, first.Start(), second.Start(), count)
                                  : FindMismatch(kit, second.Start(), first.Start(), count);
  return kit.If(
      !kit.Less(index, kit.Int(0)), kLikely,
      [&] { return kit.Sub(first.CharAt(index), second.CharAt(index)); },
      [&] { return kit.Sub(first.length(), second.length()); });
}

template <Coding kCoding>
Node* HashCode(LibraryCallKit& kit, Node* value) {
  const Text text(kit, value, kCoding);
  return HashElements(kit, text.Start(), text.length(), false, 0);
}

template <Coding kCoding>
Node* IndexOfChar(LibraryCallKit& kit, Node* value, Node* character, Node* from, Node* end) {
  const Text text(kit, value, kCoding);
  Node* count = kit.Sub(end, from);
  if (kCoding == kUtf16) kit.Expect(kit.Below(character, kit.Int(0x10000)));
  kit.ExpectInBounds({text.Run(from, count)});
  const auto search_vector = [&](ShortVector& vector) {
    Node* wanted = vector.Replicate(vector.ShapeOf(text.unit()), character);
    return vector.FirstOrNone(vector.LanesWhere(ir::Relation::kEqual, vector.Read(text.At(from)), wanted));
  };
  Node* found = ShortOrBulk(kit, count, text.unit(), Reach::kReadsArrays, search_vector, [&] {
    return kCoding == kLatin1 ? kit.Call(kit.bulk().FindByte, text.At(from), count, character)
                              : kit.Call(kit.bulk().FindChar, text.At(from), count, character);
  });
  return from->IsInteger(0) ? found : kit.Select(kit.Less(found, kit.Int(0)), found, kit.Add(found, from));
}

Node* Search(LibraryCallKit& kit, const Text& text, Node* count, const Text& needle, Node* needle_count,
             Node* from) {
  const auto call_routine = [&] {
    const auto call = [&](auto routine) {
      return kit.Call(routine, text.Start(), count, needle.Start(), needle_count, from);
    };
    if (text.unit() == JavaKind::kByte) return call(kit.bulk().SearchLatin1);
    return needle.unit() == JavaKind::kByte ? call(kit.bulk().SearchUtf16ForLatin1)
                                            : call(kit.bulk().SearchUtf16);
  };
  const int lanes = ShortLanes(kit, text.unit(), Reach::kReadsArrays);
  if (lanes == 0) return call_routine();

  // Inline, it tries the first place that has the needle's first and last characters, which nearly always
  // decides.
  Node* last = kit.Sub(needle_count, kit.Int(1));
  Node* slack = kit.Sub(kit.Sub(count, from), needle_count);
  const auto try_place = [&](Node* index) {
    ShortVector vector(kit, lanes, needle_count);
    Node* differences =
        vector.LanesThatDiffer(vector.Read(text.At(index)), vector.Read(needle.Start(), text.unit()));
    return kit.If(kit.Equal(differences, kit.Long(0)), kLikely, [&] { return index; }, call_routine);
  };
  const auto search_vector = [&] {
    ShortVector vector(kit, lanes, kit.Add(slack, kit.Int(1)));
    const auto places_with = [&](Node* offset) {
      Node* wanted = vector.Replicate(vector.ShapeOf(text.unit()), needle.CharAt(offset));
      return vector.LanesWhere(ir::Relation::kEqual, vector.Read(text.At(kit.Add(from, offset))), wanted);
    };
    Node* starts = places_with(kit.Int(0));
    Node* places = kit.And(starts, places_with(last));
    Node* first_place = kit.Add(from, kit.Pure(Op::kCountTrailingZeros, Kind::kInt, {places}));
    return kit.If(
        kit.Equal(places, kit.Long(0)), kEven, [&] { return kit.Int(-1); },
        [&] { return try_place(first_place); });
  };
  return kit.If(kit.Below(kit.Or(last, slack), kit.Int(lanes)), kEven, search_vector, call_routine);
}

template <Coding kText, Coding kNeedle>
Node* IndexOf(LibraryCallKit& kit, Node* value, Node* needle_value) {
  const Text text(kit, value, kText);
  const Text needle(kit, needle_value, kNeedle);
  return Search(kit, text, text.length(), needle, needle.length(), kit.Int(0));
}

template <Coding kText, Coding kNeedle>
Node* IndexOfFrom(LibraryCallKit& kit, Node* value, Node* count, Node* needle_value, Node* needle_count,
                  Node* from) {
  const Text text(kit, value, kText);
  const Text needle(kit, needle_value, kNeedle);
  // The needle is not empty.
  kit.ExpectInBounds(
      {text.Run(from, kit.Sub(count, from)), needle.Run(kit.Int(1), kit.Sub(needle_count, kit.Int(1)))});
  return Search(kit, text, count, needle, needle_count, from);
}

constexpr Holder kNarrow = {"java/lang/StringLatin1", "strings"};
constexpr Holder kWide = {"java/lang/StringUTF16", "strings"};

constexpr absl::string_view kCompares = "VectorMaskCmp CallLeaf";

constexpr Intrinsic kRows[] = {
    kWide.Expand<GetChar>("_getCharStringU", "getChar", "([BI)C", "LoadUS"),
    kWide.Expand<PutChar>("_putCharStringU", "putChar", "([BII)V", "StoreC"),
    kNarrow.Expand<Equals>("_equalsL", "equals", "([B[B)Z", kCompares),
    kWide.Expand<Equals>("_equalsU", "equals", "([B[B)Z", kCompares),
    kNarrow.Expand<CompareTo<kLatin1, kLatin1>>("_compareToL", "compareTo", "([B[B)I", kCompares),
    kNarrow.Expand<CompareTo<kLatin1, kUtf16>>("_compareToLU", "compareToUTF16", "([B[B)I", kCompares),
    kWide.Expand<CompareTo<kUtf16, kUtf16>>("_compareToU", "compareTo", "([B[B)I", kCompares),
    kWide.Expand<CompareTo<kUtf16, kLatin1>>("_compareToUL", "compareToLatin1", "([B[B)I", kCompares)
        .FallsBackOn("_compareToLU"),
    kNarrow.Expand<HashCode<kLatin1>>("_hashCodeL", "hashCode", "([B)I", "MulV CallLeaf"),
    kWide.Expand<HashCode<kUtf16>>("_hashCodeU", "hashCode", "([B)I", "MulV CallLeaf"),
    kNarrow.Expand<IndexOfChar<kLatin1>>("_indexOfL_char", "indexOfChar", "([BIII)I", kCompares),
    kWide.Expand<IndexOfChar<kUtf16>>("_indexOfU_char", "indexOfChar", "([BIII)I", kCompares),
    kNarrow.Expand<IndexOf<kLatin1, kLatin1>>("_indexOfL", "indexOf", "([B[B)I", kCompares)
        .FallsBackOn("_indexOfIL"),
    kWide.Expand<IndexOf<kUtf16, kUtf16>>("_indexOfU", "indexOf", "([B[B)I", kCompares),
    kWide.Expand<IndexOf<kUtf16, kLatin1>>("_indexOfUL", "indexOfLatin1", "([B[B)I", kCompares),
    kNarrow.Expand<IndexOfFrom<kLatin1, kLatin1>>("_indexOfIL", "indexOf", "([BI[BII)I", kCompares),
    kWide.Expand<IndexOfFrom<kUtf16, kUtf16>>("_indexOfIU", "indexOf", "([BI[BII)I", kCompares),
    kWide.Expand<IndexOfFrom<kUtf16, kLatin1>>("_indexOfIUL", "indexOfLatin1", "([BI[BII)I", kCompares),
};

}  // namespace

Rows StringRows() { return kRows; }

}  // namespace fathom::intrinsics
