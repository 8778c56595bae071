// Builds vector code for the graph's target. The vector opcodes are single instructions; an operation that
// the processor lacks is composed here from those that it has, so its constants are numbered and hoisted as
// usual.
//
// No vector may be live across a safepoint. So make a VectorBuilder where a stretch without safepoints
// starts: it pins its constants there, and nothing that it builds can float higher.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/ir/builder.h"

namespace fathom::ir {

inline constexpr int kMaxVectorBytes = 64;

// Lanes have no sign, so `lane` is never kBoolean or kChar. A vector has from 4 to Target::vector_bytes()
// bytes.
struct Shape {
  JavaKind lane;
  int lanes;

  // The lane that holds an array element of this kind.
  static constexpr JavaKind LaneOf(JavaKind element) {
    if (element == JavaKind::kBoolean) return JavaKind::kByte;
    return element == JavaKind::kChar ? JavaKind::kShort : element;
  }
  static constexpr JavaKind IntegerLane(int bytes) {
    if (bytes <= 2) return bytes == 1 ? JavaKind::kByte : JavaKind::kShort;
    return bytes == 4 ? JavaKind::kInt : JavaKind::kLong;
  }
  static Shape Of(const Node* vector) { return {vector->type()->lane, vector->type()->lanes}; }

  int lane_bytes() const { return 1 << PrimitiveSizeLog2(lane); }
  int lane_bits() const { return 8 * lane_bytes(); }
  int bytes() const { return lanes * lane_bytes(); }
  bool is_floating() const { return IsFloating(KindOf(lane)); }
  Shape With(JavaKind other) const { return {other, lanes}; }
  Shape AsInteger() const { return With(IntegerLane(lane_bytes())); }
  // As many bytes, in other lanes.
  Shape Recut(JavaKind other) const { return {other, bytes() >> PrimitiveSizeLog2(other)}; }
  bool operator==(const Shape&) const = default;
};

class VectorBuilder {
 public:
  // In Shuffle, a lane whose value does not matter.
  static constexpr int kAnyLane = -1;

  explicit VectorBuilder(Builder& builder);

  Builder& scalar() const { return builder_; }
  // AVX-512 can mask any access. AVX2 can mask only lanes of 32 or 64 bits, 16 bytes or more at a time.
  static bool CanMask(host::Target target, Shape shape);

  // Whether it is a constant whose every 64 bits are `word`.
  static bool IsFilledWith(const Node* vector, int64_t word);

  // Sources. `bits` are as Type::bits() gives them.
  Node* Constant(Shape shape, std::span<const int64_t> bits);
  Node* Splat(Shape shape, int64_t bits);
  Node* Zero(Shape shape) { return Splat(shape, 0); }
  // first, first + step, and so on, in integer lanes.
  Node* Sequence(Shape shape, int64_t first = 0, int64_t step = 1);
  // An int is cut or sign-extended to the lanes.
  Node* Replicate(Shape shape, Node* scalar);

  // Memory, at the current point. An index is a long, or an int that is not negative. A mask may be null.
  Node* Load(Shape shape, Node* base, Node* index, Access access, Node* mask = nullptr);
  // Reads memory as it was at an earlier point, after which the other arguments must not be computed.
  Node* LoadAt(Node* point, Shape shape, Node* base, Node* index, Access access, Node* mask);
  // For lanes of 32 or 64 bits.
  Node* Gather(Shape shape, Node* base, Node* indices, Access access, Node* mask);
  void Store(Node* base, Node* index, Node* value, Access access, Node* mask = nullptr);

  // The scalar opcode `op` in each lane, with Java's meaning at the lanes' width: Neg, Abs, Sqrt,
  // RoundDoubleMode, and for ints and longs the bit counts and reversals.
  Node* Unary(Op op, Node* value, Attribute attribute = {});
  // Add, Sub, Min, Max, And, Or, Xor; Mul, but not of bytes; MulHi and UMulHi of longs; Div of floating
  // point.
  Node* Binary(Op op, Node* lhs, Node* rhs);
  Node* Add(Node* lhs, Node* rhs) { return Binary(Op::kAdd, lhs, rhs); }
  Node* Sub(Node* lhs, Node* rhs) { return Binary(Op::kSub, lhs, rhs); }
  Node* Mul(Node* lhs, Node* rhs) { return Binary(Op::kMul, lhs, rhs); }
  // LShift, RShift, URShift or RotateLeft, not of bytes, by less than the width. Counts need int or long
  // lanes.
  Node* Shift(Op op, Node* value, int count);
  Node* Shift(Op op, Node* value, Node* counts);
  // A vector opcode as it is, whose result has the type of its first input.
  Node* Instruction(Op op, Inputs inputs, Attribute attribute = {});

