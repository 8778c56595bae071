#include "runtime/threads/blocking.h"

#include <immintrin.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>

#include "runtime/classes/exceptions.h"
#include "runtime/jdk/special_classes.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/safepoint.h"

namespace fathom::vm {
namespace {

// A permit is a futex word that one thread waits for and any may give.
using Permit = std::atomic<uint32_t>;
constexpr uint32_t kNoPermit = 0;
constexpr uint32_t kGiven = 1;
constexpr uint32_t kAsleep = 2;

// Longer than it takes to wake a thread, or two that answer each other would never find the other spinning.
constexpr int64_t kSpinNanoseconds = 30'000;
constexpr int kLooksBetweenYields = 24;
constexpr int64_t kBargingNanoseconds = 10'000;
// A thread spins only while its debt is low. A failure adds one for each such span that it took, and every
// wait pays one off. So that span is the most that spinning in vain costs a wait, on average.
constexpr int64_t kNanosecondsPerDebt = 250;
constexpr uint32_t kMaxDebtToSpin = 256;
constexpr int64_t kMaxDebt = 1 << 16;

void Give(Permit& permit) {
  if (permit.exchange(kGiven) == kAsleep) FutexWakeOne(permit);
}

bool IsGivenSoon(const Permit& permit) {
  for (int i = 0; i < kLooksBetweenYields; ++i) {
    if (permit.load(std::memory_order_relaxed) == kGiven) return true;
    _mm_pause();
  }
  return false;
}

// It yields, since the giver may be waiting for this very processor.
void SpinFor(Thread* thread, const Permit& permit, int64_t deadline) {
  if (thread->spin_debt > 0 && --thread->spin_debt >= kMaxDebtToSpin) return;
  const int64_t start = MonotonicNanoseconds();
  int64_t now = start;
  for (; now < std::min(deadline, start + kSpinNanoseconds); now = MonotonicNanoseconds()) {
    if (IsGivenSoon(permit)) return;
    sched_yield();
  }
  thread->spin_debt += static_cast<uint32_t>(std::min((now - start) / kNanosecondsPerDebt, kMaxDebt));
}

// In the safe state. False if the deadline passed first.
bool SleepFor(Permit& permit, int64_t deadline) {
  if (uint32_t expected = kNoPermit; permit.compare_exchange_strong(expected, kAsleep)) {
    while (permit == kAsleep && FutexWait(permit, kAsleep, deadline)) {
    }
  }
  return permit.exchange(kNoPermit) == kGiven;
}

// A lock that is not fair goes fastest while one thread keeps it and its cache lines. So a thread that has
// lost the race stays away for about as long as if it slept, which spares the winner the system call to wake
// it.
void StayAway(const Thread* thread, int64_t deadline) {
  if (thread->spin_debt >= kMaxDebtToSpin) return;
  const int64_t end = std::min(deadline, DeadlineAfter(kBargingNanoseconds));
  while (MonotonicNanoseconds() < end) _mm_pause();
}

bool IsParkingForUnfairLock(const Thread* thread) {
  const Ref blocker = thread->object ? thread->object.GetRef(known_fields.thread_park_blocker) : Ref();
  return blocker && IsUnfairLock(blocker.klass());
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
  while (!thread->is_notified && !IsInterrupted(thread)) {
    const Blocked blocked(thread, status, *handle);
    if (status != ThreadStatus::kSleeping) SpinFor(thread, thread->wake_permit, deadline);
    if (!SleepFor(thread->wake_permit, deadline)) return;
  }
}

void Wake(Thread& thread) { Give(thread.wake_permit); }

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
  Give(target->park_permit);
}

void Unpark(Ref thread_object) {
  if (Thread* target = thread_object ? ThreadOf(thread_object) : nullptr) Give(target->park_permit);
}

void Park(Thread* thread, bool is_absolute, int64_t time) {
  if (thread->park_permit.exchange(kNoPermit) == kGiven || IsInterrupted(thread)) return;
  if (time < 0 || (is_absolute && time <= MillisecondsSinceEpoch())) return;
  const int64_t deadline = is_absolute ? DeadlineAfterMilliseconds(time - MillisecondsSinceEpoch())
                           : time == 0 ? kNever
                                       : DeadlineAfter(time);
  const bool stays_away = IsParkingForUnfairLock(thread);
  const Blocked blocked(thread, time == 0 ? ThreadStatus::kParked : ThreadStatus::kParkedTimed, nullptr);
  if (stays_away) StayAway(thread, deadline);
  SpinFor(thread, thread->park_permit, deadline);
  SleepFor(thread->park_permit, deadline);
}

}  // namespace fathom::vm
