// What the interpreter's loop does out of line.
//
// Each function takes the thread's innermost frame with `pc` and `stack_top` saved, carries out the
// instruction there on the frame's operand stack, and leaves `pc` alone. Any may leave an exception pending.
#pragma once

#include "runtime/classes/class.h"
#include "runtime/interpreter/frame.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

// These resolve their operand, and rewrite the instruction to its quick form when they can.
void LoadConstant(Thread* thread, InterpreterFrame* frame);
void AccessField(Thread* thread, InterpreterFrame* frame);
void NewObject(Thread* thread, InterpreterFrame* frame);
// It only rewrites a checkcast or instanceof, which must then run again.
void ResolveTypeTest(Thread* thread, InterpreterFrame* frame);
// Rewrites an invoke, which must then run again. The exception is a static method of a class that this thread
// is still initializing: that it returns, to be called.
Method* ResolveInvoke(Thread* thread, InterpreterFrame* frame);

// newarray, anewarray and multianewarray.
void NewArray(Thread* thread, InterpreterFrame* frame);

}  // namespace fathom::vm
