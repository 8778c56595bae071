#include "runtime/threads/inflated_monitor.h"

#include <immintrin.h>

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/heap/metadata_space.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/safepoint.h"

namespace fathom::vm {
namespace {

// A spinner pauses before each look at the lock, and twice as long each time. It starts with a long pause if
// another thread has met the lock held within kBusyNanoseconds.
constexpr int kLooks = 3;
constexpr int kShortPauses = 32;
constexpr int kLongPauses = 256;
constexpr uint32_t kBusyNanoseconds = 40'000;
constexpr int64_t kFirstNapMilliseconds = 1;
constexpr int64_t kLongestNapMilliseconds = 4096;
constexpr size_t kMinGrowth = 1 << 16;

struct Monitors {
  std::mutex mutex;
  std::vector<Monitor*> in_use;
  std::vector<Monitor*> free;
  size_t limit = kMinGrowth;
};

Monitors& monitors = *new Monitors;

}  // namespace

void Monitor::Inflate(Ref object, MarkWord mark) {
  const std::lock_guard guard(monitors.mutex);
  if (monitors.free.empty()) {
    monitors.free.push_back(static_cast<Monitor*>(AllocateLowMemory(sizeof(Monitor))));
  }
  auto* monitor = new (monitors.free.back()) Monitor;
  monitor->object = object;
  if (mark.is_hashed()) {
    monitor->hash.store(mark.hash(), std::memory_order_relaxed);
  } else if (mark.holds() != 0) {
    monitor->lock.store(mark.owner(), std::memory_order_relaxed);
    monitor->recursions = mark.holds() - 1;
  }
  if (!mark.ReplaceIn(object, mark.With(LowAddress(monitor) | MarkWord::kInflatedTag))) return;
  monitors.free.pop_back();
  monitors.in_use.push_back(monitor);
}

void Monitor::DeflateIdle(bool spares_contended) {
  std::erase_if(monitors.in_use, [&](Monitor* monitor) {
    const bool is_spared = std::exchange(monitor->was_contended, false) && spares_contended;
    if (is_spared || monitor->lock != 0 || monitor->users != 0) return false;
    const uint32_t hash = monitor->hash;
    const uint32_t rest = hash == 0 ? 0 : hash << MarkWord::kPayloadShift | MarkWord::kHashedTag;
    MarkWord::In(monitor->object)
        .store(MarkWord::Of(monitor->object).With(rest).bits, std::memory_order_relaxed);
    monitors.free.push_back(monitor);
    return true;
  });
  monitors.limit = 2 * monitors.in_use.size() + kMinGrowth;
}

bool Monitor::AreTooMany() {
  const std::lock_guard guard(monitors.mutex);
  return monitors.in_use.size() > monitors.limit;
}

void Monitor::ExitAll(Thread* thread) {
  const std::lock_guard guard(monitors.mutex);
  for (Monitor* monitor : monitors.in_use) {
    if (monitor->owner() != thread->lock_id) continue;
    monitor->recursions = 0;
    monitor->Unlock();
  }
}

void Monitor::VisitObjects(ReferenceVisitor& visitor) {
  for (Monitor* monitor : monitors.in_use) visitor.Visit(monitor->object);
}

bool Monitor::TryLock(const Thread* thread) {
  uint32_t expected = 0;
  return lock.load(std::memory_order_relaxed) == 0 && lock.compare_exchange_strong(expected, thread->lock_id);
}

void Monitor::Enter(Thread* thread) {
  if (TryLock(thread)) return;
  if (owner() == thread->lock_id) {
    ++recursions;
    return;
  }
  ++users;
  LockSlowly(thread);
  --users;
}

// It looks seldom, so that a busy owner keeps the lock and its cache line for many turns in a row.
bool Monitor::Spin(const Thread* thread, int first_pauses) {
  for (int look = 0; look < kLooks; ++look) {
    for (int i = 0; i < first_pauses << look; ++i) _mm_pause();
    if (TryLock(thread)) return true;
  }
  return false;
}

// Compiled code unlocks with a plain store, and reads `needs_wake` with no fence in between. So a wake-up
// may, very rarely, be missed, and a sleeper looks again of its own accord.
void Monitor::LockSlowly(Thread* thread) {
  was_contended = true;
  const auto now = static_cast<uint32_t>(MonotonicNanoseconds());
  const bool is_busy = now - contended_at.exchange(now, std::memory_order_relaxed) < kBusyNanoseconds;
  if (Spin(thread, is_busy ? kLongPauses : kShortPauses)) return;
  const Blocked blocked(thread, ThreadStatus::kBlocked, object);
  ++sleepers;
  for (int64_t nap = kFirstNapMilliseconds;; nap = std::min(nap * 4, kLongestNapMilliseconds)) {
    needs_wake = 1;
    if (TryLock(thread)) break;
    FutexWait(needs_wake, 1, DeadlineAfterMilliseconds(nap));
    if (TryLock(thread) || Spin(thread, kShortPauses)) break;
  }
  if (--sleepers != 0) needs_wake = 1;
}

void Monitor::Exit() {
  if (recursions == 0) return Unlock();
  --recursions;
}

void Monitor::Unlock() {
  // The list is good only while the lock is held: after that, its threads may go on to wait elsewhere. But
  // the last, which is mostly the only one, is better woken to a free lock.
  Thread* last = std::exchange(notified, nullptr);
  while (last != nullptr && last->next_waiter != nullptr) Wake(*std::exchange(last, last->next_waiter));
  lock = 0;
  if (needs_wake != 0 && needs_wake.exchange(0) != 0) FutexWakeOne(needs_wake);
  if (last != nullptr) Wake(*last);
}

bool Monitor::Wait(Thread* thread, int64_t deadline) {
  thread->is_notified = false;
  thread->next_waiter = nullptr;
  (first_waiter == nullptr ? first_waiter : last_waiter->next_waiter) = thread;
  last_waiter = thread;
  ++users;
  const uint32_t saved_recursions = std::exchange(recursions, 0);
  // A thread that takes the lock next must already see this one as waiting.
  const ThreadStatus status = deadline == kNever ? ThreadStatus::kWaiting : ThreadStatus::kWaitingTimed;
  SetStatus(thread, status);
  Unlock();

  WaitForWake(thread, status, object, deadline);

  // The notifier is mostly about to leave, or to wait in its turn.
  if (!TryLock(thread) && !Spin(thread, kShortPauses)) LockSlowly(thread);
  SetStatus(thread, ThreadStatus::kRunnable);
  recursions = saved_recursions;
  --users;
  // A notification is never lost: a thread that was also interrupted returns normally.
  if (thread->is_notified.exchange(false)) return true;
  RemoveWaiter(thread);
  return !IsInterrupted(thread);
}

void Monitor::RemoveWaiter(Thread* thread) {
  Thread* previous = nullptr;
  Thread** link = &first_waiter;
  while (*link != thread) {
    previous = *link;
    link = &previous->next_waiter;
  }
  *link = thread->next_waiter;
  if (last_waiter == thread) last_waiter = previous;
}

void Monitor::Notify(bool all) {
  while (Thread* waiter = first_waiter) {
    first_waiter = std::exchange(waiter->next_waiter, notified);
    notified = waiter;
    SetStatus(waiter, ThreadStatus::kBlocked);
    waiter->is_notified = true;
    if (!all) break;
  }
}

}  // namespace fathom::vm
