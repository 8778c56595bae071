#include "compiler/ir/evaluator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "compiler/math/math.h"
#include "compiler/support/check.h"

namespace fathom::ir {
namespace {

template <typename T>
T FromBits(int64_t bits) {
  if constexpr (std::is_same_v<T, float>) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if constexpr (std::is_same_v<T, double>) return std::bit_cast<double>(bits);
  return static_cast<T>(bits);
}

int64_t ToBits(float value) { return std::bit_cast<uint32_t>(value); }
int64_t ToBits(double value) { return std::bit_cast<int64_t>(value); }

template <typename T>
int64_t ConvertTo(Kind kind, T value) {
  if (kind == Kind::kFloat) return ToBits(static_cast<float>(value));
  if (kind == Kind::kDouble) return ToBits(static_cast<double>(value));
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return 0;
    if (value <= static_cast<T>(MinOf(kind))) return MinOf(kind);
    if (value >= -static_cast<T>(MinOf(kind))) return MaxOf(kind);
  }
  return static_cast<int64_t>(value);
}

template <typename T>
bool Holds(Relation relation, T a, T b) {
  switch (relation) {
    case Relation::kEqual: return a == b;
    case Relation::kLess: return a < b;
    case Relation::kLessEqual: return a <= b;
    case Relation::kBelow: break;
  }
  if constexpr (std::is_integral_v<T>) return static_cast<uint64_t>(a) < static_cast<uint64_t>(b);
  return false;
}

uint64_t ReverseGroups(uint64_t bits, int width, int group) {
  uint64_t reversed = 0;
  for (int done = 0; done < width; done += group, bits >>= group) {
    reversed = reversed << group | (bits & ((1U << group) - 1));
  }
  return reversed;
}

uint32_t Crc32c(uint32_t crc, uint64_t data, JavaKind size) {
  constexpr uint32_t kPolynomial = 0x82F63B78;
  for (int bit = 0; bit < 8 << PrimitiveSizeLog2(size); ++bit, data >>= 1) {
    crc = crc >> 1 ^ ((crc ^ data) & 1 ? kPolynomial : 0);
  }
  return crc;
}

// The caller wraps the result to its kind.
template <typename Signed>
uint64_t EvaluateInteger(const Node& node, Signed a, Signed b) {
  using Unsigned = std::make_unsigned_t<Signed>;
  constexpr int kWidth = std::numeric_limits<Unsigned>::digits;
  const Unsigned ua = a;
  const Unsigned ub = b;
  const int count = static_cast<int>(ub % kWidth);
  Signed ignored;
  switch (node.op()) {
    case Op::kCmp: return Holds(node.relation(), a, b);
    case Op::kCmp3: return (a > b) - (a < b);
    case Op::kOverflowAdd: return __builtin_add_overflow(a, b, &ignored);
    case Op::kOverflowSub: return __builtin_sub_overflow(a, b, &ignored);
    case Op::kOverflowMul: return __builtin_mul_overflow(a, b, &ignored);
    case Op::kAdd: return ua + ub;
    case Op::kSub: return ua - ub;
    case Op::kMul: return ua * ub;
    case Op::kMulHi: return static_cast<uint64_t>(static_cast<__int128>(a) * b >> kWidth);
    case Op::kUMulHi: return static_cast<uint64_t>(static_cast<unsigned __int128>(ua) * ub >> kWidth);
    case Op::kDiv: return b == -1 ? -ua : a / b;
    case Op::kMod: return b == -1 ? 0 : a % b;
    case Op::kUDiv: return ua / ub;
    case Op::kUMod: return ua % ub;
    case Op::kNeg: return -ua;
    case Op::kAbs: return a < 0 ? -ua : ua;
    case Op::kMin: return std::min(a, b);
    case Op::kMax: return std::max(a, b);
    case Op::kAnd: return ua & ub;
    case Op::kOr: return ua | ub;
    case Op::kXor: return ua ^ ub;
    case Op::kLShift: return ua << count;
    case Op::kRShift: return a >> count;
    case Op::kURShift: return ua >> count;
    case Op::kRotateLeft: return std::rotl(ua, count);
    case Op::kPopCount: return std::popcount(ua);
    case Op::kCountLeadingZeros: return std::countl_zero(ua);
    case Op::kCountTrailingZeros: return std::countr_zero(ua);
    case Op::kReverseBytes: return ReverseGroups(ua, kWidth, 8);
    case Op::kReverse: return ReverseGroups(ua, kWidth, 1);
    case Op::kCrc32c: return Crc32c(static_cast<uint32_t>(ub), ua, node.attribute().As<JavaKind>());
    case Op::kNarrow: return NarrowTo(node.attribute().As<JavaKind>(), a);
    case Op::kConv: return ConvertTo(node.kind(), a);
    default: FATHOM_UNREACHABLE();
  }
}

template <typename T>
T Extreme(T a, T b, bool wants_min) {
  if (std::isnan(a)) return a;
  if (std::isnan(b)) return b;
  const bool a_is_lower = a == b ? std::signbit(a) : a < b;
  return a_is_lower == wants_min ? a : b;
}

template <typename T>
T Round(T value, Rounding rounding) {
  if (rounding == Rounding::kNearestEven) return std::nearbyint(value);
  return rounding == Rounding::kFloor ? std::floor(value) : std::ceil(value);
}

float Remainder(float a, float b) { return math::RemainderFloat(a, b); }
double Remainder(double a, double b) { return math::RemainderDouble(a, b); }

template <typename T>
uint64_t EvaluateFloating(const Node& node, T a, T b, T c) {
  switch (node.op()) {
    case Op::kCmp: return Holds(node.relation(), a, b);
    case Op::kCmp3: return std::isunordered(a, b) ? node.integer() : (a > b) - (a < b);
    case Op::kAdd: return ToBits(a + b);
    case Op::kSub: return ToBits(a - b);
    case Op::kMul: return ToBits(a * b);
    case Op::kDiv: return ToBits(a / b);
    case Op::kMod: return ToBits(Remainder(a, b));
    case Op::kNeg: return ToBits(-a);
    case Op::kAbs: return ToBits(std::fabs(a));
    case Op::kMin: return ToBits(Extreme(a, b, true));
    case Op::kMax: return ToBits(Extreme(a, b, false));
    case Op::kConv: return ConvertTo(node.kind(), a);
    case Op::kSqrt: return ToBits(std::sqrt(a));
    case Op::kFma: return ToBits(std::fma(a, b, c));
    case Op::kRoundDoubleMode: return ToBits(Round(a, node.attribute().As<Rounding>()));
    case Op::kSin: return ToBits(math::Sin(a));
    case Op::kCos: return ToBits(math::Cos(a));
    case Op::kTan: return ToBits(math::Tan(a));
    case Op::kExp: return ToBits(math::Exp(a));
    case Op::kLog: return ToBits(math::Log(a));
    case Op::kLog10: return ToBits(math::Log10(a));
    case Op::kPow: return ToBits(math::Pow(a, b));
    default: FATHOM_UNREACHABLE();
  }
}

}  // namespace

