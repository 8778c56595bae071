// Java methods, compiled and run on the bare host.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "tests/support/java_runner.h"

namespace fathom::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class BareCompilerTest : public ::testing::Test {
 protected:
  std::string Refusal(const char* method) { return std::string(java_.TryCompile(method).status().message()); }

  JavaRunner java_{"tests/runtime/bare/kernels.jar"};
};

TEST_F(BareCompilerTest, WorksOnTheCallersArrays) {
  std::vector<int32_t> values = {INT32_MAX, INT32_MAX, 2};
  EXPECT_EQ(Call(java_.Compile("Kernels::sum"), values), Returns(int64_t{1} << 32));
  std::vector<double> numbers = {1, 2, 3};
  EXPECT_EQ(Call(java_.Compile("Kernels::scale"), numbers, numbers, 0.5), Returns());
  EXPECT_EQ(numbers, (std::vector<double>{0.5, 1, 1.5}));
  std::vector<int8_t> one(1), two(2);
  EXPECT_EQ(Call(java_.Compile("Kernels::longer"), one, two), Returns(two));
}

TEST_F(BareCompilerTest, CallsCalleesAndIntrinsics) {
  EXPECT_EQ(Call(java_.Compile("Kernels::fibonacci"), 20), Returns(6765));
  EXPECT_EQ(Call(java_.Compile("Kernels::hypotenuse"), 3.0, 4.0), Returns(5.0));
  EXPECT_EQ(Call(java_.Compile("Kernels::many"), 1, 0.5, int64_t{2}, 0.25F, 3, 4, 5, 6, int8_t{-7}, u'A'),
            Returns(79.75));
}

TEST_F(BareCompilerTest, ReturnsExceptionsAsValues) {
  std::vector<int32_t> values(3);
  EXPECT_EQ(Call(java_.Compile("Kernels::divide"), 1, 0), Throws("ArithmeticException", "/ by zero"));
  EXPECT_EQ(Call(java_.Compile("Kernels::at"), nullptr, 0), Throws("NullPointerException"));
  EXPECT_EQ(Call(java_.Compile("Kernels::positive"), 0), Throws("IllegalArgumentException", "not positive"));
  EXPECT_EQ(Call(java_.Compile("Kernels::rethrowFirst"), values, 10000),
            Throws("ArrayIndexOutOfBoundsException", "Index -1 out of bounds for length 3"));
  EXPECT_EQ(values[0], 10000);
}

TEST_F(BareCompilerTest, SurvivesStackOverflowOnAnyThread) {
  const bare::Function forever = java_.Compile("Kernels::forever");
  EXPECT_EQ(Call(forever, 0), Throws("StackOverflowError"));
  std::thread([&] { EXPECT_EQ(Call(forever, 0), Throws("StackOverflowError")); }).join();
}

TEST_F(BareCompilerTest, RefusesWithTheBytecodeAndTheReason) {
  EXPECT_THAT(Refusal("Kernels::callsOneThatAllocates"),
              AllOf(HasSubstr("at bci 1, newarray int: this host has no heap"),
                    HasSubstr("called from Kernels::callsOneThatAllocates(I)I")));
  EXPECT_THAT(Refusal("Kernels::readsAStatic"), HasSubstr("getstatic Kernels.counter"));
  EXPECT_THAT(Refusal("Kernels::takesAString"), HasSubstr("java.lang.String is not a primitive"));
  EXPECT_THAT(Refusal("Kernels::usesTheJdk"), HasSubstr("java.lang.Integer::parseInt"));
}

}  // namespace
}  // namespace fathom::testing
