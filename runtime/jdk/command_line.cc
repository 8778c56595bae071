#include "runtime/jdk/command_line.h"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <optional>
#include <sstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "compiler/support/status_macros.h"
#include "runtime/jdk/vm_options.h"

namespace fathom::vm {
namespace {

bool IsQuote(char c) { return c == '"' || c == '\''; }
bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }

char Unescape(char c) {
  switch (c) {
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case 'f': return '\f';
    default: return c;
  }
}

// Consumes up to the closing quote. The end of a line closes it too.
void ReadQuoted(absl::string_view& text, char quote, std::string& word) {
  while (!text.empty() && !IsLineEnd(text.front())) {
    const char c = text.front();
    text.remove_prefix(1);
    if (c == quote) return;
    if (c != '\\' || text.empty()) {
      word += c;
    } else if (IsLineEnd(text.front())) {
      text = absl::StripLeadingAsciiWhitespace(text);
    } else {
      word += Unescape(text.front());
      text.remove_prefix(1);
    }
  }
}

std::vector<std::string> JarsIn(const std::string& prefix) {
  std::vector<std::string> jars;
  if (DIR* directory = opendir(prefix.empty() ? "." : prefix.c_str())) {
    while (const dirent* entry = readdir(directory)) {
      if (absl::EndsWith(entry->d_name, ".jar") || absl::EndsWith(entry->d_name, ".JAR")) {
        jars.push_back(prefix + entry->d_name);
      }
    }
    closedir(directory);
  }
  return jars;
}

class Parser {
 public:
  explicit Parser(std::span<const std::string> arguments) {
    for (const std::string& argument : arguments) pending_.push_back({argument});
  }

  absl::StatusOr<CommandLine> Parse() && {
    RETURN_IF_ERROR(PrependEnvironment());
    while (line_.target.empty()) {
      ASSIGN_OR_RETURN(const std::optional<std::string> argument, Next());
      if (!argument) break;
      if (absl::StartsWith(*argument, "-")) {
        RETURN_IF_ERROR(ParseOption(*argument));
      } else {
        line_.target = *argument;
      }
    }
    for (Argument& argument : pending_) line_.program_arguments.push_back(std::move(argument.text));
    RETURN_IF_ERROR(Finish());
    return std::move(line_);
  }

 private:
  struct Argument {
    std::string text;
    // Argument files do not nest.
    bool is_from_file = false;
  };

  absl::Status PrependEnvironment() {
    constexpr char kVariable[] = "JDK_JAVA_OPTIONS";
    ASSIGN_OR_RETURN(const std::vector<std::string> words, SplitOptionVariable(kVariable));
    if (!words.empty()) std::fprintf(stderr, "NOTE: Picked up %s: %s\n", kVariable, std::getenv(kVariable));
    for (auto word = words.rbegin(); word != words.rend(); ++word) pending_.push_front({*word});
    return absl::OkStatus();
  }

  absl::StatusOr<std::optional<std::string>> Next() {
    while (!pending_.empty()) {
      Argument argument = std::move(pending_.front());
      pending_.pop_front();
      const std::string& text = argument.text;
      if (!expands_files_ || argument.is_from_file || text.size() < 2 || text[0] != '@') return text;
      if (text[1] == '@') return text.substr(1);

      ASSIGN_OR_RETURN(const std::vector<std::string> words, ReadArgumentFile(text.substr(1)));
      for (auto word = words.rbegin(); word != words.rend(); ++word) pending_.push_front({*word, true});
    }
    return std::nullopt;
  }

