#include "runtime/heap/sizing.h"

#include <algorithm>

#include "runtime/heap/virtual_memory.h"
#include "runtime/threads/mark_word.h"

namespace fathom::vm {
namespace {

constexpr size_t kUsualEden = 8 * kMegabyte;
constexpr size_t kModestEden = 32 * kMegabyte;
constexpr size_t kMaxEden = kGigabyte;
constexpr size_t kLeastEden = 64 * kKilobyte;
// The budget exceeds what is alive by this share of it, and by at least a share of the machine's memory.
constexpr double kHeadroom = 1.2;
constexpr size_t kMachineShare = 64;
constexpr size_t kSmallMachineHeadroom = 32 * kMegabyte;
constexpr size_t kLargeMachineHeadroom = 128 * kMegabyte;

constexpr double kGrowingOverhead = 0.03;
constexpr double kShrinkingOverhead = 0.003;
// Such a pause costs less than the cache misses of filling the smallest eden's worth of main memory.
constexpr int64_t kCheapPauseNanoseconds = 120'000;
constexpr uint32_t kCheapPausesToShrink = 3;
constexpr int64_t kFaultNanosecondsPerMegabyte = 400'000;

// A program's first few large arrays tend to last, and are not worth copying. Later ones tend to die.
constexpr size_t kLastingLargeBytes = 32 * kMegabyte;
constexpr uint32_t kMaxStreak = 16;

}  // namespace

HeapSizing::HeapSizing(const Settings& settings) : settings_(settings), tenuring_{.age = MarkWord::kMaxAge} {
  max_eden_ = std::min(EdenIn(settings.max / 3), kMaxEden);
  min_eden_ = std::min(max_eden_, kUsualEden);
  if (settings.young != 0) {
    min_eden_ = max_eden_ =
        std::clamp(EdenIn(settings.young), kLeastEden, std::min(settings.max / 2, kMaxEden));
  }
  SetBudget(0);
  SetEden(min_eden_);
  if (settings.is_pre_touched) touched_eden_ = std::clamp(EdenIn(settings.initial / 3), eden_, eden_limit_);
}

void HeapSizing::SetBudget(size_t live) {
  const size_t least_headroom =
      std::clamp(settings_.physical_memory / kMachineShare, kSmallMachineHeadroom, kLargeMachineHeadroom);
  const size_t headroom =
      std::max(static_cast<size_t>(static_cast<double>(live) * kHeadroom), least_headroom);
  const size_t fixed_young = settings_.young != 0 ? YoungSize(max_eden_) : 0;
  budget_ = std::clamp(live + headroom + fixed_young, settings_.initial, settings_.max);
  live_ = std::min(live, budget_);
  const size_t room = budget_ - live_;
  // A fixed eden gives way only when the heap is nearly full.
  const size_t young = fixed_young != 0 ? room - std::min(room / 8, least_headroom) : room / 5 * 3;
  eden_limit_ = std::clamp(EdenIn(young), kLeastEden, max_eden_);
}

void HeapSizing::SetEden(size_t bytes) {
  eden_ = std::min(std::max(bytes, min_eden_), eden_limit_);
  touched_eden_ = std::max(touched_eden_, eden_);
}

void HeapSizing::AfterYoung(const YoungCollection& collection) {
  const bool was_eager = tenuring_.is_eager;
  AdaptTenuring(collection);
  // At the start of a streak the survivors are promoted too.
  expected_promotion_ = collection.promoted + (tenuring_.is_eager && !was_eager ? collection.survivors : 0);
  AdaptEden(collection);
}

void HeapSizing::AfterFull(size_t old_before, size_t live) {
  if (old_before > live_ + kUsualEden) do_promoted_die_ = live < live_ + (old_before - live_) / 2;
  expected_promotion_ = 0;
  SetBudget(live);
  // What the young generation touched stays its own, up to its limit, if the user asked for that memory.
  touched_eden_ = budget_ <= settings_.initial ? std::min(touched_eden_, eden_limit_) : 0;
  SetEden(eden_);
}

size_t HeapSizing::LargestYoungObject(size_t large_bytes) const {
  return large_bytes < kLastingLargeBytes ? eden_ / 2 : eden_limit_;
}

void HeapSizing::WidenEdenFor(size_t bytes) { SetEden(std::max(eden_, 4 * bytes)); }

// It does not while the program builds something to last. Memory that the user asked for is worth the try.
bool HeapSizing::MayLargerEdenHelp(const YoungCollection& collection) const {
  if (do_promoted_die_ || eden_ < EdenIn(settings_.initial / 3)) return true;
  const size_t fresh_survivors = collection.survivors + collection.promoted - collection.aged;
  const bool is_modest = eden_ < std::max(kModestEden, live_ / 16);
  return fresh_survivors < collection.eden / 2 && (streak_length_ == 0 || is_modest);
}

// Fresh memory is slow to fault in, so it is taken only once the pauses have cost as much.
bool HeapSizing::HasPaidForGrowth() const {
  const size_t doubled = std::min(2 * eden_, eden_limit_);
  const auto fresh_megabytes = static_cast<int64_t>((doubled - std::min(doubled, touched_eden_)) / kMegabyte);
  return paused_since_growth_ > fresh_megabytes * kFaultNanosecondsPerMegabyte;
}

void HeapSizing::AdaptEden(const YoungCollection& collection) {
  // A collection that came early says little.
  if (collection.eden < eden_ / 2) return;
  cheap_pauses_ = collection.pause_nanoseconds < kCheapPauseNanoseconds ? cheap_pauses_ + 1 : 0;
  if (cheap_pauses_ >= kCheapPausesToShrink) {
    SetEden(eden_ / 2);
    overhead_ = 0;
    paused_since_growth_ = 0;
    return;
  }
  const auto pause = static_cast<double>(collection.pause_nanoseconds);
  overhead_ = (3 * overhead_ + pause / (pause + static_cast<double>(collection.running_nanoseconds) + 1)) / 4;
  const size_t before = eden_;
  paused_since_growth_ += collection.pause_nanoseconds;
  if (overhead_ > kGrowingOverhead && cheap_pauses_ == 0 && HasPaidForGrowth() &&
      MayLargerEdenHelp(collection)) {
    SetEden(eden_ * 2);
    paused_since_growth_ = 0;
  }
  if (overhead_ < kShrinkingOverhead) SetEden(eden_ / 2);
  // If what survives stays the same, the overhead changes in proportion.
  if (eden_ != before) overhead_ *= static_cast<double>(before) / static_cast<double>(eden_);
}

void HeapSizing::AdaptTenuring(const YoungCollection& collection) {
  if (streak_left_ != 0) {
    --streak_left_;
  } else if (collection.earlier_survivors != 0) {
    const bool are_long_lived =
        collection.earlier_survivors > eden_ / 64 && collection.aged > collection.earlier_survivors / 16 * 15;
    streak_length_ = are_long_lived ? std::clamp(2 * streak_length_, 1u, kMaxStreak) : 0;
    // An ordinary collection ends the streak, and leaves survivors to judge by.
    if (are_long_lived) streak_left_ = streak_length_ + 1;
  }
  // Where much survives, copying it again and again is a waste.
  const bool are_many = collection.survivors > eden_ / kSurvivorRatio / 2;
  tenuring_ = {.age = are_many ? 1 : MarkWord::kMaxAge, .is_eager = streak_left_ > 1};
}

}  // namespace fathom::vm
