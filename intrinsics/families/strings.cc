// Strings in both coders: comparing, searching, hashing, and converting between Latin-1, UTF-16 and UTF-8.
#include <limits>

#include "intrinsics/families/elements.h"
#include "intrinsics/families/families.h"
#include "intrinsics/short_vector.h"

namespace fathom::intrinsics {
namespace {

// How an array holds characters.
enum class Coding { kLatin1, kUtf16, kCharArray };
using enum Coding;

// An array of characters, which is expected not to be null.
class Text {
 public:
  Text(LibraryCallKit& kit, Node* array, Coding coding)
      : kit_(kit), array_(kit.NotNull(array)), coding_(coding) {}

  Node* array() const { return array_; }
  JavaKind unit() const { return coding_ == kLatin1 ? JavaKind::kByte : JavaKind::kChar; }
  Node* length() const { return kit_.RShift(kit_.LoadRange(array_), coding_ == kUtf16 ? 1 : 0); }
  Range Run(Node* start, Node* count) const { return {length(), start, count}; }
  Place At(Node* index) const {
    return kit_.Element(array_, index, coding_ == kCharArray ? JavaKind::kChar : JavaKind::kByte, unit());
  }
  Place Start() const { return At(kit_.Int(0)); }
  Node* CharAt(Node* index) const {
    Node* value = kit_.Read(At(index));
    return coding_ == kLatin1 ? kit_.And(value, kit_.Int(0xff)) : value;
  }

