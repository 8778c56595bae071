#include "compiler/driver/compiler.h"

#include <algorithm>

#include "compiler/driver/pipelines.h"
#include "compiler/host/options.h"
#include "compiler/ir/graph.h"
#include "compiler/ir/phases.h"
#include "compiler/ir/verifier.h"
#include "compiler/parse/graph_builder.h"
#include "compiler/support/recovery.h"
#include "compiler/support/status_macros.h"
#include "compiler/x64/backend.h"

namespace fathom {
namespace {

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
  return code;
}

}  // namespace fathom
