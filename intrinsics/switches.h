// Turning intrinsics off by name: -XX:DisableIntrinsic, ControlIntrinsic, -InlineNatives, -InlineMathNatives.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "compiler/host/options.h"
#include "intrinsics/table.h"

namespace fathom::intrinsics {

// "java.lang.Math::sqrt".
std::string JavaNameOf(const Intrinsic& row);

// Whether `name` is the row's id, the id that another JDK has for it, or its Java name. The package is
// optional, and a dot may stand for the colons.
bool IsNamed(const Intrinsic& row, absl::string_view name);

// The built-in rows that a name or a family selects. In a pattern, `*` stands for any text.
std::vector<const Intrinsic*> RowsMatching(const std::string& pattern);

// The name of the option that turns the row off, or nothing.
absl::string_view OptionThatDisables(const Intrinsic& row, const host::Options& options);

// The error for a name that no row has, with the near matches.
absl::Status UnknownIntrinsic(absl::string_view name, std::span<const Intrinsic* const> rows);

// Fails if the options name an intrinsic that does not exist.
absl::Status CheckSwitches(const host::Options& options,
                           std::span<const Intrinsic* const> rows = BuiltInIntrinsics());

// The ids of the rows, then of all that take over when those are off.
std::vector<absl::string_view> WithFallbacks(std::span<const Intrinsic* const> rows);

}  // namespace fathom::intrinsics
