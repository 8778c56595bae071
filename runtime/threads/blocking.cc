#include "runtime/threads/blocking.h"

#include <sched.h>

#include <chrono>

#include "runtime/classes/exceptions.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/safepoint.h"

namespace fathom::vm {
namespace {

// The values of Thread::park_permit.
constexpr uint32_t kNoPermit = 0;
constexpr uint32_t kPermit = 1;
constexpr uint32_t kParked = 2;

void GivePermit(Thread& thread) {
  if (thread.park_permit.exchange(kPermit) == kParked) FutexWakeOne(thread.park_permit);
}

int64_t MillisecondsSinceEpoch() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

}  // namespace

Blocked::Blocked(Thread* thread, ThreadStatus status, Ref blocker) : thread_(thread) {
  SetStatus(thread, status);
  thread->blocked_on = blocker;
  EnterSafeState(thread);
}

Blocked::~Blocked() {
  EnterJavaState(thread_);
  thread_->blocked_on = nullptr;
  SetStatus(thread_, ThreadStatus::kRunnable);
}

void SetStatus(Thread* thread, ThreadStatus status) {
  if (thread->object) thread->object.Set<ThreadStatus>(known_fields.thread_status, status);
}

bool IsInterrupted(const Thread* thread) {
  return thread->object && thread->object.GetVolatile<uint8_t>(known_fields.thread_interrupted) != 0;
}

void ThrowInterrupted(Thread* thread, absl::string_view message) {
  thread->object.SetVolatile<uint8_t>(known_fields.thread_interrupted, 0);
  Throw(thread, kInterruptedException, message);
}

void WaitForWake(Thread* thread, ThreadStatus status, Ref blocker, int64_t deadline) {
  const HandleScope scope(thread);
  const Handle handle = thread->NewHandle(blocker);
  for (;;) {
    const uint32_t wakes = thread->wake_permit;
    if (thread->is_notified || IsInterrupted(thread)) return;
    const Blocked blocked(thread, status, *handle);
    if (!FutexWait(thread->wake_permit, wakes, deadline)) return;
  }
}

void Wake(Thread& thread) {
  ++thread.wake_permit;
  FutexWakeOne(thread.wake_permit);
}

void Sleep(Thread* thread, int64_t milliseconds) {
  if (milliseconds < 0) {
    Throw(thread, kIllegalArgumentException, "timeout value is negative");
    return;
  }
  if (milliseconds == 0) {
    const SafeRegion safe(thread);
    sched_yield();
  } else {
    WaitForWake(thread, ThreadStatus::kSleeping, nullptr, DeadlineAfterMilliseconds(milliseconds));
  }
  if (IsInterrupted(thread)) ThrowInterrupted(thread, "sleep interrupted");
}

// The target may end meanwhile. Its record is then reused, not freed, and a stray wake-up is allowed.
void Interrupt(Ref thread_object) {
  Thread* target = ThreadOf(thread_object);
  if (target == nullptr) return;
  Wake(*target);
  GivePermit(*target);
}

void Unpark(Ref thread_object) {
  if (Thread* target = thread_object ? ThreadOf(thread_object) : nullptr) GivePermit(*target);
}

void Park(Thread* thread, bool is_absolute, int64_t time) {
  if (thread->park_permit.exchange(kNoPermit) == kPermit || IsInterrupted(thread)) return;
  if (time < 0 || (is_absolute && time <= MillisecondsSinceEpoch())) return;
  const int64_t deadline = is_absolute ? DeadlineAfterMilliseconds(time - MillisecondsSinceEpoch())
                           : time == 0 ? kNever
                                       : DeadlineAfter(time);
  const Blocked blocked(thread, time == 0 ? ThreadStatus::kParked : ThreadStatus::kParkedTimed, nullptr);
  if (uint32_t expected = kNoPermit; thread->park_permit.compare_exchange_strong(expected, kParked)) {
    while (thread->park_permit == kParked && FutexWait(thread->park_permit, kParked, deadline)) {
    }
  }
  thread->park_permit = kNoPermit;
}

}  // namespace fathom::vm
