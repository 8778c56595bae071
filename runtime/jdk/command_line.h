// The command line of `java`: argument files, the class path, and what to launch.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace fathom::vm {

// The values are those of sun.launcher.LauncherHelper.
enum class LaunchMode { kNone = 0, kClass = 1, kJar = 2, kModule = 3, kSource = 4 };

struct CommandLine {
  enum class Stream { kNone, kOutput, kError };

  // In the form that JNI_CreateJavaVM takes.
  std::vector<std::string> vm_options;
  std::string jdk_home;

  LaunchMode mode = LaunchMode::kNone;
  // The main class, the jar or MODULE[/CLASS].
  std::string target;
  std::vector<std::string> program_arguments;

  Stream version = Stream::kNone;
  bool runs_after_version = false;
  Stream help = Stream::kNone;
  bool is_dry_run = false;
  bool lists_modules = false;
  bool validates_modules = false;
  std::string module_to_describe;
  // The whole option, as in "-XshowSettings:vm".
  std::string settings_to_show;
};

// Also reads $JDK_JAVA_OPTIONS and $CLASSPATH.
absl::StatusOr<CommandLine> ParseCommandLine(std::span<const std::string> arguments);

// Splits at white space. Quotes group, # starts a comment, and within quotes a backslash escapes a character
// or continues a line.
std::vector<std::string> SplitArgumentFile(absl::string_view text);
absl::StatusOr<std::vector<std::string>> ReadArgumentFile(const std::string& path);

// Splits the value of an environment variable at white space. Quotes group.
absl::StatusOr<std::vector<std::string>> SplitOptionVariable(const char* name);

// Replaces each entry `*` or `DIR/*` with the jars of that directory.
std::string ExpandClassPath(absl::string_view class_path);

}  // namespace fathom::vm
