// The steps that loops.cc applies to each loop. Each checks its own option and records its own remarks. Those
// that return a bool say whether they did anything.
#pragma once

#include "compiler/opt/loops/counted_loop.h"
#include "compiler/opt/loops/loop_body.h"

namespace fathom::opt::loops {

// predication.cc: replaces checks in the loop with tests ahead of it.
enum class Fallback : uint8_t {
  kNone,  // Removes only the checks that can never fail.
  kDeoptimize,
  kSlowCopy,
};
// Whether a failed test ahead of the loop may deoptimize.
bool CanDeoptimizeAhead(const LoopBody& body);
// Returns whether it made a slow copy.
bool Predicate(LoopBody& body, Fallback fallback);

// induction.cc
void SimplifyInductionVariables(LoopBody& body, const CountedLoop& counted);
bool RemoveEmptyLoop(LoopBody& body, const CountedLoop& counted);
void RemoveShortLoopSafepoint(LoopBody& body, const CountedLoop& counted);

// invariant_tests.cc. `round` counts how often the loop may have been copied already.
bool Unswitch(LoopBody& body, int round);
bool Peel(LoopBody& body);

// unrolling.cc: replaces a loop of a few, known iterations with their copies.
bool UnrollFully(LoopBody& body, const CountedLoop& counted);

// These put a faster loop ahead of the original, which then runs only the iterations that are left.
bool Vectorize(LoopBody& body, const CountedLoop& counted);
bool Unroll(LoopBody& body, const CountedLoop& counted);

// rotation.cc
bool Rotate(LoopBody& body);

}  // namespace fathom::opt::loops
