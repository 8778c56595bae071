#include "compiler/driver/pipelines.h"

#include "compiler/opt/canonicalize.h"
#include "compiler/support/status_macros.h"

namespace fathom {
namespace {

constexpr int kMostInliningRounds = 4;

}  // namespace

absl::Status Optimize(ir::Graph& graph, parse::GraphBuilder& builder, ir::Phases& phases) {
  for (int round = 0;; ++round) {
    opt::Canonicalize(graph);
    RETURN_IF_ERROR(phases.End("Iter GVN 1"));
    if (round == kMostInliningRounds) break;
    ASSIGN_OR_RETURN(const bool inlined, builder.InlineExposedCalls());
    if (!inlined) break;
    RETURN_IF_ERROR(phases.End("Incremental Inline"));
  }
  return absl::OkStatus();
}

}  // namespace fathom
