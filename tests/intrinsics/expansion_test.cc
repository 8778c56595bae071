// The table and its switches, and the expansions that the bare host can run. Those that need a heap are
// tested by the conformance programs Intrinsics and LibraryCalls.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include "intrinsics/library_call_kit.h"
#include "intrinsics/registry.h"
#include "intrinsics/switches.h"
#include "tests/support/java_runner.h"

namespace fathom::intrinsics {
namespace {

using ::fathom::testing::Call;
using ::fathom::testing::Returns;
using ::fathom::testing::Throws;
using ::testing::HasSubstr;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int32_t kMaxInt = std::numeric_limits<int32_t>::max();

const Intrinsic& RowOf(const std::string& id) { return *RowsMatching(id).at(0); }

TEST(TableTest, FindsEveryRowOnce) {
  host::IntrinsicId id = 0;
  for (const Intrinsic* row : BuiltInIntrinsics()) {
    EXPECT_EQ(FindIntrinsic(row->class_name, row->name, row->descriptor), ++id) << row->id;
    for (const absl::string_view fallback : WithFallbacks({&row, 1})) {
      EXPECT_TRUE(std::ranges::any_of(BuiltInIntrinsics(), [&](auto* other) {
        return other->id == fallback;
      })) << fallback;
    }
  }
  EXPECT_EQ(FindIntrinsic("my/Math", "sqrt", "(D)D"), host::kNoIntrinsic);
}

TEST(TableTest, KnowsTheMathFunctions) {
  for (int i = 0; i < math::kFunctionCount; ++i) {
    const auto function = static_cast<math::Function>(i);
    const char* descriptor = function == math::Function::kPow ? "(DD)D" : "(D)D";
    EXPECT_EQ(MathFunctionOf(FindIntrinsic("java/lang/Math", math::RoutineFor(function, 1).name, descriptor)),
              function);
  }
  EXPECT_EQ(MathFunctionOf(FindIntrinsic("java/lang/Math", "sqrt", "(D)D")), std::nullopt);
}

TEST(SwitchesTest, TakeIdsAndJavaNames) {
  for (const char* name :
       {"_dsqrt", "_dsqrt_strict", "java.lang.Math::sqrt", "Math.sqrt", "java/lang/Math.sqrt"}) {
    EXPECT_TRUE(IsNamed(RowOf("_dsqrt"), name)) << name;
  }
  for (const char* name : {"_dsin", "ath.sqrt", "sqrt", "", "::sqrt"}) {
    EXPECT_FALSE(IsNamed(RowOf("_dsqrt"), name)) << name;
  }
  EXPECT_EQ(RowOf("_compareAndSwapObject").id, "_compareAndSetReference");
  EXPECT_EQ(RowOf("_putOrderedInt").id, "_putIntRelease");
}

TEST(SwitchesTest, DisableBeatsControlAndTheLastControlWins) {
  host::Options options;
  options.control_intrinsic = "-_dsqrt,-_dsin,+_dsqrt,+_dcos";
  options.disable_intrinsic = "_dcos";
  EXPECT_TRUE(CheckSwitches(options).ok());
  EXPECT_EQ(OptionThatDisables(RowOf("_dsqrt"), options), "");
  EXPECT_EQ(OptionThatDisables(RowOf("_dsin"), options), "ControlIntrinsic");
  EXPECT_EQ(OptionThatDisables(RowOf("_dcos"), options), "DisableIntrinsic");
  options.inline_math_natives = false;
  EXPECT_EQ(OptionThatDisables(RowOf("_dsqrt"), options), "InlineMathNatives");
  EXPECT_EQ(OptionThatDisables(RowOf("_arraycopy"), options), "");
}

TEST(SwitchesTest, SuggestWhatWasMeant) {
  const auto error = [](const char* disable, const char* control) {
    host::Options options;
    options.disable_intrinsic = disable;
    options.control_intrinsic = control;
    return std::string(CheckSwitches(options).message());
  };
  EXPECT_THAT(error("_dsqrt,_arraycpy", ""), HasSubstr("did you mean _arraycopy"));
  EXPECT_THAT(error("", "-java.lang.Math::sqr"), HasSubstr("Math::sqrt"));
  EXPECT_THAT(error("", "_dsqrt"), HasSubstr("needs + or -"));
}

Node* Triple(LibraryCallKit& kit, Node* value) { return kit.Mul(value, kit.Int(3)); }

TEST(RegistryTest, TakesAnEmbeddersRows) {
  constexpr Intrinsic kRow =
      Holder{"Calls", "mine", kAnyHost}.Expand<Triple>("_triple", "triple", "(I)I", "MulI");
  Registry registry;
  const absl::StatusOr<host::IntrinsicId> id = registry.Register(kRow);
  ASSERT_TRUE(id.ok());
  EXPECT_EQ(registry.FindRegistered("Calls", "triple", "(I)I"), *id);
  EXPECT_EQ(registry.rows()[*id - 1]->id, "_triple");
  EXPECT_TRUE(absl::IsAlreadyExists(registry.Register(kRow).status()));
  EXPECT_TRUE(absl::IsAlreadyExists(registry.Register(RowOf("_dsqrt")).status()));
  EXPECT_TRUE(absl::IsInvalidArgument(registry.Register({}).status()));
}

// The parameters are the tier and -XX:UseAVX.
class ExpansionTest : public ::testing::TestWithParam<std::tuple<host::Tier, int>> {
 protected:
  bare::Function Compile(const std::string& name) {
    java_.options().use_avx = std::get<1>(GetParam());
    return java_.Compile("Calls::" + name, std::get<0>(GetParam()));
  }

