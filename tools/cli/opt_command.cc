// fathom opt: chosen passes over text IR. It needs no JDK.
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "compiler/driver/cpu.h"
#include "compiler/driver/option_parser.h"
#include "compiler/dump/recorder.h"
#include "compiler/host/options.h"
#include "compiler/ir/names.h"
#include "compiler/ir/text/module.h"
#include "compiler/ir/text/printer.h"
#include "compiler/ir/verifier.h"
#include "compiler/opt/loops/loops.h"
#include "compiler/opt/passes.h"
#include "compiler/support/files.h"
#include "compiler/support/recovery.h"
#include "compiler/support/status_macros.h"
#include "compiler/support/suggest.h"
#include "tools/cli/commands.h"
#include "tools/cli/io.h"
#include "tools/cli/render.h"

namespace fathom::cli {
namespace {

std::vector<opt::Pass> AllPasses() {
  std::vector<opt::Pass> passes(opt::ScalarPasses().begin(), opt::ScalarPasses().end());
  passes.insert(passes.end(), opt::LoopPasses().begin(), opt::LoopPasses().end());
  return passes;
}

absl::StatusOr<std::vector<opt::Pass>> PassesNamed(const std::vector<std::string>& names) {
  const std::vector<opt::Pass> all = AllPasses();
  std::vector<std::string> known;
  for (const opt::Pass& pass : all) known.emplace_back(pass.name);
  std::vector<opt::Pass> chosen;
  for (const std::string& name : names) {
    const opt::Pass* const pass = opt::FindPass(all, name);
    if (pass == nullptr) {
      const std::string hint = DidYouMean(NearMatches(name, known));
      return absl::NotFoundError(
          absl::StrCat("unknown pass '", name, "'", hint.empty() ? "; see --list-passes" : hint));
    }
    chosen.push_back(*pass);
  }
  return chosen;
}

// Prints rules as they apply, under the names that the file gave the nodes.
class TracingRecorder : public dump::Recorder {
 public:
  using Recorder::Recorder;

  void OnRule(absl::string_view rule, const ir::Node& node, const ir::Node* replacement) override {
    Recorder::OnRule(rule, node, replacement);
    if (traced == nullptr) return;
    const std::string outcome = replacement == nullptr ? "is removed"
                                : replacement == &node ? "changes"
                                                       : "becomes " + Describe(*replacement);
    absl::FPrintF(stderr, "%s: %s %s\n", rule, Describe(node), outcome);
  }

  // Remarks refer to one graph's positions, and the file may have several.
  void OnRemark(const ir::Graph& graph, const ir::Remark& remark) override {
    if (is_dumped) Recorder::OnRemark(graph, remark);
  }

  bool is_dumped = false;
  const ir::TextGraph* traced = nullptr;

 private:
  std::string Describe(const ir::Node& node) const {
    if (node.is_constant()) return ir::TypeText(node.type());
    if (node.id() >= traced->graph->id_limit()) return "a new " + ir::NameOf(node);
    const bool is_named = node.id() < traced->names.size() && !traced->names[node.id()].empty();
    return absl::StrCat(ir::NameOf(node), " ",
                        is_named ? traced->names[node.id()] : absl::StrCat("n", node.id()));
  }
};

absl::StatusOr<std::string> OptimizeFile(const Invocation& invocation) {
  if (invocation.files.empty()) {
    return absl::InvalidArgumentError("name a file of text IR, as 'fathom graph -o FILE.ir' writes");
  }
  host::Options options;
  for (const std::string& option : invocation.vm_options) RETURN_IF_ERROR(OptionTable(options).Apply(option));
  ASSIGN_OR_RETURN(const host::Target target, DetectTarget(options));
  ASSIGN_OR_RETURN(
      const std::vector<opt::Pass> passes,
      PassesNamed(invocation.passes.empty() ? std::vector<std::string>{"gvn"} : invocation.passes));
  ASSIGN_OR_RETURN(const dump::RenderOptions render, RenderOptionsOf(invocation, dump::Format::kText));
  const std::string& path = invocation.files.front();
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));

  TracingRecorder recorder(render.format == dump::Format::kTextIr);
  ASSIGN_OR_RETURN(const std::unique_ptr<ir::Module> module,
                   ir::Module::Load(path, text, options, target, &recorder));
  // Plain text keeps the file's own names, and so can hold any number of graphs.
  const bool is_plain = render.format == dump::Format::kText && render.phase.empty();
  if (!is_plain && module->graphs().size() != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, " has ", module->graphs().size(), " graphs, and such a dump holds one"));
  }
  recorder.is_dumped = !is_plain;
  std::string result;
  for (const ir::TextGraph& each : module->graphs()) {
    ir::Graph& graph = *each.graph;
    recorder.traced = invocation.traces_rules ? &each : nullptr;
    graph.RemoveDeadNodes();
    if (!is_plain) recorder.OnPhase("As written", graph, nullptr);
    for (const opt::Pass& pass : passes) {
      absl::Status verdict = RunRecoverably([&] { opt::RunPass(pass, graph); });
      if (verdict.ok()) verdict = ir::Verify(graph);
      if (!verdict.ok()) {
        return absl::InternalError(
            absl::StrCat(path, ":", each.line, ": after ", pass.name, ": ", verdict.message()));
      }
      if (!is_plain) recorder.OnPhase(pass.name, graph, nullptr);
    }
    absl::StrAppend(&result, result.empty() ? "" : "\n", ir::PrintGraph(graph, each.names));
  }
  return is_plain ? result : dump::Render(recorder.Take(), render);
}

}  // namespace

absl::StatusOr<int> OptCommand(const Invocation& invocation) {
  std::string result;
  if (invocation.lists_passes) {
    for (const opt::Pass& pass : AllPasses()) {
      absl::StrAppendFormat(&result, "%-22s%s\n", pass.name, pass.summary);
    }
  } else {
    ASSIGN_OR_RETURN(result, OptimizeFile(invocation));
  }
  RETURN_IF_ERROR(WriteResult(invocation.output, result));
  return 0;
}

}  // namespace fathom::cli
