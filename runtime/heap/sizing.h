// How much memory the heap takes, and how the generations share it. It is arithmetic alone.
//
// The heap has a budget: a multiple of what the last full collection left. The young generation takes what
// it has shown a need for, and the old one may fill the rest before it is compacted. Eden starts small enough
// to stay in the processor's cache, and doubles while collecting takes more than a small share of the time,
// unless what survives would survive a larger eden too.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/heap/scavenger.h"

namespace fathom::vm {

// A survivor space is this fraction of eden.
inline constexpr size_t kSurvivorRatio = 4;

class HeapSizing {
 public:
  // In bytes. `young` is zero unless it is fixed.
  struct Settings {
    size_t initial = 0;
    size_t max = 0;
    size_t young = 0;
    size_t physical_memory = 0;
    bool is_pre_touched = false;
  };

  struct YoungCollection {
    // What eden and the survivors held before it.
    size_t eden = 0;
    size_t earlier_survivors = 0;
    // How much of the latter was still alive.
    size_t aged = 0;
    // Where all that was alive went.
    size_t survivors = 0;
    size_t promoted = 0;
    int64_t pause_nanoseconds = 0;
    // Since the collection before it.
    int64_t running_nanoseconds = 0;
  };

  HeapSizing() = default;
  explicit HeapSizing(const Settings& settings);

  void AfterYoung(const YoungCollection& collection);
  // `old_before` is what the old generation held. `live` includes the object that waits for room.
  void AfterFull(size_t old_before, size_t live);

  // Larger ones go straight to the old generation, as `large_bytes` have so far.
  size_t LargestYoungObject(size_t large_bytes) const;
  void WidenEdenFor(size_t bytes);

  size_t budget() const { return budget_; }
  size_t eden() const { return eden_; }
  size_t max_eden() const { return max_eden_; }
  // Eden may have touched this much memory, and the survivor spaces in proportion.
  size_t touched_eden() const { return touched_eden_; }
  size_t old_limit() const { return budget_ - YoungSize(touched_eden_); }
  // What the next young collection is likely to promote.
  size_t expected_promotion() const { return expected_promotion_; }
  Tenuring tenuring() const { return tenuring_; }

 private:
  static size_t YoungSize(size_t eden) { return eden + 2 * (eden / kSurvivorRatio); }
  static size_t EdenIn(size_t young) { return young / (kSurvivorRatio + 2) * kSurvivorRatio; }

  void SetBudget(size_t live);
  void SetEden(size_t bytes);
  bool MayLargerEdenHelp(const YoungCollection& collection) const;
  bool HasPaidForGrowth() const;
  void AdaptEden(const YoungCollection& collection);
  void AdaptTenuring(const YoungCollection& collection);

  Settings settings_;
  size_t budget_ = 0;
  // What the last full collection left.
  size_t live_ = 0;

  size_t eden_ = 0;
  size_t touched_eden_ = 0;
  // The bounds of eden: for good, and under the present budget.
  size_t min_eden_ = 0;
  size_t max_eden_ = 0;
  size_t eden_limit_ = 0;
  // A decaying average of the share of the time that goes to young collections.
  double overhead_ = 0;
  // How many pauses in a row were so short that eden had better stay in the cache.
  uint64_t cheap_pauses_ = 0;
  int64_t paused_since_growth_ = 0;
  // The last full collection freed much of what had been promoted.
  bool do_promoted_die_ = false;

  Tenuring tenuring_;
  size_t expected_promotion_ = 0;
  // While survivors prove long-lived, ever longer streaks of collections promote eagerly.
  uint32_t streak_length_ = 0;
  uint32_t streak_left_ = 0;
};

}  // namespace fathom::vm
