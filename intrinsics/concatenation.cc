// A concatenation of Latin-1 pieces, built in one array of the right size.

#include <array>
#include <cstdint>
#include <cstring>

#include "absl/container/inlined_vector.h"
#include "intrinsics/families/elements.h"
#include "intrinsics/library_call_kit.h"
#include "intrinsics/registry.h"

namespace fathom::intrinsics {
namespace {

constexpr int kLatin1Limit = 256;
// Longer strings are left to the builder, which knows when they cannot exist.
constexpr int64_t kLongestString = 1 << 30;

constexpr auto kPowersOfTen = [] {
  std::array<uint64_t, 20> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();
constexpr host::Symbol kPowersSymbol = {"PowersOfTen", kPowersOfTen.data()};

constexpr auto kDigitPairs = [] {
  std::array<std::array<char, 2>, 100> pairs = {};
  for (size_t i = 0; i < pairs.size(); ++i) {
    pairs[i] = {static_cast<char>('0' + i / 10), static_cast<char>('0' + i % 10)};
  }
  return pairs;
}();

// The bits of the magnitude, times log10(2), give its digits or one too few. The least long's is unsigned.
Node* CountDecimal(LibraryCallKit& kit, Node* value) {
  value = kit.Convert(value, Kind::kLong);
  Node* magnitude = kit.Or(kit.Unary(Op::kAbs, value), kit.Long(1));
  Node* bits = kit.Sub(kit.Int(64), kit.Pure(Op::kCountLeadingZeros, Kind::kInt, {magnitude}));
  Place power =
      LibraryCallKit::Immutable(kit.Pure(Op::kSymbol, Kind::kLong, {}, &kPowersSymbol), 0, JavaKind::kLong);
  power.index = kit.URShift(kit.Mul(bits, kit.Int(1233)), 12);
  power.access.scale = 3;
  Node* digits = kit.Add(power.index, kit.ToValue(!kit.Below(magnitude, kit.Read(power))));
  return kit.Add(digits, kit.Convert(kit.URShift(value, 63), Kind::kInt));
}

void WriteDecimal(int64_t value, char* to, uint32_t count) {
  // The first digit overwrites the sign unless there is room for both.
  *to = '-';
  uint64_t rest = value < 0 ? -static_cast<uint64_t>(value) : value;
  char* end = to + count;
  for (; rest >= 100; rest /= 100) std::memcpy(end -= 2, &kDigitPairs[rest % 100], 2);
  if (rest >= 10) end[-2] = kDigitPairs[rest][0];
  end[-1] = kDigitPairs[rest][1];
}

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
  if (piece.kind != JavaKind::kReference) return {piece.kind, piece.value, CountDecimal(kit, piece.value)};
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
