// The lock, wait set and hash of an object whose mark word cannot hold them. The collector turns an idle one
// back into a mark word, so a pointer to it is good across a stop only for a thread that owns or uses it.
#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/heap/object.h"
#include "runtime/threads/mark_word.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

struct alignas(64) Monitor {
  static Monitor* Of(MarkWord mark) { return FromLowAddress<Monitor>(mark.bits & MarkWord::kPayloadMask); }
  // Replaces the object's word, if it is still `mark`, which the caller has the right to change.
  static void Inflate(Ref object, MarkWord mark);

  // Releases every monitor that the thread holds. It finds only those that are inflated.
  static void ExitAll(Thread* thread);
  // Whether so many were made since the last deflation that another is due, with or without a collection.
  static bool AreTooMany();

  // With the world stopped.
  static void DeflateIdle(bool spares_contended);
  static void VisitObjects(ReferenceVisitor& visitor);

  uint32_t owner() const { return lock.load(std::memory_order_relaxed); }

  void Enter(Thread* thread);
  // These are for the owner.
  void Exit();
  // False if it ended by an interrupt.
  bool Wait(Thread* thread, int64_t deadline);
  void Notify(bool all);

  // The owner's Thread::lock_id, or 0.
  std::atomic<uint32_t> lock = 0;
  // A futex word: 1 if the owner must wake one of the `sleepers` when it leaves.
  std::atomic<uint32_t> needs_wake = 0;
  std::atomic<uint32_t> sleepers = 0;
  // Beyond the first hold.
  uint32_t recursions = 0;
  std::atomic<uint32_t> hash = 0;
  // Threads that wait to enter, or for a notification.
  std::atomic<uint32_t> users = 0;
  Ref object;
  bool was_contended = false;
  // The low half of the monotonic clock, when a thread last found it held.
  std::atomic<uint32_t> contended_at = 0;
  // The owner guards these lists. Those that were notified are woken as it leaves.
  Thread* first_waiter = nullptr;
  Thread* last_waiter = nullptr;
  Thread* notified = nullptr;

 private:
  bool TryLock(const Thread* thread);
  bool Spin(const Thread* thread, int first_pauses);
  void LockSlowly(Thread* thread);
  void Unlock();
  void RemoveWaiter(Thread* thread);
};

static_assert(sizeof(Monitor) == 64);

}  // namespace fathom::vm
