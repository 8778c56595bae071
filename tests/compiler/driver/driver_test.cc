// The compiler's entry: compilations on many threads, past its limits, and from replay files.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "compiler/driver/replay/replay_file.h"
#include "compiler/ir/text/module.h"
#include "compiler/ir/text/printer.h"
#include "compiler/opt/passes.h"
#include "compiler/support/files.h"
#include "intrinsics/registry.h"
#include "intrinsics/table.h"
#include "runtime/bare/admission.h"
#include "tests/support/jar.h"
#include "tests/support/java_runner.h"

namespace fathom::testing {
namespace {

using ::testing::HasSubstr;

const parse::IntrinsicExpander* Intrinsics() { return &intrinsics::Registry::BuiltIn(); }

// The kernels of the loop optimizer's tests, on a host of their own.
struct Kernels {
  Kernels() {
    std::vector<const bare::Class*> classes;
    for (auto& [name, bytes] : ReadClasses("tests/compiler/loops/kernels.jar")) {
      classes.push_back(OrDie(host().Define(bytes)));
    }
    for (const bare::Class* klass : classes) {
      for (bare::Method* method : klass->methods) {
        if (bare::Admit(host(), *method).ok()) methods.push_back(method);
      }
    }
  }

  bare::BareHost& host() const { return runner.host(); }

  BareRunner runner;
  std::vector<bare::Method*> methods;
};

// Threads start together, so that they also race to fill whatever is made on first use.
template <typename Work>
void ExpectSameOnEveryThread(Work work) {
  std::vector<std::future<decltype(work())>> results(4);
  for (auto& result : results) result = std::async(std::launch::async, work);
  const auto alone = work();
  EXPECT_FALSE(alone.empty());
  for (auto& result : results) EXPECT_TRUE(result.get() == alone);
}

TEST(ConcurrencyTest, CompilersShareNothing) {
  const host::Options options = {.verify_graph = true, .verify_allocation = true};
  ExpectSameOnEveryThread([&] {
    const Kernels kernels;
    Compiler compiler(options, kernels.host().target(), Intrinsics());
    std::vector<std::vector<uint8_t>> codes;
    for (const bare::Method* method : kernels.methods) {
      for (const host::Tier tier : {host::Tier::kQuick, host::Tier::kOptimizing}) {
        codes.push_back(OrDie(compiler.Compile(kernels.host(), {.method = *method, .tier = tier})).bytes);
      }
    }
    return codes;
  });
}

// These have the objects and the frame states that the bare host lacks.
TEST(ConcurrencyTest, PassesShareNothing) {
  const host::Options options;
  ExpectSameOnEveryThread([&] {
    std::string printed;
    for (const char* path : {"tests/ir/objects.ir", "tests/ir/memory.ir", "tests/ir/checks.ir"}) {
      const auto module = OrDie(ir::Module::Load(path, OrDie(ReadFile(path)), options));
      for (const ir::TextGraph& each : module->graphs()) {
        for (const opt::Pass& pass : opt::ScalarPasses()) opt::RunPass(pass, *each.graph);
        printed += ir::WriteTextIr(*each.graph);
      }
    }
    return printed;
  });
}

TEST(LimitsTest, ACompilerWorksOnAfterItGaveUp) {
  const Kernels kernels;
  host::Options options;
  Compiler compiler(options, kernels.host().target(), Intrinsics());
  const auto compile = [&] { return compiler.Compile(kernels.host(), {.method = *kernels.methods[0]}); };
  const std::vector<uint8_t> code = OrDie(compile()).bytes;
  for (const auto& [limit, name] : {std::pair(&options.max_node_limit, "MaxNodeLimit"),
                                    std::pair(&options.memory_limit_mb, "CompileMemoryLimit"),
                                    std::pair(&options.time_limit_ms, "CompileTimeLimit")}) {
    const int usual = std::exchange(*limit, 0);
    const absl::Status status = compile().status();
    EXPECT_EQ(status.code(), absl::StatusCode::kResourceExhausted);
    EXPECT_THAT(std::string(status.message()), HasSubstr(name));
    *limit = usual;
    EXPECT_EQ(OrDie(compile()).bytes, code);
  }
}

TEST(ReplayTest, YieldsTheSameCode) {
  const Kernels kernels;
  const host::Options options = {.loop_unroll_limit = 20};
  const host::Target target = kernels.host().target();
  Compiler compiler(options, target, Intrinsics());
  for (size_t i = 0; i < kernels.methods.size(); i += 5) {
    const CompileRequest request = {.method = *kernels.methods[i]};
    const std::string text = OrDie(replay::Capture(kernels.host(), request, options, target, Intrinsics()));
    const auto file = OrDie(replay::ReplayFile::Load("f", text, intrinsics::FindIntrinsic));
    EXPECT_EQ(OrDie(file->Compile(Intrinsics())).bytes,
              OrDie(compiler.Compile(kernels.host(), request)).bytes);
    EXPECT_EQ(file->unanswered(), 0);
  }
}

TEST(ReplayTest, RefusesADamagedFile) {
  const Kernels kernels;
  const std::string text =
      OrDie(replay::Capture(kernels.host(), {.method = *kernels.methods[0]}, {}, {}, nullptr));
  const auto error_of = [](const std::string& damaged) {
    return std::string(replay::ReplayFile::Load("f", damaged, intrinsics::FindIntrinsic).status().message());
  };
  EXPECT_EQ(error_of(""), "f is not a replay file of version 1");
  EXPECT_EQ(error_of(text.substr(0, text.size() / 2)), "f is cut short or has been changed");
  EXPECT_EQ(error_of(absl::StrReplaceAll(text, {{"request 1", "request 2"}})),
            "f is cut short or has been changed");
}

}  // namespace
}  // namespace fathom::testing
