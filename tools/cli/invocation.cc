#include "tools/cli/invocation.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "compiler/support/status_macros.h"
#include "compiler/support/suggest.h"
#include "compiler/support/version.h"
#include "tools/cli/commands.h"

namespace fathom::cli {
namespace {

constexpr char kExamples[] =
    R"(METHOD is java.lang.Math::sqrt, with a descriptor such as (D)D where the name is overloaded.
A .java, .class or .jar file may stand before it. Every command takes java's -cp, -D, -X and -XX: options.

Examples:
  fathom run -cp app.jar com.example.Main
  fathom call java.lang.Math::sqrt 2
  fathom graph Demo.java Demo::sum -o sum.html
  fathom asm 'java.lang.Long::bitCount'
  fathom explain Demo.java Demo::sum --against=-XX:-UseSuperWord
  fathom compile --module java.base --stats=stats.json)";

// CLI11 would take these for runs of one-letter options.
bool IsJavaOption(absl::string_view word) {
  constexpr absl::string_view kPrefixes[] = {"-X", "-D", "-ea", "-da", "-verbose", "--enable-preview"};
  return std::any_of(std::begin(kPrefixes), std::end(kPrefixes),
                     [&](absl::string_view prefix) { return absl::StartsWith(word, prefix); });
}

class InvocationParser {
 public:
  InvocationParser() {
    app_.footer(kExamples);
    app_.set_version_flag("--version", absl::StrCat("fathom ", kVersion));
    app_.require_subcommand(1);
    app_.add_subcommand("run", "Run a Java program, as java does");
    AddMethodCommand(
        "call",
        "Compile a static method, call it with arguments such as 2, text or [1,2,3], and print the result",
        CallCommand);
    AddGraphCommand();
    AddDumpCommand("asm", "Show a method's machine code", AsmCommand)
        ->add_flag("--bytes", result_.with_bytes, "Show each instruction's bytes");
    CLI::App* const explain =
        AddDumpCommand("explain", "Say what was optimized, what was not, and why", ExplainCommand);
    AddAgainst(explain)->excludes(explain->add_flag("--json", result_.as_json, "Write JSON"));
    AddOptCommand();
    CLI::App* const compile =
        AddVmCommand("compile", "Compile every method that has bytecode", CompileCommand);
    compile->add_option("--module", result_.module, "A module of the JDK")
        ->excludes(compile->add_option("FILE", result_.files, "Sources, class files, jars and folders"));
    AddReplayCommand();
    AddIntrinsicCommands();
    Add("nodes", "List the kinds of node, as Markdown", NodesCommand);
    Add("options", "List the -XX: options", OptionsCommand);
  }

  absl::StatusOr<Invocation> Parse(std::span<const std::string> arguments) {
    if (arguments.empty()) return absl::InvalidArgumentError("no command was given\n\n" + app_.help());
    CLI::App* const command = FindCommand(arguments[0]);
    if (command == nullptr && !absl::StartsWith(arguments[0], "-")) {
      return Unknown("command", arguments[0], CommandNames());
    }
    ASSIGN_OR_RETURN(std::vector<std::string> rest, TakeJavaWords(command, arguments));
    std::reverse(rest.begin(), rest.end());
    try {
      app_.parse(rest);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return Invocation();
    } catch (const CLI::ParseError& error) {
      return absl::InvalidArgumentError(
          absl::StrCat(error.what(), "; see 'fathom ", command ? command->get_name() + " " : "", "--help'"));
    }
    if (!operands_.empty()) {
      result_.method = operands_.back();
      result_.files.assign(operands_.begin(), operands_.end() - 1);
    }
    return result_;
  }

 private:
  CLI::App* Add(const char* name, const char* summary, Command command) {
    return app_.add_subcommand(name, summary)->footer("")->callback([this, command] {
      result_.command = command;
    });
  }

  // An option that the VM itself understands.
  void Forward(CLI::App* command, const std::string& name, const char* type, const char* help) {
    const auto forward = [this, name](const std::string& value) {
      result_.vm_options.push_back(name + "=" + value);
    };
    command->add_option_function<std::string>(name, forward, help)->type_name(type);
  }

