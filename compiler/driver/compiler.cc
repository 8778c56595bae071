#include "compiler/driver/compiler.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "compiler/driver/pipelines.h"
#include "compiler/driver/replay/replay_file.h"
#include "compiler/host/options.h"
#include "compiler/ir/graph.h"
#include "compiler/ir/phases.h"
#include "compiler/ir/verifier.h"
#include "compiler/parse/graph_builder.h"
#include "compiler/support/files.h"
#include "compiler/support/recovery.h"
#include "compiler/support/status_macros.h"
#include "compiler/x64/backend.h"

namespace fathom {
namespace {

// One fault may strike thousands of methods.
constexpr int kMostReplayFiles = 4;

absl::Status RunForeign(const std::function<void(ir::Graph&)>& edit, ir::Graph& graph) {
  edit(graph);
  graph.RemoveDeadNodes();
  return ir::Verify(graph);
}

absl::StatusOr<host::CompiledCode> Run(const ir::Context& context, const parse::IntrinsicExpander* intrinsics,
                                       const CompileRequest& request) {
  static constexpr JavaKind kOsrBuffer[] = {JavaKind::kLong};
  const bool is_osr = request.entry_bci != host::kMethodEntry;
  ir::Graph graph(context, request.method, is_osr ? kOsrBuffer : request.method.parameters);
  ir::Phases phases(graph, request.phase_totals);

  parse::GraphBuilder builder(graph, intrinsics);
  RETURN_IF_ERROR(request.build ? RunForeign(request.build, graph) : builder.Parse(request.entry_bci));
  RETURN_IF_ERROR(phases.End("After Parsing"));
  for (const ExtraPass& pass : request.extra_passes) {
    RETURN_IF_ERROR(RunForeign(pass.run, graph));
    RETURN_IF_ERROR(phases.End(pass.name));
  }
  if (request.tier == host::Tier::kOptimizing) RETURN_IF_ERROR(Optimize(graph, builder, phases));
  return x64::GenerateCode(graph, phases);
}

}  // namespace

absl::StatusOr<host::CompiledCode> Compiler::Compile(host::Host& host, const CompileRequest& request) {
  const ir::Context context = {arena_, host, options_, target_, request.tier, request.observer};
  arena_.set_limit(static_cast<size_t>(options_.memory_limit_mb) << 20);
  absl::StatusOr<host::CompiledCode> code;
  const absl::Status survived = RunRecoverably([&] { code = Run(context, intrinsics_, request); });
  if (!survived.ok()) code = survived;
  peak_bytes_ = std::max(peak_bytes_, arena_.bytes_used());
  arena_.Reset();
  const bool is_ours = !request.build && request.extra_passes.empty();
  if (!absl::IsInternal(code.status()) || !options_.dump_replay || !is_ours || request.is_trial) return code;
  return absl::InternalError(absl::StrCat(code.status().message(), "; ", WriteReplayFile(host, request)));
}

// Recording the host's answers would slow every compilation, so one that fails is run a second time.
std::string Compiler::WriteReplayFile(host::Host& host, const CompileRequest& request) {
  if (++replay_files_ > kMostReplayFiles) return "enough replay files have been written";
  const absl::StatusOr<std::string> text = replay::Capture(host, request, options_, target_, intrinsics_);
  const absl::StatusOr<std::string> path =
      text.ok() ? WriteNewFile(options_.replay_folder, ".replay", *text) : text.status();
  return path.ok() ? "to repeat it: fathom replay " + *path
                   : absl::StrCat("no replay file: ", path.status().message());
}

}  // namespace fathom
