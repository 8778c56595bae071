// The Java errors that parsing and verifying a class can end in, as Status values.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace fathom::bytecode {

inline absl::Status ClassFormatError(absl::string_view why) { return absl::InvalidArgumentError(why); }
inline absl::Status UnsupportedClassVersionError(absl::string_view why) {
  return absl::UnimplementedError(why);
}
inline absl::Status NoClassDefFoundError(absl::string_view why) { return absl::NotFoundError(why); }
inline absl::Status VerifyError(absl::string_view why) { return absl::FailedPreconditionError(why); }

// The internal name of the class to throw for one of the above; null for any other status.
inline const char* JavaErrorClass(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kInvalidArgument: return "java/lang/ClassFormatError";
    case absl::StatusCode::kUnimplemented: return "java/lang/UnsupportedClassVersionError";
    case absl::StatusCode::kNotFound: return "java/lang/NoClassDefFoundError";
    case absl::StatusCode::kFailedPrecondition: return "java/lang/VerifyError";
    default: return nullptr;
  }
}

}  // namespace fathom::bytecode