 private:
  LibraryCallKit& kit_;
  Node* const array_;
  const Coding coding_;
};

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
  Node* found = ShortOrBulk(kit, count, text.unit(), search_vector, [&] {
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
  const int lanes = ShortLanes(kit, text.unit());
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

Node* HasNegatives(LibraryCallKit& kit, Node* bytes, Node* start, Node* count) {
  const Text text(kit, bytes, kLatin1);
  kit.ExpectInBounds({text.Run(start, count)});
  const auto test_vector = [&](ShortVector& vector) {
    Node* zero = vector.Zero(vector.ShapeOf(JavaKind::kByte));
    Node* negatives = vector.MaskBits(vector.Compare(ir::Relation::kLess, vector.Read(text.At(start)), zero));
    return kit.ToValue(!kit.Equal(negatives, kit.Long(0)));
  };
  return ShortOrBulk(kit, count, JavaKind::kByte, test_vector, [&] {
    return kit.ToValue(!kit.Less(kit.Call(kit.bulk().FindNegative, text.At(start), count), kit.Int(0)));
  });
}

// A checked run in each of two arrays.
struct Transfer {
  Place from;
  Place to;
};

template <Coding kSource, Coding kTarget>
Transfer ExpectTransfer(LibraryCallKit& kit, Node* source_array, Node* source_index, Node* target_array,
                        Node* target_index, Node* count) {
  const Text source(kit, source_array, kSource);
  const Text target(kit, target_array, kTarget);
  kit.ExpectInBounds({source.Run(source_index, count), target.Run(target_index, count)});
  return {source.At(source_index), target.At(target_index)};
}

template <Coding kTarget>
Node* Inflate(LibraryCallKit& kit, Node* source, Node* source_index, Node* target, Node* target_index,
              Node* count) {
  const Transfer run =
      ExpectTransfer<kLatin1, kTarget>(kit, source, source_index, target, target_index, count);
  CopyElements(kit, run.from, run.to, count);
  return nullptr;
}

// Narrows chars up to the first that is above `kLargest`, and yields how many that were.
template <Coding kSource, int kLargest>
Node* Encode(LibraryCallKit& kit, Node* source, Node* source_index, Node* target, Node* target_index,
             Node* count) {
  const Transfer run =
      ExpectTransfer<kSource, kLatin1>(kit, source, source_index, target, target_index, count);
  const auto narrow_vector = [&](ShortVector& vector) {
    Node* chars = vector.Read(run.from);
    Node* largest = vector.Splat(vector.ShapeOf(JavaKind::kChar), kLargest);
    Node* misfits = vector.MaskBits(vector.Compare(ir::Relation::kBelow, largest, chars));
    Node* encoded = kit.Min(count, kit.Pure(Op::kCountTrailingZeros, Kind::kInt, {misfits}));
    vector.Write(run.to, chars, encoded);
    return encoded;
  };
  return ShortOrBulk(kit, count, JavaKind::kChar, narrow_vector, [&] {
    return kit.Call(kit.bulk().Narrow, run.from, Written{run.to}, count, kit.Int(kLargest));
  });
}

template <Coding kSource>
Node* Compress(LibraryCallKit& kit, Node* source, Node* source_index, Node* target, Node* target_index,
               Node* count) {
  Node* encoded = Encode<kSource, 0xff>(kit, source, source_index, target, target_index, count);
  return kit.Select(kit.Equal(encoded, count), count, kit.Int(0));
}

Node* GetChars(LibraryCallKit& kit, Node* value, Node* start, Node* end, Node* target, Node* target_index) {
  Node* count = kit.Sub(end, start);
  const Transfer run = ExpectTransfer<kUtf16, kCharArray>(kit, value, start, target, target_index, count);
  CopyElements(kit, run.from, run.to, count);
  return nullptr;
}

Node* ToBytes(LibraryCallKit& kit, Node* chars, Node* start, Node* count) {
  const Text source(kit, chars, kCharArray);
  constexpr int kLongestString = std::numeric_limits<int32_t>::max() / 2 - 1;
  kit.ExpectInBounds({source.Run(start, count), {kit.Int(kLongestString), kit.Int(0), count}});
  const Text target(kit, kit.NewArray(JavaKind::kByte, kit.LShift(count, 1)), kUtf16);
  CopyElements(kit, source.At(start), target.Start(), count);
  return target.array();
}

// Yields whether there was a surrogate, as 0 or 1.
Node* NarrowReplacing(LibraryCallKit& kit, const Text& text, const Place& to) {
  const auto narrow_vector = [&](ShortVector& vector) {
    const auto splat = [&](int value) { return vector.Splat(vector.ShapeOf(JavaKind::kChar), value); };
    Node* chars = vector.Read(text.Start());
    vector.Write(to,
                 vector.Blend(vector.Compare(ir::Relation::kBelow, splat(0xff), chars), splat('?'), chars));
    Node* surrogates =
        vector.Compare(ir::Relation::kEqual, vector.Shift(Op::kURShift, chars, 11), splat(0xd800 >> 11));
    return kit.ToValue(!kit.Equal(vector.MaskBits(surrogates), kit.Long(0)));
  };
  return ShortOrBulk(kit, text.length(), JavaKind::kChar, narrow_vector, [&] {
    return kit.Call(kit.bulk().NarrowReplacing, text.Start(), Written{to}, text.length());
  });
}

// The real method leaves its vector loop at every char that it replaces. It still gets the surrogates, of
// which a pair makes one '?'.
Node* EncodeLatin1(LibraryCallKit& kit, Node* coder, Node* value, Node* replaces_errors) {
  value = kit.NotNull(value);
  const Condition is_latin1 = kit.Equal(coder, kit.Int(0));
  Node* length = kit.Binary(Op::kRShift, kit.LoadRange(value), kit.ToValue(!is_latin1));
  Node* bytes = kit.NewArray(JavaKind::kByte, length);
  const Place to = kit.Elements(bytes, JavaKind::kByte);
  const auto copy = [&] {
    CopyElements(kit, kit.Elements(value, JavaKind::kByte), to, length);
    return bytes;
  };
  return kit.If(is_latin1, kEven, copy, [&] {
    kit.Prefer(!kit.Equal(replaces_errors, kit.Int(0)));
    kit.Prefer(kit.Equal(NarrowReplacing(kit, Text(kit, value, kUtf16), to), kit.Int(0)), kAlmostAlways);
    return bytes;
  });
}

// Measures first, so that the one array has the right size. Lone surrogates are left to the real method.
Node* EncodeUtf8(LibraryCallKit& kit, Node* value, Node* /*replaces_errors*/) {
  const Text text(kit, value, kUtf16);
  // The real method takes three bytes for each char, and fails where that overflows.
  kit.Expect(kit.Less(text.length(), kit.Int(std::numeric_limits<int32_t>::max() / 3)));
  Node* size = kit.Call(kit.bulk().MeasureUtf8, text.Start(), text.length());
  kit.Prefer(!kit.Less(size, kit.Int(0)), kAlmostAlways);
  Node* bytes = kit.NewArray(JavaKind::kByte, size);
  kit.Call(kit.bulk().EncodeUtf8, text.Start(), text.length(), Written{kit.Elements(bytes, JavaKind::kByte)});
  return bytes;
}

// On malformed input the real method starts again, and overwrites what was decoded.
Node* DecodeUtf8(LibraryCallKit& kit, Node* source, Node* start, Node* end, Node* target, Node* target_index,
                 Node* /*replaces_errors*/) {
  Node* count = kit.Sub(end, start);
  const Transfer run = ExpectTransfer<kLatin1, kUtf16>(kit, source, start, target, target_index, count);
  Node* decoded = kit.Call(kit.bulk().DecodeUtf8, run.from, count, Written{run.to});
  kit.Prefer(!kit.Less(decoded, kit.Int(0)), kAlmostAlways);
  return kit.Add(target_index, decoded);
}

constexpr Holder kString = {"java/lang/String", "strings"};
constexpr Holder kNarrow = {"java/lang/StringLatin1", "strings"};
constexpr Holder kWide = {"java/lang/StringUTF16", "strings"};
constexpr Holder kCoder = {"java/lang/StringCoding", "strings"};
constexpr Holder kIsoEncoder = {"sun/nio/cs/ISO_8859_1$Encoder", "strings"};

constexpr absl::string_view kCompares = "VectorMaskCmp CallLeaf";
constexpr absl::string_view kStores = "StoreVector CallLeaf";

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
    kCoder.Expand<HasNegatives>("_hasNegatives", "hasNegatives", "([BII)Z", kCompares),
    kNarrow.Expand<Inflate<kUtf16>>("_inflateStringB", "inflate", "([BI[BII)V", kStores),
    kNarrow.Expand<Inflate<kCharArray>>("_inflateStringC", "inflate", "([BI[CII)V", kStores),
    kWide.Expand<Compress<kUtf16>>("_compressStringB", "compress", "([BI[BII)I", kStores),
    kWide.Expand<Compress<kCharArray>>("_compressStringC", "compress", "([CI[BII)I", kStores),
    kCoder.Expand<Encode<kUtf16, 0xff>>("_encodeByteISOArray", "implEncodeISOArray", "([BI[BII)I", kStores)
        .FallsBackOn("_encodeLatin1"),
    kCoder.Expand<Encode<kCharArray, 0x7f>>("_encodeAsciiArray", "implEncodeAsciiArray", "([CI[BII)I",
                                            kStores),
    kIsoEncoder.Expand<Encode<kCharArray, 0xff>>("_encodeISOArray", "implEncodeISOArray", "([CI[BII)I",
                                                 kStores),
    kWide.Expand<GetChars>("_getCharsStringU", "getChars", "([BII[CI)V", kStores),
    kWide.Expand<ToBytes>("_toBytesStringU", "toBytes", "([CII)[B", "AllocateArray StoreVector CallLeaf"),
    kString
        .Expand<EncodeLatin1>("_encodeLatin1", "encode8859_1", "(B[BZ)[B",
                              "AllocateArray StoreVector CallLeaf")
        .FallsBackOn("_encodeByteISOArray"),
    kString.Expand<EncodeUtf8>("_encodeUTF8", "encodeUTF8_UTF16", "([BZ)[B", "AllocateArray CallLeaf"),
    kString.Expand<DecodeUtf8>("_decodeUTF8", "decodeUTF8_UTF16", "([BII[BIZ)I", "CallLeaf"),
};

}  // namespace

Rows StringRows() { return kRows; }

}  // namespace fathom::intrinsics
