#include "runtime/threads/monitor.h"

#include <immintrin.h>

#include "runtime/classes/class.h"
#include "runtime/classes/exceptions.h"
#include "runtime/heap/heap.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/inflated_monitor.h"
#include "runtime/threads/mark_word.h"
#include "runtime/threads/safepoint.h"

namespace fathom::vm {
namespace {

constexpr int kSpins = 200;

bool AllowsReservation(Ref object) {
  return object.klass()->shape.lock_revocations < MarkWord::kMaxRevocations;
}

// Whether a compare-and-set can race with no plain store of the thin lock's owner.
bool MayChange(const Thread* thread, Ref object, MarkWord mark) {
  if (!mark.is_thin() || mark.owner() == 0 || mark.owner() == thread->lock_id) return true;
  return mark.holds() == 0 && !AllowsReservation(object);
}

// Makes the word one that any thread may change: free and unreserved, or inflated. Returns the object, which
// may have moved.
Ref Revoke(Thread* thread, Ref object, uint32_t owner) {
  const HandleScope scope(thread);
  const Handle handle = thread->NewHandle(object);
  uint8_t& revocations = object.klass()->shape.lock_revocations;
  if (revocations == MarkWord::kMaxRevocations - 1) {
    // No thread may be between reading the count and acting on it.
    const StoppedWorld world(thread);
    revocations = MarkWord::kMaxRevocations;
    return *handle;
  }
  const StoppedWorld stopped_owner(thread, owner);
  if (revocations < MarkWord::kMaxRevocations - 1) ++revocations;
  const MarkWord mark = MarkWord::Of(*handle);
  if (mark.is_thin() && mark.owner() == owner) {
    if (mark.holds() == 0) {
      mark.ReplaceIn(*handle, mark.With(0));
    } else {
      Monitor::Inflate(*handle, mark);
    }
  }
  return *handle;
}

// A program may lock and hash any number of objects and allocate nothing, so that no collection comes to
// deflate them. Returns the object, which may have moved.
Ref InflateOrDeflateOthers(Thread* thread, Ref object, MarkWord mark) {
  if (!Monitor::AreTooMany() || thread->critical_depth > 0) {
    Monitor::Inflate(object, mark);
    return object;
  }
  const HandleScope scope(thread);
  const Handle handle = thread->NewHandle(object);
  const StoppedWorld world(thread);
  Monitor::DeflateIdle(/*spares_contended=*/true);
  return *handle;
}

// Of an object that the thread holds.
Monitor* InflateOwn(Ref object) {
  if (const MarkWord mark = MarkWord::Of(object); mark.is_thin()) Monitor::Inflate(object, mark);
  return Monitor::Of(MarkWord::Of(object));
}

[[gnu::noinline]] void EnterSlowly(Thread* thread, Ref object) {
  for (int spins = 0;;) {
    const MarkWord mark = MarkWord::Of(object);
    if (mark.is_inflated()) return Monitor::Of(mark)->Enter(thread);
    if (!MayChange(thread, object, mark)) {
      if (!AllowsReservation(object) && ++spins < kSpins) {
        _mm_pause();
      } else {
        object = Revoke(thread, object, mark.owner());
      }
    } else if (mark.is_hashed() || spins > 0) {
      // Under contention a monitor does better, as its spinners leave the owner alone.
      object = InflateOrDeflateOthers(thread, object, mark);
    } else if (mark.holds() == MarkWord::kMaxHolds) {
      Monitor::Inflate(object, mark);
    } else if (mark.ReplaceIn(object, mark.With(thread->lock_id + (mark.holds() + 1) * MarkWord::kOneHold))) {
      return;
    }
  }
}

uint32_t OwnerOf(Ref object) {
  const MarkWord mark = MarkWord::Of(object);
  if (mark.is_inflated()) return Monitor::Of(mark)->owner();
  return mark.is_thin() && mark.holds() != 0 ? mark.owner() : 0;
}

bool CheckOwner(Thread* thread, Ref object) {
  if (HoldsMonitor(thread, object)) return true;
  return Throw(thread, kIllegalMonitorStateException, "current thread is not owner");
}

void Notify(Thread* thread, Ref object, bool all) {
  if (!CheckOwner(thread, object)) return;
  // A thin lock has no waiters.
  if (const MarkWord mark = MarkWord::Of(object); mark.is_inflated()) Monitor::Of(mark)->Notify(all);
}

uint32_t NewHash(Thread* thread) {
  uint32_t& state = thread->hash_seed;
  do {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  } while (state >> MarkWord::kPayloadShift == 0);
  return state >> MarkWord::kPayloadShift;
}

}  // namespace

void MonitorEnter(Thread* thread, Ref object) {
  const MarkWord mark = MarkWord::Of(object);
  if (mark.is_thin() && mark.owner() == thread->lock_id &&
      (mark.holds() == 0 ? AllowsReservation(object) : mark.holds() != MarkWord::kMaxHolds)) {
    MarkWord::In(object).store(mark.bits + MarkWord::kOneHold, std::memory_order_relaxed);
    return;
  }
  EnterSlowly(thread, object);
}

void MonitorEnterFromNative(Thread* thread, Handle object) {
  MonitorEnter(thread, *object);
  InflateOwn(*object);
  thread->has_native_locks = true;
}

bool MonitorExit(Thread* thread, Ref object) {
  if (!HoldsMonitor(thread, object)) return false;
  if (const MarkWord mark = MarkWord::Of(object); mark.is_thin()) {
    MarkWord::In(object).store(mark.bits - MarkWord::kOneHold, std::memory_order_release);
  } else {
    Monitor::Of(mark)->Exit();
  }
  return true;
}

bool HoldsMonitor(const Thread* thread, Ref object) { return OwnerOf(object) == thread->lock_id; }

Thread* MonitorOwner(Ref object) {
  Thread* owner = nullptr;
  ForEachThread([&](Thread& thread) {
    if (HoldsMonitor(&thread, object)) owner = &thread;
  });
  return owner;
}

void MonitorWait(Thread* thread, Ref object, int64_t milliseconds) {
  if (milliseconds < 0) {
    Throw(thread, kIllegalArgumentException, "timeout value is negative");
    return;
  }
  if (!CheckOwner(thread, object)) return;
  const int64_t deadline =
      milliseconds == 0 ? kNever : std::min(DeadlineAfterMilliseconds(milliseconds), kNever - 1);
  if (IsInterrupted(thread) || !InflateOwn(object)->Wait(thread, deadline)) {
    ThrowInterrupted(thread, {});
  }
}

void MonitorNotify(Thread* thread, Ref object) { Notify(thread, object, false); }
void MonitorNotifyAll(Thread* thread, Ref object) { Notify(thread, object, true); }

int32_t IdentityHash(Thread* thread, Ref object) {
  for (;;) {
    const MarkWord mark = MarkWord::Of(object);
    if (mark.is_hashed()) return static_cast<int32_t>(mark.hash());
    if (mark.is_inflated()) {
      std::atomic<uint32_t>& hash = Monitor::Of(mark)->hash;
      if (uint32_t none = 0; hash == none) hash.compare_exchange_strong(none, NewHash(thread));
      return static_cast<int32_t>(hash);
    }
    if (!MayChange(thread, object, mark)) {
      object = Revoke(thread, object, mark.owner());
    } else if (mark.holds() != 0) {
      object = InflateOrDeflateOthers(thread, object, mark);
    } else {
      mark.ReplaceIn(object, mark.With(NewHash(thread) << MarkWord::kPayloadShift | MarkWord::kHashedTag));
    }
  }
}

}  // namespace fathom::vm
