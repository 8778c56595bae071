#include "runtime/threads/safepoint.h"

#include <immintrin.h>
#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <vector>

#include "runtime/heap/virtual_memory.h"
#include "runtime/threads/async_requests.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/thread_list.h"
#include "runtime/threads/threads.h"

namespace fathom::vm {
namespace {

constexpr uint32_t kEveryThread = 0;
constexpr int kSpins = 200;

// The values of Thread::stop_requested, beside zero.
constexpr uint32_t kStopRequested = 1;
constexpr uint32_t kAsleep = 2;

struct World {
  // Held during a stop.
  std::mutex stop_mutex;
  std::atomic<Thread*> stopper = nullptr;
  // Changing `threads` takes both mutexes.
  std::mutex list_mutex;
  std::vector<Thread*> threads;
  std::vector<Thread*> stopped;
  std::atomic<uint32_t> arrivals = 0;
};

World& world = *new World;

// Acts as a fence in every running thread of the process.
void FenceAllThreads() {
  static const bool has_membarrier =
      syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
  if (has_membarrier && syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0) return;
  // Taking away the rights to a page in use interrupts the other processors too.
  static char* const page = Reserve(kPageSize);
  mprotect(page, kPageSize, PROT_READ | PROT_WRITE);
  Touch(page, kPageSize);
  mprotect(page, kPageSize, PROT_NONE);
}

void WaitUntilSafe(const Thread& thread) {
  for (int spins = 0;; ++spins) {
    const uint32_t arrivals = world.arrivals;
    if (thread.state.load(std::memory_order_acquire) == Thread::State::kSafe) return;
    if (spins < kSpins) {
      _mm_pause();
    } else {
      FutexWait(world.arrivals, arrivals);
    }
  }
}

}  // namespace

void WakeStopper() {
  ++world.arrivals;
  FutexWakeOne(world.arrivals);
}

void Thread::StopIfRequested() {
  // A critical section runs on, and the stopper waits for its end.
  while (critical_depth == 0 && stop_requested.load(std::memory_order_acquire) != 0) {
    state.store(State::kSafe, std::memory_order_release);
    WakeStopper();
    for (uint32_t request; (request = stop_requested) != 0;) {
      if (stop_requested.compare_exchange_strong(request, kAsleep)) FutexWait(stop_requested, kAsleep);
    }
    state.store(State::kJava);
  }
}

StoppedWorld::StoppedWorld(Thread* thread) : StoppedWorld(thread, kEveryThread) {}

StoppedWorld::StoppedWorld(Thread* thread, uint32_t lock_id) : is_nested_(world.stopper == thread) {
  if (is_nested_) return;
  if (!world.stop_mutex.try_lock()) {
    const SafeRegion safe(thread);
    world.stop_mutex.lock();
  }
  world.stopper = thread;
  for (Thread* other : world.threads) {
    if (other == thread || (lock_id != kEveryThread && other->lock_id != lock_id)) continue;
    other->stop_requested.store(kStopRequested, std::memory_order_relaxed);
    other->stack_limit.store(Thread::kPollRequested, std::memory_order_release);
    world.stopped.push_back(other);
  }
  if (!world.stopped.empty()) FenceAllThreads();
  for (const Thread* other : world.stopped) WaitUntilSafe(*other);
}

StoppedWorld::~StoppedWorld() {
  if (is_nested_) return;
  for (Thread* other : world.stopped) {
    RefreshStackLimit(other);
    if (other->stop_requested.exchange(0) == kAsleep) FutexWakeOne(other->stop_requested);
  }
  world.stopped.clear();
  world.stopper = nullptr;
  world.stop_mutex.unlock();
}

void AddThread(Thread* thread) {
  const std::scoped_lock lock(world.stop_mutex, world.list_mutex);
  world.threads.push_back(thread);
}

void RemoveThread(Thread* thread) {
  const std::scoped_lock lock(world.stop_mutex, world.list_mutex);
  std::erase(world.threads, thread);
}

void ForEachThread(absl::FunctionRef<void(Thread&)> visit) {
  // The stopper holds the other mutex, and so may nest these calls.
  std::unique_lock lock(world.list_mutex, std::defer_lock);
  if (Thread::Current() == nullptr || world.stopper != Thread::Current()) lock.lock();
  for (Thread* thread : world.threads) visit(*thread);
}

void SafeMutex::LockSlowly() {
  Thread* thread = Thread::Current();
  if (thread == nullptr || thread->state != Thread::State::kJava) return mutex_.lock();
  const SafeRegion safe(thread);
  mutex_.lock();
}

void SafeMutex::Wait() {
  const SafeRegion safe(Thread::Current());
  std::unique_lock lock(mutex_, std::adopt_lock);
  condition_.wait(lock);
  lock.release();
}

}  // namespace fathom::vm
