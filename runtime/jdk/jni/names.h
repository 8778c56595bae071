// The symbols under which a JNI library defines a native method.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace fathom::vm {

// Both are empty if the names have no symbol, since it could be another method's.
std::string ShortJniName(absl::string_view holder, absl::string_view name);
// With the parameter types, for overloads.
std::string LongJniName(absl::string_view holder, absl::string_view name, absl::string_view descriptor);

}  // namespace fathom::vm
