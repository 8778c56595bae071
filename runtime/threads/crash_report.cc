// None of this is async-signal-safe, but the process is lost anyway. What is least likely to fail is printed
// first, and a second fault just ends the process.
#include "runtime/threads/crash_report.h"

#include <execinfo.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "absl/strings/str_format.h"
#include "runtime/classes/class.h"
#include "runtime/threads/faults.h"
#include "runtime/threads/frames.h"
#include "runtime/threads/stack_walk.h"
#include "runtime/tiering/code_cache.h"

namespace fathom::vm {
namespace {

constexpr int kMaxFrames = 40;
constexpr unsigned kSecondsToReport = 10;

[[noreturn]] void Abort() {
  std::signal(SIGABRT, SIG_DFL);
  std::abort();
}

// Returns only to the first thread that crashes, and only once.
void BeginReport() {
  static std::atomic<pid_t> reporter = 0;
  if (pid_t first = 0; !reporter.compare_exchange_strong(first, gettid())) {
    if (first != gettid()) sleep(kSecondsToReport);
    Abort();
  }
  // The crash may have left a lock held that the report needs.
  std::signal(SIGALRM, [](int) { Abort(); });
  alarm(kSecondsToReport);
}

void PrintThread() {
  char name[16] = "";
  pthread_getname_np(pthread_self(), name, sizeof(name));
  absl::FPrintF(stderr, "Thread %d \"%s\"\n", gettid(), name);
}

void PrintRegisters(SignalContext context) {
  constexpr const char* kNames[] = {"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                                    "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp"};
  for (int i = 0; const char* name : kNames) {
    absl::FPrintF(stderr, "%4s=%016x%s", name, context[i], i % 4 == 3 ? "\n" : "");
    ++i;
  }
}

// From the frame that runs `pc`, if there is one, which leaves out the handler's own.
void PrintNativeFrames(const void* pc) {
  std::fputs("Native frames:\n", stderr);
  void* addresses[kMaxFrames];
  void** const end = addresses + backtrace(addresses, kMaxFrames);
  void** first = std::find(addresses, end, pc);
  if (first == end) first = addresses;
  backtrace_symbols_fd(first, static_cast<int>(end - first), STDERR_FILENO);
}

void PrintMethod(const Method& method, absl::string_view place) {
  absl::FPrintF(stderr, "  %s.%s%s %s\n", method.holder->name, method.name, method.descriptor, place);
}

void PrintCallers(Thread* thread) {
  int count = 0;
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    const Method& method = *frame.method;
    const int line = method.code == nullptr ? -1 : method.code->LineAt(frame.bci);
    PrintMethod(method, method.is_native ? "native"
                        : line < 0       ? absl::StrFormat("@ %d", frame.bci)
                                         : absl::StrFormat("@ %d, line %d", frame.bci, line));
    return ++count < kMaxFrames;
  });
}

// The code is at no Site, so neither its bytecode nor what was inlined there is known. Its callers can be
// found if the frame is complete, as it is but for the first and last instructions.
void PrintFromCompiledCode(Thread* thread, const CompiledMethod& code, SignalContext context) {
  PrintMethod(*code.method(), absl::StrFormat("compiled at level %d, + 0x%x", static_cast<int>(code.tier()),
                                              context.pc() - code.entry()));
  const LinkedExit exit(
      thread, reinterpret_cast<const uint8_t**>(context[REG_RSP] + code.tables().frame_size), nullptr);
  PrintCallers(thread);
}

}  // namespace

void ReportCrash(const siginfo_t& info, SignalContext context) {
  BeginReport();
  absl::FPrintF(stderr, "fathom: crashed: %s at pc %p", strsignal(info.si_signo),
                static_cast<const void*>(context.pc()));
  // A signal that was sent has no address.
  if (info.si_code > 0) absl::FPrintF(stderr, ", address %p", info.si_addr);
  std::fputs("\n", stderr);
  PrintThread();
  PrintRegisters(context);
  PrintNativeFrames(context.pc());
  if (Thread* thread = Thread::Current()) {
    std::fputs("Java frames:\n", stderr);
    if (CodeCache::Find(context.pc()) != nullptr || context.ReturnToCompiledCode()) {
      PrintFromCompiledCode(thread, *CodeCache::Find(context.pc()), context);
    } else {
      PrintCallers(thread);
    }
  }
  Abort();
}

void Fatal(absl::string_view reason) {
  absl::FPrintF(stderr, "fathom: fatal error: %s\n", reason);
  BeginReport();
  PrintThread();
  PrintNativeFrames(nullptr);
  if (Thread* thread = Thread::Current()) {
    std::fputs("Java frames:\n", stderr);
    PrintCallers(thread);
  }
  Abort();
}

}  // namespace fathom::vm
