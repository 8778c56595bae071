#include "fathom/jit.h"

#include <malloc.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "fathom/extend.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/jar.h"

namespace fathom {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Ints = std::span<int32_t>;

Jit NewJit() {
  static const std::vector<uint8_t> kBytes = testing::ReadClasses("tests/api/fixtures.jar").at("Api.class");
  Jit jit = Jit::Create().value();
  EXPECT_TRUE(jit.Define(kBytes).ok());
  return jit;
}

template <typename T>
std::string MessageOf(const absl::StatusOr<T>& result) {
  return std::string(result.status().message());
}

TEST(JitTest, PassesEveryPrimitiveInRegistersAndOnTheStack) {
  const auto mix = NewJit()
                       .Compile<double(bool, int8_t, char16_t, int16_t, int32_t, int64_t, float, double,
                                       int32_t, int64_t)>("Api::mix")
                       .value();
  EXPECT_EQ(mix(true, -2, 60000, -4, -5, 6, 0.5F, 0.25, -700, 8000).value(), 67296.75);
}

TEST(JitTest, TheSignaturePicksTheOverload) {
  Jit jit = NewJit();
  EXPECT_EQ(jit.Compile<int32_t(int32_t)>("Api::twice").value()(-4).value(), -8);
  EXPECT_EQ(jit.Compile<int64_t(int64_t)>("Api::twice").value()(4).value(), 9);
  EXPECT_THAT(MessageOf(jit.Compile<float(float)>("Api::twice")), HasSubstr("(J)J"));
  EXPECT_THAT(MessageOf(jit.Compile<float(float)>("Api::twice(I)I")), HasSubstr("(F)F"));
  EXPECT_THAT(MessageOf(jit.CompileAny("Api::twice")), HasSubstr("(I)I"));
}

TEST(JitTest, ArraysAreTheSameOrApart) {
  const auto shift = NewJit().Compile<void(Ints, Ints)>("Api::shift").value();
  std::vector<int32_t> values = {1, 2, 3, 4, 5, 6};
  const Ints all = values;
  EXPECT_TRUE(shift(all.first(3), all.last(3)).ok());
  EXPECT_THAT(values, ElementsAre(1, 2, 3, 4, 1, 2));
  EXPECT_THAT(std::string(shift(all.first(4), all.last(4)).message()), HasSubstr("overlaps"));
  EXPECT_TRUE(shift(all, all).ok());
  EXPECT_THAT(values, ElementsAre(1, 1, 1, 1, 1, 1));
  EXPECT_EQ(shift(all.first(4), all.last(2)).message(),
            "java.lang.ArrayIndexOutOfBoundsException: Index 2 out of bounds for length 2");
}

TEST(JitTest, AnExceptionIsAStatus) {
  Jit jit = NewJit();
  const absl::Status thrown = jit.Compile<int32_t(int32_t)>("Api::checked").value()(-1).status();
  EXPECT_EQ(thrown.message(), "java.lang.IllegalArgumentException: negative");
  EXPECT_EQ(ThrownClass(thrown), "java.lang.IllegalArgumentException");
  EXPECT_EQ(ThrownClass(jit.Compile<int32_t(int32_t)>("Api::endless").value()(0).status()),
            "java.lang.StackOverflowError");
  EXPECT_EQ(ThrownClass(absl::AbortedError("other")), std::nullopt);
}

TEST(JitTest, ASignalHandlerMayCallDuringACall) {
  Jit jit = NewJit();
  static const auto twice = jit.Compile<int32_t(int32_t)>("Api::twice").value();
  static volatile std::sig_atomic_t doubled = 0;
  const auto fibonacci = jit.Compile<int64_t(int32_t)>("Api::fibonacci").value();
  const auto endless = jit.Compile<int32_t(int32_t)>("Api::endless").value();
  std::signal(SIGALRM, [](int) { doubled = twice(doubled / 2 + 1).value_or(0); });
  ualarm(200, 200);
  while (doubled < 100) {
    ASSERT_EQ(fibonacci(25).value(), 75025);
    ASSERT_EQ(ThrownClass(endless(0).status()), "java.lang.StackOverflowError");
  }
  ualarm(0, 0);
}

TEST(JitTest, ACoroutinesStackHasItsOwnLimit) {
  static const auto endless = NewJit().Compile<int32_t(int32_t)>("Api::endless").value();
  static std::optional<std::string> thrown;
  std::vector<char> stack(256 << 10);
  ucontext_t caller;
  ucontext_t coroutine;
  getcontext(&coroutine);
  coroutine.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, [] { thrown = ThrownClass(endless(0).status()); }, 0);
  swapcontext(&caller, &coroutine);
  EXPECT_EQ(thrown, "java.lang.StackOverflowError");
}

