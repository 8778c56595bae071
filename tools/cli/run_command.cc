// fathom run: the launcher of `java`, and dumps of what the program has compiled.
#include <fnmatch.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/dump/formats.h"
#include "compiler/dump/recorder.h"
#include "compiler/support/status_macros.h"
#include "runtime/jdk/command_line.h"
#include "runtime/jdk/vm.h"
#include "runtime/tiering/compile_now.h"
#include "tools/cli/class_path.h"
#include "tools/cli/commands.h"
#include "tools/cli/io.h"

namespace fathom::cli {
namespace {

constexpr size_t kLongestFileStem = 120;

struct LiveDumps {
  std::string pattern;
  std::string folder = ".";
  std::string extension = "html";
  std::string source_path = ".";
  dump::Format format = dump::Format::kHtml;
  std::atomic<int> count = 0;
};

// Writes its file when the compilation ends.
class DumpWriter : public dump::Recorder {
 public:
  DumpWriter(const LiveDumps& dumps, std::string path)
      : Recorder(dumps.format == dump::Format::kTextIr), dumps_(dumps), path_(std::move(path)) {}

  ~DumpWriter() override {
    dump::Recording recording = Take();
    dump::AttachSources(recording, [&](const std::string& name) -> std::optional<std::string> {
      for (const absl::string_view folder : absl::StrSplit(dumps_.source_path, ':')) {
        if (std::optional<std::string> text = ReadSourceIn(std::string(folder), name)) return text;
      }
      return std::nullopt;
    });
    const absl::StatusOr<std::string> contents = dump::Render(recording, {.format = dumps_.format});
    const absl::Status status = contents.ok() ? WriteResult(path_, *contents) : contents.status();
    if (!status.ok()) Report(status.message());
  }

 private:
  const LiveDumps& dumps_;
  const std::string path_;
};

std::unique_ptr<ir::Observer> Observe(LiveDumps& dumps, const host::Method& method, host::Tier tier,
                                      int32_t entry_bci) {
  std::string name =
      bytecode::MethodName{std::string(method.holder->name), std::string(method.name), ""}.ToString();
  if (tier != host::Tier::kOptimizing || fnmatch(dumps.pattern.c_str(), name.c_str(), 0) != 0) return nullptr;
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return !absl::ascii_isalnum(c) && c != '.'; }, '_');
  const std::string osr = entry_bci == host::kMethodEntry ? "" : absl::StrFormat("-osr%d", entry_bci);
  return std::make_unique<DumpWriter>(
      dumps, absl::StrFormat("%s/%03d-%s%s.%s", dumps.folder, ++dumps.count, name.substr(0, kLongestFileStem),
                             osr, dumps.extension));
}

// Yields the words that are java's.
absl::StatusOr<std::vector<std::string>> TakeDumpOptions(std::span<const std::string> words,
                                                         LiveDumps& dumps) {
  const std::map<std::string, std::string*> options = {{"--dump-graphs", &dumps.pattern},
                                                       {"--dump-dir", &dumps.folder},
                                                       {"--dump-format", &dumps.extension},
                                                       {"--source-path", &dumps.source_path}};
  std::vector<std::string> rest;
  const auto belongs_to_program = [&] {
    const absl::StatusOr<vm::CommandLine> so_far = vm::ParseCommandLine(rest);
    return so_far.ok() && so_far->mode != vm::LaunchMode::kNone;
  };
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t equals = words[i].find('=');
    const auto option = options.find(words[i].substr(0, equals));
    if (option == options.end() || belongs_to_program()) {
      rest.push_back(words[i]);
    } else if (equals != std::string::npos || i + 1 < words.size()) {
      *option->second = equals != std::string::npos ? words[i].substr(equals + 1) : words[++i];
    } else {
      return absl::InvalidArgumentError(option->first + " needs a value");
    }
  }
  return rest;
}

}  // namespace

absl::StatusOr<int> RunCommand(std::span<const std::string> arguments) {
  const auto dumps = std::make_shared<LiveDumps>();
  ASSIGN_OR_RETURN(const std::vector<std::string> java_arguments, TakeDumpOptions(arguments, *dumps));
  if (!dumps->pattern.empty()) {
    ASSIGN_OR_RETURN(dumps->format, dump::FormatNamed(dumps->extension));
    std::error_code error;
    std::filesystem::create_directories(dumps->folder, error);
    if (error) {
      return absl::InvalidArgumentError("cannot make the folder " + dumps->folder + ": " + error.message());
    }
    vm::SetObserverFactory([dumps](const host::Method& method, host::Tier tier, int32_t entry_bci) {
      return Observe(*dumps, method, tier, entry_bci);
    });
  }
  return vm::RunJava(java_arguments);
}

}  // namespace fathom::cli
