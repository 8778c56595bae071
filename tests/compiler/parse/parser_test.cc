// The parser's work, seen from outside: compiled methods on the bare host, in both tiers.

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "compiler/ir/observer.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/java_runner.h"

namespace fathom::testing {
namespace {

using ::testing::ElementsAre;
using Ints = std::vector<int32_t>;

class ParserTest : public ::testing::TestWithParam<host::Tier> {
 protected:
  bare::Function Compile(const std::string& name) { return java_.Compile("Parsed::" + name, GetParam()); }

  JavaRunner java_{"tests/compiler/parse/fixtures.jar"};
};

TEST_P(ParserTest, Switches) {
  const bare::Function dense = Compile("dense");
  const Ints expected = {-1, 5, 6, 6, 12, 3, -1, 7, 8, -1, 9, -1};
  for (int key = -2; key <= 9; ++key) EXPECT_EQ(Call(dense, key), Returns(expected[key + 2])) << key;
  EXPECT_EQ(Call(dense, INT32_MIN), Returns(-1));

  const bare::Function sparse = Compile("sparse");
  const Ints keys = {INT32_MIN, -1000, 7, INT32_MAX};
  for (int i = 0; i < 4; ++i) {
    EXPECT_EQ(Call(sparse, keys[i]), Returns(i + 1));
    EXPECT_EQ(Call(sparse, keys[i] ^ 1), Returns(0));
  }
}

TEST_P(ParserTest, NoRelationHoldsForNan) {
  const bare::Function relations = Compile("relations");
  EXPECT_EQ(Call(relations, 1.0, 2.0), Returns(1 + 2 + 64 + 128));
  EXPECT_EQ(Call(relations, 0.0, -0.0), Returns(2 + 4 + 8 + 32));
  EXPECT_EQ(Call(relations, 2.0, 1.0), Returns(8 + 16 + 32 + 128));
  EXPECT_EQ(Call(relations, std::numeric_limits<double>::quiet_NaN(), 1.0), Returns(32 + 64 + 128));
}

TEST_P(ParserTest, StackShuffles) {
  std::vector<int64_t> longs = {10, 200};
  Ints ints = {5000, 0};
  EXPECT_EQ(Call(Compile("shuffles"), longs, ints), Returns(int64_t{5213}));
  EXPECT_THAT(longs, ElementsAre(11, 5200));
  EXPECT_THAT(ints, ElementsAre(4999, 3));
}

TEST_P(ParserTest, HandlersSeeTheLocalsAsTheyWereAtTheThrow) {
  const bare::Function handlers = Compile("handlers");
  Ints values = {0, 4, 0, 100, 0};
  EXPECT_EQ(Call(handlers, values, 1), Returns(25));
  EXPECT_EQ(Call(handlers, values, 2), Returns(100));
  EXPECT_EQ(Call(handlers, values, 3), Throws("IllegalStateException", "one"));
  EXPECT_EQ(Call(handlers, values, 4), Returns(-2));
  EXPECT_EQ(Call(handlers, values, 5), Returns(-1));
  EXPECT_EQ(values[0], 5);
  EXPECT_EQ(Call(handlers, nullptr, 0), Throws("NullPointerException"));
}

TEST_P(ParserTest, AHandlerMayContinueALoop) {
  Ints divisors = {0, 0, 5};
  EXPECT_EQ(Call(Compile("retries"), divisors), Returns(12));
  EXPECT_THAT(divisors, ElementsAre(-1, -1, 5));
}

TEST_P(ParserTest, JumpsOutOfNestedLoops) {
  const bare::Function labelled = Compile("labelled");
  EXPECT_EQ(Call(labelled, 4), Returns(10));
  EXPECT_EQ(Call(labelled, 100), Returns(19));
}

INSTANTIATE_TEST_SUITE_P(Tiers, ParserTest, ::testing::Values(host::Tier::kQuick, host::Tier::kOptimizing));

class RemarkList : public ir::Observer {
 public:
  void OnRemark(const ir::Graph&, const ir::Remark& remark) override {
    if (remark.topic == ir::Remark::Topic::kInlining && remark.callee->name == "quotient") {
      remarks.push_back(remark);
    }
  }

  std::vector<ir::Remark> remarks;
};

TEST(InliningTest, ARefusalNamesItsLimit) {
  JavaRunner java("tests/compiler/parse/fixtures.jar");
  RemarkList list;
  java.Compile("Parsed::handlers", host::Tier::kOptimizing, &list);
  java.options().max_inline_size = 10;
  java.Compile("Parsed::handlers", host::Tier::kOptimizing, &list);
  ASSERT_EQ(list.remarks.size(), 2U);
  EXPECT_TRUE(list.remarks[0].is_applied);
  EXPECT_EQ(list.remarks[1].message, "too big");
  EXPECT_EQ(list.remarks[1].limit, 10);
  EXPECT_EQ(list.remarks[1].option, "MaxInlineSize");
}

}  // namespace
}  // namespace fathom::testing