std::optional<int64_t> Evaluate(const Node& node, std::span<const int64_t> operands) {
  const int64_t a = operands[0];
  const int64_t b = operands.size() > 1 ? operands[1] : 0;
  const int64_t c = operands.size() > 2 ? operands[2] : 0;
  const Kind kind = node.kind();
  if (node.Is(Op::kCMove)) return a != 0 ? b : c;
  if (node.Is(Op::kMove)) return Wrap(kind, a);
  if (IsDivision(node.op()) && IsInteger(kind) && b == 0) return std::nullopt;
  switch (node.input(0)->kind()) {
    case Kind::kInt: return Wrap(kind, EvaluateInteger(node, FromBits<int32_t>(a), FromBits<int32_t>(b)));
    case Kind::kLong: return Wrap(kind, EvaluateInteger(node, a, b));
    case Kind::kFloat:
      return Wrap(kind, EvaluateFloating(node, FromBits<float>(a), FromBits<float>(b), FromBits<float>(c)));
    case Kind::kDouble:
      return Wrap(kind,
                  EvaluateFloating(node, FromBits<double>(a), FromBits<double>(b), FromBits<double>(c)));
    default: return std::nullopt;
  }
}

int64_t NarrowTo(JavaKind kind, int64_t bits) {
  switch (kind) {
    case JavaKind::kBoolean: return bits & 1;
    case JavaKind::kByte: return static_cast<int8_t>(bits);
    case JavaKind::kChar: return static_cast<uint16_t>(bits);
    case JavaKind::kShort: return static_cast<int16_t>(bits);
    default: return Wrap(KindOf(kind), bits);
  }
}

int64_t BitsOf(Kind kind, double value) { return ConvertTo(kind, value); }

double FloatingValue(Kind kind, int64_t bits) {
  return kind == Kind::kFloat ? FromBits<float>(bits) : FromBits<double>(bits);
}

}  // namespace fathom::ir
