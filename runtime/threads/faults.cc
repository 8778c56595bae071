#include "runtime/threads/faults.h"

#include <execinfo.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "absl/strings/str_format.h"
#include "compiler/host/layout.h"
#include "runtime/classes/class.h"
#include "runtime/threads/frames.h"
#include "runtime/threads/stack_walk.h"
#include "runtime/tiering/code_cache.h"

namespace fathom::vm {
namespace {

constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};
constexpr int kMaxFrames = 40;

struct sigaction previous_actions[NSIG];
std::atomic<bool> is_crashing = false;

void PrintFrame(const JavaFrame& frame) {
  absl::FPrintF(stderr, "  %s.%s%s @ %d\n", frame.method->holder->name, frame.method->name,
                frame.method->descriptor, frame.bci);
}

void PrintStacks() {
  std::fputs("Native frames:\n", stderr);
  void* addresses[kMaxFrames];
  backtrace_symbols_fd(addresses, backtrace(addresses, kMaxFrames), STDERR_FILENO);
  Thread* thread = Thread::Current();
  if (thread == nullptr) return;
  std::fputs("Java frames:\n", stderr);
  int count = 0;
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    PrintFrame(frame);
    return ++count < kMaxFrames;
  });
}

void PrintRegisters(const greg_t* registers) {
  constexpr const char* kNames[] = {"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                                    "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp"};
  for (int i = 0; const char* name : kNames) {
    absl::FPrintF(stderr, "%4s=%016x%s", name, registers[i], i % 4 == 3 ? "\n" : "");
    ++i;
  }
}

[[noreturn]] void Abort() {
  std::signal(SIGABRT, SIG_DFL);
  std::abort();
}

// This is not async-signal-safe, but the process is lost anyway. A second fault just ends it.
[[noreturn]] void ReportCrash(int signal, const siginfo_t& info, const greg_t* registers) {
  if (is_crashing.exchange(true)) Abort();
  const auto* pc = reinterpret_cast<const uint8_t*>(registers[REG_RIP]);
  absl::FPrintF(stderr, "fathom: crashed: %s at pc %p, address %p\n", strsignal(signal),
                static_cast<const void*>(pc), info.si_addr);
  PrintRegisters(registers);
  const CompiledMethod* code = CodeCache::Find(pc);
  ExitFrame exit;
  if (Thread* thread = Thread::Current(); code != nullptr && thread != nullptr) {
    absl::FPrintF(stderr, "In compiled code: %s + 0x%x\n", code->Name(), pc - code->entry());
    // Its callers can be found if the frame is complete, as it is but for the first and last instructions.
    exit.previous = std::exchange(thread->top_frame, &exit);
    exit.return_slot = reinterpret_cast<const uint8_t**>(registers[REG_RSP] + code->tables().frame_size);
  }
  PrintStacks();
  Abort();
}

bool ResumeAfterNullCheck(const siginfo_t& info, greg_t& pc) {
  if (info.si_code <= 0 || reinterpret_cast<uintptr_t>(info.si_addr) >= host::kNullPageSize) return false;
  const auto* address = reinterpret_cast<const uint8_t*>(pc);
  const CompiledMethod* code = CodeCache::Find(address);
  const uint8_t* continuation = code == nullptr ? nullptr : code->NullContinuation(address);
  if (continuation != nullptr) pc = reinterpret_cast<greg_t>(continuation);
  return continuation != nullptr;
}

void HandleFault(int signal, siginfo_t* info, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  if (signal == SIGSEGV && ResumeAfterNullCheck(*info, registers[REG_RIP])) return;
  const struct sigaction& previous = previous_actions[signal];
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) ReportCrash(signal, *info, registers);
  if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, info, context);
  } else {
    previous.sa_handler(signal);
  }
}

}  // namespace

void InstallFaultHandlers() {
  struct sigaction action = {};
  action.sa_sigaction = HandleFault;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_NODEFER;
  for (const int signal : kSignals) sigaction(signal, &action, &previous_actions[signal]);
}

void Fatal(absl::string_view reason) {
  absl::FPrintF(stderr, "fathom: fatal error: %s\n", reason);
  if (!is_crashing.exchange(true)) PrintStacks();
  Abort();
}

}  // namespace fathom::vm
