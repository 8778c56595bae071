// The tiles of integer arithmetic. The builder puts a constant on the right of a commutative operation.
#include <bit>
#include <utility>

#include "compiler/x64/matcher.h"

namespace fathom::x64 {
namespace {

constexpr int kMostScale = 3;

// The count of a left shift that an address can do, and that nothing else needs.
std::optional<int> ScaleOf(Matcher& m, Node* node) {
  if (!m.Owns(node, Op::kLShift)) return std::nullopt;
  const int64_t count = ConstantOf(node->rhs()).value_or(0);
  return count >= 1 && count <= kMostScale ? std::optional(static_cast<int>(count)) : std::nullopt;
}

// Whether `node` is `op` of something and the constant, and nothing else needs it.
bool OwnsWith(Matcher& m, Node* node, Op op, int64_t constant) {
  return m.Owns(node, op) && ConstantOf(node->rhs()) == constant;
}

// Tries a tile on both orders of a commutative node's operands.
template <bool (*kTile)(Matcher&, Node* node, Node* x, Node* y)>
bool EitherWay(Matcher& m, Node* node) {
  return kTile(m, node, node->lhs(), node->rhs()) || kTile(m, node, node->rhs(), node->lhs());
}

bool Unary(Matcher& m, Opcode opcode, Node* node, Operand input, uint32_t variant = 0) {
  m.Emit(opcode, m.WidthOf(node), {Result(m[node]), input}, variant);
  return true;
}

// x + (y << scale)
bool AddScaled(Matcher& m, Node* node, Node* x, Node* y) {
  const std::optional<int> scale = ScaleOf(m, y);
  if (!scale || m.CanFoldWhole(x)) return false;
  const std::optional<Operand> offset = m.AsImmediate(x);
  return Unary(m, Opcode::kLea, node,
               Memory(offset ? kNoValue : m[x], m[y->lhs()], *scale, offset ? offset->number : 0));
}

// (x + y) + constant
bool AddThree(Matcher& m, Node* node) {
  Node* sum = node->lhs();
  const std::optional<Operand> offset = m.AsImmediate(node->rhs());
  if (!offset || !m.Owns(sum, Op::kAdd) || ConstantOf(sum->rhs())) return false;
  Node* x = sum->lhs();
  Node* y = sum->rhs();
  if (m.CanFoldWhole(x) || m.CanFoldWhole(y)) return false;
  if (ScaleOf(m, x)) std::swap(x, y);
  const std::optional<int> scale = ScaleOf(m, y);
  return Unary(m, Opcode::kLea, node,
               Memory(m[x], m[scale ? y->lhs() : y], scale.value_or(0), offset->number));
}

template <Arithmetic kOperation>
bool Commutative(Matcher& m, Node* node) {
  Node* x = node->lhs();
  Node* y = node->rhs();
  if (!ConstantOf(y) && (ConstantOf(x) || m.CanFoldWhole(x))) std::swap(x, y);
  const Operand source = m.SourceOrImmediate(y);
  const bool may_use_lea = kOperation == Arithmetic::kAdd && !source.is_memory();
  m.Emit(may_use_lea ? Opcode::kAdd : Opcode::kCommutative, m.WidthOf(node),
         {Result(m[node]), Use(m[x]), source}, kOperation);
  return true;
}

bool Sub(Matcher& m, Node* node) {
  m.Emit(Opcode::kSub, m.WidthOf(node),
         {Result(m[node]), Overwrite(m[node->lhs()]), m.SourceOrImmediate(node->rhs())});
  return true;
}

// x * 3, 5 or 9, plus an offset
bool ProductByLea(Matcher& m, Node* node, Node* product, int32_t offset) {
  const int64_t factor = ConstantOf(product->rhs()).value_or(0);
  if (factor != 3 && factor != 5 && factor != 9) return false;
  const Value x = m[product->lhs()];
  return Unary(m, Opcode::kLea, node,
               Memory(x, x, std::countr_zero(static_cast<uint64_t>(factor - 1)), offset));
}

bool MulByLea(Matcher& m, Node* node) { return ProductByLea(m, node, node, 0); }

bool AddToProduct(Matcher& m, Node* node) {
  const std::optional<Operand> offset = m.AsImmediate(node->rhs());
  return offset && m.Owns(node->lhs(), Op::kMul) && ProductByLea(m, node, node->lhs(), offset->number);
}

// x * (2^n - 1) takes two cycles this way, and three as a product: it matters to hashes.
bool MulByShiftAndSub(Matcher& m, Node* node) {
  const int64_t factor = ConstantOf(node->rhs()).value_or(0);
  const uint64_t power = static_cast<uint64_t>(factor) + 1;
  if (factor < 7 || !FitsInt32(factor) || !std::has_single_bit(power)) return false;
  const Value x = m[node->lhs()];
  const Value shifted = m.Compute(Opcode::kShiftImmediate, node->kind(), Use(x),
                                  Immediate(std::countr_zero(power)), Shift::kLeft);
  m.Emit(Opcode::kSub, m.WidthOf(node), {Result(m[node]), Overwrite(shifted), Use(x)});
  return true;
}

bool MulImmediate(Matcher& m, Node* node) {
  const std::optional<Operand> factor = m.AsImmediate(node->rhs());
  if (!factor) return false;
  m.Emit(Opcode::kMulImmediate, m.WidthOf(node), {Result(m[node]), m.Source(node->lhs()), *factor});
  return true;
}

template <Opcode kOpcode>
bool MulHigh(Matcher& m, Node* node) {
  const bool is_signed = kOpcode == Opcode::kMulHigh;
  const Operand result = Result(m[node]);
  m.Emit(kOpcode, 8,
         {is_signed ? Fixed(result, kRdx) : result, Fixed(Use(m[node->rhs()]), is_signed ? kRax : kRdx),
          m.Source(node->lhs())});
  return true;
}

template <Opcode kOpcode, Register kResult>
bool Divide(Matcher& m, Node* node) {
  const int64_t least = node->kind() == Kind::kInt ? INT32_MIN : INT64_MIN;
  const bool may_overflow = node->lhs()->type()->MayBe(least) && node->rhs()->type()->MayBe(-1);
  m.Emit(kOpcode, m.WidthOf(node),
         {Fixed(Result(m[node]), kResult), Fixed(Use(m[node->lhs()]), kRax), Use(m[node->rhs()])},
         may_overflow)
      .clobbers = codegen::SetOf(kRax) | codegen::SetOf(kRdx);
  return true;
}

// x & 0xFF, 0xFFFF or 0xFFFFFFFF
bool ZeroExtend(Matcher& m, Node* node) {
  const int64_t mask = ConstantOf(node->rhs()).value_or(0);
  const int bytes = mask == 0xFF ? 1 : mask == 0xFFFF ? 2 : mask == 0xFFFFFFFF ? 4 : 0;
  if (bytes == 0) return false;
  Node* x = node->lhs();
  bool is_owned = m.Owns(x);
  if (x->Is(Op::kConv) && x->value()->kind() == Kind::kInt && is_owned) x = x->value();
  const bool is_loaded = is_owned && x->Is(Op::kLoad) &&
                         m.layout().SizeLog2(x->access().type) == std::countr_zero(unsigned(bytes)) &&
                         m.CanFold(x);
  const Operand source = is_loaded ? m.AddressOf(x) : UseOrHome(m[x]);
  const Opcode whole = x->kind() == Kind::kInt ? Opcode::kCopy : Opcode::kTruncate;
  m.Emit(bytes == 4 ? whole : Opcode::kZeroExtend, 4, {Result(m[node]), source}, bytes);
  return true;
}

// x & ~y
bool AndNot(Matcher& m, Node* node, Node* x, Node* y) {
  if (!OwnsWith(m, y, Op::kXor, -1) || ConstantOf(x)) return false;
  m.Emit(Opcode::kAndNot, m.WidthOf(node), {Result(m[node]), Use(m[y->lhs()]), m.Source(x)});
  return true;
}

// x & (x - 1)
bool ClearLowestBit(Matcher& m, Node* node, Node* x, Node* y) {
  return OwnsWith(m, y, Op::kAdd, -1) && y->lhs() == x &&
         Unary(m, Opcode::kClearLowestBit, node, UseOrHome(m[x]));
}

// x & -x
bool IsolateLowestBit(Matcher& m, Node* node, Node* x, Node* y) {
  return m.Owns(y, Op::kNeg) && y->value() == x && Unary(m, Opcode::kIsolateLowestBit, node, UseOrHome(m[x]));
}

bool Not(Matcher& m, Node* node) {
  return ConstantOf(node->rhs()) == -1 && Unary(m, Opcode::kNot, node, Overwrite(m[node->lhs()]));
}

// test ^ 1
bool NegatedTest(Matcher& m, Node* node) {
  if (ConstantOf(node->rhs()) != 1 || !node->lhs()->Has(ir::kTest)) return false;
  const Condition condition = m.SetFlags(node->lhs());
  m.Emit(Opcode::kSet, 4, {Result(m[node])}, !condition);
  return true;
}

template <Shift kShift>
bool ShiftBy(Matcher& m, Node* node) {
  const int width = m.WidthOf(node);
  if (const std::optional<int64_t> count = ConstantOf(node->rhs())) {
    m.Emit(Opcode::kShiftImmediate, width,
           {Result(m[node]), Use(m[node->lhs()]), Immediate(static_cast<int32_t>(*count) & (width * 8 - 1))},
           kShift);
  } else {
    m.Emit(Opcode::kShiftVariable, width, {Result(m[node]), m.Source(node->lhs()), Use(m[node->rhs()])},
           kShift);
  }
  return true;
}

bool Rotate(Matcher& m, Node* node) {
  const int width = m.WidthOf(node);
  if (const std::optional<Operand> count = m.AsImmediate(node->rhs())) {
    m.Emit(Opcode::kRotateImmediate, width, {Result(m[node]), m.Source(node->lhs()), *count});
  } else {
    m.Emit(Opcode::kRotateVariable, width,
           {Result(m[node]), Overwrite(m[node->lhs()]), Fixed(Use(m[node->rhs()]), kRcx)});
  }
  return true;
}

template <Condition kChoosesLhs>
bool MinMax(Matcher& m, Node* node) {
  const Value x = m[node->lhs()];
  const Value y = m[node->rhs()];
  m.Emit(Opcode::kCompare, m.WidthOf(node), {Use(x), Use(y)});
  m.Emit(Opcode::kSelect, m.WidthOf(node), {Result(m[node]), Use(x), Use(y)}, kChoosesLhs);
  m.ShareFlags();
  return true;
}

bool Select(Matcher& m, Node* node) {
  const Condition condition = m.SetFlags(node->input(0));
  m.Emit(Opcode::kSelect, m.WidthOf(node), {Result(m[node]), Use(m[node->input(1)]), Use(m[node->input(2)])},
         condition);
  m.ShareFlags();
  return true;
}

template <BitCount kCount>
bool CountBits(Matcher& m, Node* node) {
  m.Emit(Opcode::kCountBits, m.WidthOf(node->value()), {Result(m[node]), m.Source(node->value())}, kCount);
  return true;
}

bool LoadSwapped(Matcher& m, Node* node) {
  return m.CanFoldWhole(node->value()) && Unary(m, Opcode::kLoadSwapped, node, m.AddressOf(node->value()));
}

// Swaps neighbouring bits, pairs and nibbles, and then the bytes.
bool ReverseBits(Matcher& m, Node* node) {
  constexpr int64_t kMasks[] = {0x5555555555555555, 0x3333333333333333, 0x0F0F0F0F0F0F0F0F};
  const Kind kind = node->kind();
  Value x = m[node->value()];
  for (int step = 0; step < 3; ++step) {
    const int64_t bits = kind == Kind::kInt ? static_cast<int32_t>(kMasks[step]) : kMasks[step];
    const Operand mask = Use(m.NumberConstant(kind, bits));
    const Operand count = Immediate(1 << step);
    const Value down = m.Compute(Opcode::kShiftImmediate, kind, Use(x), count, Shift::kRightUnsigned);
    const Value high = m.Compute(Opcode::kCommutative, kind, Use(down), mask, Arithmetic::kAnd);
    const Value low = m.Compute(Opcode::kCommutative, kind, Use(x), mask, Arithmetic::kAnd);
    const Value up = m.Compute(Opcode::kShiftImmediate, kind, Use(low), count, Shift::kLeft);
    x = m.Compute(Opcode::kCommutative, kind, Use(up), Use(high), Arithmetic::kOr);
  }
  return Unary(m, Opcode::kByteSwap, node, Overwrite(x));
}

bool Crc32c(Matcher& m, Node* node) {
  const int bytes = 1 << PrimitiveSizeLog2(node->attribute().As<JavaKind>());
  m.Emit(Opcode::kCrc32c, 4, {Result(m[node]), Overwrite(m[node->rhs()]), Use(m[node->lhs()])}, bytes);
  return true;
}

bool Narrow(Matcher& m, Node* node) {
  const auto kind = node->attribute().As<JavaKind>();
  const Value x = m[node->value()];
  if (kind == JavaKind::kBoolean) {
    m.Emit(Opcode::kCommutative, 4, {Result(m[node]), Use(x), Immediate(1)}, Arithmetic::kAnd);
    return true;
  }
  const Opcode opcode = kind == JavaKind::kChar ? Opcode::kZeroExtend : Opcode::kSignExtend;
  return Unary(m, opcode, node, UseOrHome(x), 1 << PrimitiveSizeLog2(kind));
}

// Conv or Move between integer kinds.
bool Resize(Matcher& m, Node* node) {
  Node* x = node->value();
  if (ir::IsFloating(x->kind())) return false;
  const int from = m.WidthOf(x);
  const int to = m.WidthOf(node);
  if (from < to && node->Is(Op::kConv) && x->kind() == Kind::kInt && !x->type()->is_non_negative()) {
    return Unary(m, Opcode::kSignExtend, node, m.Source(x), from);
  }
  m.Emit(from > to ? Opcode::kTruncate : Opcode::kCopy, std::min(from, to), {Result(m[node]), m.Source(x)});
  return true;
}

bool CurrentThread(Matcher& m, Node* node) { return Unary(m, Opcode::kLea, node, Matcher::InThread(0)); }

template <Opcode kOpcode>
bool InPlace(Matcher& m, Node* node) {
  return Unary(m, kOpcode, node, Overwrite(m[node->value()]));
}

bool Abs(Matcher& m, Node* node) {
  m.Emit(Opcode::kAbs, m.WidthOf(node), {Exclusive(Result(m[node])), Use(m[node->value()])});
  return true;
}

constexpr Tile kTiles[] = {
    {Op::kAdd, kIntegers, "add-three", AddThree},
    {Op::kAdd, kIntegers, "add-to-product", AddToProduct},
    {Op::kAdd, kIntegers, "add-scaled", EitherWay<AddScaled>},
    {Op::kAdd, kIntegers, "add", Commutative<Arithmetic::kAdd>},
    {Op::kSub, kIntegers, "sub", Sub},
    {Op::kMul, kIntegers, "mul-by-lea", MulByLea},
    {Op::kMul, kIntegers, "mul-by-shift-and-sub", MulByShiftAndSub},
    {Op::kMul, kIntegers, "mul-immediate", MulImmediate},
    {Op::kMul, kIntegers, "mul", Commutative<Arithmetic::kMul>},
    {Op::kMulHi, kIntegers, "mul-high", MulHigh<Opcode::kMulHigh>},
    {Op::kUMulHi, kIntegers, "mulx", MulHigh<Opcode::kMulHighUnsigned>},
    {Op::kDiv, kIntegers, "quotient", Divide<Opcode::kDivide, kRax>},
    {Op::kMod, kIntegers, "remainder", Divide<Opcode::kDivide, kRdx>},
    {Op::kUDiv, kIntegers, "unsigned-quotient", Divide<Opcode::kDivideUnsigned, kRax>},
    {Op::kUMod, kIntegers, "unsigned-remainder", Divide<Opcode::kDivideUnsigned, kRdx>},
    {Op::kNeg, kIntegers, "neg", InPlace<Opcode::kNeg>},
    {Op::kAbs, kIntegers, "abs", Abs},
    {Op::kMin, kIntegers, "min", MinMax<Condition::kLess>},
    {Op::kMax, kIntegers, "max", MinMax<Condition::kGreater>},
    {Op::kAnd, kIntegers, "zero-extend", ZeroExtend},
    {Op::kAnd, kIntegers, "andn", EitherWay<AndNot>},
    {Op::kAnd, kIntegers, "blsr", EitherWay<ClearLowestBit>},
    {Op::kAnd, kIntegers, "blsi", EitherWay<IsolateLowestBit>},
    {Op::kAnd, kIntegers, "and", Commutative<Arithmetic::kAnd>},
    {Op::kOr, kIntegers, "or", Commutative<Arithmetic::kOr>},
    {Op::kXor, kIntegers, "not", Not},
    {Op::kXor, kIntegers, "negated-test", NegatedTest},
    {Op::kXor, kIntegers, "xor", Commutative<Arithmetic::kXor>},
    {Op::kLShift, kIntegers, "shl", ShiftBy<Shift::kLeft>},
    {Op::kRShift, kIntegers, "sar", ShiftBy<Shift::kRight>},
    {Op::kURShift, kIntegers, "shr", ShiftBy<Shift::kRightUnsigned>},
    {Op::kRotateLeft, kIntegers, "rotate", Rotate},
    {Op::kCMove, kIntegers, "cmov", Select},
    {Op::kPopCount, kIntegers, "popcnt", CountBits<BitCount::kOnes>},
    {Op::kCountLeadingZeros, kIntegers, "lzcnt", CountBits<BitCount::kLeadingZeros>},
    {Op::kCountTrailingZeros, kIntegers, "tzcnt", CountBits<BitCount::kTrailingZeros>},
    {Op::kReverseBytes, kIntegers, "movbe", LoadSwapped},
    {Op::kReverseBytes, kIntegers, "bswap", InPlace<Opcode::kByteSwap>},
    {Op::kReverse, kIntegers, "reverse-bits", ReverseBits},
    {Op::kCrc32c, kIntegers, "crc32c", Crc32c},
    {Op::kNarrow, kIntegers, "narrow", Narrow},
    {Op::kConv, kIntegers, "resize", Resize},
    {Op::kMove, kIntegers, "copy", Resize},
    {Op::kThreadLocal, kIntegers, "thread", CurrentThread},
};

}  // namespace

std::span<const Tile> IntegerTiles() { return kTiles; }

}  // namespace fathom::x64
