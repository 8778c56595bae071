// What the two collectors' inner loops have in common.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "runtime/heap/object_walk.h"

// The VM starts only on processors that have these.
#define FATHOM_COLLECTOR_LOOP gnu::target("avx2,bmi,bmi2,lzcnt,popcnt"), gnu::noinline, gnu::flatten

namespace fathom::vm {

// The runs of references that are too long to go on a work list at once. A piece at a time keeps the list
// short, and what is prefetched for it is still in the cache when its turn comes.
class LongRuns {
 public:
  static constexpr size_t kPiece = 32;

  bool empty() const { return runs_.empty(); }
  [[gnu::noinline]] void Add(std::span<Ref> run) { runs_.push_back(run); }

  std::span<Ref> TakePiece() {
    std::span<Ref>& run = runs_.back();
    const std::span<Ref> piece = run.first(std::min(run.size(), kPiece));
    run = run.subspan(piece.size());
    if (run.empty()) runs_.pop_back();
    return piece;
  }

 private:
  std::vector<std::span<Ref>> runs_;
};

// Slots are pushed backwards, so that the first is followed first.
template <typename Push>
[[gnu::always_inline]] inline void PushRun(std::span<Ref> run, Push push) {
  for (Ref* slot = run.data() + run.size(); slot != run.data();) push(*--slot);
}

// Calls `push` for each slot of the object, but for those that it leaves in `long_runs`, and the one that
// `discover` returns. That is asked only of a java.lang.ref.Reference.
template <typename Discover, typename Push>
[[gnu::always_inline]] inline void PushSlots(Ref object, const Shape& shape, LongRuns& long_runs,
                                             Discover discover, Push push) {
  if (shape.compact_references != 0) [[likely]] {
    ForEachCompactSlot(object, shape, push);
  } else if (IsReferenceObject(shape)) [[unlikely]] {
    const Ref* const referent = discover();
    ForEachRun(object, shape, [&](std::span<Ref> run) {
      PushRun(run, [&](Ref& slot) {
        if (&slot != referent) push(slot);
      });
    });
  } else if (shape.kind != Shape::Kind::kPrimitiveArray) {
    ForEachRun(object, shape, [&](std::span<Ref> run) {
      run.size() > LongRuns::kPiece ? long_runs.Add(run) : PushRun(run, push);
    });
  }
}

}  // namespace fathom::vm
