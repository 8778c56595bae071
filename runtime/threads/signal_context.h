// The registers of the code that a signal interrupted. Changes take effect when the handler returns.
#pragma once

#include <ucontext.h>

#include <cstdint>

namespace fathom::vm {

class SignalContext {
 public:
  explicit SignalContext(ucontext_t* context) : machine_(context->uc_mcontext) {}

  // By its REG_ name.
  greg_t& operator[](int name) const { return machine_.gregs[name]; }
  const uint8_t* pc() const { return reinterpret_cast<const uint8_t*>(machine_.gregs[REG_RIP]); }
  void JumpTo(const uint8_t* target) const { machine_.gregs[REG_RIP] = reinterpret_cast<greg_t>(target); }

  // Goes on after the instruction. A register that it would have loaded gets zero, since later code may count
  // on the range of such a value. False if it cannot be decoded.
  bool SkipInstruction() const;

  // If the code is a routine that compiled code called directly, makes that call return zero. Only the
  // handler of this signal may call it.
  bool ReturnToCompiledCode() const;

 private:
  mcontext_t& machine_;
};

}  // namespace fathom::vm
