// HotSpot's five levels of execution.
#pragma once

#include <cstdint>

namespace fathom::host {

enum class Tier : uint8_t {
  kInterpreter,
  kQuick,
  kQuickCounting,   // Counts calls and back edges.
  kQuickProfiling,  // Also fills the Profile.
  kOptimizing,
};

}  // namespace fathom::host
