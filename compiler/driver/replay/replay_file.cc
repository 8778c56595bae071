// The first line has the format's version and a checksum of the rest: the compiler trusts its host, so a
// damaged file must not reach it. Each further line starts with a word that says what it holds.
#include "compiler/driver/replay/replay_file.h"

#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/driver/option_parser.h"
#include "compiler/driver/replay/transcript.h"
#include "compiler/support/checksum.h"
#include "compiler/support/recovery.h"
#include "compiler/support/status_macros.h"
#include "compiler/support/version.h"

namespace fathom::replay {
namespace {

constexpr absl::string_view kFormat = "fathom-replay 1 ";

using LayoutWords = std::array<int32_t, sizeof(host::Layout) / sizeof(int32_t)>;

std::string HeadingOf(absl::string_view body) {
  return absl::StrCat(kFormat, Checksum({reinterpret_cast<const uint8_t*>(body.data()), body.size()}));
}

// Those that differ from the defaults.
std::vector<std::string> SpellingsOf(host::Options options) {
  host::Options defaults;
  const OptionTable table(options);
  const OptionTable default_table(defaults);
  std::vector<std::string> spellings;
  for (size_t i = 0; i < table.rows().size(); ++i) {
    if (table.rows()[i].Spelling() != default_table.rows()[i].Spelling()) {
      spellings.push_back(table.rows()[i].Spelling());
    }
  }
  return spellings;
}

}  // namespace

absl::StatusOr<std::string> Capture(host::Host& host, const CompileRequest& request,
                                    const host::Options& options, host::Target target,
                                    const parse::IntrinsicExpander* intrinsics) {
  host::Options quiet = options;
  quiet.dump_replay = false;
  Records records;
  Transcript transcript(host.layout(), host.capabilities(), records, &host);
  const absl::Status outcome =
      Compiler(quiet, target, intrinsics)
          .Compile(transcript,
                   {.method = request.method, .tier = request.tier, .entry_bci = request.entry_bci})
          .status();

  std::string body;
  const auto add = [&](absl::string_view kind, absl::string_view words) {
    absl::StrAppend(&body, kind, words, "\n");
  };
  for (const absl::string_view line :
       absl::StrSplit(absl::StrCat("fathom ", kVersion, ", ", bytecode::FullNameOf(request.method), ": ",
                                   outcome.ToString()),
                      '\n')) {
    add("note ", line);
  }
  RETURN_IF_ERROR(RunRecoverably([&] {
    const auto layout = std::bit_cast<LayoutWords>(host.layout());
    add("request", records.ToWords(&request.method, request.tier, request.entry_bci, target.features,
                                   host.capabilities(), std::span<const int32_t>(layout)));
    for (const std::string& option : SpellingsOf(options)) {
      add("option", records.ToWords(absl::string_view(option)));
    }
    for (const auto& [question, answer] : transcript.answers()) {
      add("ask ", absl::StrCat(question, " =", answer));
    }
    for (const std::string& line : records.Lines()) add("", line);
  }));
  return absl::StrCat(HeadingOf(body), "\n", body);
}

ReplayFile::ReplayFile() : records_(std::make_unique<Records>()) {}

ReplayFile::~ReplayFile() = default;

absl::StatusOr<std::unique_ptr<ReplayFile>> ReplayFile::Load(absl::string_view path, absl::string_view text,
                                                             IntrinsicFinder find_intrinsic) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits('\n', 1));
  if (!absl::StartsWith(parts.first, kFormat)) {
    return absl::InvalidArgumentError(absl::StrCat(path, " is not a replay file of version 1"));
  }
  if (parts.first != HeadingOf(parts.second)) {
    return absl::InvalidArgumentError(absl::StrCat(path, " is cut short or has been changed"));
  }
  std::unique_ptr<ReplayFile> file(new ReplayFile);
  if (const absl::Status status = RunRecoverably([&] { file->Read(parts.second); }); !status.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, " does not suit this build of Fathom: ", status.message()));
  }
  for (host::Method* method : file->records_->methods()) {
    if (method->intrinsic != host::kNoIntrinsic) {
      method->intrinsic = find_intrinsic(method->holder->name, method->name, method->descriptor);
    }
  }
  return file;
}

void ReplayFile::Read(absl::string_view body) {
  absl::string_view request;
  std::vector<absl::string_view> records;
  std::map<std::string, std::string> answers;
  for (absl::string_view line : absl::StrSplit(body, '\n', absl::SkipEmpty())) {
    if (absl::ConsumePrefix(&line, "request")) {
      request = line;
    } else if (absl::string_view option; absl::ConsumePrefix(&line, "option")) {
      records_->FromWords(line, option);
      if (const absl::Status status = OptionTable(options_).Apply(option); !status.ok()) Abandon(status);
    } else if (absl::ConsumePrefix(&line, "ask ")) {
      answers.insert(std::pair<std::string, std::string>(absl::StrSplit(line, absl::MaxSplits(" =", 1))));
    } else if (!absl::StartsWith(line, "note ")) {
      records.push_back(line);
    }
  }
  options_.dump_replay = false;
  records_->Load(records);

  host::Capabilities capabilities;
  std::span<const int32_t> words;
  records_->FromWords(request, method_, tier_, entry_bci_, target_.features, capabilities, words);
  host::Layout layout;
  if (method_ == nullptr || words.size_bytes() != sizeof(layout)) {
    Abandon(absl::InvalidArgumentError("the host's layout has changed"));
  }
  std::memcpy(static_cast<void*>(&layout), words.data(), sizeof(layout));
  transcript_ = std::make_unique<Transcript>(layout, capabilities, *records_, nullptr);
  transcript_->answers() = std::move(answers);
}

absl::StatusOr<host::CompiledCode> ReplayFile::Compile(const parse::IntrinsicExpander* intrinsics,
                                                       ir::Observer* observer) {
  return Compiler(options_, target_, intrinsics)
      .Compile(*transcript_,
               {.method = *method_, .tier = tier_, .entry_bci = entry_bci_, .observer = observer});
}

int ReplayFile::unanswered() const { return transcript_->unanswered(); }

}  // namespace fathom::replay
