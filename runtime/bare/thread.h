// The thread that compiled code runs on: the runtime calls and the exceptions in flight.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/host/layout.h"
#include "compiler/host/runtime_call.h"
#include "runtime/bare/enter.h"
#include "runtime/bare/objects.h"
#include "runtime/bare/value.h"

namespace fathom::bare {

const host::Layout& BareLayout();

// For a function's code, on its host.
Entry EntryOf(BareHost& host, const void* code);

// The code of the standard exceptions' constructors.
const void* ConstructorEntry(bool takes_message);

}  // namespace fathom::bare
