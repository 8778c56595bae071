#include "compiler/ir/phases.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "compiler/host/options.h"
#include "compiler/ir/observer.h"
#include "compiler/ir/verifier.h"
#include "compiler/support/check.h"

namespace fathom::ir {

Phases::Phases(Graph& graph, std::vector<PhaseTotals>* totals)
    : graph_(graph), totals_(totals), time_limit_(std::chrono::milliseconds(graph.options().time_limit_ms)) {
  Restart();
}

absl::Status Phases::End(const char* name, const Schedule* schedule) {
  EndUnobserved(name);
  const host::Options& options = graph_.options();
  if (graph_.id_limit() > static_cast<uint32_t>(options.max_node_limit)) {
    return absl::ResourceExhaustedError(absl::StrCat("the graph has more than ", options.max_node_limit,
                                                     " nodes (MaxNodeLimit) after ", name));
  }
  FATHOM_CHECK(options.fail_after_phase.empty() || options.fail_after_phase != name);
  if (graph_.observer() == nullptr && !options.verify_graph) {
    // Recording and verifying take far longer than compiling, so only a plain compilation is timed.
    if (!time_limit_.IsPassed()) return absl::OkStatus();
    return absl::ResourceExhaustedError(absl::StrCat("it has taken more than ", options.time_limit_ms,
                                                     " ms (CompileTimeLimit) after ", name));
  }

  if (graph_.observer() != nullptr) graph_.observer()->OnPhase(name, graph_, schedule);
  const absl::Status verdict = options.verify_graph ? Verify(graph_) : absl::OkStatus();
  Restart();
  return verdict.ok() ? verdict : absl::InternalError(absl::StrCat("after ", name, ": ", verdict.message()));
}

void Phases::EndUnobserved(const char* name) {
  if (totals_ == nullptr) return;
  auto totals = std::find_if(totals_->begin(), totals_->end(), [&](const PhaseTotals& known) {
    return known.name == name || std::strcmp(known.name, name) == 0;
  });
  if (totals == totals_->end()) totals = totals_->insert(totals, {.name = name});
  const auto started = started_;
  const size_t bytes_at_start = bytes_at_start_;
  Restart();
  ++totals->runs;
  totals->time += started_ - started;
  totals->nodes += graph_.live_count();
  totals->bytes += bytes_at_start_ - bytes_at_start;
}

void Phases::Restart() {
  if (totals_ == nullptr) return;
  started_ = std::chrono::steady_clock::now();
  bytes_at_start_ = graph_.arena().bytes_used();
}

}  // namespace fathom::ir
