#include "runtime/jdk/vm_options.h"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "compiler/driver/option_parser.h"
#include "compiler/support/status_macros.h"
#include "runtime/jdk/command_line.h"

namespace fathom::vm {
namespace {

constexpr absl::string_view kHotSpotOptions =
#include "runtime/jdk/hotspot_options.inc"
    ;

// The module system reads its options from properties.
struct ModuleOption {
  absl::string_view name;
  absl::string_view property;
  // Each use gets its own property, with a number at the end.
  bool repeats;
};

constexpr ModuleOption kModuleOptions[] = {
    {"--add-exports", "jdk.module.addexports", true},
    {"--add-modules", "jdk.module.addmods", true},
    {"--add-opens", "jdk.module.addopens", true},
    {"--add-reads", "jdk.module.addreads", true},
    {"--enable-native-access", "jdk.module.enable.native.access", true},
    {"--limit-modules", "jdk.module.limitmods", false},
    {"--module-path", "jdk.module.path", false},
    {"--patch-module", "jdk.module.patch", true},
    {"--upgrade-module-path", "jdk.module.upgrade.path", false},
};

// Spellings of -XX: options. One that ends in '=' takes the rest of the option as its value.
constexpr std::pair<absl::string_view, absl::string_view> kAliases[] = {
    {"-Xms", "InitialHeapSize="},
    {"-Xmx", "MaxHeapSize="},
    {"-Xmn", "NewSize="},
    {"-Xmaxjitcodesize", "ReservedCodeCacheSize="},
    {"-Xbootclasspath/a:", "BootClassPathAppend="},
    {"-Xbatch", "-BackgroundCompilation"},
    {"-Xnoclassgc", "-ClassUnloading"},
    {"-Xrs", "+ReduceSignalUsage"},
    {"-verbose:gc", "+PrintGC"},
    {"-Xlog:gc", "+PrintGC"},
    {"-verbose", "+TraceClassLoading"},
    {"-verbose:class", "+TraceClassLoading"},
    {"--enable-preview", "+EnablePreview"},
    {"-noverify", "-BytecodeVerificationRemote"},
    {"-Xverify:none", "-BytecodeVerificationRemote"},
    {"-Xverify:remote", "+BytecodeVerificationRemote"},
    {"-Xverify:all", "+BytecodeVerificationLocal"},
    {"-Xverify", "+BytecodeVerificationLocal"},
};

constexpr absl::string_view kOutOfScope[] = {
    "-agentlib:",
    "-agentpath:",
    "-javaagent:",
    "-Xrun",
    "-Xdebug",
    "-XX:+EnableJVMCI",
    "-XX:+FlightRecorder",
    "-XX:FlightRecorderOptions",
    "-XX:+UseJVMCICompiler",
    "-XX:StartFlightRecording",
};

constexpr absl::string_view kMeaningless[] = {
    "-Xshare:",     "-Xlog",           "-Xcheck:jni",       "-Xfuture",
    "-verbose:jni", "-verbose:module", "--illegal-access=", "-splash:",
};

// These ask for what holds anyway.
constexpr absl::string_view kSatisfied[] = {
    "-XX:+UnlockDiagnosticVMOptions",   "-XX:+UnlockExperimentalVMOptions", "-Xshare:off", "-Xshare:auto",
    "-XX:+IgnoreUnrecognizedVMOptions",
};

template <size_t kCount>
bool StartsWithAny(absl::string_view option, const absl::string_view (&prefixes)[kCount]) {
  return std::any_of(prefixes, prefixes + kCount,
                     [&](absl::string_view prefix) { return absl::StartsWith(option, prefix); });
}

const ModuleOption* FindModuleOption(absl::string_view name) {
  for (const ModuleOption& option : kModuleOptions) {
    if (option.name == name) return &option;
  }
  return nullptr;
}

OptionTable TableOf(Flags& values) {
  OptionTable table(values.compiler);
#define FATHOM_FLAG(type, member, name, initial, help) table.Add(name, &values.member, help);
#include "runtime/flags.inc"
#undef FATHOM_FLAG
  values.code_readers.AddOptionsTo(table);
  return table;
}

class Parser {
 public:
  explicit Parser(bool ignores_unknown) : ignores_unknown_(ignores_unknown) {}

