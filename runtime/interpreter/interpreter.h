// The ways into the interpreter. Each returns the method's result, unless it leaves an exception pending.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/host/compiled_code.h"
#include "runtime/classes/method.h"
#include "runtime/classes/value.h"
#include "runtime/interpreter/frame.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

// Runs a method of any MethodKind, and ignores its compiled code. There is one argument for each parameter,
// and they are copied before anything can move.
Value Interpret(Thread* thread, Method* method, const Value* arguments);

// A frame that compiled code began. See host::FrameRecord; a dead value is Slot().
struct ResumedFrame {
  Method* method;
  int32_t bci;
  host::Resume resume;
  std::span<const Slot> locals;
  std::span<const Slot> stack;
  // The thread holds each. A synchronized method that has none is at its entry, and takes its lock first.
  std::span<const Ref> locks;
};

// Finishes `frames`, which are outermost first, and are copied before anything can move. If an exception is
// pending the innermost frame throws it; else if that resumes kAfter it pushes `result`, if its instruction
// has one.
Value ResumeFrames(Thread* thread, std::span<const ResumedFrame> frames, Value result);

// The kind of value that the instruction at `bci` leaves when a frame resumes after it; kVoid for none.
JavaKind ResultKindAt(const Method* method, int32_t bci);

}  // namespace fathom::vm