TEST(JitTest, BadInputIsAnError) {
  Jit jit = NewJit();
  EXPECT_THAT(MessageOf(jit.CompileAny("Api::counted")), HasSubstr("getstatic"));
  EXPECT_THAT(MessageOf(jit.CompileAny("Api::fibonaci")), HasSubstr("fibonacci"));
  EXPECT_FALSE(jit.Define(std::vector<uint8_t>{0xCA, 0xFE}).ok());
  EXPECT_THAT(std::string(jit.DefineFile("absent.class").message()), HasSubstr("absent.class"));
  EXPECT_THAT(MessageOf(Jit::Create({"-XX:+Inlin"})), HasSubstr("Inline"));
  const auto wrong_result = [](ir::Builder& builder, std::span<ir::Node* const>) { return builder.Long(1); };
  EXPECT_FALSE(jit.Build<int32_t()>(wrong_result).ok());
}

ir::Node* Negate(intrinsics::LibraryCallKit& kit, ir::Node* value) { return kit.Unary(ir::Op::kNeg, value); }

TEST(JitTest, AnIntrinsicCanImplementANativeMethod) {
  Jit jit = NewJit();
  EXPECT_FALSE(jit.CompileAny("Api::useSecret").ok());
  ASSERT_TRUE(
      jit.AddIntrinsic(intrinsics::Holder{"Api", "test"}.Expand<Negate>("_secret", "secret", "(I)I", "NegI"))
          .ok());
  EXPECT_EQ(jit.Compile<int32_t(int32_t)>("Api::useSecret").value()(5).value(), -4);
}

TEST(JitTest, APassCanRewriteTheGraph) {
  Jit jit = NewJit();
  jit.AddPass("Return seven", [](ir::Graph& graph) {
    ir::Node* seven = ir::Builder(graph).Int(7);
    for (ir::Node* node : graph.nodes()) {
      if (!node->is_dead() && node->Is(ir::Op::kReturn)) graph.SetInput(node, 1, seven);
    }
  });
  EXPECT_EQ(jit.Compile<int32_t(int32_t)>("Api::twice").value()(1).value(), 7);
}

TEST(JitTest, ABrokenInvariantAbandonsOnlyThatCompilation) {
  Jit jit = NewJit();
  bool is_first = true;
  jit.AddPass("Misuse the graph", [&](ir::Graph& graph) {
    if (std::exchange(is_first, false)) graph.AppendInput(graph.start(), nullptr);
  });
  EXPECT_TRUE(absl::IsInternal(jit.CompileAny("Api::checked").status()));
  EXPECT_EQ(jit.Compile<int32_t(int32_t)>("Api::checked").value()(3).value(), 3);
}

TEST(JitTest, SeparateCompilersRunSideBySide) {
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([] {
      for (int round = 0; round < 20; ++round) {
        EXPECT_EQ(NewJit().Compile<int64_t(int32_t)>("Api::fibonacci").value()(20).value(), 6765);
      }
    });
  }
}

TEST(JitTest, FreedCodeLeavesNothingBehind) {
  Jit jit = NewJit();
  const auto cycle = [&] { return jit.CompileAny("Api::fibonacci").value().code().data(); };
  const uint8_t* const address = cycle();
  for (int i = 0; i < 100; ++i) cycle();
  const size_t allocated = mallinfo2().uordblks;
  for (int i = 0; i < 3000; ++i) ASSERT_EQ(cycle(), address);
  EXPECT_LE(mallinfo2().uordblks, allocated + 4096);
}

}  // namespace
}  // namespace fathom
