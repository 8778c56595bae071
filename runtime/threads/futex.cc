#include "runtime/threads/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

namespace fathom::vm {
namespace {

constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;

}  // namespace

int64_t MonotonicNanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * kNanosecondsPerSecond + now.tv_nsec;
}

int64_t DeadlineAfter(int64_t nanoseconds) {
  int64_t deadline;
  return __builtin_add_overflow(MonotonicNanoseconds(), nanoseconds, &deadline) ? kNever : deadline;
}

int64_t DeadlineAfterMilliseconds(int64_t milliseconds) {
  int64_t nanoseconds;
  return __builtin_mul_overflow(milliseconds, kNanosecondsPerMillisecond, &nanoseconds)
             ? kNever
             : DeadlineAfter(nanoseconds);
}

bool FutexWait(std::atomic<uint32_t>& word, uint32_t expected, int64_t deadline) {
  const timespec time = {.tv_sec = deadline / kNanosecondsPerSecond,
                         .tv_nsec = deadline % kNanosecondsPerSecond};
  return syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline == kNever ? nullptr : &time,
                 nullptr, FUTEX_BITSET_MATCH_ANY) == 0 ||
         errno != ETIMEDOUT;
}

void FutexWakeOne(std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1); }

void FutexWakeAll(std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT32_MAX); }

}  // namespace fathom::vm
