// The stack traces of throwables.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/classes/class.h"
#include "runtime/heap/handles.h"

namespace fathom::vm {

struct TraceFrame {
  Method* method;
  int32_t bci;
};

// Records the thread's stack in the throwable, but for hidden frames and the throwable's own constructors. If
// memory has run out the trace stays empty. It never throws.
void FillInStackTrace(Thread* thread, Handle throwable);

// Innermost first. The throwable keeps the methods' classes alive.
std::vector<TraceFrame> StackTraceOf(Ref throwable);

// Fills a java.lang.StackTraceElement. False if it threw.
bool FillStackTraceElement(Thread* thread, Handle element, TraceFrame frame);

// Whether stack traces leave the method out.
bool IsHiddenFrame(const Method* method);

// What was null, and what could not be done with it, at the place where a NullPointerException was thrown.
std::optional<std::string> HelpfulNullPointerMessage(Ref exception);

}  // namespace fathom::vm
