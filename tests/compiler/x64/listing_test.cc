// Compiles the graphs of the .ir files beside it as they are written, and checks their listings against the
// comments that follow each:
//
//   // code: A; B     Instructions that match these patterns are adjacent, and come after the last such run.
//   // never: A       No instruction matches.
//   // loop: N        The first loop has N instructions.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "compiler/dump/recorder.h"
#include "compiler/dump/text.h"
#include "compiler/host/options.h"
#include "compiler/ir/text/module.h"
#include "compiler/x64/backend.h"

namespace fathom::x64 {
namespace {

using Code = std::vector<dump::InstructionRecord>;

bool Fits(const dump::InstructionRecord& instruction, absl::string_view pattern) {
  const std::string whole(absl::StripAsciiWhitespace(pattern));
  return ::testing::Matches(::testing::ContainsRegex("^(" + whole + ")"))(instruction.text);
}

// From the target of the first backward jump up to that jump.
int LoopLength(const Code& code) {
  for (size_t last = 0; last < code.size(); ++last) {
    if (!Fits(code[last], "j[a-z]+ 0x")) continue;
    const auto target = std::stoul(code[last].text.substr(code[last].text.find("0x")), nullptr, 16);
    if (target > code[last].offset) continue;
    return static_cast<int>(
        std::count_if(code.begin(), code.begin() + last + 1,
                      [&](const auto& instruction) { return instruction.offset >= target; }));
  }
  return 0;
}

void CheckExpectations(const Code& code, std::span<const std::string> lines) {
  auto rest = code.begin();
  for (absl::string_view line : lines) {
    if (absl::ConsumePrefix(&line, "// code:")) {
      const std::vector<std::string> patterns = absl::StrSplit(line, ';');
      const auto found = std::search(rest, code.end(), patterns.begin(), patterns.end(), Fits);
      ASSERT_TRUE(found != code.end()) << "missing:" << line;
      rest = found + patterns.size();
    } else if (absl::ConsumePrefix(&line, "// never:")) {
      for (const auto& instruction : code) EXPECT_FALSE(Fits(instruction, line)) << instruction.text;
    } else if (absl::ConsumePrefix(&line, "// loop:")) {
      EXPECT_EQ(LoopLength(code), std::stoi(std::string(line)));
    }
  }
}

class Listings : public ::testing::TestWithParam<const char*> {};

TEST_P(Listings, AreAsExpected) {
  const std::string path = std::string("tests/compiler/x64/") + GetParam() + ".ir";
  std::stringstream text;
  text << std::ifstream(path).rdbuf();
  const std::vector<std::string> lines = absl::StrSplit(text.str(), '\n');
  host::Options options;
  options.verify_allocation = true;
  host::Target target;
  if (GetParam() == absl::string_view("masks")) target.Add(host::CpuFeature::kAvx512);
  const auto module = ir::Module::Load(path, text.str(), options, target);
  ASSERT_TRUE(module.ok()) << module.status();

  const std::vector<ir::TextGraph>& graphs = (*module)->graphs();
  ASSERT_FALSE(graphs.empty());
  for (size_t i = 0; i < graphs.size(); ++i) {
    // A recorder watches one compilation, so each graph gets a module of its own.
    dump::Recorder recorder;
    const auto observed = ir::Module::Load(path, text.str(), options, target, &recorder);
    ir::Graph& graph = *(*observed)->graphs()[i].graph;
    graph.RemoveDeadNodes();
    ir::Phases phases(graph, nullptr);
    const absl::Status status = GenerateCode(graph, phases).status();
    ASSERT_TRUE(status.ok()) << graph.method().name << ": " << status;
    const dump::Recording recording = recorder.Take();
    SCOPED_TRACE(dump::AssemblyText(recording));
    const size_t end = i + 1 < graphs.size() ? graphs[i + 1].line : lines.size();
    CheckExpectations(recording.code, std::span(lines).first(end).subspan(graphs[i].line));
  }
}

INSTANTIATE_TEST_SUITE_P(Files, Listings, ::testing::Values("selection", "scheduling", "masks"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace fathom::x64
