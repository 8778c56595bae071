// The life of the VM: the order in which it and the JDK start, and how they end.
#include "runtime/jdk/vm.h"

#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "compiler/support/status_macros.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/flags.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/boot_class_path.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/jni/functions.h"
#include "runtime/jdk/jni/local_frame.h"
#include "runtime/jdk/natives/signals.h"
#include "runtime/jdk/vm_state.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/threads.h"
#include "runtime/tiering/profile_file.h"
#include "runtime/tiering/tiering.h"

namespace fathom::vm {
namespace {

enum class Phase { kUnborn, kBooting, kRunning, kEnded };

constexpr int32_t kNormalPriority = 5;

std::atomic<Phase> phase = Phase::kUnborn;
const VmState* state = nullptr;
void (*on_exit)(int) = nullptr;
Handle system_group;
Handle main_group;

std::vector<void (*)()>& ExitHooks() {
  static auto& hooks = *new std::vector<void (*)()>;
  return hooks;
}

// Starting.

void AddStandardProperties(VmState& vm) {
  constexpr char kSystemLibraryPath[] =
      "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:"
      "/usr/lib/jni:/lib:/usr/lib";
  const Flags& given = vm.options.flags;
  const char* user_libraries = std::getenv("LD_LIBRARY_PATH");
  auto& properties = vm.options.properties;
  properties.insert({
      {"java.class.path", ""},
      {"java.home", vm.jdk.home()},
      {"java.library.path",
       user_libraries ? absl::StrCat(user_libraries, ":", kSystemLibraryPath) : kSystemLibraryPath},
      {"java.vm.info", given.mode == Flags::Mode::kInterpreted ? "interpreted mode"
                       : given.mode == Flags::Mode::kCompiled  ? "compiled mode"
                                                               : "mixed mode"},
      {"java.vm.name", "Fathom 64-Bit Server VM"},
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", absl::StrCat(kSupportedJdkVersion)},
      {"java.vm.vendor", "Fathom"},
      {"java.vm.version", vm.jdk.version()},
      {"jdk.debug", "release"},
      {"sun.boot.library.path", vm.jdk.LibraryDirectory()},
  });
  if (given.mode != Flags::Mode::kInterpreted) {
    properties.insert({"sun.management.compiler", "Fathom Tiered Compilers"});
  }
  if (!given.boot_class_path.empty()) properties["jdk.boot.class.path.append"] = given.boot_class_path;
}

void RaiseOpenFileLimit() {
  rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

LoadingOptions MakeLoadingOptions(BootClassPath path) {
  LoadingOptions options;
  options.read_boot_class = std::move(path);
  if (vm_state().is_for_tool) options.newest_version = bytecode::kNewestVersion;
  options.enable_preview = flags.enable_preview;
  options.verify_boot_classes = flags.verify_boot_classes;
  options.verify_other_classes = flags.verify_user_classes;
  options.log_loading = flags.trace_class_loading;
  options.helpful_null_pointer_messages = flags.helpful_null_messages;
  options.max_stack_trace_depth = flags.max_stack_trace_depth == 0 ? INT32_MAX : flags.max_stack_trace_depth;
  return options;
}

// The outermost LocalFrame lasts until DetachJavaThread.
Thread* AttachWithLocalFrame(bool is_daemon) {
  Thread* thread = AttachCurrentThread(is_daemon);
  new LocalFrame(thread);
  return thread;
}

bool InitializeAll(Thread* thread, std::initializer_list<const char*> names) {
  return std::all_of(names.begin(), names.end(),
                     [&](const char* name) { return InitializedClass(thread, name) != nullptr; });
}

// Thread's constructor takes its parent to be the current thread, which is here the new one itself.
bool MakeThreadObject(Thread* thread, absl::string_view name, Handle group, bool is_daemon) {
  const Ref object = AllocateJdkObject(thread, "java/lang/Thread");
  if (!object) return false;
  object.Set<int32_t>(known_fields.thread_priority, kNormalPriority);
  BindThreadObject(thread, object);
  const Ref text = name.empty() ? nullptr : NewString(thread, name);
  if (thread->has_exception()) return false;
  Method* constructor =
      known_classes.thread->DeclaredMethod("<init>", text ? "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"
                                                          : "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V");
  CallJava(thread, constructor, {thread->object, group, text});
  thread->object.Set<bool>(known_fields.thread_daemon, is_daemon);
  return !thread->has_exception();
}

bool MakeMainThread(Thread* thread) {
  const Ref system = Construct(thread, known_classes.thread_group, "()V");
  if (!system) return false;
  system_group = NewGlobalHandle(system);
  const Ref name = NewString(thread, "main");
  const Ref group = Construct(thread, known_classes.thread_group,
                              "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
                              {nullptr, system_group, name});
  if (!group) return false;
  main_group = NewGlobalHandle(group);
  return MakeThreadObject(thread, "main", main_group, /*is_daemon=*/false);
}

// Their initializer only makes room for them. Unsafe's reads them.
bool SetUnsafeConstants(Thread* thread) {
  Class* constants = InitializedClass(thread, "jdk/internal/misc/UnsafeConstants");
  if (constants == nullptr) return false;
  SetStaticField(constants, "ADDRESS_SIZE0", int32_t{sizeof(void*)});
  SetStaticField(constants, "PAGE_SIZE", getpagesize());
  SetStaticField(constants, "UNALIGNED_ACCESS", true);
  return true;
}

bool RunPhase1(Thread* thread) {
  // Finalizer starts the Reference Handler and Finalizer threads.
  if (!InitializeAll(thread,
                     {"java/lang/String", "java/lang/System", "java/lang/Class", "java/lang/ThreadGroup"}) ||
      !MakeMainThread(thread) || !InitializeAll(thread, {"java/lang/Module"}) ||
      !SetUnsafeConstants(thread) ||
      !InitializeAll(thread, {"java/lang/reflect/Method", "java/lang/ref/Finalizer"})) {
    return false;
  }
  CallStatic(thread, known_classes.system, "initPhase1", "()V");
  if (thread->has_exception()) return false;
  FinishHeapInitialization(thread);
  // These must not fail to initialize later, for want of stack or memory.
  return !thread->has_exception() &&
         InitializeAll(thread, {"java/lang/NullPointerException", "java/lang/ClassCastException",
                                "java/lang/ArrayStoreException", "java/lang/ArithmeticException",
                                "java/lang/StackOverflowError", "java/lang/IllegalMonitorStateException",
                                "java/lang/IllegalArgumentException", "java/lang/invoke/MethodHandle",
                                "java/lang/invoke/ResolvedMethodName", "java/lang/invoke/MemberName",
                                "java/lang/invoke/MethodHandleNatives"});
}

// It runs no Java code, since that may not work yet.
absl::Status BootFailure(Thread* thread) {
  std::string text = "the JDK failed to start";
  for (Ref error = thread->TakeException(); error;) {
    absl::StrAppend(&text, ": ", error.klass()->ExternalName());
    if (const Ref message = error.GetRef(known_fields.throwable_message)) {
      absl::StrAppend(&text, ": ", TextOf(message));
    }
    const Ref cause = error.GetRef(known_fields.throwable_cause);
    error = cause == error ? nullptr : cause;
  }
  return absl::FailedPreconditionError(text);
}

absl::Status BootJdk(Thread* thread) {
  const HandleScope scope(thread);
  if (!RunPhase1(thread)) return BootFailure(thread);
  StartCompiling(thread);
  // This builds the module graph. It prints its own errors.
  const Value result =
      CallStatic(thread, known_classes.system, "initPhase2", "(ZZ)I", {/*to_stderr=*/true, false});
  if (thread->has_exception()) return BootFailure(thread);
  if (result.AsInt() != 0) return absl::AbortedError("the JDK could not resolve its modules");
  CallStatic(thread, known_classes.system, "initPhase3", "()V");
  return thread->has_exception() ? BootFailure(thread) : absl::OkStatus();
}

absl::StatusOr<const VmState*> OpenJdk(const VmConfig& config, VmOptions options) {
  VmState vm;
  vm.options = std::move(options);
  vm.is_for_tool = config.for_tool;
  vm.start_milliseconds = WallMilliseconds();
  vm.start_nanoseconds = MonotonicNanoseconds();
  ASSIGN_OR_RETURN(vm.jdk, Jdk::Find(config.jdk_home));
  ASSIGN_OR_RETURN(vm.image, ModuleImage::Open(vm.jdk));
  ASSIGN_OR_RETURN(vm.libjava, vm.jdk.OpenLibrary("java"));
  AddStandardProperties(vm);
  return new VmState(std::move(vm));
}

// Ending.

// Every other thread stays stopped, so that none runs while the process takes itself apart.
void EndVm(Thread* thread) {
  if (phase.exchange(Phase::kEnded) == Phase::kEnded) {
    // Another thread is ending it, and will end the process.
    EnterSafeState(thread);
    while (true) pause();
  }
  for (const auto hook : ExitHooks()) hook();
  ShutDownTiering(thread);
  static const StoppedWorld* const for_ever [[maybe_unused]] = new StoppedWorld(thread);
}

}  // namespace

const VmState& vm_state() { return *state; }
bool IsVmRunning() { return phase == Phase::kRunning; }
bool HasVmEnded() { return phase == Phase::kEnded; }
Handle SystemThreadGroup() { return system_group; }

absl::Status CreateVm(const VmConfig& config) {
  ASSIGN_OR_RETURN(VmOptions options, VmOptions::Parse(config));
  return CreateVm(config, std::move(options));
}

absl::Status CreateVm(const VmConfig& config, VmOptions options) {
  if (Phase expected = Phase::kUnborn; !phase.compare_exchange_strong(expected, Phase::kBooting)) {
    return absl::AlreadyExistsError("this process has already created its VM");
  }
  if (config.is_quiet) options.notices.clear();
  for (const std::string& notice : options.notices) std::fprintf(stderr, "%s\n", notice.c_str());
  const absl::StatusOr<const VmState*> opened = OpenJdk(config, std::move(options));
  if (!opened.ok()) {
    // Nothing has begun, so the caller may try again.
    phase = Phase::kUnborn;
    return opened.status();
  }
  state = *opened;
  on_exit = config.on_exit;
  flags = state->options.flags;
  ASSIGN_OR_RETURN(BootClassPath boot_class_path, BootClassPath::Open(*state));

  RaiseOpenFileLimit();
  if (!config.for_tool) DisarmIoSignals();
  RETURN_IF_ERROR(InitializeHeap());
  InitializeThreads(JniFunctions());
  RETURN_IF_ERROR(InitializeTiering());
  Thread* thread = AttachWithLocalFrame(/*is_daemon=*/false);
  RETURN_IF_ERROR(StartLoading(thread, MakeLoadingOptions(std::move(boot_class_path))));
  absl::Status status = BootJdk(thread);
  if (status.ok() && !flags.profile_file.empty()) status = ReplayProfileFile(thread, flags.profile_file);
  if (!status.ok()) {
    EndVm(thread);
    return status;
  }
  DumpThreadsOnQuit();
  phase = Phase::kRunning;
  return absl::OkStatus();
}

void DestroyVm() {
  Thread* thread = Thread::Current();
  if (thread == nullptr) thread = AttachJavaThread("DestroyJavaVM", {}, /*is_daemon=*/false);
  // With no memory for a Thread object no Java code can run, but the VM can still end.
  if (thread == nullptr) thread = AttachWithLocalFrame(/*is_daemon=*/false);
  EnterJavaState(thread);
  WaitForNonDaemonThreads(thread);
  thread->TakeException();
  if (Class* shutdown = thread->object ? InitializedClass(thread, "java/lang/Shutdown") : nullptr) {
    CallStatic(thread, shutdown, "shutdown", "()V");
  }
  thread->TakeException();
  EndVm(thread);
}

void HaltVm(int status) {
  Thread* thread = Thread::Current();
  if (thread == nullptr) thread = AttachWithLocalFrame(/*is_daemon=*/true);
  EnterJavaState(thread);
  EndVm(thread);
  if (on_exit != nullptr) on_exit(status);
  std::exit(status);
}

void AtVmExit(void (*hook)()) { ExitHooks().push_back(hook); }

Thread* AttachJavaThread(absl::string_view name, Handle group, bool is_daemon) {
  Thread* thread = AttachWithLocalFrame(is_daemon);
  if (group.is_null()) group = main_group;
  if (MakeThreadObject(thread, name, group, is_daemon)) {
    CallVirtual(thread, "add", "(Ljava/lang/Thread;)V", {group, thread->object});
  }
  if (!thread->TakeException()) return thread;
  DetachJavaThread(thread);
  return nullptr;
}

void DetachJavaThread(Thread* thread) {
  delete LocalFrame::Innermost(thread);
  DetachCurrentThread(thread);
}

}  // namespace fathom::vm
