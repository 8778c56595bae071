// The way into compiled code on the bare host. It is inline, so that a caller whose types are known passes
// its arguments in the registers where the code wants them.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "compiler/host/runtime_call.h"
#include "runtime/bare/call_frame.h"
#include "runtime/bare/value.h"

namespace fathom::bare {

class BareHost;
class ExceptionPool;
struct ThrowableObject;

// All that a call needs of a function, in one place.
struct Entry {
  bool has_avx512;
  const void* code;
  const BareHost* host;
  // By JavaKind.
  uint32_t array_classes[static_cast<int>(JavaKind::kReference)];
};

// What r15 points to.
struct Thread {
  // Null between calls.
  const Entry* entry;
  const uint64_t* stack_arguments;
  uint64_t stack_argument_count;
  // Compiled code's frames lie between these.
  uintptr_t stack_top;
  uintptr_t stack_limit;
  // How far the thread's own stack reaches above the limit.
  size_t stack_room;
  ThrowableObject* pending_exception;
  // Made when the first is thrown.
  ExceptionPool* exceptions;
  uint64_t runtime_arguments[host::kMaxRuntimeArguments];
  const uint8_t* stubs[host::kRuntimeCallCount];
};

// As compiled code leaves them, in rax and xmm0.
struct ResultRegisters {
  // `kind` is a primitive's.
  Value As(JavaKind kind) const {
    Value result;
    result.kind = kind;
    result.bits =
        kind == JavaKind::kFloat || kind == JavaKind::kDouble ? std::bit_cast<uint64_t>(floating) : integer;
    if (SlotCount(kind) == 1) result.bits = static_cast<uint32_t>(result.bits);
    return result;
  }

  uint64_t integer;
  double floating;
};

// It is all zero until the thread's first call. This model spares a shared library a function call for each
// use.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Thread own_thread;

// For a call that cannot use that one: the first, one on a coroutine's stack, or one from a signal handler
// that interrupts another. `spare` lies on the stack.
void PrepareSpare(Thread& spare);
// Ends a call that made exceptions, and yields the one that it ended with, or null.
std::unique_ptr<Exception> TakeException(Thread& thread);

// Saves C's registers around the call.
extern "C" ResultRegisters FathomBareEnter(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, double,
                                           double, double, double, double, double, double, double,
                                           Thread* thread);

// Runs the code on the calling thread. Yields the exception that it ended with, or null.
[[gnu::always_inline]] inline std::unique_ptr<Exception> Enter(const Entry& entry, const CallFrame& frame,
                                                               ResultRegisters& result) {
  Thread spare;
  Thread* thread = &own_thread;
  const auto here = reinterpret_cast<uintptr_t>(&spare);
  if (here - thread->stack_limit >= thread->stack_room || thread->entry != nullptr) [[unlikely]] {
    PrepareSpare(spare);
    thread = &spare;
  }
  thread->entry = &entry;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thread->stack_top = here;
  thread->stack_arguments = frame.stack;
  thread->stack_argument_count = frame.stack_count;
  const uint64_t* i = frame.integers;
  const double* f = frame.floats;
  result = FathomBareEnter(i[0], i[1], i[2], i[3], i[4], i[5], f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7],
                           thread);
  if (thread->exceptions != nullptr) [[unlikely]]
    return TakeException(*thread);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thread->entry = nullptr;
  return nullptr;
}

}  // namespace fathom::bare
