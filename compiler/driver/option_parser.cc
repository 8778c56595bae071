#include "compiler/driver/option_parser.h"

#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "compiler/host/options.h"
#include "compiler/ir/rule_names.h"
#include "compiler/support/status_macros.h"
#include "compiler/support/suggest.h"

namespace fathom {
namespace {

constexpr absl::string_view kPrefix = "-XX:";

// Repeats of these add to a list.
bool Accumulates(absl::string_view name) {
  return name == "DisableIntrinsic" || name == "ControlIntrinsic" || name == "DisableRules";
}

absl::Status Assign(const OptionTable::Row& row, absl::string_view value) {
  if (std::string* const* text = std::get_if<std::string*>(&row.variable)) {
    if (absl::string_view(row.name) == "DisableRules") RETURN_IF_ERROR(ir::CheckRuleNames(value));
    const bool appends = Accumulates(row.name) && !(*text)->empty();
    **text = appends ? absl::StrCat(**text, ",", value) : std::string(value);
  } else if (size_t* const* size = std::get_if<size_t*>(&row.variable)) {
    ASSIGN_OR_RETURN(**size, ParseSize(value));
  } else if (int number = 0; absl::SimpleAtoi(value, &number) && number >= 0) {
    *std::get<int*>(row.variable) = number;
  } else {
    return absl::InvalidArgumentError(absl::StrCat("'", value, "' is not a number from 0 to ", INT32_MAX));
  }
  return absl::OkStatus();
}

absl::Status Set(const OptionTable::Row& row, absl::string_view setting) {
  const absl::string_view name = row.name;
  if (bool* const* flag = std::get_if<bool*>(&row.variable)) {
    if (setting.substr(1) != name) {
      return absl::InvalidArgumentError(absl::StrCat("write -XX:+", name, " or -XX:-", name));
    }
    **flag = setting[0] == '+';
    return absl::OkStatus();
  }
  if (!absl::ConsumePrefix(&setting, absl::StrCat(name, "="))) {
    return absl::InvalidArgumentError(absl::StrCat("write -XX:", name, "=VALUE"));
  }
  return Assign(row, setting);
}

}  // namespace

std::string OptionTable::Row::Spelling() const {
  if (bool* const* flag = std::get_if<bool*>(&variable)) {
    return absl::StrCat(kPrefix, **flag ? "+" : "-", name);
  }
  return std::visit([&](const auto* value) { return absl::StrCat(kPrefix, name, "=", *value); }, variable);
}

OptionTable::OptionTable(host::Options& options) {
#define FATHOM_OPTION(type, member, name, initial, help) Add(name, &options.member, help);
#include "compiler/host/options.inc"
#undef FATHOM_OPTION
}

absl::Status OptionTable::Apply(absl::string_view argument) const {
  if (!absl::StartsWith(argument, kPrefix)) {
    return absl::InvalidArgumentError(absl::StrCat("option '", argument, "' does not start with ", kPrefix));
  }
  const absl::string_view name = OptionName(argument);
  for (const Row& row : rows_) {
    if (name != row.name) continue;
    const absl::Status status = Set(row, argument.substr(kPrefix.size()));
    if (status.ok()) return status;
    return absl::InvalidArgumentError(absl::StrCat("bad option '", argument, "': ", status.message()));
  }
  std::vector<std::string> names;
  for (const Row& row : rows_) names.emplace_back(row.name);
  return absl::NotFoundError(
      absl::StrCat("unknown option '", argument, "'", DidYouMean(NearMatches(name, names))));
}

std::string OptionTable::Help() const {
  std::string text;
  for (const Row& row : rows_) absl::StrAppend(&text, "  ", row.Spelling(), "\n      ", row.help, "\n");
  return text;
}

absl::string_view OptionName(absl::string_view argument) {
  absl::ConsumePrefix(&argument, kPrefix);
  if (!absl::ConsumePrefix(&argument, "+")) absl::ConsumePrefix(&argument, "-");
  return argument.substr(0, argument.find('='));
}

absl::StatusOr<size_t> ParseSize(absl::string_view text) {
  const size_t unit =
      text.empty() ? text.npos : absl::string_view("kmgt").find(absl::ascii_tolower(text.back()));
  const size_t shift = unit == text.npos ? 0 : 10 * (unit + 1);
  size_t count = 0;
  if (!absl::SimpleAtoi(text.substr(0, text.size() - (shift == 0 ? 0 : 1)), &count) ||
      count > SIZE_MAX >> shift) {
    return absl::InvalidArgumentError(absl::StrCat("'", text, "' is not a size, such as 512k, 64m or 2g"));
  }
  return count << shift;
}

}  // namespace fathom
