#include "compiler/ir/rule_names.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "compiler/ir/rule.h"
#include "compiler/support/suggest.h"

namespace fathom::ir {

std::vector<std::string> RuleNames() {
  std::vector<std::string> names = {kDivideByMultiplying};
  for (const std::span<const rules::Rule> table : rules::AllTables()) {
    for (const rules::Rule& rule : table) names.emplace_back(rule.name);
  }
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

absl::Status CheckRuleNames(absl::string_view list) {
  const std::vector<std::string> names = RuleNames();
  for (const absl::string_view name : absl::StrSplit(list, ',', absl::SkipEmpty())) {
    if (std::find(names.begin(), names.end(), name) != names.end()) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("there is no rule '", name, "'", DidYouMean(NearMatches(name, names))));
  }
  return absl::OkStatus();
}

}  // namespace fathom::ir
