// Converting text between Latin-1, UTF-16 and UTF-8.
#include <limits>

#include "intrinsics/families/elements.h"
#include "intrinsics/families/families.h"
#include "intrinsics/families/text.h"
#include "intrinsics/short_vector.h"

namespace fathom::intrinsics {
namespace {

using enum Coding;

Node* HasNegatives(LibraryCallKit& kit, Node* bytes, Node* start, Node* count) {
  const Text text(kit, bytes, kLatin1);
  kit.ExpectInBounds({text.Run(start, count)});
  const auto test_vector = [&](ShortVector& vector) {
    return kit.ToValue(!kit.Equal(vector.NegativeLanes(vector.Read(text.At(start))), kit.Long(0)));
  };
  return ShortOrBulk(kit, count, JavaKind::kByte, Reach::kReadsArrays, test_vector, [&] {
    return kit.Known(kit.Call(kit.bulk().HasNegatives, text.At(start), count), kit.types().Boolean());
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
  return ShortOrBulk(kit, count, JavaKind::kChar, Reach::kExact, narrow_vector, [&] {
    return kit.Call(kit.bulk().Narrow, run.from, Written{run.to}, count, kit.Int(kLargest));
  });
}

template <Coding kSource>
Node* Compress(LibraryCallKit& kit, Node* source, Node* source_index, Node* target, Node* target_index,
               Node* count) {
  Node* encoded = Encode<kSource, 0xff>(kit, source, source_index, target, target_index, count);
  return kit.Select(kit.Equal(encoded, count), count, kit.Int(0));
}

// Makes a vector of chars, or a mask, from a vector of chars.
using CharFunction = Node* (*)(ir::VectorBuilder&, Node* chars);

Node* AreWide(ir::VectorBuilder& vector, Node* chars) {
  return vector.Compare(ir::Relation::kBelow, vector.Splat(ir::Shape::Of(chars), 0xff), chars);
}

Node* AreSurrogates(ir::VectorBuilder& vector, Node* chars) {
  return vector.Compare(ir::Relation::kEqual, vector.Shift(Op::kURShift, chars, 11),
                        vector.Splat(ir::Shape::Of(chars), 0xd800 >> 11));
}

Node* ReplaceWide(ir::VectorBuilder& vector, Node* chars) {
  return vector.Blend(AreWide(vector, chars), vector.Splat(ir::Shape::Of(chars), '?'), chars);
}

// Fills a new array with the low bytes of the mapped chars. Yields 1 if no char is bad, else 0. As in
// WriteRun, it stores whole pieces where it can, since the array is about to be read.
Node* NarrowShortRun(LibraryCallKit& kit, const Place& from, const Place& to, Node* count, CharFunction map,
                     CharFunction are_bad, LibraryCallKit::Path call_routine) {
  constexpr ir::Shape kPiece = {JavaKind::kShort, 8};
  const auto none = [&](ir::VectorBuilder& vector, Node* mask) {
    return kit.ToValue(kit.Equal(vector.MaskBits(mask), kit.Long(0)));
  };
  Node* last = kit.Sub(count, kit.Int(kPiece.lanes));
  const auto in_two_pieces = [&] {
    ir::VectorBuilder vector(kit);
    Node* head = vector.Load(kPiece, from.base, from.index, from.access);
    Node* tail = vector.Load(kPiece, from.base, kit.Add(from.index, last), from.access);
    vector.Store(to.base, to.index, vector.Resize(map(vector, head), JavaKind::kByte, false), to.access);
    vector.Store(to.base, last, vector.Resize(map(vector, tail), JavaKind::kByte, false), to.access);
    return none(vector, vector.Or(are_bad(vector, head), are_bad(vector, tail)));
  };
  const auto masked = [&](ShortVector& vector) {
    Node* chars = vector.Read(from);
    vector.Write(to, map(vector, chars));
    return none(vector, are_bad(vector, chars));
  };
  if (!kit.is_optimizing()) return call_routine();
  return kit.If(kit.Below(last, kit.Int(kPiece.lanes + 1)), kEven, in_two_pieces, [&] {
    return ShortOrBulk(kit, count, JavaKind::kChar, Reach::kExact, masked, call_routine);
  });
}

// Yields null unless every char fits, so a short run is stored without waiting for the test.
template <Coding kSource>
Node* CompressToNew(LibraryCallKit& kit, Node* chars, Node* start, Node* count) {
  const Text source(kit, chars, kSource);
  kit.ExpectInBounds({source.Run(start, count)});
  Node* bytes = kit.NewUnzeroedArray(JavaKind::kByte, count);
  const Place to = kit.Elements(bytes, JavaKind::kByte);
  const auto call_routine = [&] {
    return kit.ToValue(
        kit.Equal(kit.Call(kit.bulk().Narrow, source.At(start), Written{to}, count, kit.Int(0xff)), count));
  };
  Node* fits = NarrowShortRun(
      kit, source.At(start), to, count, [](ir::VectorBuilder&, Node* value) { return value; }, AreWide,
      call_routine);
  return kit.Select(kit.Equal(fits, kit.Int(0)), kit.Null(), bytes);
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
  const Text target(kit, kit.NewUnzeroedArray(JavaKind::kByte, kit.LShift(count, 1)), kUtf16);
  CopyElements(kit, source.At(start), target.Start(), count);
  return target.array();
}

// Yields 1 if there was no surrogate, else 0.
Node* NarrowReplacing(LibraryCallKit& kit, const Text& text, const Place& to) {
  return NarrowShortRun(kit, text.Start(), to, text.length(), ReplaceWide, AreSurrogates, [&] {
    return kit.Xor(kit.Call(kit.bulk().NarrowReplacing, text.Start(), Written{to}, text.length()),
                   kit.Int(1));
  });
}

// The real method leaves its vector loop at every char that it replaces. It still gets the surrogates, of
// which a pair makes one '?'.
Node* EncodeLatin1(LibraryCallKit& kit, Node* coder, Node* value, Node* replaces_errors) {
  value = kit.NotNull(value);
  const Condition is_latin1 = kit.Equal(coder, kit.Int(0));
  Node* length = kit.Binary(Op::kRShift, kit.LoadRange(value), kit.ToValue(!is_latin1));
  Node* bytes = kit.NewUnzeroedArray(JavaKind::kByte, length);
  const Place to = kit.Elements(bytes, JavaKind::kByte);
  const auto copy = [&] {
    CopyElements(kit, kit.Elements(value, JavaKind::kByte), to, length);
    return bytes;
  };
  return kit.If(is_latin1, kEven, copy, [&] {
    kit.Prefer(!kit.Equal(replaces_errors, kit.Int(0)));
    kit.Prefer(!kit.Equal(NarrowReplacing(kit, Text(kit, value, kUtf16), to), kit.Int(0)), kAlmostAlways);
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
  Node* bytes = kit.NewUnzeroedArray(JavaKind::kByte, size);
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

struct Decoded {
  Node* value;
  Node* coder;
};

// Measures first, so that the one array has the right size and coder.
Decoded DecodeString(LibraryCallKit& kit, const Place& from, Node* count) {
  constexpr int kLongestMeasured = 1 << 28;
  kit.Prefer(kit.Less(count, kit.Int(kLongestMeasured)), kAlmostAlways);
  Node* measure = kit.Call(kit.bulk().MeasureDecoded, from, count);
  Node* coder = kit.And(measure, kit.Int(1));
  Node* value = kit.NewUnzeroedArray(JavaKind::kByte, kit.URShift(measure, 1));
  Node* decoded = kit.Call(kit.bulk().DecodeUtf8ToString, from, count,
                           Written{kit.Elements(value, JavaKind::kByte)}, measure);
  kit.Prefer(!kit.Less(decoded, kit.Int(0)), kAlmostAlways);
  return {value, coder};
}

// The constructor is too large to inline, and copies text that is not ASCII up to three times. It keeps
// malformed input and the other charsets.
Node* FromBytes(LibraryCallKit& kit, Node* string, Node* bytes, Node* start, Node* count, Node* charset) {
  const host::Field* value_field = kit.FindField(kit.target().holder, "value", "[B");
  const host::Field* coder_field = kit.FindField(kit.target().holder, "coder", "B");
  const host::Class* utf8 = kit.BootClass("sun/nio/cs/UTF_8");
  if (value_field == nullptr || coder_field == nullptr || utf8 == nullptr) {
    return kit.Decline("String has other fields in this JDK");
  }
  const host::Class* known = charset->type()->is_exact ? charset->type()->klass : nullptr;
  const bool is_latin1 = known != nullptr && known == kit.BootClass("sun/nio/cs/ISO_8859_1");
  if (known != nullptr && known != utf8 && !is_latin1) {
    return kit.Decline("the charset is neither UTF-8 nor Latin-1");
  }

  const Text text(kit, bytes, kLatin1);
  charset = kit.NotNull(charset);
  kit.ExpectInBounds({text.Run(start, count)});
  if (kit.is_dead()) return nullptr;
  const auto initialize = [&](Decoded decoded) -> Node* {
    kit.WriteField(string, *value_field, decoded.value);
    kit.WriteField(string, *coder_field, decoded.coder);
    return nullptr;
  };
  const auto copy = [&] {
    Node* value = kit.NewUnzeroedArray(JavaKind::kByte, count);
    CopyElements(kit, text.At(start), kit.Elements(value, JavaKind::kByte), count);
    return initialize({value, kit.Int(0)});
  };
  if (is_latin1) return copy();
  kit.Prefer(kit.Equal(kit.LoadKlass(charset), kit.Class(*utf8)));
  if (kit.is_dead()) return nullptr;
  return kit.If(kit.Equal(HasNegatives(kit, text.array(), start, count), kit.Int(0)), kLikely, copy,
                [&] { return initialize(DecodeString(kit, text.At(start), count)); });
}

constexpr Holder kString = {"java/lang/String", "strings"};
constexpr Holder kNarrow = {"java/lang/StringLatin1", "strings"};
constexpr Holder kWide = {"java/lang/StringUTF16", "strings"};
constexpr Holder kCoder = {"java/lang/StringCoding", "strings"};
constexpr Holder kIsoEncoder = {"sun/nio/cs/ISO_8859_1$Encoder", "strings"};

constexpr absl::string_view kCompares = "VectorMaskCmp CallLeaf";
constexpr absl::string_view kAllocates = "AllocateArray StoreVector CallLeaf";
constexpr absl::string_view kStores = "StoreVector CallLeaf";

constexpr Intrinsic kRows[] = {
    kCoder.Expand<HasNegatives>("_hasNegatives", "hasNegatives", "([BII)Z", kCompares)
        .FallsBackOn("_String_bytes"),
    kNarrow.Expand<Inflate<kUtf16>>("_inflateStringB", "inflate", "([BI[BII)V", kStores),
    kNarrow.Expand<Inflate<kCharArray>>("_inflateStringC", "inflate", "([BI[CII)V", kStores),
    kWide.Expand<Compress<kUtf16>>("_compressStringB", "compress", "([BI[BII)I", kStores)
        .FallsBackOn("_compressToNewB"),
    kWide.Expand<Compress<kCharArray>>("_compressStringC", "compress", "([CI[BII)I", kStores)
        .FallsBackOn("_compressToNewC"),
    kCoder.Expand<Encode<kUtf16, 0xff>>("_encodeByteISOArray", "implEncodeISOArray", "([BI[BII)I", kStores)
        .FallsBackOn("_encodeLatin1"),
    kCoder.Expand<Encode<kCharArray, 0x7f>>("_encodeAsciiArray", "implEncodeAsciiArray", "([CI[BII)I",
                                            kStores),
    kIsoEncoder.Expand<Encode<kCharArray, 0xff>>("_encodeISOArray", "implEncodeISOArray", "([CI[BII)I",
                                                 kStores),
    kWide.Expand<GetChars>("_getCharsStringU", "getChars", "([BII[CI)V", kStores),
    kWide.Expand<ToBytes>("_toBytesStringU", "toBytes", "([CII)[B", kAllocates),
    kString.Expand<EncodeLatin1>("_encodeLatin1", "encode8859_1", "(B[BZ)[B", kAllocates)
        .FallsBackOn("_encodeByteISOArray"),
    kString.Expand<EncodeUtf8>("_encodeUTF8", "encodeUTF8_UTF16", "([BZ)[B", "AllocateArray CallLeaf"),
    kString.Expand<DecodeUtf8>("_decodeUTF8", "decodeUTF8_UTF16", "([BII[BIZ)I", "CallLeaf")
        .FallsBackOn("_String_bytes"),
    kString.Expand<FromBytes>("_String_bytes", "<init>", "([BIILjava/nio/charset/Charset;)V", kAllocates)
        .OptimizingOnly()
        .FallsBackOn("_hasNegatives,_decodeUTF8"),
    kWide.Expand<CompressToNew<kCharArray>>("_compressToNewC", "compress", "([CII)[B", kAllocates)
        .OptimizingOnly()
        .FallsBackOn("_compressStringC"),
    kWide.Expand<CompressToNew<kUtf16>>("_compressToNewB", "compress", "([BII)[B", kAllocates)
        .OptimizingOnly()
        .FallsBackOn("_compressStringB"),
};

}  // namespace

Rows TranscodingRows() { return kRows; }

}  // namespace fathom::intrinsics
