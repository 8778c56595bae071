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

const host::Layout& BareLayout();

// The code of the standard exceptions' constructors.
const void* ConstructorEntry(bool takes_message);

}  // namespace fathom::bare
