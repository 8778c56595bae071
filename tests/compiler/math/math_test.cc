// Accuracy against long double, monotonicity, Java's special cases, and agreement between the widths.
#include "compiler/math/math.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

namespace fathom::math {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kMax = std::numeric_limits<double>::max();
constexpr double kTiniest = std::numeric_limits<double>::denorm_min();
constexpr int kSamples = 20000;

long double Truth(Function function, long double x, long double y) {
  switch (function) {
    case Function::kSin: return std::sin(x);
    case Function::kCos: return std::cos(x);
    case Function::kTan: return std::tan(x);
    case Function::kExp: return std::exp(x);
    case Function::kLog: return std::log(x);
    case Function::kLog10: return std::log10(x);
    case Function::kPow: break;
  }
  // Java differs from C only in the powers of 1 and -1 that are not finite.
  if (std::fabs(x) == 1 && !std::isfinite(y)) return kNan;
  return std::isinf(x) ? std::pow(static_cast<double>(x), static_cast<double>(y)) : std::pow(x, y);
}

double UlpsOff(double result, long double truth) {
  const auto rounded = static_cast<double>(truth);
  if (std::isnan(rounded)) return std::isnan(result) ? 0 : kInfinity;
  if (std::isinf(rounded) || truth == 0) return result == rounded ? 0 : kInfinity;
  if (std::isnan(result)) return kInfinity;
  return static_cast<double>(std::fabs(result - truth) /
                             std::ldexp(1.0L, std::max(std::ilogb(truth) - 52, -1074)));
}

struct Arguments {
  double x;
  double y = 0;
};

// Any bits, moderate values, and those near which each function is hardest.
std::vector<Arguments> Samples(Function function) {
  std::mt19937_64 random(static_cast<int>(function));
  const auto uniform = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  std::vector<Arguments> samples = {
      {std::ldexp(6381956970095103.0, 797)}, {0x1.6c6cbc45dc8dep5}, {kMax, 1}, {kTiniest, 1}};
  for (int i = 0; i < kSamples; ++i) {
    const double any = std::bit_cast<double>(random());
    const double near_one = 1 + uniform(-0.1, 0.1) * std::exp2(-std::floor(uniform(0, 2)) * uniform(0, 50));
    if (function == Function::kPow) {
      for (double base : {std::fabs(any), near_one, uniform(0, 10)}) {
        samples.push_back({base, uniform(-750, 712) / std::log(base)});
        samples.push_back({base, uniform(-128, 128) / std::log(base)});
      }
      samples.push_back({uniform(-10, 10), std::floor(uniform(-20, 20))});
      continue;
    }
    const double quarter_turns = std::floor(std::exp2(uniform(0, 24))) * (std::numbers::pi / 2);
    for (double x : {any, near_one, quarter_turns, uniform(-750, 712), uniform(-4, 4), uniform(-2e6, 2e6)}) {
      samples.push_back({x});
    }
  }
  return samples;
}

bool Same(double a, double b) { return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b); }

// Calls a vector form as compiled code does: (form, x and the result, y).
#define FATHOM_DEFINE_CALL(name, vector)                                                                 \
  extern "C" void name(const void*, double*, const double*);                                             \
  asm(".pushsection .text\n" #name ": push %rsi; vmovupd (%rsi), %" vector "0; vmovupd (%rdx), %" vector \
      "1; call *%rdi; pop %rsi; vmovupd %" vector "0, (%rsi); vzeroupper; ret\n.popsection");
FATHOM_DEFINE_CALL(CallFour, "ymm")
FATHOM_DEFINE_CALL(CallEight, "zmm")

class FunctionTest : public testing::TestWithParam<Function> {};

TEST_P(FunctionTest, IsWellWithinOneUlp) {
  for (const auto [x, y] : Samples(GetParam())) {
    const double result = Evaluate(GetParam(), x, y);
    // A subnormal power is rounded twice.
    const double bound = std::fabs(result) < 0x1p-1022 ? 0.8 : 0.65;
    ASSERT_LT(UlpsOff(result, Truth(GetParam(), x, y)), bound) << std::hexfloat << x << ' ' << y;
  }
}

