// Changes of a thread's state, and stopping the world.
//
// A change costs a store and a load, with no fence: whoever stops threads pays for one, on every processor.
//
// A thread in the Java state may take a std::mutex only if no holder stops for the collector. Where one does,
// use a SafeMutex.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "runtime/threads/thread.h"

namespace fathom::vm {

void WakeStopper();

inline void EnterSafeState(Thread* thread) {
  thread->state.store(thread->away_state, std::memory_order_release);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (thread->is_poll_requested()) [[unlikely]]
    WakeStopper();
}

inline void EnterJavaState(Thread* thread) {
  thread->state.store(Thread::State::kJava, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thread->Poll();
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

// Around native code, and whatever blocks.
class SafeRegion {
 public:
  explicit SafeRegion(Thread* thread) : thread_(thread) { EnterSafeState(thread); }
  SafeRegion(const SafeRegion&) = delete;
  SafeRegion& operator=(const SafeRegion&) = delete;
  ~SafeRegion() { EnterJavaState(thread_); }

 private:
  Thread* const thread_;
};

// Around a call from native code into the VM. It does nothing if the thread is in the Java state already.
class JavaRegion {
 public:
  explicit JavaRegion(Thread* thread)
      : thread_(thread), was_safe_(thread->state.load(std::memory_order_relaxed) != Thread::State::kJava) {
    if (was_safe_) EnterJavaState(thread);
  }
  JavaRegion(const JavaRegion&) = delete;
  JavaRegion& operator=(const JavaRegion&) = delete;
  ~JavaRegion() {
    if (was_safe_) EnterSafeState(thread_);
  }

 private:
  Thread* const thread_;
  const bool was_safe_;
};

// A mutex that lets the collector run while a thread waits for it. For std::lock_guard and the like.
class SafeMutex {
 public:
  void lock() {
    if (!mutex_.try_lock()) LockSlowly();
  }
  void unlock() { mutex_.unlock(); }

  // With the mutex held. They may return early.
  void Wait();
  void NotifyAll() { condition_.notify_all(); }

 private:
  void LockSlowly();

  std::mutex mutex_;
  std::condition_variable condition_;
};

// During its life every other thread is in the safe state and stays there. Making one may stop for the
// collector. Its maker may nest another, and may allocate, but must not wait for anything.
class StoppedWorld {
 public:
  explicit StoppedWorld(Thread* thread);
  // Stops only the thread with this `lock_id`, if there is one.
  StoppedWorld(Thread* thread, uint32_t lock_id);
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;
  ~StoppedWorld();

 private:
  bool is_nested_;
};

}  // namespace fathom::vm
