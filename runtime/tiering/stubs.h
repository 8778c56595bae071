// The machine code between compiled code and the rest of the VM. It is generated once, at start-up.
#pragma once

#include <cstdint>

#include "compiler/host/runtime_call.h"
#include "runtime/threads/stack_walk.h"

namespace fathom::vm {

inline constexpr int kIntegerArgumentRegisters = 6;
inline constexpr int kFloatArgumentRegisters = 8;

// The arguments that the calling convention puts in registers.
struct RegisterArguments {
  uint64_t integers[kIntegerArgumentRegisters];
  uint64_t floats[kFloatArgumentRegisters];
};

// What a method's entry stub leaves on the stack. The further arguments follow.
struct EntryStubFrame {
  RegisterArguments registers;
  uint64_t padding;
  const uint8_t* return_address;
};

// What a runtime call's stub leaves on the stack. Changes to the registers take effect.
struct RuntimeStubFrame {
  SavedRegisters registers;
  uint64_t call;
  const uint8_t* return_address;
};

// A call of compiled code from C++.
struct CompiledCall {
  RegisterArguments registers;
  const uint64_t* stack_arguments;
  uint64_t stack_argument_count;
  const void* entry;
  Method* method;
};

// Returned in rax and xmm0, as compiled code leaves them.
struct CallResult {
  uint64_t integer;
  double floating;
};

struct Stubs {
  CallResult (*call_compiled)(Thread* thread, const CompiledCall* call);
  // Entries for a method that has no code: one interprets it, and the other compiles it first.
  const uint8_t* interpret;
  const uint8_t* compile_and_call;
  // Stands in for the return address of a frame that is to be deoptimized.
  const uint8_t* deoptimize;
  const void* runtime_calls[host::kRuntimeCallCount];
};

inline Stubs stubs;

// False if the code cache has no room for them.
bool GenerateStubs(bool has_avx512);

}  // namespace fathom::vm
