// The way into the bare host and back, with machine code written by hand.
#include <gtest/gtest.h>

#include <initializer_list>
#include <vector>

#include "tests/support/bare_runner.h"

namespace fathom::testing {
namespace {

bare::Function Assemble(BareRunner& runner, const char* descriptor, std::initializer_list<uint8_t> bytes) {
  host::CompiledCode code;
  code.bytes = bytes;
  return runner.Install(runner.Declare(descriptor), code);
}

TEST(BareHost, PassesArgumentsBeyondTheRegistersOnTheStack) {
  BareRunner runner;
  // mov rax, [rsp + 16]; clc; ret
  const auto eighth = Assemble(runner, "(IIIIIIDIJ)J", {0x48, 0x8B, 0x44, 0x24, 0x10, 0xF8, 0xC3});
  EXPECT_EQ(Call(eighth, 1, 2, 3, 4, 5, 6, 0.5, 7, int64_t{-8}), Returns(int64_t{-8}));
}

TEST(BareHost, GivesTheSameSpanTheSameReferenceAndRefusesOverlaps) {
  BareRunner runner;
  // xor eax, eax; cmp rdi, rsi; sete al; clc; ret
  const auto same = Assemble(runner, "([I[I)Z", {0x31, 0xC0, 0x48, 0x39, 0xF7, 0x0F, 0x94, 0xC0, 0xF8, 0xC3});
  std::vector<int32_t> values(8);
  const std::span<int32_t> all = values;
  EXPECT_EQ(Call(same, all, all), Returns(true));
  EXPECT_EQ(Call(same, all.first(4), all.last(4)), Returns(false));
  EXPECT_FALSE(same.Call(std::vector<bare::Value>{all.first(5), all.last(4)}).ok());
  EXPECT_FALSE(same.Call(std::vector<bare::Value>{all, 1}).ok());
  EXPECT_FALSE(same.Call(std::vector<bare::Value>{all}).ok());
}

TEST(BareHost, ARuntimeCallRaisesAnException) {
  BareRunner runner;
  const host::Layout& layout = runner.host().layout();
  const auto argument = static_cast<uint8_t>(layout.thread_runtime_arguments);
  const auto stub =
      static_cast<uint8_t>(layout.thread_runtime_stubs + 8 * static_cast<int>(host::RuntimeCall::kThrow));
  const auto failure = static_cast<uint8_t>(host::Failure::kDivisionByZero);
  // push rax; mov dword [r15 + argument], failure; call [r15 + stub]; pop rax; ret
  const auto raise = Assemble(
      runner, "()V",
      {0x50, 0x41, 0xC7, 0x47, argument, failure, 0, 0, 0, 0x41, 0xFF, 0x97, stub, 0, 0, 0, 0x58, 0xC3});
  EXPECT_EQ(Call(raise), Throws("ArithmeticException", "/ by zero"));
}

TEST(BareHost, FreesCodeWithItsLastHandle) {
  BareRunner runner;
  {
    const auto nothing = Assemble(runner, "()V", {0xF8, 0xC3});
    EXPECT_EQ(Call(nothing), Returns());
    EXPECT_GT(runner.host().code_memory().used(), 0U);
  }
  EXPECT_EQ(runner.host().code_memory().used(), 0U);
}

}  // namespace
}  // namespace fathom::testing
