// What a call costs through the embedded VM's C++ and C interfaces.

#include <cstdint>

#include "benchmark/benchmark.h"
#include "fathom/c_vm.h"
#include "fathom/vm.h"

namespace fathom {
namespace {

constexpr int kBatch = 1000;

void CppCall(benchmark::State& state, const Vm* vm) {
  const auto add = vm->Find<int32_t(int32_t, int32_t)>("Calls::add").value();
  for (auto _ : state) benchmark::DoNotOptimize(*add(1, 2));
}

void CallOfBoundNative(benchmark::State& state, const Vm* vm) {
  vm->Bind<int32_t(int32_t, int32_t)>("Calls::addNatively", [](int32_t a, int32_t b) {
      return a ^ b;
    }).IgnoreError();
  const auto loop = vm->Find<int32_t(int32_t)>("Calls::callNative").value();
  while (state.KeepRunningBatch(kBatch)) benchmark::DoNotOptimize(loop(kBatch).value());
}

void CCall(benchmark::State& state, FathomVm* vm) {
  FathomMethod* add = nullptr;
  if (FathomError* error = fathom_vm_find(vm, "Calls::add", &add)) {
    return state.SkipWithError(fathom_error_message(error));
  }
  const FathomVmValue arguments[] = {{.i = 1}, {.i = 2}};
  FathomVmValue result;
  for (auto _ : state) benchmark::DoNotOptimize(fathom_method_call(add, arguments, 2, &result));
  fathom_method_free(add);
}

}  // namespace
}  // namespace fathom

// A process has one VM, so an argument of `c` chooses the C interface.
int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc > 1) {
    const char* const option = "-Djava.class.path=bench/api";
    FathomVm* vm = nullptr;
    if (fathom_vm_create(nullptr, &option, 1, &vm) != nullptr) return 1;
    benchmark::RegisterBenchmark("CCall", fathom::CCall, vm);
    benchmark::RunSpecifiedBenchmarks();
    fathom_vm_free(vm);
    return 0;
  }
  const fathom::Vm vm = fathom::Vm::Create({.class_path = {"bench/api"}}).value();
  benchmark::RegisterBenchmark("CppCall", fathom::CppCall, &vm);
  benchmark::RegisterBenchmark("CallOfBoundNative", fathom::CallOfBoundNative, &vm);
  benchmark::RunSpecifiedBenchmarks();
}
