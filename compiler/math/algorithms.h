// The algorithms, written once for every width. Each reduces its argument with a table of sixteen entries,
// sums a short series, and carries the leading terms in two doubles, so that only the last addition rounds
// noticeably. That error is far below the step between neighbouring arguments, which makes them monotonic.
//
// They cover the common range, with no branch. `Rare...` tells which lanes lie outside it; scalar.cc has the
// code for those. Every operation is an IEEE 754 one, so all widths give the same bits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "compiler/math/constants.h"

#define FATHOM_MATH_INLINE [[gnu::always_inline]] static inline

namespace fathom::math {

// `Lanes` supplies the types Real and Bits (double and uint64_t, or vectors of them), and:
//   Real MultiplyAdd(Real, Real, Real)       rounded once
//   Real Lookup(const double*, Bits index)   by the index's low four bits
//   unsigned Above(Bits, uint64_t)           a bit for each lane that is above the limit
//   kAll                                     a bit for each lane
template <typename Lanes>
struct Algorithms {
  using Real = typename Lanes::Real;
  using Bits = typename Lanes::Bits;

  // An unevaluated sum, for about twice the precision.
  struct Pair {
    Real high;
    Real low;
  };

  // An argument as `steps * step + rest`. Only the low bits of `steps` count.
  struct Reduced {
    Bits steps;
    Pair rest;
  };

  static constexpr uint64_t kSignBit = uint64_t{1} << 63;
  static constexpr uint64_t kFractionBits = (uint64_t{1} << 52) - 1;
  // Adding it rounds to an integer, which is left in the low bits of the sum.
  static constexpr double kRounder = 0x1.8p52;

  FATHOM_MATH_INLINE Bits BitsOf(Real value) { return __builtin_bit_cast(Bits, value); }
  FATHOM_MATH_INLINE Real RealOf(Bits bits) { return __builtin_bit_cast(Real, bits); }
  static constexpr uint64_t Word(double value) { return __builtin_bit_cast(uint64_t, value); }
  FATHOM_MATH_INLINE Real Magnitude(Real value) { return RealOf(BitsOf(value) & ~kSignBit); }
  FATHOM_MATH_INLINE Real FlipSign(Real value, Bits sign) {
    return RealOf(BitsOf(value) ^ (sign & kSignBit));
  }
  // NaN is beyond every limit.
  FATHOM_MATH_INLINE unsigned Beyond(Real value, double limit) {
    return Lanes::Above(BitsOf(value) & ~kSignBit, Word(limit));
  }

  // Any operand may be a scalar; subtracting zero spreads it over the lanes.
  FATHOM_MATH_INLINE Real Fma(auto a, auto b, auto c) {
    return Lanes::MultiplyAdd(a - Real{}, b - Real{}, c - Real{});
  }

  // Exact if `large` is zero or not smaller than `small`.
  FATHOM_MATH_INLINE Pair Sum(Real large, Real small) {
    const Real sum = large + small;
    return {sum, (large - sum) + small};
  }
  // a * b + c, where the result is within a factor of two of c, or c is zero.
  FATHOM_MATH_INLINE Pair ProductSum(auto a, auto b, Real c) {
    const Real sum = Fma(a, b, c);
    return {sum, Fma(a, b, c - sum)};
  }
  FATHOM_MATH_INLINE Pair Product(Real a, auto b) {
    const Real product = a * b;
    return {product, Fma(a, b, -product)};
  }

  // Horner's rule in x^2 over pairs of terms, which halves its latency.
  template <size_t kCount>
  FATHOM_MATH_INLINE Real Series(const double (&terms)[kCount], Real x, Real square) {
    Real sum = kCount % 2 == 1 ? terms[kCount - 1] - Real{} : Fma(terms[kCount - 1], x, terms[kCount - 2]);
#pragma GCC unroll 8
    for (size_t i = (kCount - 1) / 2 * 2; i > 0; i -= 2) {
      sum = Fma(sum, square, Fma(terms[i - 1], x, terms[i - 2]));
    }
    return sum;
  }

  // ---- exp ----

