// Calls between compiled code and the interpreter. tiering.h has the way in.
#pragma once

#include <cstdint>

#include "runtime/classes/value.h"
#include "runtime/tiering/stubs.h"

namespace fathom::vm {

class InterpreterFrame;

constexpr bool IsFloating(JavaKind kind) { return kind == JavaKind::kFloat || kind == JavaKind::kDouble; }

// Compiled code wants a 32-bit value zero-extended.
constexpr uint64_t ToRegister(JavaKind kind, Value value) {
  return SlotCount(kind) == 2 ? value.bits : static_cast<uint32_t>(value.bits);
}

// A register of the argument's kind, or a word of the stack.
struct ArgumentPlace {
  bool is_on_stack;
  int index;
};

// The calling convention, for one argument after another.
class ArgumentPlacer {
 public:
  ArgumentPlace Next(JavaKind kind) {
    if (IsFloating(kind) && floats_ < kFloatArgumentRegisters) return {false, floats_++};
    if (!IsFloating(kind) && integers_ < kIntegerArgumentRegisters) return {false, integers_++};
    return {true, on_stack_++};
  }
  int on_stack() const { return on_stack_; }

 private:
  int integers_ = 0;
  int floats_ = 0;
  int on_stack_ = 0;
};

// What the entry stubs call. Each returns the result's register.
uint64_t InterpretForCompiledCode(Thread* thread, Method* method, EntryStubFrame* stub);
uint64_t CompileAndCall(Thread* thread, Method* method, EntryStubFrame* stub);

// On-stack replacement: finishes the frame in `code`, which was compiled for its bci.
Value ReplaceFrame(Thread* thread, InterpreterFrame& frame, const CompiledMethod& code);

}  // namespace fathom::vm
