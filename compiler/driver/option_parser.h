// HotSpot's option syntax, -XX:+Name, -XX:-Name and -XX:Name=value, over a table of variables.
#pragma once

#include <cstddef>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace fathom {

namespace host {
struct Options;
}  // namespace host

// Refers to the variables, which must outlive it.
class OptionTable {
 public:
  // A size_t takes a suffix k, m, g or t. An int is never negative.
  using Variable = std::variant<bool*, int*, size_t*, std::string*>;

  struct Row {
    const char* name;
    Variable variable;
    const char* help;

    // "-XX:+Name" or "-XX:Name=value", with the variable's present value.
    std::string Spelling() const;
  };

  OptionTable() = default;
  // The compiler's options.
  explicit OptionTable(host::Options& options);

  void Add(const char* name, Variable variable, const char* help) { rows_.push_back({name, variable, help}); }

  // Fails with kNotFound, and the near matches, if there is no such option; else with kInvalidArgument.
  absl::Status Apply(absl::string_view argument) const;

  // An entry for each option, with its present value.
  std::string Help() const;

  const std::vector<Row>& rows() const { return rows_; }

 private:
  std::vector<Row> rows_;
};

// The Name in any of the three forms.
absl::string_view OptionName(absl::string_view argument);

// "64", "64k", "64M" and so on.
absl::StatusOr<size_t> ParseSize(absl::string_view text);

}  // namespace fathom
