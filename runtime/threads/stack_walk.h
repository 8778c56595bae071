// The machine's frames, beneath the Java view of frames.h.
//
// A run of compiled frames is walked by return addresses: each names its code and site, and the code's frame
// size leads to the next. The run ends at an address that lies in no method's code.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "compiler/host/compiled_code.h"
#include "runtime/heap/roots.h"
#include "runtime/threads/frames.h"

namespace fathom::vm {

class InterpreterFrame;

// By their numbers in the instruction set. Of a vector register, the low 64 bits.
struct SavedRegisters {
  uint64_t general[16];
  uint64_t vector[32];
};

// Linked by the stub through which compiled code left.
struct ExitFrame : FrameLink {
  ExitFrame() { kind = Kind::kCompiled; }

  // Where the return address into the innermost compiled frame lies.
  const uint8_t** return_slot = nullptr;
  // Null unless it left by a runtime call.
  SavedRegisters* registers = nullptr;
};

// Links an ExitFrame during its life.
class LinkedExit : public ExitFrame {
 public:
  LinkedExit(Thread* thread, const uint8_t** slot, SavedRegisters* saved) : thread_(thread) {
    previous = thread->top_frame;
    return_slot = slot;
    registers = saved;
    thread->top_frame = this;
  }
  LinkedExit(const LinkedExit&) = delete;
  LinkedExit& operator=(const LinkedExit&) = delete;
  ~LinkedExit() { thread_->top_frame = previous; }

 private:
  Thread* const thread_;
};

// A return address that was replaced with the deoptimization stub's.
struct PatchedReturn {
  const uint8_t** slot;
  const uint8_t* original;
  PatchedReturn* next;
};

struct CompiledFrame {
  // The frame that returns through `slot`. It has no code if that is not a compiled method's.
  static CompiledFrame At(const Thread& thread, const uint8_t** slot, SavedRegisters* registers);
  static CompiledFrame Innermost(const Thread& thread, const ExitFrame& exit) {
    return At(thread, exit.return_slot, exit.registers);
  }

  char* stack_pointer() const { return reinterpret_cast<char*>(return_slot + 1); }
  // Where its own return address lies.
  const uint8_t** caller_slot() const;
  // Of a location in a register or on the stack.
  void* AddressOf(const host::Location& location) const;

  CompiledMethod* code;
  const host::Site* site;
  const uint8_t** return_slot;
  SavedRegisters* registers;
};

// Innermost first, until a visitor returns false.
void WalkFrames(const Thread& thread, absl::FunctionRef<bool(InterpreterFrame&)> visit_interpreted,
                absl::FunctionRef<bool(const CompiledFrame&)> visit_compiled);

void VisitStackRoots(Thread& thread, RootVisitor& visitor);

}  // namespace fathom::vm
