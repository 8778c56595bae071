// What the compiler-alone interfaces cost: the time to a first result, to compile, and to call.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "fathom/c_api.h"
#include "fathom/jit.h"

namespace fathom {
namespace {

constexpr char kClassFile[] = "bench/api/Calls.class";

using Sum = int32_t(std::span<const int32_t>);

Jit NewJit() {
  Jit jit = Jit::Create().value();
  jit.DefineFile(kClassFile).IgnoreError();  // Compiling then reports the missing class.
  return jit;
}

void CppCreateToFirstResult(benchmark::State& state) {
  const std::vector<int32_t> values(100, 1);
  for (auto _ : state) benchmark::DoNotOptimize(NewJit().Compile<Sum>("Calls::sum").value()(values));
}
BENCHMARK(CppCreateToFirstResult)->Unit(benchmark::kMicrosecond);

void CppCompileAndFree(benchmark::State& state, const char* method) {
  Jit jit = NewJit();
  for (auto _ : state) benchmark::DoNotOptimize(jit.CompileAny(method).value());
}
BENCHMARK_CAPTURE(CppCompileAndFree, add, "Calls::add")->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(CppCompileAndFree, sum, "Calls::sum")->Unit(benchmark::kMicrosecond);

int32_t NativeAdd(int32_t a, int32_t b) { return a + b; }

void PlainCCall(benchmark::State& state) {
  int32_t (*volatile add)(int32_t, int32_t) = NativeAdd;
  for (auto _ : state) benchmark::DoNotOptimize(add(1, 2));
}
BENCHMARK(PlainCCall);

void CppCall(benchmark::State& state) {
  const auto add = NewJit().Compile<int32_t(int32_t, int32_t)>("Calls::add").value();
  for (auto _ : state) benchmark::DoNotOptimize(*add(1, 2));
}
BENCHMARK(CppCall);

void CppCallWithArray(benchmark::State& state) {
  const auto sum = NewJit().Compile<Sum>("Calls::sum").value();
  const std::vector<int32_t> values(state.range(0), 1);
  for (auto _ : state) benchmark::DoNotOptimize(*sum(values));
}
BENCHMARK(CppCallWithArray)->Arg(8)->Arg(4096);

// Null if anything failed.
FathomFunction* CompileThroughC(const char* method) {
  FathomJit* jit = nullptr;
  FathomFunction* function = nullptr;
  FathomError* error = fathom_jit_create(nullptr, 0, &jit);
  if (error == nullptr) error = fathom_jit_define_file(jit, kClassFile);
  if (error == nullptr) error = fathom_jit_compile(jit, method, &function);
  fathom_error_free(error);
  fathom_jit_free(jit);
  return function;
}

void CCreateAndCompile(benchmark::State& state) {
  for (auto _ : state) {
    FathomFunction* sum = CompileThroughC("Calls::sum");
    if (sum == nullptr) return state.SkipWithError("cannot compile Calls::sum");
    fathom_function_free(sum);
  }
}
BENCHMARK(CCreateAndCompile)->Unit(benchmark::kMicrosecond);

void CCall(benchmark::State& state) {
  FathomFunction* add = CompileThroughC("Calls::add");
  if (add == nullptr) return state.SkipWithError("cannot compile Calls::add");
  const FathomValue arguments[] = {{.i = 1}, {.i = 2}};
  FathomValue result;
  for (auto _ : state) benchmark::DoNotOptimize(fathom_function_call(add, arguments, 2, &result));
  fathom_function_free(add);
}
BENCHMARK(CCall);

}  // namespace
}  // namespace fathom

BENCHMARK_MAIN();
