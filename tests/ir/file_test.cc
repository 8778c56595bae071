// Runs each graph of each .ir file in this folder through the passes that its comments name.
// docs/internals/ir.md lists the directives. Beyond those, every graph must verify, must behave as it did
// before on seeded arguments, and must print as text that loads and prints the same again.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "compiler/host/options.h"
#include "compiler/ir/evaluator.h"
#include "compiler/ir/names.h"
#include "compiler/ir/observer.h"
#include "compiler/ir/text/module.h"
#include "compiler/ir/text/printer.h"
#include "compiler/ir/verifier.h"
#include "compiler/opt/loops/loops.h"
#include "compiler/opt/passes.h"
#include "tests/support/graph_interpreter.h"

namespace fathom::test {
namespace {

using ::testing::HasSubstr;

constexpr int kSeeds = 24;

struct Directive {
  int line;
  std::string name;
  std::string value;
};

std::vector<Directive> DirectivesOf(const std::string& text) {
  std::vector<Directive> directives;
  int number = 0;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    const size_t colon = line.find(": ");
    if (absl::StartsWith(line, "// ") && colon != line.npos && absl::ascii_islower(line[3]) &&
        line.find(' ', 3) > colon) {
      directives.push_back(
          {number, std::string(line.substr(3, colon - 3)), std::string(line.substr(colon + 2))});
    }
  }
  return directives;
}

struct Trace : ir::Observer {
  void OnRule(absl::string_view name, const ir::Node&, const ir::Node*) override { rules.emplace(name); }
  void OnRemark(const ir::Graph&, const ir::Remark& remark) override { remarks += remark.message + "\n"; }

  std::set<std::string> rules;
  std::string remarks;
};

// "name(1, _, null) == result", where _ leaves the argument to the seed.
void ExpectReturns(ir::Graph& graph, absl::string_view call) {
  const std::pair<absl::string_view, absl::string_view> sides =
      absl::StrSplit(call.substr(call.find('(') + 1), ") == ");
  std::vector<std::optional<int64_t>> arguments;
  for (absl::string_view text : absl::StrSplit(sides.first, ", ", absl::SkipEmpty())) {
    const ir::Kind kind = ir::KindOf(graph.parameters()[arguments.size()]);
    int64_t bits = 0;
    double number = 0;
    if (IsFloating(kind) && absl::SimpleAtod(text, &number)) {
      bits = ir::BitsOf(kind, number);
    } else {
      ASSERT_TRUE(text == "_" || text == "null" || absl::SimpleAtoi(text, &bits)) << text;
    }
    arguments.push_back(text == "_" ? std::nullopt : std::optional(bits));
  }
  const Outcome outcome = Interpret(graph, 1, arguments);
  EXPECT_EQ(outcome.fault, "");
  EXPECT_EQ(outcome.result, sides.second);
}

// "2 Guard, 0 Load", each by a node's name or its opcode.
void ExpectCounts(const ir::Graph& graph, absl::string_view counts) {
  for (absl::string_view count : absl::StrSplit(counts, ", ")) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(count, ' ');
    const auto is_counted = [&](const ir::Node* node) {
      return !node->is_dead() && (node->info().name == parts.second || NameOf(*node) == parts.second);
    };
    EXPECT_EQ(std::count_if(graph.nodes().begin(), graph.nodes().end(), is_counted), std::stoi(parts.first))
        << parts.second;
  }
}

void Expect(const Directive& directive, const ir::TextGraph& optimized, const Trace& trace) {
  SCOPED_TRACE(absl::StrCat("line ", directive.line));
  const auto& [line, name, value] = directive;
  if (name == "becomes") {
    EXPECT_THAT(PrintGraph(*optimized.graph, optimized.names), HasSubstr(value));
  } else if (name == "has") {
    ExpectCounts(*optimized.graph, value);
  } else if (name == "returns") {
    ExpectReturns(*optimized.graph, value);
  } else if (name == "remarks") {
    EXPECT_THAT(trace.remarks, HasSubstr(value));
  } else if (name == "fires" || name == "never-fires") {
    EXPECT_EQ(trace.rules.contains(value), name == "fires") << value;
  } else {
    EXPECT_THAT(name, testing::AnyOf("passes", "behaviour"));
  }
}

