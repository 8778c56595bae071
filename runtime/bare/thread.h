// The thread that compiled code runs on: the way in, the runtime calls, and the exceptions in flight.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/host/layout.h"
#include "compiler/host/runtime_call.h"
#include "runtime/bare/objects.h"
#include "runtime/bare/value.h"

namespace fathom::bare {

class BareHost;

// A call's arguments, sorted by where they go. The result comes back in the first of its registers.
struct CallFrame {
  static constexpr int kIntegerRegisters = 6;
  static constexpr int kFloatRegisters = 8;

  uint64_t integers[kIntegerRegisters];
  uint64_t floats[kFloatRegisters];
  const uint64_t* stack;
  uint64_t stack_count;
};

// Runs the method on the calling thread. Yields the exception that it ended with, if any.
std::optional<Exception> Enter(const BareHost& host, const MethodRecord& method, CallFrame& frame);

const host::Layout& BareLayout();

// The code of the standard exceptions' constructors.
const void* ConstructorEntry(bool takes_message);

}  // namespace fathom::bare
