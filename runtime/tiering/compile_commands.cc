#include "runtime/tiering/compile_commands.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "compiler/driver/option_parser.h"
#include "compiler/support/files.h"
#include "compiler/support/status_macros.h"

namespace fathom::vm {
namespace {

using Kind = CompileCommands::Kind;

constexpr std::pair<const char*, Kind> kKinds[] = {
    {"compileonly", Kind::kCompileOnly},
    {"exclude", Kind::kExclude},
    {"inline", Kind::kInline},
    {"dontinline", Kind::kDontInline},
    {"print", Kind::kPrint},
    {"PrintAssembly", Kind::kPrint},
    {"PrintInlining", Kind::kPrintInlining},
    {"PrintIntrinsics", Kind::kPrintIntrinsics},
    {"PrintIdeal", Kind::kPrintIdeal},
};

Kind KindNamed(absl::string_view name) {
  for (const auto& [known, kind] : kKinds) {
    if (absl::EqualsIgnoreCase(name, known)) return kind;
  }
  return Kind::kOption;
}

bool HasInnerStar(absl::string_view name) {
  return absl::StrContains(absl::StripSuffix(absl::StripPrefix(name, "*"), "*"), '*');
}

bool NameMatches(absl::string_view pattern, absl::string_view name) {
  const bool has_any_start = absl::ConsumePrefix(&pattern, "*");
  const bool has_any_end = absl::ConsumeSuffix(&pattern, "*");
  if (has_any_start) return has_any_end ? absl::StrContains(name, pattern) : absl::EndsWith(name, pattern);
  return has_any_end ? absl::StartsWith(name, pattern) : name == pattern;
}

absl::Status Apply(const std::string& option, host::Options& options) {
  return OptionTable(options).Apply(option);
}

std::string OptionText(absl::string_view name, const std::string& value) {
  if (value == "true" || value == "false") return absl::StrCat("-XX:", value == "true" ? "+" : "-", name);
  return absl::StrCat("-XX:", name, "=", value);
}

absl::Status BadCommand(absl::string_view line, absl::string_view why) {
  return absl::InvalidArgumentError(absl::StrCat("CompileCommand '", line, "': ", why));
}

}  // namespace

absl::StatusOr<MethodPattern> MethodPattern::Parse(absl::string_view text) {
  MethodPattern pattern;
  const size_t parenthesis = std::min(text.find('('), text.size());
  pattern.descriptor_ = absl::StrReplaceAll(text.substr(parenthesis), {{".", "/"}});
  text = text.substr(0, parenthesis);
  const bool has_colons = absl::StrContains(text, "::");
  if (has_colons && absl::StrContains(text, '/')) {
    return absl::InvalidArgumentError("a pattern cannot have both '/' and '::'");
  }
  const std::vector<std::string> parts = absl::StrSplit(text, has_colons ? "::" : ".");
  if (parts.size() != 2 || parts[0].empty() || parts[1].empty()) {
    return absl::InvalidArgumentError("write the method as java.lang.Math::sqrt or as java/lang/Math.sqrt");
  }
  pattern.class_name_ = absl::StrReplaceAll(parts[0], {{".", "/"}});
  pattern.method_name_ = parts[1];
  if (HasInnerStar(parts[0]) || HasInnerStar(parts[1]) || absl::StrContains(pattern.descriptor_, '*')) {
    return absl::InvalidArgumentError("a '*' can only begin or end the name of a class or method");
  }
  if (parts[1].find_first_of("<>") != std::string::npos && parts[1] != "<init>" && parts[1] != "<clinit>") {
    return absl::InvalidArgumentError("only <init> and <clinit> have angle brackets");
  }
  return pattern;
}

bool MethodPattern::Matches(const host::Method& method) const {
  return NameMatches(method_name_, method.name) && NameMatches(class_name_, method.holder->name) &&
         absl::StartsWith(method.descriptor, descriptor_);
}

CompileCommands& CompileCommands::Get() {
  static auto* const commands = new CompileCommands;
  return *commands;
}

absl::Status CompileCommands::Add(absl::string_view line) {
  std::vector<std::string> words = absl::StrSplit(line, absl::ByAnyChar(", \t"), absl::SkipEmpty());
  if (words.size() == 1 && words[0] == "quiet") {
    is_quiet_ = true;
    return absl::OkStatus();
  }
  if (words.size() < 2) return BadCommand(line, "expected an option and a method pattern");
  if (words.size() > 2 && words[2].starts_with('(')) {
    words[1] += words[2];
    words.erase(words.begin() + 2);
  }
  const absl::StatusOr<MethodPattern> pattern = MethodPattern::Parse(words[1]);
  if (!pattern.ok()) return BadCommand(line, pattern.status().message());

  const std::string value = words.size() == 2 ? "true" : absl::StrJoin(words.begin() + 2, words.end(), ",");
  const bool is_bool = value == "true" || value == "false";
  Command command = {KindNamed(words[0]), *pattern, value != "false", OptionText(words[0], value)};
  if (command.kind == Kind::kOption) {
    host::Options scratch;
    if (const absl::Status status = Apply(command.option, scratch); !status.ok()) {
      return BadCommand(line, status.message());
    }
  } else if (!is_bool) {
    return BadCommand(line, "the value must be true or false");
  }
  if (!is_quiet_) {
    absl::StrAppend(&echo_, "CompileCommand: ", words[0], " ", pattern->Text(), is_bool ? " bool " : " ",
                    words[0], " = ", value, "\n");
  }
  commands_.push_back(std::move(command));
  return absl::OkStatus();
}

absl::Status CompileCommands::AddFile(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    line = absl::StripAsciiWhitespace(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    if (const absl::Status status = Add(line); !status.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(path, ": ", status.message()));
    }
  }
  return absl::OkStatus();
}

// The last command that matches decides.
bool CompileCommands::Has(Kind kind, const host::Method& method) const {
  for (auto command = commands_.rbegin(); command != commands_.rend(); ++command) {
    if (command->kind == kind && command->pattern.Matches(method)) return command->is_on;
  }
  return false;
}

bool CompileCommands::MayCompile(const host::Method& method) const {
  const bool is_limited = std::ranges::find(commands_, Kind::kCompileOnly, &Command::kind) != commands_.end();
  return !Has(Kind::kExclude, method) && (!is_limited || Has(Kind::kCompileOnly, method));
}

host::InlineDirective CompileCommands::InlineDirectiveFor(const host::Method& method) const {
  if (Has(Kind::kExclude, method) || Has(Kind::kDontInline, method)) return host::InlineDirective::kNever;
  return Has(Kind::kInline, method) ? host::InlineDirective::kAlways : host::InlineDirective::kNone;
}

std::optional<host::Options> CompileCommands::OptionsFor(const host::Method& method,
                                                         const host::Options& base) const {
  std::optional<host::Options> options;
  for (const Command& command : commands_) {
    if (command.kind != Kind::kOption || !command.pattern.Matches(method)) continue;
    if (!options) options = base;
    Apply(command.option, *options).IgnoreError();  // Add has tried it.
  }
  return options;
}

std::vector<const MethodPattern*> CompileCommands::patterns() const {
  std::vector<const MethodPattern*> patterns;
  for (const Command& command : commands_) patterns.push_back(&command.pattern);
  return patterns;
}

}  // namespace fathom::vm
