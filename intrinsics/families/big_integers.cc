// BigInteger's inner loops. A magnitude is an array of ints, most significant first.
#include "intrinsics/families/families.h"
#include "intrinsics/library_call_kit.h"

namespace fathom::intrinsics {
namespace {

Place Words(LibraryCallKit& kit, Node* array) { return kit.Elements(array, JavaKind::kInt); }

// The first `count` words, of which there is at least one.
Range NonEmpty(LibraryCallKit& kit, Node* array, Node* count) {
  return {kit.LoadRange(array), kit.Int(1), kit.Sub(count, kit.Int(1))};
}

// The caller's array if it has room, else a new one.
Node* ArrayFor(LibraryCallKit& kit, Node* offered, Node* length) {
  Node* room = kit.UnlessNull(offered, kit.Int(0), [&](Node* array) { return kit.LoadRange(array); });
  return kit.If(
      kit.Less(room, length), kEven, [&] { return kit.NewUnzeroedArray(JavaKind::kInt, length); },
      [&] { return kit.Known(offered, kit.types().NotNull()); });
}

Node* Multiply(LibraryCallKit& kit, Node* x, Node* x_length, Node* y, Node* y_length, Node* offered) {
  x = kit.NotNull(x);
  y = kit.NotNull(y);
  Node* length = kit.Add(x_length, y_length);
  kit.ExpectInBounds(
      {NonEmpty(kit, x, x_length), NonEmpty(kit, y, y_length), {length, kit.Int(0), kit.Int(2)}});
  Node* product = ArrayFor(kit, offered, length);
  kit.Call(kit.bulk().MultiplyMagnitudes, Words(kit, x), x_length, Words(kit, y), y_length,
           Written{Words(kit, product)});
  return product;
}

Node* Square(LibraryCallKit& kit, Node* x, Node* length, Node* offered, Node* /*twice_the_length*/) {
  return Multiply(kit, x, length, x, length, offered);
}

// The JDK has checked that the length is even, and has made the product's array.
Node* MontgomeryMultiply(LibraryCallKit& kit, Node* a, Node* b, Node* modulus, Node* length, Node* inverse,
                         Node* product) {
  for (Node** array : {&a, &b, &modulus, &product}) *array = kit.NotNull(*array);
  kit.ExpectInBounds({NonEmpty(kit, a, length), NonEmpty(kit, b, length), NonEmpty(kit, modulus, length),
                      NonEmpty(kit, product, length)});
  kit.Call(kit.bulk().MultiplyMontgomery, Words(kit, a), Words(kit, b), Words(kit, modulus), length, inverse,
           Written{Words(kit, product)});
  return product;
}

Node* MontgomerySquare(LibraryCallKit& kit, Node* a, Node* modulus, Node* length, Node* inverse,
                       Node* product) {
  return MontgomeryMultiply(kit, a, a, modulus, length, inverse, product);
}

// `offset` counts from the sum's least significant word.
Node* MultiplyAdd(LibraryCallKit& kit, Node* sum, Node* in, Node* offset, Node* count, Node* factor) {
  sum = kit.NotNull(sum);
  in = kit.NotNull(in);
  kit.ExpectInBounds({{kit.LoadRange(sum), offset, count}, {kit.LoadRange(in), kit.Int(0), count}});
  Node* start = kit.Sub(kit.Sub(kit.LoadRange(sum), offset), count);
  return kit.Call(kit.bulk().MultiplyAdd, Written{kit.Element(sum, start, JavaKind::kInt)}, Words(kit, in),
                  count, factor);
}

// Both directions make each word from two neighbours. They may work in place.
template <bool kIsLeft>
Node* Shift(LibraryCallKit& kit, Node* out, Node* in, Node* out_start, Node* distance, Node* count) {
  out = kit.NotNull(out);
  in = kit.NotNull(in);
  Node* const one = kit.Int(1);
  kit.ExpectInBounds({{kit.LoadRange(out), out_start, count},
                      {kit.LoadRange(in), one, count},
                      {kit.Int(31), kit.Sub(distance, one), one}});
  return kit.Call(kit.bulk().ShiftWords, Written{kit.Element(out, out_start, JavaKind::kInt)}, Words(kit, in),
                  count, kIsLeft ? distance : kit.Sub(kit.Int(32), distance));
}

constexpr Holder kBig = {"java/math/BigInteger", "biginteger"};

constexpr Intrinsic kRows[] = {
    kBig.Expand<Multiply>("_multiplyToLen", "implMultiplyToLen", "([II[II[I)[I", "AllocateArray CallLeaf"),
    kBig.Expand<Square>("_squareToLen", "implSquareToLen", "([II[II)[I", "CallLeaf").FallsBackOn("_mulAdd"),
    kBig.Expand<MultiplyAdd>("_mulAdd", "implMulAdd", "([I[IIII)I", "CallLeaf"),
    kBig.Expand<MontgomeryMultiply>("_montgomeryMultiply", "implMontgomeryMultiply", "([I[I[IIJ[I)[I",
                                    "CallLeaf")
        .FallsBackOn("_multiplyToLen,_mulAdd,_montgomerySquare"),
    kBig.Expand<MontgomerySquare>("_montgomerySquare", "implMontgomerySquare", "([I[IIJ[I)[I", "CallLeaf")
        .FallsBackOn("_squareToLen,_montgomeryMultiply"),
    kBig.Expand<Shift<true>>("_bigIntegerLeftShiftWorker", "shiftLeftImplWorker", "([I[IIII)V", "CallLeaf"),
    kBig.Expand<Shift<false>>("_bigIntegerRightShiftWorker", "shiftRightImplWorker", "([I[IIII)V",
                              "CallLeaf"),
};

}  // namespace

Rows BigIntegerRows() { return kRows; }

}  // namespace fathom::intrinsics
