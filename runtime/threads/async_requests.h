// What a thread is made to do in the midst of its own code: throw, or stand still.
//
// A request raises the thread's stack limit, as a stop of the world does. The thread serves it where it next
// checks that limit, which is at a call or on the way round a loop.
#pragma once

#include "runtime/threads/thread.h"

namespace fathom::vm {

// Thread.stop, Thread.suspend and Thread.resume. They do nothing to a thread that is not alive.
void RequestThrow(Thread* thread, Handle target, Handle throwable);
void RequestSuspension(Thread* thread, Handle target);
void Resume(Ref target);

// The thread went on past an access of unmapped memory, and owes an InternalError. For its signal handler.
void NoteMemoryFault(Thread* thread);

// Whether the thread is asked for anything, a stop of the world included.
inline bool IsCalledAway(const Thread* thread) {
  return __builtin_expect(thread->stack_limit.load(std::memory_order_relaxed) == Thread::kPollRequested, 0);
}

// Stops for the world, and stands still while suspended. False if it then threw.
bool ServeRequests(Thread* thread);

// Sets the limit to what the outstanding requests call for. By the thread itself, or by its stopper.
void RefreshStackLimit(Thread* thread);
// For a thread that nobody can name any longer.
void DropRequests(Thread* thread);

}  // namespace fathom::vm