  // e^(x + low) / 2^bias. The result must be a normal number. Without a low part, pass kNoLowPart.
  static constexpr double kNoLowPart = -0.0;
  FATHOM_MATH_INLINE Real ScaledExp(Real x, auto low, int64_t bias) {
    const Real rounded = Fma(x, kExpInverseStep, kRounder);
    const Real steps = rounded - kRounder;
    const Bits index = BitsOf(rounded);
    const Real r = Fma(steps, -kExpStepHigh, x) + Fma(steps, -kExpStepLow, low);
    const Real square = r * r;
    const Real growth = r + Fma(square, Series(kExpSeries, r, square), Lanes::Lookup(kExpTails, index));
    const Bits exponent = ((index >> 4) - static_cast<uint64_t>(bias)) << 52;
    const Real scale = RealOf(BitsOf(Lanes::Lookup(kExpPowers, index)) + exponent);
    return Fma(scale, growth, scale);
  }

  FATHOM_MATH_INLINE unsigned RareExp(Real x) { return Beyond(x, 708); }
  FATHOM_MATH_INLINE Real Exp(Real x) { return ScaledExp(x, kNoLowPart, 0); }

  // ---- log ----

  // log(x * 2^scale) = base + log(1 + r), where r is exact and below 0.035.
  struct LogParts {
    Pair base;
    Real r;
  };

  FATHOM_MATH_INLINE LogParts SplitLog(Real x, double scale) {
    const Bits shifted = BitsOf(x) + (Word(1.0) - Word(kLogFirstInterval));
    const Bits index = shifted >> 48;
    const Real exponent = RealOf(shifted >> 52 | Word(0x1p52)) - (0x1p52 + 1023 - scale);
    const Real fraction = RealOf((shifted & kFractionBits) + Word(kLogFirstInterval));
    return {{Fma(exponent, kLog2High, Lanes::Lookup(kLogHighs, index)),
             Fma(exponent, kLog2Low, Lanes::Lookup(kLogLows, index))},
            Fma(fraction, Lanes::Lookup(kLogInverses, index), -1.0)};
  }

  FATHOM_MATH_INLINE Pair LogPair(Real x, double scale) {
    const auto [base, r] = SplitLog(x, scale);
    const Pair head = Sum(base.high, r);
    const Real square = r * r;
    return {head.high, Fma(square, Series(kLogSeries, r, square), head.low + base.low)};
  }

  // Whatever is not a positive, normal number.
  FATHOM_MATH_INLINE unsigned RareLog(Real x) {
    return Lanes::Above(BitsOf(x) - Word(0x1p-1022), Word(__DBL_MAX__) - Word(0x1p-1022));
  }
  FATHOM_MATH_INLINE Real Log(Real x, double scale = 0) {
    const Pair log = LogPair(x, scale);
    return log.high + log.low;
  }
  FATHOM_MATH_INLINE Real Log10(Real x, double scale = 0) {
    const Pair log = LogPair(x, scale);
    return Fma(log.high, kInverseLog10High, Fma(log.low, kInverseLog10High, log.high * kInverseLog10Low));
  }

  // ---- pow ----

  // y * log(x * 2^scale). Its absolute error becomes the power's relative error, so the logarithm is good to
  // 62 bits, which serves up to kLargestCommonPower, or with kExactCube to 67.
  template <bool kExactCube>
  FATHOM_MATH_INLINE Pair PowerExponent(Real x, Real y, double scale) {
    const auto [base, r] = SplitLog(x, scale);
    const Real square = r * r;
    const Real series = Series(kLogLongSeries, r, square);
    const Pair linear = Sum(base.high, r);
    Pair log = ProductSum(r * -0.5, r, linear.high);
    log.low += linear.low + base.low;
    if constexpr (kExactCube) {
      Pair cube = Product(square, r);
      cube.low = Fma(Product(r, r).low, r, cube.low);
      const Pair cubic = ProductSum(cube.high, 1.0 / 3, log.high);
      const Real rest = Fma(cube.high, Fma(series, r, kThirdLow), cube.low * (1.0 / 3));
      log = {cubic.high, log.low + cubic.low + rest};
    } else {
      log.low = Fma(square * r, Fma(series, r, 1.0 / 3), log.low);
    }
    log = Sum(log.high, log.low);
    const Pair product = Product(log.high, y);
    return {product.high, Fma(log.low, y, product.low)};
  }

