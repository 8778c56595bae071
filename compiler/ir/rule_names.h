// The names by which rewrite rules are traced and switched off.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace fathom::ir {

// The one rule that is in no table, because a pass of its own applies it late.
inline constexpr const char* kDivideByMultiplying = "divide-by-multiplying";

// Sorted, and each once.
std::vector<std::string> RuleNames();

// Fails, with suggestions, if a name in this comma-separated list is no rule's.
absl::Status CheckRuleNames(absl::string_view list);

}  // namespace fathom::ir
