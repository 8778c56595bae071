// What sleeping, waiting, parking and entering a monitor have in common.
#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"
#include "runtime/threads/thread.h"
#include "runtime/threads/threads.h"

namespace fathom::vm {

// During its life the thread is in the safe state, and shows `status`. Afterwards it shows as runnable.
class Blocked {
 public:
  Blocked(Thread* thread, ThreadStatus status, Ref blocker);
  Blocked(const Blocked&) = delete;
  Blocked& operator=(const Blocked&) = delete;
  ~Blocked();

 private:
  Thread* const thread_;
};

void SetStatus(Thread* thread, ThreadStatus status);
bool IsInterrupted(const Thread* thread);
// Clears the interrupt too.
void ThrowInterrupted(Thread* thread, absl::string_view message);

// Returns once the thread is notified or interrupted, or the deadline has passed.
void WaitForWake(Thread* thread, ThreadStatus status, Ref blocker, int64_t deadline);
// Makes it look again.
void Wake(Thread& thread);

}  // namespace fathom::vm
