// Runs the phases of a compilation: times each, shows it to the observer, and verifies the graph if asked.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "compiler/ir/graph.h"
#include "compiler/ir/phase_totals.h"
#include "compiler/support/time_limit.h"

namespace fathom::ir {

struct Schedule;

class Phases {
 public:
  // `totals` may be null, and then nothing is timed.
  Phases(Graph& graph, std::vector<PhaseTotals>* totals);

  // Ends the phase that ran since the last call. It fails if the graph is malformed or too large, or if time
  // is up.
  absl::Status End(const char* name, const Schedule* schedule = nullptr);
  // Ends a phase that leaves the graph alone.
  void EndUnobserved(const char* name);

 private:
  void Restart();

  Graph& graph_;
  std::vector<PhaseTotals>* totals_;
  std::chrono::steady_clock::time_point started_;
  size_t bytes_at_start_ = 0;
  TimeLimit time_limit_;
};

}  // namespace fathom::ir
