// Helpful NullPointerException messages (JEP 358).
#pragma once

#include <optional>
#include <string>

#include "runtime/classes/method.h"

namespace fathom::vm {

// What the instruction at `bci` could not do, and which expression was null. Nothing if it dereferences
// nothing, as when the program made the exception itself.
std::optional<std::string> DescribeNullPointer(const Method& method, int bci);

}  // namespace fathom::vm
