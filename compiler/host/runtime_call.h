// How compiled code asks the runtime for help.
//
// Code stores the arguments in the thread (Layout::thread_runtime_arguments; a 32-bit value fills only the
// low half of its slot) and calls a stub through the thread. The stub preserves every general register and
// the low 64 bits of every vector register, so a slow path costs its fast path no spill. It leaves a result
// in the first argument slot, and sets the carry flag if and only if an exception is pending. The stack is
// 16-byte aligned at the call.
#pragma once

#include <cstdint>

namespace fathom::host {

enum class RuntimeCall : uint8_t {
#define FATHOM_RUNTIME_CALL(name, throws, stops, meaning) k##name,
#include "compiler/host/runtime_calls.inc"
#undef FATHOM_RUNTIME_CALL
};

struct RuntimeCallInfo {
  const char* name;
  bool may_throw;
  // Such a call has a Site, with a stack map.
  bool is_safepoint;
};

inline constexpr RuntimeCallInfo kRuntimeCalls[] = {
#define FATHOM_RUNTIME_CALL(name, throws, stops, meaning) {#name, throws, stops},
#include "compiler/host/runtime_calls.inc"
#undef FATHOM_RUNTIME_CALL
};

inline constexpr int kRuntimeCallCount = sizeof(kRuntimeCalls) / sizeof(kRuntimeCalls[0]);
inline constexpr int kMaxRuntimeArguments = 4;

constexpr const RuntimeCallInfo& InfoOf(RuntimeCall call) { return kRuntimeCalls[static_cast<int>(call)]; }

// Why a check or a bet failed. Those up to kLongOverflow are exceptions, and the comment gives what
// RuntimeCall::kThrow takes for its message. Any of them may be a reason to deoptimize.
enum class Failure : uint8_t {
  kNullPointer,
  kIndexOutOfBounds,  // index, length
  kDivisionByZero,
  kClassCast,          // object, class
  kArrayStore,         // value
  kNegativeArraySize,  // length
  kIntOverflow,
  kLongOverflow,
  kUnresolved,       // The bytecode's symbol was not resolved yet.
  kUninitialized,    // Its class was not initialized yet.
  kUnreached,        // The profile never saw this path.
  kUnexpectedClass,  // The profile never saw this class.
  kUnexpectedNull,   // The profile never saw null.
  kLoopPredicate,    // A test ahead of a loop, which stands for checks inside it.
  kIntrinsic,        // An intrinsic met a case that it leaves to the real method.
};

inline constexpr const char* kFailureNames[] = {
    "null_check",          "range_check",  "div0_check",      "class_cast", "array_store",
    "negative_array_size", "int_overflow", "long_overflow",   "unresolved", "uninitialized",
    "unreached",           "class_check",  "unexpected_null", "predicate",  "intrinsic"};

inline constexpr int kFailureCount = sizeof(kFailureNames) / sizeof(kFailureNames[0]);

constexpr const char* NameOf(Failure failure) { return kFailureNames[static_cast<int>(failure)]; }

// Native code or data that compiled code refers to. The name stands for it in dumps and text IR.
struct Symbol {
  const char* name;
  const void* address;
};

}  // namespace fathom::host
