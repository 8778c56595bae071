#include "runtime/jdk/natives/signals.h"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <mutex>
#include <thread>

#include "runtime/classes/java_call.h"
#include "runtime/flags.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/jni/functions.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/thread_dump.h"
#include "runtime/jdk/vm_state.h"

namespace fathom::vm {
namespace {

using Handler = void (*)(int);

// What jdk.internal.misc.Signal passes and expects, besides SIG_DFL and SIG_IGN.
constexpr intptr_t kJavaHandler = 2;
constexpr intptr_t kRefused = -1;

// A handler only counts its signal, and the dispatcher thread does the rest.
std::atomic<int> pending_counts[NSIG];
sem_t pending_total;

void RecordSignal(int signal) {
  ++pending_counts[signal];
  sem_post(&pending_total);
}

int AwaitSignal() {
  while (true) {
    for (int signal = 1; signal < NSIG; ++signal) {
      if (pending_counts[signal] == 0) continue;
      --pending_counts[signal];
      return signal;
    }
    sem_wait(&pending_total);
  }
}

void Dispatch(Thread* thread, int signal) {
  if (signal == SIGQUIT) return PrintThreadDump(thread);
  if (Class* klass = InitializedClass(thread, "jdk/internal/misc/Signal")) {
    CallStatic(thread, klass, "dispatch", "(I)V", {signal});
  }
  DescribeException(thread);
}

// Most programs get no signal, so the thread joins the VM only for its first.
void RunDispatcher() {
  Thread* thread = nullptr;
  while (true) {
    const int signal = AwaitSignal();
    if (thread == nullptr) {
      thread = AttachJavaThread("Signal Dispatcher", SystemThreadGroup(), /*is_daemon=*/true);
    }
    if (thread == nullptr) HaltVm(128 + signal);
    EnterJavaState(thread);
    Dispatch(thread, signal);
    EnterSafeState(thread);
  }
}

Handler HandlerOf(int signal) {
  struct sigaction action = {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

Handler SetHandler(int signal, Handler handler) {
  static std::once_flag started;
  if (handler == RecordSignal) {
    std::call_once(started, [] {
      sem_init(&pending_total, 0, 0);
      std::thread(RunDispatcher).detach();
    });
  }
  struct sigaction action = {};
  struct sigaction previous = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  return sigaction(signal, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

bool IsTerminationRequest(int signal) { return signal == SIGHUP || signal == SIGINT || signal == SIGTERM; }
bool LeavesSignalsAlone() { return flags.reduce_signal_usage || vm_state().is_for_tool; }

intptr_t RegisterSignal(int signal, intptr_t handler) {
  if (signal == SIGFPE || signal == SIGILL || signal == SIGSEGV || signal == SIGBUS || signal == SIGQUIT) {
    return kRefused;
  }
  if (IsTerminationRequest(signal)) {
    if (LeavesSignalsAlone()) return kRefused;
    // Under nohup, say, it stays ignored.
    if (HandlerOf(signal) == SIG_IGN) return reinterpret_cast<intptr_t>(SIG_IGN);
  }
  const Handler previous =
      SetHandler(signal, handler == kJavaHandler ? RecordSignal : reinterpret_cast<Handler>(handler));
  return previous == RecordSignal ? kJavaHandler : reinterpret_cast<intptr_t>(previous);
}

bool RaiseSignal(int signal) {
  if (IsTerminationRequest(signal) && (LeavesSignalsAlone() || HandlerOf(signal) == SIG_IGN)) return false;
  return raise(signal) == 0;
}

// `name` lacks the SIG.
int FindSignal(const char* name) {
  for (int signal = 1; signal < NSIG; ++signal) {
    const char* abbreviation = sigabbrev_np(signal);
    if (abbreviation != nullptr && std::strcmp(abbreviation, name) == 0) return signal;
  }
  return std::strcmp(name, "IO") == 0 ? SIGIO : -1;
}

}  // namespace

void DisarmIoSignals() {
  // A child process would inherit SIG_IGN, but not a handler.
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (HandlerOf(signal) == SIG_DFL) SetHandler(signal, [](int) {});
  }
}

void DumpThreadsOnQuit() {
  if (!LeavesSignalsAlone()) SetHandler(SIGQUIT, RecordSignal);
}

std::span<const Native> SignalNatives() {
  static const Native kNatives[] = {
      ExportPlain("JVM_RegisterSignal", RegisterSignal),
      ExportPlain("JVM_RaiseSignal", RaiseSignal),
      ExportPlain("JVM_FindSignal", FindSignal),
  };
  return kNatives;
}

}  // namespace fathom::vm