  absl::Status ParseOption(const std::string& option) {
    if (ParseSwitch(option)) return absl::OkStatus();

    const size_t equals = absl::StartsWith(option, "--") ? option.find('=') : std::string::npos;
    const std::string name = LongName(option.substr(0, equals));
    if (!TakesValue(name)) {
      line_.vm_options.push_back(option);
      if (absl::StartsWith(option, "-Djava.class.path=")) class_path_.reset();
      return absl::OkStatus();
    }
    std::optional<std::string> value;
    if (equals != std::string::npos) {
      value = option.substr(equals + 1);
    } else {
      ASSIGN_OR_RETURN(value, Next());
    }
    if (!value || (value->empty() && name != "--class-path")) {
      return absl::InvalidArgumentError(absl::StrCat(option, " needs a value"));
    }
    SetValue(name, *value);
    return absl::OkStatus();
  }

  static std::string LongName(const std::string& name) {
    if (name == "-cp" || name == "-classpath") return "--class-path";
    if (name == "-p") return "--module-path";
    if (name == "-m") return "--module";
    if (name == "-d") return "--describe-module";
    return name;
  }

  static bool TakesValue(const std::string& name) {
    return IsModuleOption(name) || name == "--class-path" || name == "--module" ||
           name == "--describe-module" || name == "--source" || name == "--jdk" || name == "--stats" ||
           name == "--save-profile" || name == "--profile";
  }

  void SetValue(const std::string& name, const std::string& value) {
    if (name == "--class-path") {
      class_path_ = value;
    } else if (name == "--module") {
      line_.mode = LaunchMode::kModule;
      line_.target = value;
    } else if (name == "--describe-module") {
      line_.module_to_describe = value;
    } else if (name == "--source") {
      line_.mode = LaunchMode::kSource;
      line_.vm_options.push_back("-Djdk.internal.javac.source=" + value);
    } else if (name == "--jdk") {
      line_.jdk_home = value;
    } else {
      line_.vm_options.push_back(absl::StrCat(name, "=", value));
    }
  }

  // The options that take no value and are the launcher's own.
  bool ParseSwitch(const std::string& option) {
    // The spellings with one dash are older, and print to standard error.
    const auto stream =
        absl::StartsWith(option, "--") ? CommandLine::Stream::kOutput : CommandLine::Stream::kError;
    if (option == "-jar") {
      line_.mode = LaunchMode::kJar;
    } else if (option == "-version" || option == "--version") {
      line_.version = stream;
    } else if (option == "-showversion" || option == "--show-version") {
      line_.version = stream;
      line_.runs_after_version = true;
    } else if (option == "-?" || option == "-h" || option == "-help" || option == "--help" ||
               option == "-X" || option == "--help-extra") {
      line_.help = stream;
    } else if (option == "--dry-run") {
      line_.is_dry_run = true;
    } else if (option == "--list-modules") {
      line_.lists_modules = true;
    } else if (option == "--validate-modules") {
      line_.validates_modules = true;
      line_.vm_options.push_back("-Djdk.module.validation=true");
    } else if (option == "--show-module-resolution") {
      line_.vm_options.push_back("-Djdk.module.showModuleResolution=true");
    } else if (option == "-Xdiag") {
      line_.vm_options.push_back("-Dsun.java.launcher.diag=true");
    } else if (option == "-XshowSettings" || absl::StartsWith(option, "-XshowSettings:")) {
      line_.settings_to_show = option;
    } else if (option == "--disable-@files") {
      expands_files_ = false;
    } else {
      return option == "-server" || option == "-client";
    }
    return true;
  }