void ExpectSameBehaviour(ir::Graph& before, ir::Graph& after, bool may_deoptimize_sooner) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    const Outcome wanted = Interpret(before, seed);
    const Outcome got = Interpret(after, seed);
    ASSERT_EQ(wanted.fault, "") << "as it is written, with seed " << seed;
    ASSERT_EQ(got.fault, "") << "seed " << seed;
    if (may_deoptimize_sooner && wanted.deoptimizes() && got.deoptimizes()) continue;
    ASSERT_EQ(got.result, wanted.result) << "seed " << seed;
    ASSERT_EQ(got.effects, wanted.effects) << "seed " << seed;
  }
}

void ExpectRoundTrip(const ir::Graph& graph) {
  const std::string text = WriteTextIr(graph);
  const auto reloaded = ir::Module::Load("printed.ir", text, graph.options());
  ASSERT_TRUE(reloaded.ok()) << reloaded.status() << "\n" << text;
  EXPECT_EQ(WriteTextIr(*(*reloaded)->graphs()[0].graph), text);
}

class FileTest : public testing::TestWithParam<std::string> {};

TEST_P(FileTest, MeetsItsDirectives) {
  const std::string path = "tests/ir/" + GetParam() + ".ir";
  const std::string text = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  const host::Options options;
  Trace trace;
  const auto written = ir::Module::Load(path, text, options);
  const auto optimized = ir::Module::Load(path, text, options, {}, &trace);
  ASSERT_TRUE(written.ok()) << written.status();

  // `passes` holds from its line on. Any other directive is for the graph above it.
  const std::vector<Directive> directives = DirectivesOf(text);
  const std::vector<ir::TextGraph>& graphs = (*optimized)->graphs();
  for (size_t i = 0; i < graphs.size(); ++i) {
    ir::Graph& graph = *graphs[i].graph;
    SCOPED_TRACE(absl::StrCat(path, ":", graphs[i].line));
    std::string passes;
    std::string behaviour;
    std::vector<Directive> own;
    for (const Directive& directive : directives) {
      if (directive.line < graphs[i].line && directive.name == "passes") passes = directive.value;
      if (directive.line < graphs[i].line || (i + 1 < graphs.size() && directive.line > graphs[i + 1].line)) {
        continue;
      }
      if (directive.name == "behaviour") behaviour = directive.value;
      own.push_back(directive);
    }

    trace = {};
    ExpectRoundTrip(graph);
    for (absl::string_view name : absl::StrSplit(passes, ", ")) {
      const opt::Pass* pass = FindPass(opt::ScalarPasses(), name);
      if (pass == nullptr) pass = FindPass(opt::LoopPasses(), name);
      ASSERT_NE(pass, nullptr) << name;
      RunPass(*pass, graph);
      ASSERT_EQ(Verify(graph), absl::OkStatus()) << "after " << name << "\n" << PrintGraph(graph);
    }
    SCOPED_TRACE(PrintGraph(graph, graphs[i].names));
    for (const Directive& directive : own) Expect(directive, graphs[i], trace);
    if (behaviour != "not run") {
      ExpectSameBehaviour(*(*written)->graphs()[i].graph, graph, behaviour == "may deoptimize sooner");
    }
    ExpectRoundTrip(graph);
  }
}

std::set<std::string> FileNames() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator("tests/ir")) {
    if (entry.path().extension() == ".ir") names.insert(entry.path().stem());
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(Ir, FileTest, testing::ValuesIn(FileNames()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace fathom::test
