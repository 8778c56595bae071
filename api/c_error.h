// The C API's errors.
#pragma once

#include "absl/status/status.h"
#include "fathom/c_api.h"

namespace fathom {

// Null if the status is OK.
FathomError* ToCError(const absl::Status& status);

}  // namespace fathom