  absl::Status Apply(const std::string& option) {
    if (!IsLauncherProperty(option)) options_.input_arguments.push_back(option);
    if (StartsWithAny(option, kSatisfied)) return absl::OkStatus();
    if (StartsWithAny(option, kOutOfScope)) {
      return absl::UnimplementedError(
          absl::StrCat(option, ": agents, JVMTI, JVMCI and Flight Recorder are out of Fathom's scope"));
    }
    if (ApplyProperty(option) || ApplyAssertion(option) || ApplyFileOrMode(option)) return absl::OkStatus();

    absl::string_view rest = option;
    if (absl::StartsWith(option, "-XX:")) return ApplySetting(option, option);
    if (absl::ConsumePrefix(&rest, "-Xss")) return SetStackSize(option, rest);
    for (const auto& [alias, setting] : kAliases) {
      if (absl::EndsWith(setting, "=") ? absl::ConsumePrefix(&rest, alias) : rest == alias) {
        return ApplySetting(option, absl::StrCat("-XX:", setting, absl::EndsWith(setting, "=") ? rest : ""));
      }
    }
    if (StartsWithAny(option, kMeaningless)) return Ignore(option, option);
    // JNI lets an embedder pass unknown options only under these prefixes.
    if (ignores_unknown_ && StartsWithAny(option, {"-X", "_"})) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat("unrecognized option ", option));
  }

  VmOptions Finish() && {
    const Flags& parsed = options_.flags;
    if (parsed.max_direct_memory_size != 0) {
      options_.properties["sun.nio.MaxDirectMemorySize"] = absl::StrCat(parsed.max_direct_memory_size);
    }
    if (parsed.auto_box_cache_max != Flags().auto_box_cache_max) {
      options_.properties["java.lang.Integer.IntegerCache.high"] = absl::StrCat(parsed.auto_box_cache_max);
    }
    return std::move(options_);
  }

 private:
  static bool IsLauncherProperty(absl::string_view option) {
    return absl::StartsWith(option, "-Djava.class.path=") ||
           absl::StartsWith(option, "-Dsun.java.command=") || absl::StartsWith(option, "-Dsun.java.launcher");
  }

  bool ApplyProperty(absl::string_view option) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(option, absl::MaxSplits('=', 1));
    if (absl::StartsWith(option, "-D")) {
      options_.properties[parts.first.substr(2)] = parts.second;
      return true;
    }
    const ModuleOption* module_option = FindModuleOption(parts.first);
    if (module_option == nullptr || !absl::StrContains(option, '=')) return false;
    std::string property(module_option->property);
    if (module_option->repeats) absl::StrAppend(&property, ".", uses_[module_option]++);
    options_.properties[property] = parts.second;
    return true;
  }

  bool ApplyAssertion(absl::string_view option) {
    AssertionOptions& assertions = options_.assertions;
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(option, absl::MaxSplits(':', 1));
    auto [name, subject] = parts;
    const bool is_enabled = absl::StartsWith(name, "-e");
    if (option == "-esa" || option == "-enablesystemassertions" || option == "-dsa" ||
        option == "-disablesystemassertions") {
      assertions.in_system_classes = is_enabled;
    } else if (name != "-ea" && name != "-enableassertions" && name != "-da" &&
               name != "-disableassertions") {
      return false;
    } else if (subject.empty()) {
      assertions.in_user_classes = is_enabled;
    } else {
      auto& rules = absl::ConsumeSuffix(&subject, "...") ? assertions.packages : assertions.classes;
      rules.push_back({std::string(subject), is_enabled});
    }
    return true;
  }

  bool ApplyFileOrMode(absl::string_view option) {
    Flags& parsed = options_.flags;
    if (option == "-Xint") {
      parsed.mode = Flags::Mode::kInterpreted;
    } else if (option == "-Xcomp") {
      parsed.mode = Flags::Mode::kCompiled;
    } else if (option == "-Xmixed") {
      parsed.mode = Flags::Mode::kMixed;
    } else if (absl::ConsumePrefix(&option, "-XX:CompileCommand=")) {
      parsed.compile_commands.emplace_back(option);
    } else if (absl::ConsumePrefix(&option, "-XX:CompileCommandFile=")) {
      parsed.compile_command_files.emplace_back(option);
    } else if (absl::ConsumePrefix(&option, "--stats=")) {
      parsed.stats_file = std::string(option);
    } else if (absl::ConsumePrefix(&option, "--save-profile=")) {
      parsed.save_profile_file = std::string(option);
    } else if (absl::ConsumePrefix(&option, "--profile=")) {
      parsed.profile_file = std::string(option);
    } else {
      return false;
    }
    return true;
  }