  testing::JavaRunner java_{"tests/intrinsics/calls.jar"};
};

INSTANTIATE_TEST_SUITE_P(Tiers, ExpansionTest,
                         ::testing::Combine(::testing::Values(host::Tier::kQuick, host::Tier::kOptimizing),
                                            ::testing::Values(2, 3)));

TEST_P(ExpansionTest, MathHasTheInterpretersBits) {
  const bare::Function sine = Compile("sine");
  const bare::Function power = Compile("power");
  const bare::Function square = Compile("square");
  const bare::Function half_power = Compile("halfPower");
  for (const double x : {0.0, -0.0, 0.3, 2.0, 1e300, 1e-310, kInfinity, -kInfinity}) {
    if (std::isfinite(x)) {
      EXPECT_EQ(Call(sine, x), Returns(math::Sin(x)));
    }
    EXPECT_EQ(Call(power, x, 3.0), Returns(math::Pow(x, 3)));
    EXPECT_EQ(Call(square, x), Returns(math::Pow(x, 2)));
    EXPECT_EQ(Call(half_power, x), Returns(math::Pow(x, 0.5)));
  }
  EXPECT_EQ(Call(Compile("root"), 2.0), Returns(std::sqrt(2.0)));
}

TEST_P(ExpansionTest, RoundsAndTakesSigns) {
  const bare::Function round = Compile("round");
  for (const auto& [x, expected] : {std::pair<double, int64_t>{0.49999999999999994, 0},
                                    {0.5, 1},
                                    {-0.5, 0},
                                    {-0.5000000000000001, -1},
                                    {0x1p52 + 1, (int64_t{1} << 52) + 1},
                                    {NAN, 0},
                                    {kInfinity, INT64_MAX},
                                    {-1e30, INT64_MIN}}) {
    EXPECT_EQ(Call(round, x), Returns(expected)) << x;
  }
  EXPECT_EQ(Call(Compile("roundFloat"), 0.49999997F), Returns(0));
  EXPECT_EQ(Call(Compile("signum"), -1e-320), Returns(-1.0));
  EXPECT_EQ(Call(Compile("signum"), -0.0), Returns(-0.0));
  EXPECT_EQ(Call(Compile("copySign"), 2.0F, -0.0F), Returns(-2.0F));
  EXPECT_EQ(Call(Compile("bits"), std::bit_cast<double>(int64_t{-1})), Returns(int64_t{0x7ff8000000000000}));
}

TEST_P(ExpansionTest, IntegersHaveJavasEdges) {
  EXPECT_EQ(Call(Compile("addExact"), kMaxInt, -1), Returns(kMaxInt - 1));
  EXPECT_EQ(Call(Compile("addExact"), kMaxInt, 1), Throws("ArithmeticException", "integer overflow"));
  EXPECT_EQ(Call(Compile("negateExact"), INT64_MIN), Throws("ArithmeticException", "long overflow"));
  EXPECT_EQ(Call(Compile("reverseShort"), 0x1280), Returns(-0x7fee));
  EXPECT_EQ(Call(Compile("reverseChar"), 0x1280), Returns(0x8012));
  EXPECT_EQ(Call(Compile("rotateRight"), int64_t{1}, 65), Returns(INT64_MIN));
  EXPECT_EQ(Call(Compile("compareUnsigned"), int64_t{1}, int64_t{-1}), Returns(-1));
  EXPECT_EQ(Call(Compile("divideUnsigned"), -1, 2), Returns(kMaxInt));
  EXPECT_EQ(Call(Compile("divideUnsigned"), 1, 0), Throws("ArithmeticException", "/ by zero"));
}

TEST_P(ExpansionTest, CopiesArrays) {
  const bare::Function copy = Compile("copy");
  std::vector<int32_t> original(60);
  std::iota(original.begin(), original.end(), 0);
  for (int count = 0; count <= 50; ++count) {
    std::vector<int32_t> values = original;
    std::vector<int32_t> expected = original;
    std::copy_n(original.begin() + 5, count, expected.begin() + count % 10);
    EXPECT_EQ(Call(copy, values, 5, values, count % 10, count), Returns());
    EXPECT_EQ(values, expected);
  }
  for (const auto& [start, at, count] :
       {std::tuple{-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {60, 0, 1}, {0, 61, 0}, {kMaxInt, 0, kMaxInt}}) {
    EXPECT_EQ(Call(copy, original, start, original, at, count).exception->class_name,
              "java.lang.ArrayIndexOutOfBoundsException");
  }
  EXPECT_EQ(Call(copy, nullptr, 0, original, 0, 0).exception->class_name, "java.lang.NullPointerException");
}

TEST_P(ExpansionTest, CopiesArraysOfUnknownType) {
  const bare::Function copy = Compile("copyAny");
  std::vector<int8_t> bytes = {1, 2, 3};
  std::vector<int64_t> longs = {4, 5, 6, 7};
  EXPECT_EQ(Call(copy, bytes, longs, 0, 2), Returns());
  EXPECT_EQ(Call(copy, bytes, longs, 2, 2), Returns());
  EXPECT_THAT(bytes, ::testing::ElementsAre(1, 1, 2));
  EXPECT_THAT(longs, ::testing::ElementsAre(4, 4, 5, 7));
  EXPECT_EQ(Call(copy, bytes, longs, 1, 1).exception->class_name, "java.lang.ArrayStoreException");
}

}  // namespace
}  // namespace fathom::intrinsics
