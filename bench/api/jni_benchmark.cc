// What calls cost through JNI, in both directions, on the libjvm.so that the argument names.

#include <dlfcn.h>
#include <jni.h>

#include <cstdio>

#include "benchmark/benchmark.h"

namespace {

constexpr int kBatch = 1000;

JNIEnv* env;
jclass calls;

void IntoJava(benchmark::State& state) {
  jmethodID add = env->GetStaticMethodID(calls, "add", "(II)I");
  for (auto _ : state) benchmark::DoNotOptimize(env->CallStaticIntMethod(calls, add, 1, 2));
}
BENCHMARK(IntoJava);

void OutOfJava(benchmark::State& state) {
  const JNINativeMethod row = {
      const_cast<char*>("addNatively"), const_cast<char*>("(II)I"),
      reinterpret_cast<void*>(+[](JNIEnv*, jclass, jint a, jint b) { return a ^ b; })};
  env->RegisterNatives(calls, &row, 1);
  jmethodID loop = env->GetStaticMethodID(calls, "callNative", "(I)I");
  while (state.KeepRunningBatch(kBatch)) {
    benchmark::DoNotOptimize(env->CallStaticIntMethod(calls, loop, kBatch));
  }
}
BENCHMARK(OutOfJava);

void ArrayRegion(benchmark::State& state) {
  jintArray array = env->NewIntArray(8);
  jint values[8];
  for (auto _ : state) env->GetIntArrayRegion(array, 0, 8, values);
}
BENCHMARK(ArrayRegion);

void NewString(benchmark::State& state) {
  for (auto _ : state) env->DeleteLocalRef(env->NewStringUTF("a short string"));
}
BENCHMARK(NewString);

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  void* library = dlopen(argc > 1 ? argv[1] : "runtime/libjvm.so", RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) {
    std::fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  const auto create = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(dlsym(library, "JNI_CreateJavaVM"));
  JavaVMOption option = {const_cast<char*>("-Djava.class.path=bench/api"), nullptr};
  JavaVMInitArgs arguments = {JNI_VERSION_10, 1, &option, JNI_FALSE};
  JavaVM* vm = nullptr;
  if (create(&vm, reinterpret_cast<void**>(&env), &arguments) != JNI_OK) return 1;
  calls = env->FindClass("Calls");
  if (calls == nullptr) {
    env->ExceptionDescribe();
    return 1;
  }
  benchmark::RunSpecifiedBenchmarks();
  return vm->DestroyJavaVM();
}
