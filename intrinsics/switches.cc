#include "intrinsics/switches.h"

#include <fnmatch.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/support/suggest.h"

namespace fathom::intrinsics {
namespace {

auto Items(absl::string_view list) {
  return absl::StrSplit(list, absl::ByAnyChar(", \n"), absl::SkipEmpty());
}

// JDK 8 said Swap for Set, Object for Reference and Ordered for Release; JDK 21 set StrictMath's ids apart.
std::string AsInJdk17(absl::string_view id) {
  absl::ConsumeSuffix(&id, "_strict");
  absl::ConsumeSuffix(&id, "_raw");
  const std::string renamed =
      absl::ConsumePrefix(&id, "_putOrdered") ? absl::StrCat("_put", id, "Release") : std::string(id);
  return absl::StrReplaceAll(renamed, {{"AndSwap", "AndSet"}, {"Object", "Reference"}});
}

bool IsTurnedOffByControl(const Intrinsic& row, absl::string_view list) {
  bool is_off = false;
  for (const absl::string_view item : Items(list)) {
    if (IsNamed(row, item.substr(1))) is_off = item.front() == '-';
  }
  return is_off;
}

absl::Status CheckName(absl::string_view name, std::span<const Intrinsic* const> rows) {
  const bool exists = std::ranges::any_of(rows, [&](const Intrinsic* row) { return IsNamed(*row, name); });
  return exists ? absl::OkStatus() : UnknownIntrinsic(name, rows);
}

}  // namespace

std::string JavaNameOf(const Intrinsic& row) {
  return absl::StrCat(bytecode::ExternalName(row.class_name), "::", row.name);
}

bool IsNamed(const Intrinsic& row, absl::string_view name) {
  if (absl::StartsWith(name, "_")) return name == row.id || AsInJdk17(name) == row.id;
  if (!absl::ConsumeSuffix(&name, row.name)) return false;
  if (!absl::ConsumeSuffix(&name, "::") && !absl::ConsumeSuffix(&name, ".")) return false;
  return absl::EndsWith(absl::StrCat("/", row.class_name), absl::StrCat("/", bytecode::InternalName(name)));
}

std::vector<const Intrinsic*> RowsMatching(const std::string& pattern) {
  const auto matches = [&](absl::string_view text) {
    return fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0;
  };
  std::vector<const Intrinsic*> rows;
  for (const Intrinsic* row : BuiltInIntrinsics()) {
    const std::string name = JavaNameOf(*row);
    absl::string_view without_descriptor = pattern;
    absl::ConsumeSuffix(&without_descriptor, row->descriptor);
    if (IsNamed(*row, without_descriptor) || matches(row->id) || matches(row->id.substr(1)) ||
        matches(row->family) || matches(name) || matches(name.substr(name.rfind('.') + 1))) {
      rows.push_back(row);
    }
  }
  return rows;
}

absl::string_view OptionThatDisables(const Intrinsic& row, const host::Options& options) {
  if (!options.inline_natives) return "InlineNatives";
  if (!options.inline_math_natives && absl::EndsWith(row.class_name, "Math")) return "InlineMathNatives";
  if (options.disable_intrinsic.empty() && options.control_intrinsic.empty()) return {};
  for (const absl::string_view name : Items(options.disable_intrinsic)) {
    if (IsNamed(row, name)) return "DisableIntrinsic";
  }
  return IsTurnedOffByControl(row, options.control_intrinsic) ? "ControlIntrinsic" : "";
}

absl::Status UnknownIntrinsic(absl::string_view name, std::span<const Intrinsic* const> rows) {
  const bool is_java_name = name.find_first_of(".:") != absl::string_view::npos;
  std::vector<std::string> names;
  for (const Intrinsic* row : rows) {
    const std::string java_name = JavaNameOf(*row);
    std::string spelling = is_java_name ? java_name.substr(java_name.rfind('.') + 1) : std::string(row->id);
    if (std::ranges::find(names, spelling) == names.end()) names.push_back(std::move(spelling));
  }
  // Java names are compared without their package.
  const std::vector<absl::string_view> parts =
      absl::StrSplit(name, absl::ByAnyChar("./:"), absl::SkipEmpty());
  const std::string wanted =
      parts.size() < 2 ? std::string(name) : absl::StrCat(parts[parts.size() - 2], "::", parts.back());
  return absl::InvalidArgumentError(
      absl::StrCat("there is no intrinsic ", name, DidYouMean(NearMatches(wanted, names))));
}

absl::Status CheckSwitches(const host::Options& options, std::span<const Intrinsic* const> rows) {
  absl::Status status;
  for (const absl::string_view name : Items(options.disable_intrinsic)) status.Update(CheckName(name, rows));
  for (const absl::string_view item : Items(options.control_intrinsic)) {
    if (item.front() != '+' && item.front() != '-') {
      return absl::InvalidArgumentError(absl::StrCat("-XX:ControlIntrinsic needs + or - before ", item));
    }
    status.Update(CheckName(item.substr(1), rows));
  }
  return status;
}

std::vector<absl::string_view> WithFallbacks(std::span<const Intrinsic* const> rows) {
  std::vector<absl::string_view> ids;
  const auto add = [&](absl::string_view id) {
    if (std::ranges::find(ids, id) == ids.end()) ids.push_back(id);
  };
  for (const Intrinsic* row : rows) add(row->id);
  for (size_t i = 0; i < ids.size(); ++i) {
    for (const Intrinsic* row : BuiltInIntrinsics()) {
      if (row->id != ids[i]) continue;
      for (const absl::string_view id : Items(row->fallback)) add(id);
    }
  }
  return ids;
}

}  // namespace fathom::intrinsics
