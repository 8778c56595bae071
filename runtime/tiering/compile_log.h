// -XX:+PrintCompilation.
#pragma once

#include "absl/strings/string_view.h"
#include "runtime/tiering/compiled_method.h"

namespace fathom::vm {

// Prints a line as HotSpot does, if the flag is on.
void LogCompilation(const CompileTask& task, absl::string_view message = {});

}  // namespace fathom::vm
