// The interpreter runs its own copy of each method's bytecode. Once an instruction is resolved, it rewrites
// it there into a quick form of the same length, so bcis stay as they are.
//
// A rewrite stores the operand before the opcode, and the unresolved form reads its operand from the
// original. So a thread that races with it sees one form or the other, whole.
#pragma once

#include <cstdint>
#include <cstring>

#include "compiler/bytecode/bytecodes.h"
#include "runtime/classes/method.h"

namespace fathom::vm {

// Unless a comment says otherwise, the operand is the index of a resolved PoolEntry, in the machine's byte
// order.
// clang-format off
#define FATHOM_QUICK_OPS(X)                                                                              \
  /* The operand is the field's offset. Any of these loads also serves a volatile field. */              \
  X(GetBoolean) X(GetByte) X(GetChar) X(GetShort) X(Get32) X(Get64) X(GetReference)                      \
  X(PutBoolean) X(Put8) X(Put16) X(Put32) X(Put64) X(PutReference)                                       \
  /* Of any kind, volatile or not. A static field's class is initialized. */                             \
  X(GetAnyField) X(PutAnyField) X(GetAnyStatic) X(PutAnyStatic) X(GetStaticReference)                    \
  /* The operand is as it was. */                                                                        \
  X(Load32) X(Load32Wide) X(Load64) X(LoadClass) X(LoadClassWide) X(LoadObject) X(LoadObjectWide)        \
  /* The class of a new, checkcast or instanceof, and then the calls. */                                 \
  X(Allocate) X(Cast) X(Test)                                                                            \
  X(CallStatic) X(CallBound) X(CallSpecial) X(CallVirtual) X(CallSelected) X(CallInvoker)                \
  /* A second operand is the index of the interface's entry. */                                          \
  X(CallInterface)                                                                                       \
  /* The operand is the 32-bit address of the site's PoolEntry. */                                       \
  X(CallDynamic)
// clang-format on

enum class QuickOp : uint8_t {
  kLastBytecode = bytecode::kBytecodeCount - 1,
#define FATHOM_ENUMERATE(name) k##name,
  FATHOM_QUICK_OPS(FATHOM_ENUMERATE)
#undef FATHOM_ENUMERATE
};

template <typename T>
T NativeOperand(const uint8_t* at) {
  T operand;
  std::memcpy(&operand, at, sizeof(T));
  return operand;
}

// Of an invoke instruction in either form.
inline int InvokeLength(uint8_t opcode) {
  const bool is_long = opcode >= static_cast<uint8_t>(QuickOp::kCallInterface) ||
                       opcode == static_cast<uint8_t>(bytecode::Bytecode::kInvokeinterface) ||
                       opcode == static_cast<uint8_t>(bytecode::Bytecode::kInvokedynamic);
  return is_long ? 5 : 3;
}

// Lies just before the copy of the bytecode.
struct QuickCodeHeader {
  static QuickCodeHeader& Of(const uint8_t* code) {
    return reinterpret_cast<QuickCodeHeader*>(const_cast<uint8_t*>(code))[-1];
  }

  // See unreadable_locals.h. Null until the collector first meets a frame of the method.
  const uint64_t* reference_locals;
};

const uint8_t* MakeQuickCode(Method* method);

inline const uint8_t* QuickCodeOf(Method* method) {
  const uint8_t* code = method->quick_code.load(std::memory_order_acquire);
  return code != nullptr ? code : MakeQuickCode(method);
}

}  // namespace fathom::vm
