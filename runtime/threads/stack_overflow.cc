#include "runtime/threads/stack_overflow.h"

#include <cstdint>

#include "runtime/classes/method.h"
#include "runtime/threads/async_requests.h"
#include "runtime/threads/frames.h"

namespace fathom::vm {

bool MayUseReservedStack(Thread* thread) {
  int frames_left = 64;
  bool is_found = false;
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    is_found = frame.method->Has(bytecode::kReservedStackAccess);
    return !is_found && --frames_left > 0;
  });
  return is_found;
}

bool Thread::HandleStackLimit() {
  if (!ServeRequests(this)) return false;
  const auto depth = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (depth > true_stack_limit) return true;
  if (depth > true_stack_limit - kReservedStackSize && MayUseReservedStack(this)) return true;
  ThrowStackOverflowError();
  return false;
}

}  // namespace fathom::vm
