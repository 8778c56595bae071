// A concatenation of Latin-1 pieces, built in one array of the right size.

#include <charconv>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "intrinsics/families/elements.h"
#include "intrinsics/library_call_kit.h"
#include "intrinsics/registry.h"

namespace fathom::intrinsics {
namespace {

constexpr int kLatin1Limit = 256;
// Longer strings are left to the builder, which knows when they cannot exist.
constexpr int64_t kLongestString = 1 << 30;

uint32_t CountDecimal(int64_t value) {
  uint32_t count = value < 0 ? 2 : 1;
  for (; value >= 10 || value <= -10; value /= 10) ++count;
  return count;
}

void WriteDecimal(int64_t value, char* to, uint32_t count) { std::to_chars(to, to + count, value); }

constexpr bulk::Routine<uint32_t(int64_t)> kCountDecimal = {"CountDecimal", CountDecimal};
constexpr bulk::Routine<void(int64_t, char*, uint32_t)> kWriteDecimal = {"WriteDecimal", WriteDecimal};

struct MeasuredPiece {
  JavaKind kind;
  // A string's array, or the primitive.
  Node* content;
  Node* length;
};

MeasuredPiece Measure(LibraryCallKit& kit, const host::Class& string, parse::StringPiece piece) {
  if (piece.kind == JavaKind::kChar) {
    kit.Expect(kit.Below(piece.value, kit.Int(kLatin1Limit)));
    return {piece.kind, piece.value, kit.Int(1)};
  }
  if (piece.kind != JavaKind::kReference)
    return {piece.kind, piece.value, kit.Call(kCountDecimal, piece.value)};
  Node* text = kit.NotNull(piece.value);
  kit.Expect(kit.Equal(kit.ReadField(text, *kit.FindField(&string, "coder", "B")), kit.Int(0)));
  Node* bytes = kit.NotNull(kit.ReadField(text, *kit.FindField(&string, "value", "[B")));
  return {piece.kind, bytes, kit.LoadRange(bytes)};
}

void Write(LibraryCallKit& kit, const MeasuredPiece& piece, const Place& to) {
  if (piece.kind == JavaKind::kReference) {
    CopyElements(kit, kit.Elements(piece.content, JavaKind::kByte), to, piece.length);
  } else if (piece.kind == JavaKind::kChar) {
    kit.Write(to, piece.content);
  } else {
    kit.Call(kWriteDecimal, piece.content, Written{to}, piece.length);
  }
}

}  // namespace

Node* Registry::Concatenate(parse::GraphKit& parser, const host::Method& to_string,
                            std::span<const parse::StringPiece> pieces) const {
  LibraryCallKit kit(parser, to_string, {});
  kit.AlwaysBet();
  const host::Class& string = *kit.BootClass("java/lang/String");
  absl::InlinedVector<MeasuredPiece, 8> measured;
  Node* total = kit.Long(0);
  for (const parse::StringPiece& piece : pieces) {
    measured.push_back(Measure(kit, string, piece));
    total = kit.Add(total, kit.Convert(measured.back().length, Kind::kLong));
  }
  kit.Expect(kit.Below(total, kit.Long(kLongestString)));

  // Both allocations may deoptimize, so they come before the first write. A new String's coder is Latin-1.
  Node* bytes = kit.NewUnzeroedArray(JavaKind::kByte, kit.Convert(total, Kind::kInt));
  Node* result = kit.NewInstance(string);
  kit.WriteField(result, *kit.FindField(&string, "value", "[B"), bytes);
  Node* offset = kit.Int(0);
  for (const MeasuredPiece& piece : measured) {
    Write(kit, piece, kit.Element(bytes, offset, JavaKind::kByte));
    offset = kit.Add(offset, piece.length);
  }
  return kit.Finish(result);
}

}  // namespace fathom::intrinsics
