// What compiling has cost, for --stats and -XX:+CITime. Thread-safe.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "compiler/host/tier.h"
#include "compiler/ir/phase_totals.h"

namespace fathom::vm {

struct CompilationCost {
  bool is_bailout = false;
  // From the start of the compilation until its code was installed.
  int64_t nanoseconds = 0;
  uint32_t bytecode_bytes = 0;
  uint32_t code_bytes = 0;
  size_t peak_memory = 0;
  std::span<const ir::PhaseTotals> phases;
};

void RecordCompilation(host::Tier tier, const CompilationCost& cost);
bool ArePhasesTimed();

std::string StatisticsJson();
std::string StatisticsText();

}  // namespace fathom::vm
