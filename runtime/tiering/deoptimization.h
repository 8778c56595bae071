// Turning a compiled frame into interpreted ones.
//
// There is one way to do it. The frame's return address is replaced with the deoptimization stub's, so that
// when its callee or the runtime returns, the stub reads the frame's values, pops the frame, and has the
// interpreter finish it and return to its caller.
#pragma once

#include <cstdint>

#include "runtime/classes/value.h"
#include "runtime/threads/stack_walk.h"

namespace fathom::vm {

// The thread is the caller, or is stopped. Nothing happens if the frame's site has no state.
void DeoptimizeOnReturn(Thread& thread, const CompiledFrame& frame);

// The stub's two steps. Nothing stops for the collector between them.
class UnpackedFrames;

struct Unpacked {
  // Where the frame's own return address lies.
  const uint8_t** caller_slot;
  UnpackedFrames* frames;
};

Unpacked UnpackFrame(Thread* thread, ExitFrame* exit);
Value ResumeUnpacked(Thread* thread, UnpackedFrames* frames);

}  // namespace fathom::vm
