#include "runtime/jdk/jni/invocation.h"

#include <dlfcn.h>

#include <cstdio>
#include <string>

#include "absl/strings/strip.h"
#include "runtime/jdk/jni/functions.h"
#include "runtime/jdk/vm_state.h"

namespace fathom::vm {
namespace {

template <bool kIsDaemon>
jint Attach(JavaVM*, void** env, void* raw_arguments) {
  *env = nullptr;
  if (!IsVmRunning()) return JNI_ERR;
  Thread* thread = Thread::Current();
  if (thread == nullptr) {
    const auto* arguments = static_cast<const JavaVMAttachArgs*>(raw_arguments);
    thread = arguments != nullptr && IsSupportedJniVersion(arguments->version)
                 ? AttachJavaThread(absl::NullSafeStringView(arguments->name), HandleOf(arguments->group),
                                    kIsDaemon)
                 : AttachJavaThread({}, {}, kIsDaemon);
    if (thread == nullptr) return JNI_ENOMEM;
    EnterSafeState(thread);
  }
  *env = EnvOf(thread);
  return JNI_OK;
}

jint Detach(JavaVM*) {
  Thread* thread = Thread::Current();
  // A library may detach a thread as it ends, and the thread that ended the VM must not wait for itself.
  if (thread == nullptr || HasVmEnded()) return JNI_OK;
  if (thread->top_frame != nullptr) return JNI_ERR;
  EnterJavaState(thread);
  DetachJavaThread(thread);
  return JNI_OK;
}

jint GetEnv(JavaVM*, void** env, jint version) {
  *env = nullptr;
  if (Thread::Current() == nullptr || HasVmEnded()) return JNI_EDETACHED;
  if (!IsSupportedJniVersion(version)) return JNI_EVERSION;
  *env = EnvOf(Thread::Current());
  return JNI_OK;
}

jint Destroy(JavaVM*) {
  if (!IsVmRunning()) return JNI_ERR;
  DestroyVm();
  return JNI_OK;
}

// The stock launcher passes no java.home, but its own library lies in that JDK.
std::string HomeOfLauncher() {
  Dl_info library;
  const void* symbol = dlsym(RTLD_DEFAULT, "JLI_Launch");
  if (symbol == nullptr || dladdr(symbol, &library) == 0) return "";
  return std::string(absl::StripSuffix(library.dli_fname, "libjli.so")) + "..";
}

VmConfig ConfigOf(const JavaVMInitArgs& arguments) {
  VmConfig config;
  config.jdk_home = HomeOfLauncher();
  config.ignore_unrecognized_options = arguments.ignoreUnrecognized != JNI_FALSE;
  for (const JavaVMOption& option : std::span(arguments.options, arguments.nOptions)) {
    absl::string_view text = option.optionString;
    if (text == "exit") {
      config.on_exit = reinterpret_cast<void (*)(int)>(option.extraInfo);
    } else if (absl::ConsumePrefix(&text, "-Djava.home=")) {
      config.jdk_home = std::string(text);
    } else if (text != "vfprintf" && text != "abort") {
      config.options.emplace_back(text);
    }
  }
  return config;
}

}  // namespace

JavaVM* TheJavaVm() {
  static constexpr JNIInvokeInterface_ kFunctions = {
      .reserved0 = nullptr,
      .reserved1 = nullptr,
      .reserved2 = nullptr,
      .DestroyJavaVM = Destroy,
      .AttachCurrentThread = Attach<false>,
      .DetachCurrentThread = Detach,
      .GetEnv = GetEnv,
      .AttachCurrentThreadAsDaemon = Attach<true>,
  };
  static JavaVM vm = {&kFunctions};
  return &vm;
}

std::span<const Native> JavaVmNatives() {
  static const Native kNatives[] = {
      ExportPlain("JNI_CreateJavaVM", JNI_CreateJavaVM),
      ExportPlain("JNI_GetCreatedJavaVMs", JNI_GetCreatedJavaVMs),
      ExportPlain("JNI_GetDefaultJavaVMInitArgs", JNI_GetDefaultJavaVMInitArgs),
  };
  return kNatives;
}

}  // namespace fathom::vm

jint JNI_CreateJavaVM(JavaVM** vm, void** env, void* raw_arguments) {
  using namespace fathom::vm;  // NOLINT(google-build-using-namespace)
  *vm = nullptr;
  *env = nullptr;
  const auto& arguments = *static_cast<const JavaVMInitArgs*>(raw_arguments);
  if (!IsSupportedJniVersion(arguments.version) || arguments.version == JNI_VERSION_1_1) return JNI_EVERSION;
  const absl::Status status = CreateVm(ConfigOf(arguments));
  if (absl::IsAlreadyExists(status)) return JNI_EEXIST;
  if (!status.ok()) {
    // JNI has no other way to tell the cause.
    std::fprintf(stderr, "fathom: %s\n", std::string(status.message()).c_str());
    return absl::IsInvalidArgument(status) ? JNI_EINVAL : JNI_ERR;
  }
  *vm = TheJavaVm();
  *env = EnvOf(Thread::Current());
  EnterSafeState(Thread::Current());
  return JNI_OK;
}

jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  const bool is_running = fathom::vm::IsVmRunning();
  if (is_running && capacity > 0) vms[0] = fathom::vm::TheJavaVm();
  if (count != nullptr) *count = is_running ? 1 : 0;
  return JNI_OK;
}

jint JNI_GetDefaultJavaVMInitArgs(void* raw_arguments) {
  const jint version = static_cast<const JavaVMInitArgs*>(raw_arguments)->version;
  return fathom::vm::IsSupportedJniVersion(version) && version != JNI_VERSION_1_1 ? JNI_OK : JNI_EVERSION;
}
