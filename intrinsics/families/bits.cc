// Bit counts, reversals, raw bits and unsigned arithmetic. Nothing here declines.
#include "intrinsics/families/families.h"
#include "intrinsics/library_call_kit.h"

namespace fathom::intrinsics {
namespace {

// One node, of the kind that the method returns.
template <Op kOp>
Node* Single(LibraryCallKit& kit, Node* value) {
  return kit.Pure(kOp, ir::KindOf(kit.target().result), {value});
}

Node* ReverseTwoBytes(LibraryCallKit& kit, Node* value) {
  return kit.Binary(kit.target().result == JavaKind::kChar ? Op::kURShift : Op::kRShift,
                    kit.Unary(Op::kReverseBytes, value), kit.Int(16));
}

Node* RotateLeft(LibraryCallKit& kit, Node* value, Node* count) {
  return kit.Binary(Op::kRotateLeft, value, count);
}

Node* RotateRight(LibraryCallKit& kit, Node* value, Node* count) {
  return RotateLeft(kit, value, kit.Sub(kit.Int(0), count));
}

// Every NaN has the same bits.
Node* CanonicalBits(LibraryCallKit& kit, Node* value) {
  Node* nan = value->kind() == Kind::kFloat ? kit.Int(0x7fc00000) : kit.Long(0x7ff8000000000000);
  return kit.Select(kit.Equal(value, value), Single<Op::kMove>(kit, value), nan);
}

Node* CompareUnsigned(LibraryCallKit& kit, Node* lhs, Node* rhs) {
  return kit.Sub(kit.ToValue(kit.Below(rhs, lhs)), kit.ToValue(kit.Below(lhs, rhs)));
}

template <Op kOp>
Node* DivideUnsigned(LibraryCallKit& kit, Node* dividend, Node* divisor) {
  kit.Require(!kit.Equal(divisor, kit.Zero(divisor->kind())), host::Failure::kDivisionByZero);
  return kit.is_dead() ? nullptr : kit.Divide(kOp, dividend, divisor, kit.control());
}

constexpr Holder Bits(absl::string_view class_name) { return {class_name, "bits", kAnyHost}; }

constexpr Holder kInteger = Bits("java/lang/Integer");
constexpr Holder kLong = Bits("java/lang/Long");
constexpr Holder kFloat = Bits("java/lang/Float");
constexpr Holder kDouble = Bits("java/lang/Double");

// clang-format off
#define FATHOM_INTEGER_ROWS(holder, suffix, type, letter)                                                                                    \
  holder.Expand<Single<Op::kPopCount>>("_bitCount" suffix, "bitCount", "(" type ")I", "PopCount" letter),                                    \
  holder.Expand<Single<Op::kCountLeadingZeros>>("_numberOfLeadingZeros" suffix, "numberOfLeadingZeros", "(" type ")I", "CountLeadingZeros" letter),    \
  holder.Expand<Single<Op::kCountTrailingZeros>>("_numberOfTrailingZeros" suffix, "numberOfTrailingZeros", "(" type ")I", "CountTrailingZeros" letter), \
  holder.Expand<Single<Op::kReverseBytes>>("_reverseBytes" suffix, "reverseBytes", "(" type ")" type, "ReverseBytes" letter),                \
  holder.Expand<Single<Op::kReverse>>("_reverse" suffix, "reverse", "(" type ")" type, "Reverse" letter).FallsBackOn("_reverseBytes" suffix), \
  holder.Expand<RotateLeft>("_rotateLeft" suffix, "rotateLeft", "(" type "I)" type, "RotateLeft" letter),                                    \
  holder.Expand<RotateRight>("_rotateRight" suffix, "rotateRight", "(" type "I)" type, "RotateLeft" letter),                                 \
  holder.Expand<CompareUnsigned>("_compareUnsigned" suffix, "compareUnsigned", "(" type type ")I", "Cmp" letter),                            \
  holder.Expand<DivideUnsigned<Op::kUDiv>>("_divideUnsigned" suffix, "divideUnsigned", "(" type type ")" type, "UDiv" letter),               \
  holder.Expand<DivideUnsigned<Op::kUMod>>("_remainderUnsigned" suffix, "remainderUnsigned", "(" type type ")" type, "UMod" letter)
// clang-format on

constexpr Intrinsic kRows[] = {
    FATHOM_INTEGER_ROWS(kInteger, "_i", "I", "I"),
    FATHOM_INTEGER_ROWS(kLong, "_l", "J", "L"),
    Bits("java/lang/Short")
        .Expand<ReverseTwoBytes>("_reverseBytes_s", "reverseBytes", "(S)S", "ReverseBytesI"),
    Bits("java/lang/Character")
        .Expand<ReverseTwoBytes>("_reverseBytes_c", "reverseBytes", "(C)C", "ReverseBytesI"),
    kFloat.Expand<Single<Op::kMove>>("_floatToRawIntBits", "floatToRawIntBits", "(F)I", "MoveF2I"),
    kFloat.Expand<Single<Op::kMove>>("_intBitsToFloat", "intBitsToFloat", "(I)F", "MoveI2F"),
    kFloat.Expand<CanonicalBits>("_floatToIntBits", "floatToIntBits", "(F)I", "MoveF2I CMoveI")
        .FallsBackOn("_floatToRawIntBits"),
    kDouble.Expand<Single<Op::kMove>>("_doubleToRawLongBits", "doubleToRawLongBits", "(D)J", "MoveD2L"),
    kDouble.Expand<Single<Op::kMove>>("_longBitsToDouble", "longBitsToDouble", "(J)D", "MoveL2D"),
    kDouble.Expand<CanonicalBits>("_doubleToLongBits", "doubleToLongBits", "(D)J", "MoveD2L CMoveL")
        .FallsBackOn("_doubleToRawLongBits"),
};

}  // namespace

Rows BitRows() { return kRows; }

}  // namespace fathom::intrinsics
