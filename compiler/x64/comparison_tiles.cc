// The tiles of tests. Each sets the flags for the branch, trap, cmov or setcc that follows it.
#include <bit>
#include <utility>

#include "compiler/x64/matcher.h"

namespace fathom::x64 {
namespace {

using ir::Relation;

constexpr int kMostUsesSearched = 16;

Condition ConditionOf(Relation relation, bool is_swapped) {
  switch (relation) {
    case Relation::kEqual: return Condition::kEqual;
    case Relation::kLess: return is_swapped ? Condition::kGreater : Condition::kLess;
    case Relation::kBelow: return is_swapped ? Condition::kAbove : Condition::kBelow;
    case Relation::kLessEqual: return is_swapped ? Condition::kGreaterEqual : Condition::kLessEqual;
  }
  return Condition::kEqual;
}

// The And of a test for `(x & y) == 0`, if nothing else needs it.
Node* MaskedZeroTest(Matcher& m, Node* node) {
  const bool fits = node->relation() == Relation::kEqual && ConstantOf(node->rhs()) == 0;
  return fits && m.Owns(node->lhs(), Op::kAnd) ? node->lhs() : nullptr;
}

// (x & (1 << n)) == 0, and (x >> n & 1) == 0
bool BitTest(Matcher& m, Node* node) {
  Node* masked = MaskedZeroTest(m, node);
  if (masked == nullptr) return false;
  const auto test = [&](Node* word, Operand bit) {
    m.Emit(Opcode::kBitTest, m.WidthOf(masked), {Use(m[word]), bit});
    return m.Yield(Condition::kAboveEqual);
  };
  for (auto [x, y] : {std::pair(masked->lhs(), masked->rhs()), std::pair(masked->rhs(), masked->lhs())}) {
    const int64_t mask = ConstantOf(y).value_or(0);
    if (m.Owns(y, Op::kLShift) && ConstantOf(y->lhs()) == 1) return test(x, m.RegisterOrImmediate(y->rhs()));
    if (mask == 1 && (m.Owns(x, Op::kRShift) || m.Owns(x, Op::kURShift))) {
      return test(x->lhs(), m.RegisterOrImmediate(x->rhs()));
    }
    if (!FitsInt32(mask) && std::has_single_bit(static_cast<uint64_t>(mask))) {
      return test(x, Immediate(std::countr_zero(static_cast<uint64_t>(mask))));
    }
  }
  return false;
}

bool MaskTest(Matcher& m, Node* node) {
  Node* masked = MaskedZeroTest(m, node);
  if (masked == nullptr) return false;
  m.Emit(Opcode::kTest, m.WidthOf(masked), {m.Source(masked->lhs()), m.RegisterOrImmediate(masked->rhs())});
  return m.Yield(Condition::kEqual);
}

// A loaded byte or boolean against a constant that one can hold.
bool CompareByte(Matcher& m, Node* node) {
  Node* load = node->lhs();
  const std::optional<int64_t> constant = ConstantOf(node->rhs());
  if (!constant || !load->Is(Op::kLoad) || load->access().type > JavaKind::kByte || !m.CanFold(load)) {
    return false;
  }
  const bool is_signed = load->access().type == JavaKind::kByte;
  if (*constant < (is_signed ? INT8_MIN : 0) || *constant > INT8_MAX) return false;
  if (node->relation() != Relation::kEqual && !(is_signed && node->relation() == Relation::kLess)) {
    return false;
  }
  m.Emit(Opcode::kCompare, 1, {m.AddressOf(load), Immediate(static_cast<int32_t>(*constant))});
  return m.Yield(ConditionOf(node->relation(), false));
}

// Returns whether it compared them the other way round.
bool CompareIntegers(Matcher& m, Node* x, Node* y) {
  const bool is_swapped = !y->is_constant() && (x->is_constant() || m.CanFoldWhole(x));
  if (is_swapped) std::swap(x, y);
  if (const std::optional<Operand> immediate = m.AsImmediate(y)) {
    m.Emit(Opcode::kCompare, m.WidthOf(x), {m.Source(x), *immediate});
  } else {
    m.Emit(Opcode::kCompare, m.WidthOf(x), {Use(m[x]), m.Source(y)});
  }
  return is_swapped;
}

bool Compare(Matcher& m, Node* node) {
  if (ir::IsFloating(node->lhs()->kind())) return false;
  return m.Yield(ConditionOf(node->relation(), CompareIntegers(m, node->lhs(), node->rhs())));
}

// The flags would need two branches, one of them for NaN; a mask needs one.
bool FloatEqual(Matcher& m, Node* node) {
  if (node->relation() != Relation::kEqual) return false;
  const Value x = m[node->lhs()];
  const Value mask =
      m.Compute(Opcode::kFloatMask, node->lhs()->kind(), Use(x), m.Source(node->rhs()), Relation::kEqual);
  m.Emit(Opcode::kCompare, 4, {Use(m.Compute(Opcode::kMoveBits, Kind::kInt, Use(mask))), Immediate(0)});
  return m.Yield(Condition::kNotEqual);
}

bool FloatIsOrdered(Matcher& m, Node* node) {
  if (node->relation() != Relation::kEqual || node->lhs() != node->rhs()) return false;
  const Value x = m[node->lhs()];
  m.Emit(Opcode::kFloatCompare, m.WidthOf(node->lhs()), {Use(x), Use(x)});
  return m.Yield(Condition::kNoParity);
}

// NaN looks like "below", so x < y is asked as y > x.
bool FloatLess(Matcher& m, Node* node) {
  m.Emit(Opcode::kFloatCompare, m.WidthOf(node->lhs()), {Use(m[node->rhs()]), m.Source(node->lhs())});
  return m.Yield(node->relation() == Relation::kLess ? Condition::kAbove : Condition::kAboveEqual);
}

bool CompareThreeWays(Matcher& m, Node* node) {
  Node* x = node->lhs();
  Node* y = node->rhs();
  Condition positive = Condition::kGreater;
  Condition negative = Condition::kLess;
  bool is_swapped;
  if (ir::IsFloating(x->kind())) {
    positive = Condition::kAbove;
    negative = Condition::kBelow;
    is_swapped = node->integer() > 0;  // Makes NaN count as greater.
    m.Emit(Opcode::kFloatCompare, m.WidthOf(x), {Use(m[is_swapped ? y : x]), m.Source(is_swapped ? x : y)});
  } else {
    is_swapped = CompareIntegers(m, x, y);
  }
  if (is_swapped) std::swap(positive, negative);
  m.Emit(Opcode::kSign, 4, {Result(m[node]), m.Temporary(Kind::kInt)}, SignConditions(positive, negative));
  return true;
}

// The instruction that tests for overflow also computes the result, if that is wanted below.
Value ResultOfOverflowTest(Matcher& m, Node* test, Op op) {
  int searched = 0;
  for (const ir::Edge& edge : (test->lhs()->is_constant() ? test->rhs() : test->lhs())->uses()) {
    Node* user = edge.user;
    if (++searched > kMostUsesSearched) break;
    if (!user->Is(op)) continue;
    const bool is_same = user->lhs() == test->lhs() && user->rhs() == test->rhs();
    const bool is_mirrored = op != Op::kSub && user->lhs() == test->rhs() && user->rhs() == test->lhs();
    if (!is_same && !is_mirrored) continue;
    if (const std::optional<Value> value = m.TakeDefinition(user)) return *value;
  }
  return m.NewValueLike(test->lhs());
}

template <Op kOp>
bool Overflow(Matcher& m, Node* node) {
  const int width = m.WidthOf(node->lhs());
  const Operand result = Result(ResultOfOverflowTest(m, node, kOp));
  const Value x = m[node->lhs()];
  const Operand y = m.RegisterOrImmediate(node->rhs());
  if (kOp == Op::kSub) {
    m.Emit(Opcode::kSub, width, {result, Overwrite(x), y});
  } else if (kOp == Op::kMul && y.is_immediate()) {
    m.Emit(Opcode::kMulImmediate, width, {result, Use(x), y});
  } else {
    m.Emit(Opcode::kCommutative, width, {result, Use(x), y},
           kOp == Op::kMul ? Arithmetic::kMul : Arithmetic::kAdd);
  }
  return m.Yield(Condition::kOverflow);
}

const host::Class* ConstantClass(Node* node) {
  return node->Uncast()->is_constant() ? node->Uncast()->type()->klass : nullptr;
}

bool SubtypeOfFinal(Matcher& m, Node* node) {
  const host::Class* super = ConstantClass(node->rhs());
  if (super == nullptr || !super->is_final) return false;
  CompareIntegers(m, node->lhs(), node->rhs());
  return m.Yield(Condition::kEqual);
}

bool SubtypeByDisplay(Matcher& m, Node* node) {
  const host::Class* super = ConstantClass(node->rhs());
  if (super == nullptr || super->display_index < 0) return false;
  const Operand entry = Memory(m[node->lhs()], m.layout().class_display + 4 * super->display_index);
  m.Emit(Opcode::kCompare, 4, {entry, m.RegisterOrImmediate(node->rhs())});
  return m.Yield(Condition::kEqual);
}

bool SubtypeByHash(Matcher& m, Node* node) {
  const host::Layout& layout = m.layout();
  const Value sub = m[node->lhs()];
  const host::Class* super = ConstantClass(node->rhs());
  const Operand hash = super != nullptr ? Immediate(static_cast<int32_t>(super->supertype_hash))
                                        : Memory(m[node->rhs()], layout.class_supertype_hash);
  const Value mask = m.Compute(Opcode::kCopy, Kind::kInt, Memory(sub, layout.class_supertypes_mask));
  const Value index = m.Compute(Opcode::kCommutative, Kind::kInt, Use(mask), hash, Arithmetic::kAnd);
  const Value table = m.Compute(Opcode::kCopy, Kind::kInt, Memory(sub, layout.class_supertypes));
  m.Emit(Opcode::kCompare, 4, {Memory(table, index, 2, 0), m.RegisterOrImmediate(node->rhs())});
  return m.Yield(Condition::kEqual);
}

constexpr Tile kTiles[] = {
    {Op::kCmp, kIntegers, "bit-test", BitTest},
    {Op::kCmp, kIntegers, "mask-test", MaskTest},
    {Op::kCmp, kIntegers, "compare-byte", CompareByte},
    {Op::kCmp, kIntegers, "compare", Compare},
    {Op::kCmp, kIntegers, "float-is-ordered", FloatIsOrdered},
    {Op::kCmp, kIntegers, "float-equal", FloatEqual},
    {Op::kCmp, kIntegers, "float-less", FloatLess},
    {Op::kCmp3, kIntegers, "compare-three-ways", CompareThreeWays},
    {Op::kOverflowAdd, kIntegers, "add-overflows", Overflow<Op::kAdd>},
    {Op::kOverflowSub, kIntegers, "sub-overflows", Overflow<Op::kSub>},
    {Op::kOverflowMul, kIntegers, "mul-overflows", Overflow<Op::kMul>},
    {Op::kSubTypeCheck, kIntegers, "subtype-of-final", SubtypeOfFinal},
    {Op::kSubTypeCheck, kIntegers, "subtype-by-display", SubtypeByDisplay},
    {Op::kSubTypeCheck, kIntegers, "subtype-by-hash", SubtypeByHash},
};

}  // namespace

std::span<const Tile> TestTiles() { return kTiles; }

}  // namespace fathom::x64