  void AddClassOptions(CLI::App* command) {
    command->add_option("--class-path", result_.class_path, "Folders and jars, as a:b; also spelt -cp")
        ->type_name("PATH");
    command->add_option("--jdk", result_.jdk_home, "The JDK 17 whose class library to use")->type_name("DIR");
  }

  CLI::App* AddVmCommand(const char* name, const char* summary, Command function) {
    CLI::App* const command = Add(name, summary, function);
    AddClassOptions(command);
    command->add_option("--tier", result_.tier, "1 to 3 are the quick tier; 4, the default, is the optimizer")
        ->check(CLI::Range(1, 4));
    Forward(command, "--profile", "FILE", "Use what 'run --save-profile FILE' saved");
    Forward(command, "--stats", "FILE", "Write the compiler's statistics as JSON");
    return command;
  }

  CLI::App* AddMethodCommand(const char* name, const char* summary, Command function) {
    CLI::App* const command = AddVmCommand(name, summary, function);
    command->add_option("METHOD", operands_, "Class::name, after any .java, .class or .jar files")
        ->required()
        ->type_name("");
    command->add_option("--warm-up", result_.warm_up, "First run this program, for its profile")
        ->type_name("'MAIN ARGS'");
    return command;
  }

  CLI::App* AddDumpCommand(const char* name, const char* summary, Command function) {
    CLI::App* const command = AddMethodCommand(name, summary, function);
    AddOutput(command);
    command->add_option("--osr", result_.osr_bci, "Compile for entry at this loop head")
        ->type_name("BCI")
        ->check(CLI::Range(0, 65535));
    command->add_option("--source-path", result_.source_path, "Folders and archives of sources, as a:b")
        ->type_name("PATH");
    return command;
  }

  void AddOutput(CLI::App* command) {
    command->add_option("-o,--output", result_.output, "Write to this file")->type_name("FILE");
  }

  CLI::Option* AddAgainst(CLI::App* command) {
    return command
        ->add_option("--against", result_.against,
                     "Compare with a compilation under further -XX: options, or of another version's files")
        ->type_name("'OPTIONS FILES'");
  }

  void AddFormat(CLI::App* command) {
    command->add_option("--format", result_.format,
                        "txt, dot, svg, png, html, xml, json or ir; by default, the output's extension");
    command->add_option("--phase", result_.phase, "A phase's name, or 'all'")->type_name("NAME");
    command->add_option("--view", result_.view, "For pictures")->check(CLI::IsMember({"sea", "blocks"}));
    command->add_flag("--states", result_.with_states, "Show frame states");
  }

  void AddGraphCommand() {
    CLI::App* const command =
        AddDumpCommand("graph", "Show a method's graph, by default as it is before matching", GraphCommand);
    AddFormat(command);
    AddAgainst(command);
    command->add_flag("--list-phases", result_.lists_phases, "List the phases");
  }

  void AddOptCommand() {
    CLI::App* const command = Add("opt", "Run passes over text IR", OptCommand);
    command->add_option("FILE", result_.files, "A file of text IR")->expected(1);
    command->add_option("--passes", result_.passes, "The passes to run, in order")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("A,B");
    command->add_flag("--trace-rules", result_.traces_rules, "Print each rule that applies");
    command->add_flag("--list-passes", result_.lists_passes, "List the passes");
    AddOutput(command);
    AddFormat(command);
  }

  void AddReplayCommand() {
    CLI::App* const command =
        Add("replay", "Repeat a compilation that failed with an internal error", ReplayCommand);
    command->add_option("FILE", result_.files, "The file that the error named")->required()->expected(1);
    AddOutput(command);
    AddFormat(command);
  }

