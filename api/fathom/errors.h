// How Java's exceptions reach C++: as an absl::Status with the code kAborted, whose message is what
// Throwable.toString would give. This header is stable.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace fathom {

// The exception's class, such as "java.lang.ArithmeticException", if the status stands for one.
std::optional<std::string> ThrownClass(const absl::Status& status);

// The status for an exception. An empty message means that it has none.
absl::Status ThrownError(absl::string_view class_name, absl::string_view message);

}  // namespace fathom
