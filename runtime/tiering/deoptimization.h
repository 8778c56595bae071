// Turning a compiled frame into interpreted ones.
//
// There is one way to do it. The frame's return address is replaced with the deoptimization stub's, so that
// when its callee or the runtime returns, the stub reads the frame's values, pops the frame, and has the
// interpreter finish it and return to its caller. A frame whose site has no state is left alone.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "runtime/classes/value.h"
#include "runtime/threads/stack_walk.h"
#include "runtime/tiering/stubs.h"

namespace fathom::vm {

// For the calling thread's innermost compiled frame.
void DeoptimizeOnReturn(Thread* thread, const CompiledFrame& frame);
// For the frames of all threads, with the world stopped.
void DeoptimizeFrames(absl::FunctionRef<bool(const CompiledMethod&)> selects);
// The same for each frame that is in the midst of its own code, and not at a call of Java. So none goes on
// with what it has loaded.
void DeoptimizeStoppedFrames();

// The stub's two steps. Nothing stops for the collector between them.
class UnpackedFrames;

struct Unpacked {
  // Where the frame's own return address lies.
  const uint8_t** caller_slot;
  UnpackedFrames* frames;
};

Unpacked UnpackFrame(Thread* thread, RuntimeStubFrame* stub);
uint64_t ResumeUnpacked(Thread* thread, UnpackedFrames* frames, const uint8_t** caller_slot);

}  // namespace fathom::vm
