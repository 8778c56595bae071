// Text IR that loads must print as text that loads and prints the same, and must still verify after each
// pass.
#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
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
    if (std::string text = ir::WriteTextIr(graph); absl::StrContains(text, "vector(")) {
      seeds.push_back(std::move(text));
    }
  }
  return seeds;
}

constexpr const char* kConstants[] = {"_", "0", "2", "1L", "1.0", "null", "noclass", "class \"[I\"", "start"};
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
constexpr const char* kAttributes[] = {"0",         "eq",        "lt",           "int",
                                       "byte",      "any",       "array int",    "array long",
                                       "immutable", "i32(0..9)", "ref(nonnull)", "null_check"};

std::string AnyOpcode(Random& random, const ir::OpInfo& info) {
  constexpr const char* kSuffixes[] = {"I", "I", "L", "D", "P"};
  if (info.suffix == ir::NameSuffix::kNone) return info.name;
  const std::string suffix = random.OneOf(kSuffixes);
  if (info.suffix == ir::NameSuffix::kConversion) {
    return absl::StrCat(info.name, suffix, "2", random.OneOf(kSuffixes));
  }
  return absl::StrCat(info.name, suffix, info.suffix == ir::NameSuffix::kCast ? suffix : "");
}

// Each word that `text` defines, as a node or as a parameter.
std::vector<std::string> NamesIn(absl::string_view text) {
  std::vector<std::string> names = {"start"};
  const std::vector<absl::string_view> words =
      absl::StrSplit(text, absl::ByAnyChar(" \n("), absl::SkipEmpty());
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i] == "=") names.emplace_back(words[i - 1]);
    if (words[i].size() > 1 && words[i].back() == ':') names.emplace_back(absl::StripSuffix(words[i], ":"));
  }
  return names;
}

std::string AnyOperand(Random& random, const std::vector<std::string>& names) {
  return random.Below(4) == 0 ? random.OneOf(kConstants) : random.OneOf(names);
}

// It has the right number of operands, and a use.
std::string AnyStatement(Random& random, const std::vector<std::string>& names) {
  const ir::OpInfo& info = ir::InfoOf(static_cast<ir::Op>(random.Below(ir::kOpCount)));
  const std::string name = absl::StrCat("v", random.Below(1000));
  std::vector<std::string> operands;
  for (uint32_t slot = 0; slot < info.named_inputs; ++slot) {
    if (info.edge(slot) == ir::EdgeKind::kValue) {
      operands.push_back(AnyOperand(random, names));
    } else if (info.edge(slot) != ir::EdgeKind::kControl) {
      operands.emplace_back(info.edge(slot) == ir::EdgeKind::kState ? "_" : "start");
    }
  }
  return absl::StrCat(
      "\n", name, " = ", AnyOpcode(random, info), " ", absl::StrJoin(operands, ", "),
      info.attribute == ir::AttributeKind::kNone ? "" : absl::StrCat(" [", random.OneOf(kAttributes), "]"),
      random.Below(2) == 0 ? "" : absl::StrCat(" : ", random.OneOf(kTypes)),
      random.Below(4) == 0 ? "" : "\nKeepAlive " + name);
}

void Mutate(std::string& text, Random& random) {
  const size_t body = std::min(text.find('{'), text.size());
  const size_t at = body + random.Below(text.size() - body + 1);
  const size_t end_of_line = std::min(text.find('\n', at), text.size());
  const std::vector<std::string> names = NamesIn(absl::string_view(text).substr(0, at));
  switch (random.Below(8)) {
    case 0: text.insert(end_of_line, absl::StrCat(" : ", random.OneOf(kTypes))); break;
    case 1:
    case 2: text.insert(end_of_line, AnyStatement(random, names)); break;
    case 3:
    case 4:
    case 5: {
      const std::string& old = random.OneOf(names);
      if (const size_t use = text.find(" " + old, at); use != text.npos) {
        text.replace(use + 1, old.size(), AnyOperand(random, names));
      }
      break;
    }
    default:
      MutateText(text, random,
                 {AnyOpcode(random, ir::InfoOf(static_cast<ir::Op>(random.Below(ir::kOpCount))))});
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
