// The one stack walker, for the collector, stack traces and deoptimization.
//
// A thread's stack is described by a chain of records that lie in it. The interpreter links one for each of
// its frames, those of native methods included. Compiled code links none; the stub through which it leaves
// links one for the whole run of compiled frames above it.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

class Method;

struct FrameLink {
  enum class Kind : uint32_t {
    kInterpreted,  // An InterpreterFrame.
    kReplaced,     // One that on-stack replacement took over. The walker passes it by.
    kCompiled,     // An ExitFrame.
  };

  FrameLink* previous = nullptr;
  Kind kind = Kind::kInterpreted;
};

// One activation of a method, as Java sees it: interpreted, native, compiled or inlined.
struct JavaFrame {
  Method* method;
  // Zero in a native method.
  int32_t bci;
};

// Innermost first, until `visit` returns false. The thread is the caller, or is stopped. `visit` may allocate
// only if it is the caller.
void WalkJavaFrames(Thread* thread, absl::FunctionRef<bool(const JavaFrame&)> visit);

}  // namespace fathom::vm
