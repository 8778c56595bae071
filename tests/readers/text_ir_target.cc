// Text IR that loads must print as text that loads and prints the same, and must still verify after each
// pass.
#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "compiler/host/options.h"
#include "compiler/ir/text/module.h"
#include "compiler/ir/text/printer.h"
#include "compiler/ir/verifier.h"
#include "compiler/opt/loops/loops.h"
#include "compiler/opt/passes.h"
#include "compiler/support/recovery.h"
#include "compiler/support/status_macros.h"
#include "tests/readers/target.h"

namespace fathom::testing {
namespace {

// Each graph of the file tests, after the declarations of its file.
std::vector<std::string> Seeds() {
  std::vector<std::string> seeds;
  for (const std::string& file : ReadFolder("tests/ir", ".ir")) {
    std::string declarations;
    std::string graph;
    for (const absl::string_view line : absl::StrSplit(file, '\n')) {
      const absl::string_view code = line.substr(0, line.find("//"));
      if (code.empty()) continue;
      absl::StrAppend(absl::StartsWith(code, "graph ") || !graph.empty() ? &graph : &declarations, code,
                      "\n");
      if (absl::StartsWith(code, "}")) seeds.push_back(declarations + std::exchange(graph, ""));
    }
  }
  // And the vector code that they become.
  for (const std::string& seed : std::vector(seeds)) {
    const host::Options options;
    const auto module = ir::Module::Load("seed.ir", seed, options).value();
    ir::Graph& graph = *module->graphs()[0].graph;
    for (const opt::Pass& pass : opt::LoopPasses()) opt::RunPass(pass, graph);
    if (std::string text = ir::WriteTextIr(graph); absl::StrContains(text, "vector("))
      seeds.push_back(std::move(text));
  }
  return seeds;
}

void Mutate(std::string& text, Random& random) {
  static const std::vector<std::string> kWords = [] {
    std::vector<std::string> names = {"_", "null", "1L", "1.0", "noclass", "start", "class \"[I\""};
    for (int op = 0; op < ir::kOpCount; ++op) {
      const ir::OpInfo& info = ir::InfoOf(static_cast<ir::Op>(op));
      for (const char* suffix : {"I", "I", "L", "D", "P"})
        names.push_back(absl::StrCat(info.name, info.suffix == ir::NameSuffix::kNone ? "" : suffix));
    }
    return names;
  }();
  constexpr const char* kTypes[] = {"i32",
                                    "i32(0..1)",
                                    "i64",
                                    "f64",
                                    "7",
                                    "null",
                                    "ref",
                                    "ref(nonnull)",
                                    "ref(exactly \"[I\")",
                                    "meta",
                                    "vector(lanes 8 int)",
                                    "mask(lanes 4 long)"};
  const size_t end_of_line = text.find('\n', random.Below(text.size() + 1));
  if (end_of_line != text.npos && random.Below(8) == 0) {
    text.insert(end_of_line, absl::StrCat(" : ", random.OneOf(kTypes)));
  } else {
    MutateText(text, random, kWords);
  }
}

absl::Status CheckRoundTrip(const ir::Graph& graph) {
  const std::string text = ir::WriteTextIr(graph);
  const auto reloaded = ir::Module::Load("printed.ir", text, graph.options());
  if (!reloaded.ok()) return absl::InternalError(absl::StrCat(reloaded.status().message(), " in:\n", text));
  const std::string again = ir::WriteTextIr(*(*reloaded)->graphs()[0].graph);
  return again == text ? absl::OkStatus()
                       : absl::InternalError(absl::StrCat(text, "prints again as:\n", again));
}

absl::Status CheckPasses(ir::Graph& graph) {
  RETURN_IF_ERROR(CheckRoundTrip(graph));
  for (const std::span<const opt::Pass> passes : {opt::ScalarPasses(), opt::LoopPasses()}) {
    for (const opt::Pass& pass : passes) {
      absl::Status status = RunRecoverably([&] { opt::RunPass(pass, graph); });
      if (status.ok()) status = ir::Verify(graph);
      if (!status.ok()) return absl::InternalError(absl::StrCat("after ", pass.name, ": ", status.message()));
    }
  }
  return CheckRoundTrip(graph);
}

Verdict Run(const std::string& text) {
  const host::Options options;
  host::Target target;
  if (text.size() % 2 == 0) target.Add(host::CpuFeature::kAvx512);
  const auto module = ir::Module::Load("input.ir", text, options, target);
  if (!module.ok()) return {};
  Verdict verdict = {.is_accepted = true};
  for (const ir::TextGraph& each : (*module)->graphs()) verdict.fault.Update(CheckPasses(*each.graph));
  return verdict;
}

}  // namespace

const Target kTextIrTarget = {"text_ir", Seeds, Mutate, Run};

}  // namespace fathom::testing