  // Of vectors or of masks. A null mask stands for all lanes in And.
  Node* And(Node* lhs, Node* rhs);
  Node* Or(Node* lhs, Node* rhs);
  Node* Xor(Node* lhs, Node* rhs);
  Node* Not(Node* value);

  // Cuts or extends integer lanes.
  Node* Resize(Node* value, JavaKind lane, bool is_signed);
  // Java's conversion between int, long, float and double. Between long and floating point it needs AVX-512.
  Node* Convert(Node* value, JavaKind lane);
  Node* Reinterpret(Node* value, Shape shape);

  // Masks. Those of the same number of lanes may be mixed freely.
  Node* Compare(Relation relation, Node* lhs, Node* rhs);
  // `count` is an int from 0 to 255; without AVX-512, at most 127 for byte lanes.
  Node* FirstLanes(Shape shape, Node* count);
  Node* ConstantMask(Shape shape, uint64_t bits);
  Node* Blend(Node* mask, Node* if_true, Node* if_false);
  // A long with a bit for each lane: test it against zero, or count its trailing zeros for the first lane.
  Node* MaskBits(Node* mask);

  // Lane i of the result is lane indices[i] of the sources, which have one shape and are counted through.
  Node* Shuffle(Inputs sources, std::span<const int> indices);
  // By a vector of indices as wide as the lanes, which have 32 or 64 bits, modulo the number of lanes.
  Node* Rearrange(Node* value, Node* indices);
  // Likewise from a table of whole vectors, which the indices stay within. It needs AVX-512, and for bytes
  // VBMI.
  Node* LookUp(Inputs table, Node* indices);
  // The lanes of `low` from `first` on, then those of `high`.
  Node* Window(Node* low, Node* high, int first);

  // To scalars, from lanes of 32 or 64 bits. Reduce takes an `op` of Binary, and combines lanes in any order.
  Node* FirstLane(Node* value);
  Node* Reduce(Op op, Node* value);
  // The same in every lane.
  Node* Spread(Op op, Node* value);
  Node* AddInOrder(Node* sum, Node* value);

 private:
  const Type* TypeOf(Shape shape) const;
  const Type* MaskTypeOf(Shape shape) const;
  Node* Make(Op op, Shape shape, Inputs inputs, Attribute attribute = {});
  Node* Recut(Node* value, JavaKind lane) { return Reinterpret(value, Shape::Of(value).Recut(lane)); }
  // Without AVX-512, the mask with lanes as wide as those of `shape`.
  Node* MaskFor(Shape shape, Node* mask);
  Node* SignBits(Shape shape) {
    return Splat(shape, static_cast<int64_t>(uint64_t{1} << (shape.lane_bits() - 1)));
  }
  // The same 16 bytes, as often as they fit.
  Node* RepeatedBytes(Shape shape, std::span<const int64_t, 16> bytes);

  Node* MinMax(Op op, Node* lhs, Node* rhs);
  Node* MultiplyLongs(Node* lhs, Node* rhs);
  Node* MultiplyHigh(Op op, Node* lhs, Node* rhs);
  Node* LookUpNibbles(Node* value, std::span<const int64_t, 16> low, std::span<const int64_t, 16> high);
  Node* PopCount(Node* value);
  Node* CountLeadingZeros(Node* value);
  Node* ReverseBytes(Node* value);
  Node* Reverse(Node* value);
  Node* CutByShuffles(Node* value, Shape to);
  Node* ShuffleByPermutes(Inputs sources, std::span<const int> indices);
  Node* ShuffleByBytes(Inputs sources, std::span<const int> indices);

  Builder& builder_;
  Node* const pin_;
  const host::Target target_;
  const bool has_avx512_;
};

}  // namespace fathom::ir
