// -XX:CompileCommand and -XX:CompileCommandFile, with HotSpot's syntax.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "compiler/host/host.h"
#include "compiler/host/options.h"

namespace fathom::vm {

// "java/lang/String.indexOf" or "java.lang.String::indexOf", perhaps with the start of a descriptor. A star
// may begin or end either name.
class MethodPattern {
 public:
  static absl::StatusOr<MethodPattern> Parse(absl::string_view text);

  bool Matches(const host::Method& method) const;
  std::string Text() const { return class_name_ + "." + method_name_ + descriptor_; }

 private:
  std::string class_name_;
  std::string method_name_;
  std::string descriptor_;
};

class CompileCommands {
 public:
  enum class Kind : uint8_t {
    kCompileOnly,
    kExclude,
    kInline,
    kDontInline,
    kPrint,
    kPrintInlining,
    kPrintIntrinsics,
    kPrintIdeal,
    kOption,  // Sets one of the compiler's options, where the method is the root.
  };

  // The VM's. They do not change once it has started.
  static CompileCommands& Get();

  absl::Status Add(absl::string_view line);
  absl::Status AddFile(const std::string& path);
  // What HotSpot prints for the commands, unless one of them is "quiet".
  const std::string& echo() const { return echo_; }

  bool Has(Kind kind, const host::Method& method) const;
  bool MayCompile(const host::Method& method) const;
  host::InlineDirective InlineDirectiveFor(const host::Method& method) const;
  // Nothing unless they differ from `base`.
  std::optional<host::Options> OptionsFor(const host::Method& method, const host::Options& base) const;

  std::vector<const MethodPattern*> patterns() const;

 private:
  struct Command {
    Kind kind;
    MethodPattern pattern;
    bool is_on;
    // As on the command line.
    std::string option;
  };

  std::vector<Command> commands_;
  bool is_quiet_ = false;
  std::string echo_;
};

}  // namespace fathom::vm
