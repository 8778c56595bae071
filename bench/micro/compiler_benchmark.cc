// How long the compiler takes, in all and by phase, and how fast its code runs.
#include <benchmark/benchmark.h>

#include <random>
#include <string>
#include <vector>

#include "compiler/driver/compiler.h"
#include "intrinsics/registry.h"
#include "runtime/bare/admission.h"
#include "tests/support/java_runner.h"

namespace fathom {
namespace {

constexpr char kJar[] = "bench/micro/kernels.jar";

// The counters are each phase's seconds for one compilation.
void Compile(benchmark::State& state, const std::string& name, host::Tier tier) {
  testing::JavaRunner java(kJar);
  bare::Method& method = java.Find(name);
  FATHOM_CHECK(bare::Admit(java.host(), method).ok());
  const host::Options options;
  Compiler compiler(options, java.host().target(), &intrinsics::Registry::BuiltIn());
  std::vector<ir::PhaseTotals> phases;
  int64_t bytecode_bytes = 0;
  for ([[maybe_unused]] auto iteration : state) {
    bytecode_bytes +=
        testing::OrDie(
            compiler.Compile(java.host(), {.method = method, .tier = tier, .phase_totals = &phases}))
            .bytecode_bytes;
  }
  state.SetBytesProcessed(bytecode_bytes);
  for (const ir::PhaseTotals& phase : phases) {
    state.counters[phase.name] = {std::chrono::duration<double>(phase.time).count(),
                                  benchmark::Counter::kAvgIterations};
  }
}

void Run(benchmark::State& state, const std::string& name, host::Tier tier) {
  testing::JavaRunner java(kJar);
  const bare::Function function = java.Compile(name, tier);
  std::mt19937 random(1);
  std::vector<int32_t> first(state.range(0)), second(state.range(0));
  for (int32_t& value : first) value = static_cast<int32_t>(random());
  const bare::Value arguments[] = {first, second};
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(function.Call(arguments));
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) {
  using fathom::host::Tier;
  for (const std::string kernel : {"leaf", "dot", "clamp", "histogram", "heapSort", "interpret"}) {
    for (const auto& [label, tier] :
         {std::pair("/optimizing/", Tier::kOptimizing), std::pair("/quick/", Tier::kQuick)}) {
      benchmark::RegisterBenchmark(("compile" + (label + kernel)).c_str(), fathom::Compile,
                                   "Kernels::" + kernel, tier);
      benchmark::RegisterBenchmark(("run" + (label + kernel)).c_str(), fathom::Run, "Kernels::" + kernel,
                                   tier)
          ->Arg(4096);
    }
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
}