  absl::Status SetStackSize(const std::string& option, absl::string_view text) {
    constexpr size_t kLargest = size_t{1} << 30;
    const absl::StatusOr<size_t> size = ParseSize(text);
    if (!size.ok() || *size > kLargest) {
      return absl::InvalidArgumentError(absl::StrCat(option, " needs a size of at most 1g"));
    }
    if (*size != 0) options_.flags.thread_stack_size = *size;
    return absl::OkStatus();
  }

  absl::Status ApplySetting(const std::string& option, absl::string_view setting) {
    if (absl::ConsumePrefix(&setting, "-XX:ThreadStackSize=")) {
      return SetStackSize(option, absl::StrCat(setting, "k"));
    }
    const absl::Status status = table_.Apply(setting);
    if (!absl::IsNotFound(status)) return status;
    const absl::string_view name = OptionName(setting);
    if (absl::StrContains(kHotSpotOptions, absl::StrCat(" ", name, " "))) return Ignore(option, name);
    return ignores_unknown_ ? absl::OkStatus() : status;
  }

  absl::Status Ignore(const std::string& option, absl::string_view name) {
    if (ignored_.emplace(name).second) {
      options_.notices.push_back(
          absl::StrCat("fathom: warning: ignoring ", option, ", an option of HotSpot alone"));
    }
    return absl::OkStatus();
  }

  const bool ignores_unknown_;
  VmOptions options_;
  const OptionTable table_ = TableOf(options_.flags);
  std::map<const ModuleOption*, int> uses_;
  std::set<std::string> ignored_;
};

absl::Status AppendVariable(const char* name, std::vector<std::string>& options,
                            std::vector<std::string>& notices) {
  ASSIGN_OR_RETURN(const std::vector<std::string> words, SplitOptionVariable(name));
  if (!words.empty()) notices.push_back(absl::StrCat("Picked up ", name, ": ", std::getenv(name)));
  options.insert(options.end(), words.begin(), words.end());
  return absl::OkStatus();
}

const AssertionOptions::Rule* LastRule(const std::vector<AssertionOptions::Rule>& rules,
                                       absl::string_view name) {
  const auto rule = std::find_if(rules.rbegin(), rules.rend(), [&](const auto& r) { return r.name == name; });
  return rule == rules.rend() ? nullptr : &*rule;
}

absl::string_view Parent(absl::string_view name) {
  const size_t dot = name.rfind('.');
  return name.substr(0, dot == name.npos ? 0 : dot);
}

}  // namespace

bool AssertionOptions::IsEnabled(absl::string_view class_name, bool is_system_class) const {
  if (const Rule* rule = LastRule(classes, class_name)) return rule->is_enabled;
  absl::string_view package = Parent(class_name);
  do {
    if (const Rule* rule = LastRule(packages, package)) return rule->is_enabled;
    package = Parent(package);
  } while (!package.empty());
  return is_system_class ? in_system_classes : in_user_classes;
}

absl::StatusOr<VmOptions> VmOptions::Parse(const VmConfig& config) {
  std::vector<std::string> all;
  std::vector<std::string> notices;
  if (!config.for_tool) RETURN_IF_ERROR(AppendVariable("JAVA_TOOL_OPTIONS", all, notices));
  for (absl::string_view option : config.options) {
    std::vector<std::string> words = {std::string(option)};
    if (absl::ConsumePrefix(&option, "-XX:VMOptionsFile=")) {
      ASSIGN_OR_RETURN(words, ReadArgumentFile(std::string(option)));
    }
    all.insert(all.end(), words.begin(), words.end());
  }
  if (!config.for_tool) RETURN_IF_ERROR(AppendVariable("_JAVA_OPTIONS", all, notices));

  Parser parser(config.ignore_unrecognized_options ||
                std::count(all.begin(), all.end(), "-XX:+IgnoreUnrecognizedVMOptions") != 0);
  for (const std::string& option : all) RETURN_IF_ERROR(parser.Apply(option));
  VmOptions options = std::move(parser).Finish();
  options.notices.insert(options.notices.begin(), notices.begin(), notices.end());
  return options;
}

bool IsModuleOption(absl::string_view name) { return FindModuleOption(name) != nullptr; }

std::string DescribeFlags() {
  Flags defaults;
  return TableOf(defaults).Help();
}

}  // namespace fathom::vm