  static constexpr double kLargestCommonPower = 128;

  // Squares and roots are rare too: they are defined as x * x and sqrt(x), so that compilers may use those.
  FATHOM_MATH_INLINE unsigned RareOperands(Real x, Real y) {
    const unsigned general = Lanes::Above(BitsOf(y) ^ Word(2), 0) & Lanes::Above(BitsOf(y) ^ Word(0.5), 0);
    return RareLog(x) | (general ^ Lanes::kAll);
  }
  FATHOM_MATH_INLINE unsigned RarePower(Pair exponent) { return Beyond(exponent.high, kLargestCommonPower); }

  // ---- sin, cos and tan ----

  static constexpr double kLargestCommonAngle = 0x1p20;

  FATHOM_MATH_INLINE unsigned RareAngle(Real x) { return Beyond(x, kLargestCommonAngle); }

  // The magnitude of x, in steps of pi/16.
  FATHOM_MATH_INLINE Reduced ReduceAngle(Real x) {
    const Real angle = Magnitude(x);
    const Real rounded = Fma(angle, kAngleInverseStep, kRounder);
    const Real steps = rounded - kRounder;
    const Pair rest = ProductSum(steps, -kAngleStepMiddle, Fma(steps, -kAngleStepHigh, angle));
    return {BitsOf(rounded), {rest.high, Fma(steps, -kAngleStepLow, rest.low)}};
  }

  FATHOM_MATH_INLINE Pair SineOfSteps(Bits steps) {
    return {Lanes::Lookup(kSineHighs, steps), Lanes::Lookup(kSineLows, steps)};
  }
  FATHOM_MATH_INLINE Pair CosineOfSteps(Bits steps) {
    return {Lanes::Lookup(kCosineHighs, steps), Lanes::Lookup(kCosineLows, steps)};
  }

  // s cos(r) + c sin(r), which is s + r (c - s r / 2) + r^3 (...).
  FATHOM_MATH_INLINE Pair Rotate(Pair s, Pair c, Pair rest) {
    const Real r = rest.high;
    const Real square = r * r;
    const Real fourth = square * square;
    const Pair slope = ProductSum(s.high, r * -0.5, c.high);
    const Pair head = ProductSum(slope.high, r, s.high);
    const Real sr = s.high * r;
    const Real cubic =
        Fma(c.high, Series(kSineSeries, square, fourth), sr * Series(kCosineSeries, square, fourth));
    const Real small = Fma(rest.low, c.high - sr, s.low) + head.low;
    return {head.high, Fma(r, Fma(square, cubic, slope.low + c.low), small)};
  }

  // The tables cover half a turn; the other half has the opposite sign.
  FATHOM_MATH_INLINE Real SineOf(Bits steps, Pair rest, Bits sign) {
    const Pair sine = Rotate(SineOfSteps(steps), CosineOfSteps(steps), rest);
    return FlipSign(sine.high + sine.low, sign ^ steps << 59);
  }

  FATHOM_MATH_INLINE Real Sin(Real x, Reduced angle) { return SineOf(angle.steps, angle.rest, BitsOf(x)); }
  FATHOM_MATH_INLINE Real Cos(Reduced angle) { return SineOf(angle.steps + 8, angle.rest, Bits{}); }
  FATHOM_MATH_INLINE Real Tan(Real x, Reduced angle) {
    const Pair s = SineOfSteps(angle.steps);
    const Pair c = CosineOfSteps(angle.steps);
    const Pair sine = Rotate(s, c, angle.rest);
    const Pair raw_cosine = Rotate(c, {-s.high, -s.low}, angle.rest);
    const Pair cosine = Sum(raw_cosine.high, raw_cosine.low);
    const Real inverse = 1.0 / cosine.high;
    const Real quotient = (sine.high + sine.low) * inverse;
    const Real remainder = Fma(-quotient, cosine.high, sine.high) + Fma(-quotient, cosine.low, sine.low);
    return FlipSign(Fma(remainder, inverse, quotient), BitsOf(x));
  }
};

}  // namespace fathom::math
