#include "runtime/tiering/statistics.h"

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>
#include <vector>

#include "absl/strings/str_format.h"
#include "runtime/flags.h"
#include "runtime/threads/futex.h"
#include "runtime/tiering/tiering.h"

namespace fathom::vm {
namespace {

struct Totals {
  const char* name;
  int64_t methods = 0;
  int64_t bailouts = 0;
  int64_t nanoseconds = 0;
  int64_t bytecode_bytes = 0;
  int64_t code_bytes = 0;
  size_t peak_memory = 0;
  std::vector<ir::PhaseTotals> phases = {};
};

struct Statistics {
  std::mutex mutex;
  Totals tiers[2] = {{.name = "optimizing"}, {.name = "quick"}};
};

Statistics& statistics = *new Statistics;

double Seconds(int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

void AddPhase(std::vector<ir::PhaseTotals>& phases, const ir::PhaseTotals& phase) {
  const auto same = std::ranges::find_if(
      phases, [&](const ir::PhaseTotals& other) { return absl::string_view(other.name) == phase.name; });
  if (same == phases.end()) return phases.push_back(phase);
  same->runs += phase.runs;
  same->time += phase.time;
  same->nodes += phase.nodes;
  same->bytes += phase.bytes;
}

}  // namespace

void RecordCompilation(host::Tier tier, const CompilationCost& cost) {
  const std::lock_guard lock(statistics.mutex);
  Totals& totals = statistics.tiers[tier == host::Tier::kOptimizing ? 0 : 1];
  ++(cost.is_bailout ? totals.bailouts : totals.methods);
  totals.nanoseconds += cost.nanoseconds;
  totals.bytecode_bytes += cost.bytecode_bytes;
  totals.code_bytes += cost.code_bytes;
  totals.peak_memory = std::max(totals.peak_memory, cost.peak_memory);
  for (const ir::PhaseTotals& phase : cost.phases) AddPhase(totals.phases, phase);
}

bool ArePhasesTimed() { return flags.ci_time || !flags.stats_file.empty(); }

std::string StatisticsJson() {
  const std::lock_guard lock(statistics.mutex);
  nlohmann::ordered_json json;
  for (const Totals& totals : statistics.tiers) {
    nlohmann::ordered_json phases = nlohmann::ordered_json::object();
    for (const ir::PhaseTotals& phase : totals.phases) {
      phases[phase.name] = {{"runs", phase.runs},
                            {"seconds", Seconds(phase.time.count())},
                            {"nodes", phase.nodes},
                            {"bytes", phase.bytes}};
    }
    json[totals.name] = {{"methods", totals.methods},
                         {"bytecode_bytes", totals.bytecode_bytes},
                         {"seconds", Seconds(totals.nanoseconds)},
                         {"code_bytes", totals.code_bytes},
                         {"bailouts", totals.bailouts},
                         {"peak_memory_bytes", totals.peak_memory},
                         {"phases", phases}};
  }
  return json.dump(2) + "\n";
}

std::string StatisticsText() {
  const std::lock_guard lock(statistics.mutex);
  std::string text = "\nAccumulated compiler times\n";
  for (const Totals& totals : statistics.tiers) {
    const double seconds = Seconds(totals.nanoseconds);
    absl::StrAppendFormat(
        &text,
        "  %s {speed: %.0f bytes/s; %.3f s, %d bytes, %d methods, %d bailouts; code: %d bytes; peak memory: "
        "%d KB}\n",
        totals.name, seconds == 0 ? 0 : static_cast<double>(totals.bytecode_bytes) / seconds, seconds,
        totals.bytecode_bytes, totals.methods, totals.bailouts, totals.code_bytes, totals.peak_memory >> 10);
    for (const ir::PhaseTotals& phase : totals.phases) {
      const double part = Seconds(phase.time.count());
      absl::StrAppendFormat(&text, "    %-36s %7.3f s %5.1f%%\n", phase.name, part, 100 * part / seconds);
    }
  }
  return text;
}

int64_t TotalCompilationMilliseconds() {
  const std::lock_guard lock(statistics.mutex);
  return (statistics.tiers[0].nanoseconds + statistics.tiers[1].nanoseconds) / kNanosecondsPerMillisecond;
}

}  // namespace fathom::vm