TEST_P(FunctionTest, HasTheSameBitsAtEveryWidth) {
  const std::vector<Arguments> samples = Samples(GetParam());
  for (int lanes : {4, 8}) {
    if (lanes == 8 && !__builtin_cpu_supports("avx512dq")) continue;
    for (size_t first = 0; first + lanes <= samples.size(); first += lanes) {
      double x[8];
      double y[8];
      for (int i = 0; i < lanes; ++i) x[i] = samples[first + i].x, y[i] = samples[first + i].y;
      (lanes == 4 ? CallFour : CallEight)(RoutineFor(GetParam(), lanes).address, x, y);
      for (int i = 0; i < lanes; ++i) {
        ASSERT_TRUE(Same(x[i], Evaluate(GetParam(), samples[first + i].x, y[i]))) << samples[first + i].x;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Math, FunctionTest,
                         testing::Values(Function::kSin, Function::kCos, Function::kTan, Function::kExp,
                                         Function::kLog, Function::kLog10, Function::kPow));

// Walks over the neighbours of a point, near which `function` times `direction` does not decrease.
void ExpectMonotonic(auto function, double centre, double direction, int reach = 24) {
  double x = centre;
  for (int i = 0; i < reach; ++i) x = std::nextafter(x, -kInfinity);
  for (int i = 0; i < 2 * reach; ++i) {
    const double next = std::nextafter(x, kInfinity);
    if (function(next) * direction < function(x) * direction) ADD_FAILURE() << std::hexfloat << x;
    x = next;
  }
}

// Within a table interval the error is smooth; the seams are where a step backward could hide.
TEST(MathTest, IsMonotonicAcrossSeams) {
  for (int step = -200; step < 200; ++step) {
    const double exponent = (step + 0.5) * std::numbers::ln2 / 16;
    ExpectMonotonic(Exp, exponent, 1);
    ExpectMonotonic([](double y) { return Pow(3, y); }, exponent / std::log(3), 1);
    const double angle = (step + 0.5) * std::numbers::pi / 16;
    ExpectMonotonic(Sin, angle, std::cos(angle));
    ExpectMonotonic(Cos, angle, -std::sin(angle));
    ExpectMonotonic(Tan, angle, 1);
    const double value = (step + 201) / 64.0;
    ExpectMonotonic(Log, value, 1);
    ExpectMonotonic(Log10, value, 1);
    ExpectMonotonic([](double x) { return Pow(x, 0.01); }, value, 1);
  }
  for (int step = 0; step < 16; ++step) {
    const double seam = std::exp2((step + 0.5) / 16 * 200);
    ExpectMonotonic([](double x) { return Pow(x, 1.0 / 200); }, seam, 1, 2000);
  }
  ExpectMonotonic(Cos, 0.1, -1, 50000);
}

TEST(MathTest, ExactResultsAreExact) {
  double power = 1;
  for (int n = 0; n <= 22; ++n, power *= 10) EXPECT_EQ(Log10(power), n);
  for (int base = -200; base <= 200; ++base) {
    power = 1;
    for (int n = 0; std::fabs(power) < 0x1p53 && n < 60; ++n, power *= base) ASSERT_EQ(Pow(base, n), power);
  }
  for (int n = -1074; n < 1024; ++n) ASSERT_EQ(Pow(2, n), std::ldexp(1, n));
  for (const auto [x, y] : Samples(Function::kLog)) ASSERT_TRUE(std::isnan(x) || Same(Pow(x, 1), x)) << x;
}

TEST(MathTest, FollowsJavaInSpecialCases) {
  const double values[] = {0,   1,      2,      3,    0.5,      2.5,       0x1p53, 0x1p53 - 1,
                           710, 0x1p63, 1e-300, kMax, kTiniest, kInfinity, kNan};
  for (int i = 0; i < kFunctionCount; ++i) {
    const auto function = static_cast<Function>(i);
    for (double a : values) {
      for (double b : values) {
        for (const auto [x, y] : {Arguments{a, b}, {-a, b}, {a, -b}, {-a, -b}}) {
          const long double truth = Truth(function, x, y);
          const double result = Evaluate(function, x, y);
          ASSERT_LT(UlpsOff(result, truth), 1) << i << ": " << x << ", " << y;
          ASSERT_TRUE(std::isnan(result) || std::signbit(result) == std::signbit(truth))
              << i << ": " << x << ", " << y;
        }
      }
    }
  }
}

TEST(MathTest, RemaindersAreExact) {
  std::mt19937_64 random(1);
  for (int i = 0; i < kSamples; ++i) {
    const double y = std::bit_cast<double>(random() >> (i % 50 == 0 ? 14 : 0));
    const double x =
        i % 2 == 0 ? y * static_cast<double>(random() >> (random() % 64)) : std::bit_cast<double>(random());
    const double expected = std::fmod(x, y);
    ASSERT_TRUE(std::isnan(expected) ? std::isnan(RemainderDouble(x, y))
                                     : Same(RemainderDouble(x, y), expected));
  }
  EXPECT_TRUE(Same(RemainderDouble(-4, 2), -0.0));
  EXPECT_EQ(RemainderFloat(5.5F, -2), 1.5F);
  EXPECT_EQ(RemainderDouble(3, kInfinity), 3);
  EXPECT_TRUE(std::isnan(RemainderDouble(3, 0)));
}

}  // namespace
}  // namespace fathom::math
