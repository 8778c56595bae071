#include "runtime/threads/async_requests.h"

#include <cstdint>
#include <utility>

#include "runtime/classes/exceptions.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/threads.h"

namespace fathom::vm {
namespace {

// The bits of Thread::async_requests.
constexpr uint32_t kThrow = 1;
constexpr uint32_t kMemoryFault = 2;
constexpr uint32_t kSuspend = 4;

void Post(Thread* target, uint32_t request) {
  target->async_requests |= request;
  target->stack_limit = Thread::kPollRequested;
}

Ref TakeRequestedException(Thread* thread) {
  const Handle handle = std::exchange(thread->async_exception, {});
  const Ref exception = *handle;
  if (exception) DeleteGlobalHandle(handle);
  return exception;
}

// True if an exception is then waiting.
bool PauseIfRequested(Thread* thread) {
  thread->Poll();
  if (!IsCalledAway(thread)) return false;
  for (uint32_t requests; ((requests = thread->async_requests) & kSuspend) != 0;) {
    const SafeRegion safe(thread);
    FutexWait(thread->async_requests, requests);
  }
  RefreshStackLimit(thread);
  return (thread->async_requests & (kThrow | kMemoryFault)) != 0;
}

}  // namespace

// With the world stopped, the target neither ends nor reads its `async_exception`.
void RequestThrow(Thread* thread, Handle target, Handle throwable) {
  const StoppedWorld world(thread);
  Thread* victim = ThreadOf(*target);
  if (victim == nullptr) return;
  TakeRequestedException(victim);
  victim->async_exception = NewGlobalHandle(*throwable);
  Post(victim, kThrow);
  // It may be asleep.
  target->SetVolatile<uint8_t>(known_fields.thread_interrupted, 1);
  Interrupt(*target);
}

void RequestSuspension(Thread* thread, Handle target) {
  {
    const StoppedWorld world(thread);
    if (Thread* victim = ThreadOf(*target)) Post(victim, kSuspend);
  }
  PauseIfRequested(thread);
}

void Resume(Ref target) {
  Thread* suspended = ThreadOf(target);
  if (suspended != nullptr && (suspended->async_requests.fetch_and(~kSuspend) & kSuspend) != 0) {
    FutexWakeOne(suspended->async_requests);
  }
}

void NoteMemoryFault(Thread* thread) { Post(thread, kMemoryFault); }

bool ServeRequests(Thread* thread) {
  if (!PauseIfRequested(thread)) return true;
  const bool is_stopped = (thread->async_requests.fetch_and(~(kThrow | kMemoryFault)) & kThrow) != 0;
  RefreshStackLimit(thread);
  if (is_stopped) {
    thread->pending_exception = TakeRequestedException(thread);
  } else {
    Throw(thread, kInternalError,
          "a fault occurred in a recent unsafe memory access operation in compiled Java code");
  }
  return false;
}

// Whoever asks sets its word first and the limit second, so no request is left with a low limit.
void RefreshStackLimit(Thread* thread) {
  thread->stack_limit = thread->true_stack_limit;
  const bool is_own = thread == Thread::Current();
  if (thread->async_requests != 0 || (is_own && thread->stop_requested != 0)) {
    thread->stack_limit = Thread::kPollRequested;
  }
}

void DropRequests(Thread* thread) {
  thread->async_requests = 0;
  TakeRequestedException(thread);
}

}  // namespace fathom::vm
