// Runs a scalar graph without a back end.
//
// It is as harsh as a schedule may be: each floating node is computed at its earliest point, whether or not
// the path needs it, so a load or division that has lost its check faults. Every value is held against its
// type.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "compiler/ir/graph.h"

namespace fathom::test {

struct Outcome {
  // The returned value; or "throws ...", "deoptimizes ..." with the frames, or "runs too long".
  std::string result;
  // The calls that it made, and what the arguments hold in the end.
  std::string effects;
  // Empty unless the graph did what no graph may.
  std::string fault;

  bool deoptimizes() const { return result.starts_with("deoptimizes"); }
};

// `given` has the bits of the first arguments; a reference can be given only as null. The seed supplies all
// others, and what their objects hold. A call changes the first field of each object that it gets, and yields
// 7 or null.
Outcome Interpret(ir::Graph& graph, uint64_t seed, std::span<const std::optional<int64_t>> given = {});

}  // namespace fathom::test
