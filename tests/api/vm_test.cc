#include "fathom/vm.h"

#include <jni.h>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "fathom/c_vm.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace fathom {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const Vm& TheVm() {
  static const Vm& vm = *[] {
    EXPECT_TRUE(absl::IsInvalidArgument(Vm::Create({.options = {"-bogus"}}).status()));
    EXPECT_TRUE(absl::IsNotFound(Vm::Create({.jdk = "/no/jdk"}).status()));
    auto* created = new Vm(Vm::Create({.options = {"-Xmn1m"}}).value());
    EXPECT_TRUE(created->AddToClassPath("tests/api/embedded.jar").ok());
    return created;
  }();
  return vm;
}

template <typename Signature>
JavaMethod<Signature> Find(absl::string_view name) {
  return TheVm().Find<Signature>(name).value();
}

template <typename Signature>
std::string FindError(absl::string_view name) {
  return std::string(TheVm().Find<Signature>(name).status().message());
}

// It comes first, since a process that has a VM cannot usefully fork.
TEST(VmDeathTest, TheCInterfaceFromStartToEnd) {
  const auto run = [] {
    const char* const option = "-Djava.class.path=tests/api/embedded.jar";
    FathomVm* vm = nullptr;
    FathomMethod* sum = nullptr;
    FathomVmValue array;
    FathomVmValue result;
    const int32_t values[] = {1, 2, 39};
    const FathomNative add_up = [](void*, const FathomVmValue* arguments, FathomVmValue* total) {
      int32_t read[3] = {};
      FathomError* error = fathom_array_read(arguments[0].object, 'I', 0, 3, read);
      total->i = read[0] + read[1] + read[2];
      return error;
    };
    if (fathom_vm_create(nullptr, &option, 1, &vm) || fathom_vm_find(vm, "Embedded::sum", &sum) ||
        fathom_vm_bind(vm, sum, add_up, nullptr) || fathom_array_new('I', 3, values, &array.object) ||
        fathom_method_call(sum, &array, 1, &result) || !fathom_method_call(sum, &array, 0, nullptr)) {
      return 1;
    }
    fathom_vm_free(vm);
    if (fathom_method_call(sum, &array, 1, nullptr) == nullptr) return 2;
    fathom_object_free(array.object);
    return result.i;
  };
  EXPECT_EXIT(std::exit(run()), ::testing::ExitedWithCode(42), "");
}

TEST(Vm, IsTheOnlyOne) {
  TheVm();
  EXPECT_TRUE(absl::IsAlreadyExists(Vm::Create({}).status()));
}

TEST(Vm, TheSignaturePicksTheOverload) {
  EXPECT_EQ(Find<double(double)>("Embedded::twice")(1.25).value(), 2.5);
  EXPECT_EQ(Find<std::string(std::string)>("Embedded::twice")("é😀").value(), "é😀é😀");
  EXPECT_EQ(Find<int8_t(int8_t)>("Embedded::negate")(-5).value(), 5);
}

TEST(Vm, SaysWhatIsWrongWithAName) {
  EXPECT_THAT(FindError<void()>("Absent::f"), HasSubstr("NoClassDefFoundError: Absent"));
  EXPECT_THAT(FindError<void()>("Embedded::twise"), HasSubstr("did you mean twice"));
  EXPECT_THAT(FindError<void()>("Embedded::twice"), HasSubstr("twice(D)D"));
  EXPECT_THAT(FindError<Object(Object, Object)>("java.lang.StringBuilder::append"), HasSubstr("ambiguous"));
}

TEST(Vm, ExceptionsAreStatuses) {
  const absl::Status status = Find<int32_t(int32_t, int32_t)>("Embedded::divide")(1, 0).status();
  EXPECT_EQ(status.message(), "java.lang.ArithmeticException: / by zero");
  EXPECT_EQ(ThrownClass(Find<std::string()>("Embedded::nothing")().status()),
            "java.lang.NullPointerException");
}

TEST(Vm, ObjectsSurviveCollections) {
  const Object list = Find<Object()>("java.util.ArrayList::new")().value();
  const auto add = Find<bool(Object, Object)>("java.util.List::add");
  const Object text = Object::NewString("text").value();
  EXPECT_TRUE(add(list, text).value());
  EXPECT_TRUE(Find<void()>("java.lang.System::gc")().ok());
  EXPECT_EQ(list.ToString().value(), "[text]");
  EXPECT_TRUE(Find<Object(Object, int32_t)>("java.util.List::get")(list, 0)->IsSame(text));
  EXPECT_EQ(add(text, list).status().message(), "a java.lang.String is not a java.util.List");
  EXPECT_EQ(ThrownClass(add(Object(), text).status()), "java.lang.NullPointerException");
}

TEST(Vm, Arrays) {
  const auto reversed = Find<Array<int32_t>(Array<int32_t>)>("Embedded::reversed");
  std::vector<int32_t> values = {1, 2, 3};
  const Array<int32_t> array = Array<int32_t>::New(values).value();
  EXPECT_TRUE(array.Write(0, std::vector{7}).ok());
  EXPECT_TRUE(reversed(array)->Read(0, values).ok());
  EXPECT_THAT(values, ElementsAre(3, 2, 7));
  EXPECT_TRUE(absl::IsOutOfRange(array.Read(1, values)));
  EXPECT_TRUE(absl::IsInvalidArgument(Array<double>(array).Write(0, std::vector{1.0})));
}

TEST(Vm, BoundNativesCallBackAndThrow) {
  const auto describe = [](const Object& object, float weight) -> absl::StatusOr<std::string> {
    if (object.is_null()) return ThrownError("java.lang.IllegalStateException", "nothing");
    return absl::StrCat(object.ToString().value(), " weighs ", weight);
  };
  EXPECT_TRUE(TheVm().Bind<std::string(Object, float)>("Embedded::describe", describe).ok());
  EXPECT_EQ(Find<std::string(int32_t)>("Embedded::describeAll")(20000).value(), "19999 weighs 0.5, nothing");
  EXPECT_FALSE(TheVm().Bind<std::string()>("Embedded::nothing", [] { return ""; }).ok());
}

TEST(Vm, ABoundNativeMayUseJni) {
  const auto measure = []() -> int32_t {
    JavaVM* vm = nullptr;
    JNIEnv* env = nullptr;
    JNI_GetCreatedJavaVMs(&vm, 1, nullptr);
    vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10);
    return env->GetStringLength(env->NewStringUTF("seven"));
  };
  EXPECT_TRUE(TheVm().Bind<int32_t()>("Embedded::measureThroughJni", measure).ok());
  EXPECT_EQ(Find<int32_t()>("Embedded::measureOnAnotherThread")().value(), 5);
}

TEST(Vm, ManyThreadsCall) {
  const auto add = Find<int64_t(int32_t)>("Embedded::add");
  const auto twice = Find<std::string(std::string)>("Embedded::twice");
  const auto count_threads = Find<int32_t()>("java.lang.Thread::activeCount");
  const int32_t threads_before = count_threads().value();
  std::vector<std::thread> threads(8);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int i = 0; i < 5000; ++i) ASSERT_TRUE(add(static_cast<int32_t>(twice("ab")->size())).ok());
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(add(0).value(), 8 * 5000 * 4);
  EXPECT_EQ(count_threads().value(), threads_before);
}

}  // namespace
}  // namespace fathom
