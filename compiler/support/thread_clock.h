// The processor time of the calling thread. A decision that rests on it does not change with the machine's
// load.
#pragma once

#include <cstdint>
#include <ctime>

namespace fathom {

inline int64_t ThreadNanoseconds() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

}  // namespace fathom
