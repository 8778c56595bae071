// A limit on the calling thread's processor time, so that a busy machine or a stopped process does not reach
// it.
#pragma once

#include <chrono>

#include "compiler/support/thread_clock.h"

namespace fathom {

class TimeLimit {
 public:
  explicit TimeLimit(std::chrono::nanoseconds allowed)
      : earliest_end_(std::chrono::steady_clock::now() + allowed), end_(ProcessorTime() + allowed) {}

  // The first clock needs no system call.
  bool IsPassed() const {
    return std::chrono::steady_clock::now() >= earliest_end_ && ProcessorTime() >= end_;
  }

 private:
  static std::chrono::nanoseconds ProcessorTime() { return std::chrono::nanoseconds(ThreadNanoseconds()); }

  const std::chrono::steady_clock::time_point earliest_end_;
  const std::chrono::nanoseconds end_;
};

}  // namespace fathom
