// The thread that compiled code runs on: the way in, the runtime calls, and the exceptions in flight.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/host/layout.h"
#include "compiler/host/runtime_call.h"
#include "runtime/bare/call_frame.h"
#include "runtime/bare/objects.h"
#include "runtime/bare/value.h"

namespace fathom::bare {

class BareHost;

// Runs the method on the calling thread. Yields the exception that it ended with, if any.
std::optional<Exception> Enter(const BareHost& host, const MethodRecord& method, CallFrame& frame);

const host::Layout& BareLayout();

// The code of the standard exceptions' constructors.
const void* ConstructorEntry(bool takes_message);

}  // namespace fathom::bare
