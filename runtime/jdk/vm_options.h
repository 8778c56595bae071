// The options that JNI_CreateJavaVM takes. Those of the VM proper go into its Flags, and the rest are for the
// class library.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "runtime/flags.h"
#include "runtime/jdk/vm.h"

namespace fathom::vm {

// -ea and -da.
struct AssertionOptions {
  struct Rule {
    // With dots. Empty for the unnamed package.
    std::string name;
    bool is_enabled;
  };

  bool IsEnabled(absl::string_view class_name, bool is_system_class) const;

  bool in_user_classes = false;
  bool in_system_classes = false;
  // A later rule overrides an earlier one.
  std::vector<Rule> classes;
  std::vector<Rule> packages;
};

struct VmOptions {
  // Parses $JAVA_TOOL_OPTIONS, `config.options` and $_JAVA_OPTIONS, in that order.
  static absl::StatusOr<VmOptions> Parse(const VmConfig& config);

  Flags flags;
  std::map<std::string, std::string> properties;
  AssertionOptions assertions;
  // As RuntimeMXBean.getInputArguments reports them.
  std::vector<std::string> input_arguments;
  // Lines for standard error.
  std::vector<std::string> notices;
};

// Whether `name` is one that the VM takes as NAME=VALUE, and `java` as two arguments too.
bool IsModuleOption(absl::string_view name);

// The help for every -XX: option.
std::string DescribeFlags();

}  // namespace fathom::vm
