// The part of a Method that changes as it moves through the tiers. Each Method has one as its member
// `tiering`.
#pragma once

#include <atomic>
#include <cstdint>

namespace fathom::vm {

struct MethodHistory;

// Set by InitializeTiering.
struct MethodDefaults {
  // The stub through which compiled code calls the interpreter.
  const void* interpreter_entry;
  // The same, except with -Xcomp: then a stub that compiles the method first.
  const void* first_entry;
  int32_t invocation_countdown;
  int32_t back_edge_countdown;
};

extern MethodDefaults method_defaults;

struct MethodState {
  // Whether the interpreter should go through CallCompiled.
  bool has_code() const { return entry.load(std::memory_order_acquire) != method_defaults.interpreter_entry; }

  // Where compiled code jumps to call the method.
  std::atomic<const void*> entry = method_defaults.first_entry;
  // Threads race on these, and may lose a count.
  int32_t invocation_countdown = method_defaults.invocation_countdown;
  int32_t back_edge_countdown = method_defaults.back_edge_countdown;
  // Made when the method first gets warm.
  std::atomic<MethodHistory*> history = nullptr;
};

}  // namespace fathom::vm
