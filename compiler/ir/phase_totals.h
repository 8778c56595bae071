// What one phase has cost, over any number of compilations.
#pragma once

#include <chrono>
#include <cstdint>

namespace fathom::ir {

struct PhaseTotals {
  // A string literal.
  const char* name;
  uint64_t runs = 0;
  std::chrono::nanoseconds time{0};
  // The live nodes that its runs left, and the arena bytes that they took.
  uint64_t nodes = 0;
  uint64_t bytes = 0;
};

}  // namespace fathom::ir
