#include "runtime/threads/faults.h"

#include <ucontext.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdint>

#include "compiler/host/layout.h"
#include "runtime/classes/exceptions.h"
#include "runtime/threads/async_requests.h"
#include "runtime/threads/crash_report.h"
#include "runtime/threads/signal_context.h"
#include "runtime/tiering/code_cache.h"

namespace fathom::vm {
namespace {

constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};

struct sigaction previous_actions[NSIG];

// Set within AccessMappedMemory.
[[gnu::tls_model("initial-exec")]] constinit thread_local sigjmp_buf* way_out = nullptr;

bool ResumeAfterNullCheck(const siginfo_t& info, SignalContext context) {
  if (info.si_code <= 0 || reinterpret_cast<uintptr_t>(info.si_addr) >= host::kNullPageSize) return false;
  const CompiledMethod* code = CodeCache::Find(context.pc());
  const uint8_t* continuation = code == nullptr ? nullptr : code->NullContinuation(context.pc());
  if (continuation != nullptr) context.JumpTo(continuation);
  return continuation != nullptr;
}

// Compiled code has no state to throw from at an access. So it goes on with a zero, and throws at its next
// poll.
bool ResumeAfterMissingPage(const siginfo_t& info, SignalContext context) {
  Thread* thread = Thread::Current();
  if (info.si_code != BUS_ADRERR || thread == nullptr || thread->state != Thread::State::kJava) return false;
  if (way_out != nullptr) siglongjmp(*way_out, 1);
  if (CodeCache::Find(static_cast<const uint8_t*>(info.si_addr)) != nullptr) return false;
  const bool goes_on =
      CodeCache::Find(context.pc()) != nullptr ? context.SkipInstruction() : context.ReturnToCompiledCode();
  if (goes_on) NoteMemoryFault(thread);
  return goes_on;
}

void HandleFault(int signal, siginfo_t* info, void* raw_context) {
  const SignalContext context(static_cast<ucontext_t*>(raw_context));
  if (signal == SIGSEGV && ResumeAfterNullCheck(*info, context)) return;
  if (signal == SIGBUS && ResumeAfterMissingPage(*info, context)) return;
  const struct sigaction& previous = previous_actions[signal];
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) ReportCrash(*info, context);
  if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, info, raw_context);
  } else {
    previous.sa_handler(signal);
  }
}

}  // namespace

void InstallFaultHandlers() {
  struct sigaction action = {};
  action.sa_sigaction = HandleFault;
  // No signal is blocked in the handler, so a jump out of it has no mask to restore.
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_NODEFER;
  for (const int signal : kSignals) sigaction(signal, &action, &previous_actions[signal]);
}

void UseSignalStack(std::span<char> stack) {
  stack_t present;
  if (sigaltstack(nullptr, &present) != 0 || (present.ss_flags & SS_DISABLE) == 0) return;
  const stack_t own = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  sigaltstack(&own, nullptr);
}

void LeaveSignalStack(std::span<char> stack) {
  stack_t present;
  if (sigaltstack(nullptr, &present) != 0 || present.ss_sp != stack.data()) return;
  const stack_t none = {.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
  sigaltstack(&none, nullptr);
}

void AccessMappedMemory(Thread* thread, absl::FunctionRef<void()> access) {
  sigjmp_buf here;
  if (sigsetjmp(here, /*savemask=*/0) != 0) {
    way_out = nullptr;
    Throw(thread, kInternalError, "a fault occurred in an unsafe memory access operation");
    return;
  }
  way_out = &here;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  access();
  std::atomic_signal_fence(std::memory_order_seq_cst);
  way_out = nullptr;
}

}  // namespace fathom::vm
