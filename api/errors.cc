#include "fathom/errors.h"

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"

namespace fathom {
namespace {

constexpr absl::string_view kThrownClass = "fathom/thrown-class";

}  // namespace

std::optional<std::string> ThrownClass(const absl::Status& status) {
  const auto payload = status.GetPayload(kThrownClass);
  return payload.has_value() ? std::optional(std::string(*payload)) : std::nullopt;
}

absl::Status ThrownError(absl::string_view class_name, absl::string_view message) {
  absl::Status status = absl::AbortedError(absl::StrCat(class_name, message.empty() ? "" : ": ", message));
  status.SetPayload(kThrownClass, absl::Cord(class_name));
  return status;
}

}  // namespace fathom
