// Waiting on a 32-bit word, and the clock of such waits.
#pragma once

#include <atomic>
#include <cstdint>

namespace fathom::vm {

inline constexpr int64_t kNanosecondsPerMillisecond = 1'000'000;
inline constexpr int64_t kNever = INT64_MAX;

int64_t MonotonicNanoseconds();
// By that clock. Both saturate at kNever.
int64_t DeadlineAfter(int64_t nanoseconds);
int64_t DeadlineAfterMilliseconds(int64_t milliseconds);

// Returns at once unless `word` is `expected`, and may return for no reason. False if the deadline passed.
bool FutexWait(std::atomic<uint32_t>& word, uint32_t expected, int64_t deadline = kNever);
void FutexWakeOne(std::atomic<uint32_t>& word);
void FutexWakeAll(std::atomic<uint32_t>& word);

}  // namespace fathom::vm