  absl::Status Finish() {
    std::vector<std::string>& options = line_.vm_options;
    if (const char* inherited = std::getenv("CLASSPATH")) {
      options.insert(options.begin(), "-Djava.class.path=" + ExpandClassPath(inherited));
    }
    if (class_path_) options.push_back("-Djava.class.path=" + ExpandClassPath(*class_path_));
    if (line_.target.empty()) {
      if (line_.mode == LaunchMode::kJar) return absl::InvalidArgumentError("-jar needs a jar file");
      line_.mode = LaunchMode::kNone;
      return absl::OkStatus();
    }

    if (line_.mode == LaunchMode::kNone) {
      const bool is_source = absl::EndsWith(line_.target, ".java") && access(line_.target.c_str(), F_OK) == 0;
      line_.mode = is_source ? LaunchMode::kSource : LaunchMode::kClass;
    }
    if (line_.mode == LaunchMode::kJar) {
      options.push_back("-Djava.class.path=" + line_.target);
    } else if (line_.mode == LaunchMode::kModule) {
      const std::pair<std::string, std::string> parts = absl::StrSplit(line_.target, '/');
      options.push_back("-Djdk.module.main=" + parts.first);
      if (!parts.second.empty()) options.push_back("-Djdk.module.main.class=" + parts.second);
    } else if (line_.mode == LaunchMode::kSource) {
      options.push_back("--add-modules=ALL-DEFAULT");
      line_.program_arguments.insert(line_.program_arguments.begin(), line_.target);
      line_.target = "jdk.compiler/com.sun.tools.javac.launcher.Main";
    }

    std::string command = "-Dsun.java.command=" + line_.target;
    for (const std::string& argument : line_.program_arguments) absl::StrAppend(&command, " ", argument);
    options.push_back(command);
    options.push_back("-Dsun.java.launcher=SUN_STANDARD");
    return absl::OkStatus();
  }

  std::deque<Argument> pending_;
  bool expands_files_ = true;
  std::optional<std::string> class_path_;
  CommandLine line_;
};

}  // namespace

absl::StatusOr<CommandLine> ParseCommandLine(std::span<const std::string> arguments) {
  return Parser(arguments).Parse();
}

std::vector<std::string> SplitArgumentFile(absl::string_view text) {
  std::vector<std::string> words;
  std::optional<std::string> word;
  while (!text.empty()) {
    const char c = text.front();
    text.remove_prefix(1);
    if (absl::ascii_isspace(c)) {
      if (word) words.push_back(*std::exchange(word, std::nullopt));
    } else if (c == '#') {
      // As in `java`, a comment takes with it the word that it touches.
      word.reset();
      text.remove_prefix(std::min(text.size(), text.find_first_of("\r\n")));
    } else {
      if (!word) word.emplace();
      IsQuote(c) ? ReadQuoted(text, c, *word) : word->push_back(c);
    }
  }
  if (word) words.push_back(*word);
  return words;
}

absl::StatusOr<std::vector<std::string>> ReadArgumentFile(const std::string& path) {
  const std::ifstream file(path);
  if (!file) return absl::NotFoundError(absl::StrCat("cannot open the argument file ", path));
  std::ostringstream contents;
  contents << file.rdbuf();
  return SplitArgumentFile(contents.str());
}

absl::StatusOr<std::vector<std::string>> SplitOptionVariable(const char* name) {
  std::vector<std::string> words;
  absl::string_view text = absl::NullSafeStringView(std::getenv(name));
  while (!(text = absl::StripLeadingAsciiWhitespace(text)).empty()) {
    std::string& word = words.emplace_back();
    while (!text.empty() && !absl::ascii_isspace(text.front())) {
      size_t last = 0;
      if (IsQuote(text.front())) {
        last = text.find(text.front(), 1);
        if (last == text.npos) return absl::InvalidArgumentError(absl::StrCat("unmatched quote in ", name));
        absl::StrAppend(&word, text.substr(1, last - 1));
      } else {
        word += text.front();
      }
      text.remove_prefix(last + 1);
    }
  }
  return words;
}

std::string ExpandClassPath(absl::string_view class_path) {
  std::vector<std::string> entries;
  for (const std::string& entry : std::vector<std::string>(absl::StrSplit(class_path, ':'))) {
    std::vector<std::string> jars;
    if (entry == "*" || absl::EndsWith(entry, "/*")) jars = JarsIn(entry.substr(0, entry.size() - 1));
    if (jars.empty()) jars.push_back(entry);
    entries.insert(entries.end(), jars.begin(), jars.end());
  }
  return absl::StrJoin(entries, ":");
}

}  // namespace fathom::vm
