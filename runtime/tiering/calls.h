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

// What the entry stubs call. Each returns the result's register.
uint64_t InterpretForCompiledCode(Thread* thread, Method* method, EntryStubFrame* stub);
uint64_t CompileAndCall(Thread* thread, Method* method, EntryStubFrame* stub);

// On-stack replacement: finishes the frame in `code`, which was compiled for its bci.
Value ReplaceFrame(Thread* thread, InterpreterFrame& frame, const CompiledMethod& code);

}  // namespace fathom::vm
