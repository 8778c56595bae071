// The scalar forms, and for every width the arguments that algorithms.h calls rare.
#include <cmath>
#include <limits>

#include "compiler/math/algorithms.h"
#include "compiler/math/math.h"

namespace fathom::math {
namespace {

struct OneLane {
  using Real = double;
  using Bits = uint64_t;
  static constexpr unsigned kAll = 1;

  static double MultiplyAdd(double a, double b, double c) { return __builtin_fma(a, b, c); }
  static double Lookup(const double* table, uint64_t index) { return table[index % 16]; }
  static unsigned Above(uint64_t bits, uint64_t limit) { return bits > limit ? 1 : 0; }
};

using Scalar = Algorithms<OneLane>;
__extension__ using Uint128 = unsigned __int128;
__extension__ using Int128 = __int128;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Scaling in two steps lets the result overflow, or become subnormal.
[[gnu::noinline]] double AnyExp(double x, double low) {
  if (x != x) return x + x;
  if (x > 710) return kInfinity;
  if (x < -746) return 0;
  return x > 0 ? Scalar::ScaledExp(x, low, 512) * 0x1p512 : Scalar::ScaledExp(x, low, -512) * 0x1p-512;
}

[[gnu::noinline]] double RareLog(double x, double (*log)(double, double)) {
  if (x == 0) return -kInfinity;
  if (x < 0) return kNan;
  return x < 1 ? log(x * 0x1p64, -64) : x + x;
}

// For a finite base above zero, and a finite exponent.
double PositivePow(double x, double y) {
  const bool is_subnormal = x < 0x1p-1022;
  const Scalar::Pair exponent =
      Scalar::PowerExponent<true>(is_subnormal ? x * 0x1p64 : x, y, is_subnormal ? -64 : 0);
  return AnyExp(exponent.high, exponent.low);
}

[[gnu::noinline]] double RarePow(double x, double y) {
  if (y == 2) return x * x;
  if (y == 0) return 1;
  if (x != x || y != y) return x + y;
  if (y == 0.5 && x > 0) return std::sqrt(x);
  const double magnitude = std::fabs(x);
  if (std::fabs(y) == kInfinity) {
    if (magnitude == 1) return kNan;  // Unlike C.
    return (magnitude > 1) == (y > 0) ? kInfinity : 0;
  }
  const bool is_integer = std::floor(y) == y;
  const double sign = is_integer && std::floor(y / 2) != y / 2 ? std::copysign(1.0, x) : 1.0;
  if (magnitude == 0 || magnitude == kInfinity) return sign * ((magnitude > 1) == (y > 0) ? kInfinity : 0);
  if (x > 0) return PositivePow(x, y);
  return is_integer ? sign * Pow(magnitude, y) : kNan;
}

// The 64 bits of kTurnsPerRadian that start at a bit.
uint64_t TurnBits(int first) {
  const uint64_t* words = kTurnsPerRadian + first / 64;
  return static_cast<uint64_t>((Uint128{words[0]} << 64 | words[1]) >> (64 - first % 64));
}

// Payne and Hanek's reduction: of x / (2 pi) only the fraction matters, so only a window of the constant
// does. No double is closer than 2^-62 to a multiple of pi/2, so 192 bits leave enough after any
// cancellation.
[[gnu::noinline]] Scalar::Reduced ReduceHugeAngle(double x) {
  if (!(std::fabs(x) < kInfinity)) return {0, {kNan, kNan}};
  const uint64_t bits = Scalar::BitsOf(std::fabs(x));
  const Uint128 mantissa = (bits & Scalar::kFractionBits) | uint64_t{1} << 52;
  const int window = static_cast<int>(bits >> 52) - 1075 + 64;
  const Uint128 low = mantissa * TurnBits(window + 128);
  const Uint128 turns = (mantissa * TurnBits(window) << 64) + mantissa * TurnBits(window + 64) + (low >> 64);

  // A turn has 32 steps. Read as signed, the remaining bits count from the nearest step.
  const auto fraction = static_cast<Int128>(turns << 5 | static_cast<uint64_t>(low) >> 59);
  const auto steps = static_cast<uint64_t>(turns >> 123) + (fraction < 0 ? 1 : 0);
  const auto piece = [&](int shift) {
    return static_cast<double>(static_cast<int64_t>(fraction >> shift) & ((int64_t{1} << 43) - 1));
  };
  const Scalar::Pair head =
      Scalar::Sum(static_cast<double>(static_cast<int64_t>(fraction >> 86)) * 0x1p-42, piece(43) * 0x1p-85);
  const Scalar::Pair part = Scalar::Sum(head.high, head.low + piece(0) * 0x1p-128);
  const Scalar::Pair rest = Scalar::Product(part.high, kAngleStepHigh);
  const double cross = part.low * kAngleStepHigh + part.high * (kAngleStepMiddle + kAngleStepLow);
  return {steps, {rest.high, rest.low + cross}};
}

// Out of line, so that the common path needs no stack frame.
[[gnu::noinline]] double RareCircle(double x, Function function) {
  const Scalar::Reduced angle = ReduceHugeAngle(x);
  if (angle.rest.high != angle.rest.high) return kNan;
  if (function == Function::kSin) return Scalar::Sin(x, angle);
  return function == Function::kCos ? Scalar::Cos(angle) : Scalar::Tan(x, angle);
}

}  // namespace

double Sin(double angle) {
  if (Scalar::RareAngle(angle) != 0) return RareCircle(angle, Function::kSin);
  return Scalar::Sin(angle, Scalar::ReduceAngle(angle));
}

double Cos(double angle) {
  if (Scalar::RareAngle(angle) != 0) return RareCircle(angle, Function::kCos);
  return Scalar::Cos(Scalar::ReduceAngle(angle));
}

double Tan(double angle) {
  if (Scalar::RareAngle(angle) != 0) return RareCircle(angle, Function::kTan);
  return Scalar::Tan(angle, Scalar::ReduceAngle(angle));
}

double Exp(double exponent) {
  return Scalar::RareExp(exponent) != 0 ? AnyExp(exponent, Scalar::kNoLowPart) : Scalar::Exp(exponent);
}

double Log(double value) {
  return Scalar::RareLog(value) != 0 ? RareLog(value, Scalar::Log) : Scalar::Log(value);
}

double Log10(double value) {
  return Scalar::RareLog(value) != 0 ? RareLog(value, Scalar::Log10) : Scalar::Log10(value);
}

double Pow(double base, double exponent) {
  if (Scalar::RareOperands(base, exponent) != 0) return RarePow(base, exponent);
  const Scalar::Pair power = Scalar::PowerExponent<false>(base, exponent, 0);
  if (Scalar::RarePower(power) != 0) return RarePow(base, exponent);
  return Scalar::ScaledExp(power.high, power.low, 0);
}

double RemainderDouble(double dividend, double divisor) {
  const double x = std::fabs(dividend);
  const double y = std::fabs(divisor);
  if (x < y) return dividend;
  const double quotient = std::floor(x / y);
  if (!(quotient < 0x1p52)) return std::fmod(dividend, divisor);
  // The quotient is right, or was rounded up to one too many. Either way the product's difference is exact.
  const double remainder = __builtin_fma(-quotient, y, x);
  return std::copysign(remainder < 0 ? remainder + y : remainder, dividend);
}

float RemainderFloat(float dividend, float divisor) {
  return static_cast<float>(RemainderDouble(dividend, divisor));
}

}  // namespace fathom::math
