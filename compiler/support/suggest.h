// What the user may have meant by a name that does not exist.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace fathom {

// The few candidates that are a small edit away from `name` or contain it, ignoring case; nearest first.
std::vector<std::string> NearMatches(absl::string_view name, std::span<const std::string> candidates);

// "; did you mean a, b or c?", to end a message with. Empty if there is no match.
std::string DidYouMean(std::span<const std::string> matches);

}  // namespace fathom