  void AddIntrinsicCommands() {
    CLI::App* const list = Add("intrinsics", "List the intrinsics", IntrinsicsCommand);
    list->add_option("PATTERN", result_.method, "An id, a Java name or a family; * stands for any text")
        ->type_name("");
    list->add_flag("--json", result_.as_json, "Write JSON");

    CLI::App* const bench = Add("bench", "Time an intrinsic on against off", BenchCommand);
    AddClassOptions(bench);
    bench
        ->add_option("PATTERN", operands_,
                     "As for 'intrinsics', or a static method after any .java, .class or .jar files")
        ->required()
        ->type_name("");
    bench->add_option("--sizes", result_.sizes, "The lengths of arrays and strings")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::Range(1, 1 << 20))
        ->type_name("A,B");
    bench->add_flag("--hotspot", result_.with_hotspot, "Also time the same Java on HotSpot");
    bench->add_option("--java", result_.java, "HotSpot's launcher, if it is not the java on the path")
        ->type_name("FILE");
    bench->add_flag("--asm", result_.with_listings, "Show the two listings side by side");
    bench->add_option("--plot", result_.plot, "Draw time against size, as SVG")->type_name("FILE");
    bench->add_option("--json", result_.output, "Write the results in JMH's shape")->type_name("FILE");
  }

  std::vector<std::string> CommandNames() {
    std::vector<std::string> names;
    for (const CLI::App* command : app_.get_subcommands({})) names.push_back(command->get_name());
    return names;
  }

  CLI::App* FindCommand(const std::string& name) {
    const std::vector<CLI::App*> found =
        app_.get_subcommands([&](CLI::App* command) { return command->get_name() == name; });
    return found.empty() ? nullptr : found[0];
  }

  static absl::Status Unknown(const char* kind, const std::string& word,
                              const std::vector<std::string>& known) {
    const std::string hint = DidYouMean(NearMatches(word, known));
    return absl::InvalidArgumentError(
        absl::StrCat("unknown ", kind, " '", word, "'", hint.empty() ? "; see 'fathom --help'" : hint));
  }

  static absl::StatusOr<const CLI::Option*> FindOption(CLI::App& command, const std::string& name) {
    if (const CLI::Option* option = command.get_option_no_throw(name)) return option;
    std::vector<std::string> names;
    for (const CLI::Option* option : command.get_options()) names.push_back(option->get_name());
    return Unknown("option", name, names);
  }

  // Takes out java's options, and the arguments of `call`, which may look like anything. Yields the other
  // words.
  absl::StatusOr<std::vector<std::string>> TakeJavaWords(CLI::App* command,
                                                         std::span<const std::string> words) {
    if (command == nullptr) return std::vector(words.begin(), words.end());
    std::vector<std::string> rest = {words[0]};
    bool is_past_method = false;
    for (size_t i = 1; i < words.size(); ++i) {
      const std::string word = words[i] == "-cp" || words[i] == "-classpath" ? "--class-path" : words[i];
      const bool is_long_option =
          word.size() > 2 && absl::StartsWith(word, "--") && absl::ascii_isalpha(word[2]);
      if (word == "--") {
        std::vector<std::string>& operands = is_past_method ? result_.arguments : rest;
        operands.insert(operands.end(), words.begin() + i + (is_past_method ? 1 : 0), words.end());
        break;
      }
      if (IsJavaOption(word)) {
        result_.vm_options.push_back(word);
      } else if (is_long_option || (!is_past_method && word.size() == 2 && word[0] == '-')) {
        ASSIGN_OR_RETURN(const CLI::Option* option, FindOption(*command, word.substr(0, word.find('='))));
        rest.push_back(word);
        const bool takes_next = option->get_items_expected_min() > 0 && !absl::StrContains(word, '=');
        if (takes_next && i + 1 < words.size()) rest.push_back(words[++i]);
      } else {
        (is_past_method ? result_.arguments : rest).push_back(word);
        is_past_method |= command->get_name() == "call" && absl::StrContains(word, "::");
      }
    }
    return rest;
  }

  CLI::App app_{"Fathom: a sea-of-nodes optimizing compiler for JVM bytecode, and a VM around it.", "fathom"};
  Invocation result_;
  std::vector<std::string> operands_;
};

}  // namespace

absl::StatusOr<Invocation> ParseInvocation(std::span<const std::string> arguments) {
  return InvocationParser().Parse(arguments);
}

}  // namespace fathom::cli
