// The way into compiled code on the bare host. It is inline, so that a caller whose types are known passes
// its arguments in the registers where the code wants them.
#pragma once

#include <array>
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
  std::array<const uint8_t*, host::kRuntimeCallCount> stubs;
  // By JavaKind.
  uint32_t array_classes[static_cast<int>(JavaKind::kReference)];
};

// What r15 points to. Each call has its own, so calls may nest, even from a signal handler.
struct Thread {
  const Entry* entry;
  const uint64_t* stack_arguments;
  uint64_t stack_argument_count;
  uintptr_t stack_limit;
  ThrowableObject* pending_exception;
  // Made when the first is thrown.
  ExceptionPool* exceptions;
  uint64_t runtime_arguments[host::kMaxRuntimeArguments];
  std::array<const uint8_t*, host::kRuntimeCallCount> stubs;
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

// The calling thread's own stack. Both are zero until its first call.
struct StackBounds {
  uintptr_t limit;
  size_t size_above_limit;
};
// This model spares a shared library a function call for each use.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local StackBounds stack_bounds;

uintptr_t FindStackLimit(uintptr_t stack_pointer);
// Frees the call's exceptions, and yields the one that it ended with, or null.
std::unique_ptr<Exception> TakeException(Thread& thread);

// Saves C's registers around the call.
extern "C" ResultRegisters FathomBareEnter(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, double,
                                           double, double, double, double, double, double, double,
                                           Thread* thread);

// Runs the code on the calling thread. Yields the exception that it ended with, or null.
[[gnu::always_inline]] inline std::unique_ptr<Exception> Enter(const Entry& entry, const CallFrame& frame,
                                                               ResultRegisters& result) {
  Thread thread;
  const auto here = reinterpret_cast<uintptr_t>(&thread);
  const StackBounds bounds = stack_bounds;
  thread.stack_limit = bounds.limit;
  if (here - bounds.limit >= bounds.size_above_limit) [[unlikely]]
    thread.stack_limit = FindStackLimit(here);
  thread.entry = &entry;
  thread.stack_arguments = frame.stack;
  thread.stack_argument_count = frame.stack_count;
  thread.pending_exception = nullptr;
  thread.exceptions = nullptr;
  thread.stubs = entry.stubs;
  const uint64_t* i = frame.integers;
  const double* f = frame.floats;
  result = FathomBareEnter(i[0], i[1], i[2], i[3], i[4], i[5], f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7],
                           &thread);
  if (thread.exceptions == nullptr) [[likely]]
    return nullptr;
  return TakeException(thread);
}

}  // namespace fathom::bare
