// The life of a frame: pushing and popping it, its locks, exceptions, and the calls that get no frame of
// bytecode.
//
// A function that takes a frame takes the thread's innermost, with `pc` and `stack_top` saved.
#pragma once

#include <algorithm>
#include <cstddef>
#include <new>

#include "runtime/classes/class.h"
#include "runtime/interpreter/frame.h"
#include "runtime/interpreter/quick_code.h"
#include "runtime/threads/async_requests.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

// The end of the slot stack is kept for deoptimized frames and for locks, which cannot overflow in good
// order.
inline constexpr ptrdiff_t kSlotStackReserve = 64 << 10;

// Room on each operand stack for an adapter's appendix.
inline constexpr int kExtraStackSlots = 1;

inline InterpreterFrame* LinkFrame(Thread* thread, void* place, Method* method, void* end) {
  auto* frame = new (place) InterpreterFrame;
  frame->previous = thread->top_frame;
  frame->is_entry = false;
  frame->method = method;
  frame->stack_top = frame->stack_base();
  frame->locks_end = reinterpret_cast<Ref*>(thread->slot_stack_end);
  frame->lock_count = 0;
  frame->outer_top = thread->slot_stack_top;
  thread->slot_stack_top = static_cast<char*>(end);
  thread->top_frame = frame;
  return frame;
}

// Pushes the frame of a method with bytecode, whose arguments are at `locals`. Null if there is no room.
inline InterpreterFrame* PushFrame(Thread* thread, Method* method, Slot* locals,
                                   ptrdiff_t reserve = kSlotStackReserve) {
  Slot* const place = locals + method->code->max_locals;
  Slot* const end =
      place + sizeof(InterpreterFrame) / sizeof(Slot) + method->code->max_stack + kExtraStackSlots;
  if (thread->slot_stack_end - reinterpret_cast<char*>(end) < reserve) [[unlikely]]
    return nullptr;
  for (Slot* local = locals + method->parameter_slots; local < place; ++local) {
    *local = Slot();
    // Keeps the few iterations from becoming a call of memset.
    asm("");
  }
  InterpreterFrame* frame = LinkFrame(thread, place, method, end);
  frame->locals = locals;
  frame->pc = frame->code = QuickCodeOf(method);
  return frame;
}

inline void PopFrame(Thread* thread, const InterpreterFrame* frame) {
  thread->top_frame = frame->previous;
  thread->slot_stack_top = frame->outer_top;
  thread->slot_stack_end = reinterpret_cast<char*>(frame->locks_end);
}

void LockMethod(Thread* thread, InterpreterFrame* frame);

// For a frame that did not fit. Null, with a StackOverflowError pending, unless it may use the reserve.
InterpreterFrame* PushFrameOrOverflow(Thread* thread, Method* method, Slot* locals);

// Takes a synchronized method's lock, counts the call, and does what is asked of the thread. False if it
// threw.
bool EnterSlowly(Thread* thread, InterpreterFrame* frame);

inline bool Enter(Thread* thread, InterpreterFrame* frame) {
  Method* method = frame->method;
  if (--method->tiering.invocation_countdown < 0 || method->is_synchronized || IsCalledAway(thread))
      [[unlikely]] {
    return EnterSlowly(thread, frame);
  }
  return true;
}

// monitorenter and monitorexit.
void LockObject(Thread* thread, InterpreterFrame* frame, Ref object);
void UnlockObject(Thread* thread, InterpreterFrame* frame, Ref object);
// Lists a lock that the thread has or is about to take.
void NoteLock(Thread* thread, InterpreterFrame* frame, Ref object);

// Before a frame is popped. If it holds any lock but its method's, or lacks that one, it throws
// IllegalMonitorStateException.
void ReleaseLocks(Thread* thread, InterpreterFrame* frame);

// Pops frames until one handles the pending exception, and returns that frame, at its handler. Null if the
// exception has left the entry frame.
InterpreterFrame* Unwind(Thread* thread, InterpreterFrame* frame);

// The method that a linker, a dispatcher or an abstract method leads to; null if it threw. A linker's
// MemberName is dropped from the arguments.
Method* Redirect(Thread* thread, Method* callee, const Slot* arguments);
inline bool NeedsRedirection(const Method* method) {
  return method->kind == MethodKind::kLinker || method->kind == MethodKind::kDispatcher ||
         method->kind == MethodKind::kAbstract;
}

// Calls a native method, a function of Math or compiled code. The arguments lie on the slot stack, in no
// frame.
Value CallOut(Thread* thread, Method* callee, Slot* arguments);
// `arguments` lie at the top of the slot stack.
Value CallNative(Thread* thread, Method* method, Value* arguments);

// Runs the thread's innermost frame until the entry frame that it belongs to has ended. If an exception is
// pending, it begins by throwing it.
Value RunFrames(Thread* thread);

}  // namespace fathom::vm
