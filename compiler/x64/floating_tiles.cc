// The tiles of scalar floating point, and of conversions to and from it.
#include <array>
#include <utility>

#include "compiler/math/math.h"
#include "compiler/x64/matcher.h"

namespace fathom::x64 {
namespace {

bool Arithmetic3(Matcher& m, Node* node) {
  Node* x = node->lhs();
  Node* y = node->rhs();
  if (node->Has(ir::kCommutative) && (x->is_constant() || m.CanFoldWhole(x))) std::swap(x, y);
  m.Emit(Opcode::kFloatArithmetic, m.WidthOf(node), {Result(m[node]), Use(m[x]), m.Source(y)}, node->op());
  return true;
}

// Neg and Abs touch only the sign bit.
bool ChangeSign(Matcher& m, Node* node) {
  const int width = m.WidthOf(node);
  const uint64_t sign = uint64_t{1} << (width * 8 - 1);
  const bool negates = node->Is(Op::kNeg);
  const Value mask = m.NumberConstant(node->kind(), static_cast<int64_t>(negates ? sign : sign - 1));
  m.Emit(Opcode::kFloatArithmetic, width, {Result(m[node]), Use(m[node->value()]), Use(mask)},
         negates ? Op::kXor : Op::kAnd);
  return true;
}

bool MinMax(Matcher& m, Node* node) {
  m.Emit(Opcode::kFloatMinMax, m.WidthOf(node),
         {Result(m[node]), Use(m[node->lhs()]), Use(m[node->rhs()]), m.Temporary(node->kind())}, node->op());
  return true;
}

template <Opcode kOpcode>
bool Unary(Matcher& m, Node* node) {
  m.Emit(kOpcode, m.WidthOf(node), {Result(m[node]), Use(m[node->value()])}, node->attribute().bits());
  return true;
}

bool Fma(Matcher& m, Node* node) {
  m.Emit(Opcode::kFma, m.WidthOf(node),
         {Result(m[node]), Use(m[node->lhs()]), Use(m[node->rhs()]), Use(m[node->input(2)])});
  return true;
}

// All ones if the test holds, else zero.
Value MaskOf(Matcher& m, Node* test, Kind kind) {
  if (test->Is(Op::kCmp) && test->lhs()->kind() == kind) {
    return m.Compute(Opcode::kFloatMask, kind, Use(m[test->lhs()]), UseOrHome(m[test->rhs()]),
                     test->relation());
  }
  const Condition condition = m.SetFlags(test);
  const Value bit = m.NewValue(Kind::kLong);
  m.Emit(Opcode::kSet, 4, {Result(bit)}, condition);
  return m.Compute(Opcode::kMoveBits, kind, Use(m.Compute(Opcode::kNeg, Kind::kLong, Overwrite(bit))));
}

bool Blend(Matcher& m, Node* node) {
  const Value mask = MaskOf(m, node->input(0), node->kind());
  m.Emit(Opcode::kBlend, m.WidthOf(node),
         {Result(m[node]), Use(m[node->input(1)]), Use(m[node->input(2)]), Use(mask)});
  return true;
}

bool FromInteger(Matcher& m, Node* node) {
  Node* x = node->value();
  if (!ir::IsInteger(x->kind())) return false;
  m.Emit(Opcode::kIntegerToFloat, m.WidthOf(node), {Result(m[node]), m.Source(x)}, m.WidthOf(x));
  return true;
}

bool ToInteger(Matcher& m, Node* node) {
  m.Emit(Opcode::kFloatToInteger, m.WidthOf(node), {Result(m[node]), Use(m[node->value()])},
         m.WidthOf(node->value()));
  return true;
}

bool MoveBits(Matcher& m, Node* node) {
  if (!m.CanFoldWhole(node->value())) return Unary<Opcode::kMoveBits>(m, node);
  m.Emit(Opcode::kCopy, m.WidthOf(node), {Result(m[node]), m.AddressOf(node->value())});
  return true;
}

bool Remainder(Matcher& m, Node* node) {
  static const host::Symbol kFloat = {"frem", reinterpret_cast<const void*>(&math::RemainderFloat)};
  static const host::Symbol kDouble = {"drem", reinterpret_cast<const void*>(&math::RemainderDouble)};
  m.CallLeaf(node->kind() == Kind::kFloat ? kFloat : kDouble, m[node], m.ValuesOf(node->inputs().first(2)));
  return true;
}

template <math::Function kFunction>
bool CallMath(Matcher& m, Node* node) {
  static const host::Symbol kSymbol = {math::RoutineFor(kFunction, 1).name,
                                       math::RoutineFor(kFunction, 1).address};
  m.CallLeaf(kSymbol, m[node], m.ValuesOf(node->inputs()));
  return true;
}

constexpr Tile kTiles[] = {
    {Op::kAdd, kFloats, "float-add", Arithmetic3},
    {Op::kSub, kFloats, "float-sub", Arithmetic3},
    {Op::kMul, kFloats, "float-mul", Arithmetic3},
    {Op::kDiv, kFloats, "float-div", Arithmetic3},
    {Op::kMod, kFloats, "float-remainder", Remainder},
    {Op::kNeg, kFloats, "flip-sign", ChangeSign},
    {Op::kAbs, kFloats, "clear-sign", ChangeSign},
    {Op::kMin, kFloats, "float-min", MinMax},
    {Op::kMax, kFloats, "float-max", MinMax},
    {Op::kSqrt, kFloats, "sqrt", Unary<Opcode::kSqrt>},
    {Op::kFma, kFloats, "fma", Fma},
    {Op::kRoundDoubleMode, kFloats, "round", Unary<Opcode::kRound>},
    {Op::kCMove, kFloats, "blend", Blend},
    {Op::kConv, kFloats, "integer-to-float", FromInteger},
    {Op::kConv, kFloats, "float-to-float", Unary<Opcode::kFloatToFloat>},
    {Op::kConv, kIntegers, "float-to-integer", ToInteger},
    {Op::kMove, kAnyKind, "move-bits", MoveBits},
    {Op::kSin, kFloats, "sin", CallMath<math::Function::kSin>},
    {Op::kCos, kFloats, "cos", CallMath<math::Function::kCos>},
    {Op::kTan, kFloats, "tan", CallMath<math::Function::kTan>},
    {Op::kExp, kFloats, "exp", CallMath<math::Function::kExp>},
    {Op::kLog, kFloats, "log", CallMath<math::Function::kLog>},
    {Op::kLog10, kFloats, "log10", CallMath<math::Function::kLog10>},
    {Op::kPow, kFloats, "pow", CallMath<math::Function::kPow>},
};

}  // namespace

std::span<const Tile> FloatingTiles() { return kTiles; }

}  // namespace fathom::x64
