#include "runtime/heap/collector.h"

#include <algorithm>
#include <cstdio>

#include "absl/strings/str_format.h"
#include "runtime/flags.h"
#include "runtime/heap/compactor.h"
#include "runtime/heap/generations.h"
#include "runtime/heap/heap_verifier.h"
#include "runtime/heap/metadata_limit.h"
#include "runtime/heap/metadata_spaces.h"
#include "runtime/heap/reference_processor.h"
#include "runtime/heap/scavenger.h"
#include "runtime/heap/virtual_memory.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/inflated_monitor.h"
#include "runtime/threads/mark_word.h"
#include "runtime/threads/threads.h"

namespace fathom::vm {
namespace {

constexpr size_t kMinHeap = 2 * kMegabyte;
constexpr size_t kMaxHeap = 26 * kGigabyte;
constexpr size_t kMinEden = 8 * kMegabyte;
constexpr size_t kMaxEden = kGigabyte;
constexpr size_t kMinOldGrowth = 96 * kMegabyte;
constexpr size_t kMinMetadataGrowth = 32 * kMegabyte;
constexpr double kGrowingOverhead = 0.03;
constexpr double kShrinkingOverhead = 0.003;
// Such a pause costs less than the cache misses of filling the smallest eden's worth of main memory.
constexpr int64_t kCheapPauseNanoseconds = 120'000;
constexpr uint32_t kCheapPausesToShrink = 3;

void RetireBuffers() {
  ForEachThread([](Thread& thread) {
    thread.allocated_bytes -= thread.buffer_limit - thread.buffer_top;
    thread.buffer_top = thread.buffer_end = thread.buffer_limit = nullptr;
    thread.buffer_refills /= 2;
  });
}

void Count(CollectorStatistics& statistics, int64_t start) {
  statistics.last_end_nanoseconds = MonotonicNanoseconds();
  statistics.nanoseconds += statistics.last_end_nanoseconds - start;
  ++statistics.collections;
}

}  // namespace

Collector collector;

absl::Status Collector::Initialize() {
  const size_t default_max = std::max(std::min(PhysicalMemory() / 4, kMaxHeap), flags.initial_heap_size);
  max_ = flags.max_heap_size != 0 ? flags.max_heap_size : default_max;
  initial_ = flags.initial_heap_size;
  if (max_ < kMinHeap) return absl::InvalidArgumentError("Too small maximum heap");
  if (max_ > kMaxHeap) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the heap can be at most %d GB, as references are 32 bits", kMaxHeap / kGigabyte));
  }
  if (initial_ > max_) {
    return absl::InvalidArgumentError("Initial heap size set to a larger value than the maximum heap size");
  }

  max_eden_ = std::min(max_ / 4, kMaxEden);
  min_eden_ = std::min(max_eden_, kMinEden);
  if (flags.new_size != 0) {
    const size_t eden = flags.new_size / (Generations::kSurvivorRatio + 2) * Generations::kSurvivorRatio;
    min_eden_ = max_eden_ = std::clamp(eden, 64 * kKilobyte, std::min(max_ / 2, kMaxEden));
  }
  eden_goal_ = min_eden_;
  old_limit_ = std::min(std::max(initial_ - initial_ / 3, kMinOldGrowth), max_ - max_eden_);
  metadata_limit_ = 2 * kMinMetadataGrowth;
  tenuring_age_ = MarkWord::kMaxAge;
  last_end_ = MonotonicNanoseconds();

  if (!ReserveLowMemory() || !generations.Reserve(max_, max_eden_)) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("cannot reserve the addresses below 32 GB for a heap of %d MB", max_ / kMegabyte));
  }
  generations.ResizeYoung(AlignDown(eden_goal_, kPageSize));
  if (flags.always_pre_touch) {
    const size_t eden = std::clamp(initial_ / 4, min_eden_, max_eden_);
    Touch(generations.eden.start, eden);
    Touch(generations.survivors.start, eden / Generations::kSurvivorRatio);
    Touch(generations.next_survivors.start, eden / Generations::kSurvivorRatio);
    Touch(generations.old.start, initial_ - initial_ / 3);
  }
  return absl::OkStatus();
}

size_t Collector::Room() const {
  return max_ - std::min(max_, generations.old.used() + generations.survivors.used());
}

bool Collector::OldHasRoomFor(size_t bytes) const { return generations.old.used() + bytes <= old_limit_; }

bool Collector::IsExhaustedBy(size_t bytes) const { return bytes + max_ / 64 > Room(); }

bool Collector::HasMetadataGrown() const { return MetadataInUse() > metadata_limit_; }

void Collector::Collect(Effort effort, size_t wanted, const char* cause) {
  const int64_t start = MonotonicNanoseconds();
  const size_t used_before = generations.used();
  const bool is_eden_spent = wanted != 0;
  RetireBuffers();
  if (flags.verify_heap) VerifyHeap("before a collection");

  if (effort == Effort::kYoung && OldHasRoomFor(0) && !HasMetadataGrown()) {
    CollectYoung();
  } else {
    effort = std::max(effort, Effort::kFull);
    CollectFull(effort, wanted);
  }

  if (flags.verify_heap) VerifyHeap("after a collection");
  const int64_t end = MonotonicNanoseconds();
  if (is_eden_spent && !flags.gc_stress) AdaptEden(start, end);
  last_end_ = end;
  generations.ResizeYoung(
      AlignDown(std::min(eden_goal_, Room()), kObjectAlignment * Generations::kSurvivorRatio));
  PublishReferences();
  if (flags.print_gc) {
    absl::PrintF("[gc] GC(%d) Pause %s (%s) %dM->%dM(%dM) %.3fms\n",
                 young_.collections + full_.collections - 1, effort == Effort::kYoung ? "Young" : "Full",
                 cause, used_before / kMegabyte, generations.used() / kMegabyte,
                 Usage().committed / kMegabyte,
                 static_cast<double>(end - start) / kNanosecondsPerMillisecond);
    std::fflush(stdout);
  }
}

void Collector::CollectYoung() {
  const int64_t start = MonotonicNanoseconds();
  Monitor::DeflateIdle(/*spares_contended=*/true);
  const size_t capacity = generations.next_survivors.capacity();
  Scavenge(tenuring_age_);
  // Where much survives, copying it again and again is a waste.
  tenuring_age_ = generations.survivors.used() > capacity / 2 ? 1 : MarkWord::kMaxAge;
  Count(young_, start);
}

void Collector::CollectFull(Effort effort, size_t wanted) {
  const int64_t start = MonotonicNanoseconds();
  Monitor::DeflateIdle(/*spares_contended=*/false);
  Compact(effort == Effort::kClearSoftReferences
              ? ReferenceProcessor::kClearSoftReferences
              : static_cast<int64_t>(Room() / kMegabyte) * flags.soft_reference_ms_per_mb);

  const size_t live = generations.old.used() + std::min(wanted, max_);
  const size_t goal = std::max(live + std::max(live * 3 / 2, kMinOldGrowth), initial_ - initial_ / 3);
  // Near the maximum, the old generation and eden share what is left.
  old_limit_ = std::min(goal, max_ - std::min(eden_goal_, (max_ - std::min(live, max_)) / 2));
  metadata_limit_ = MetadataInUse() + std::max(MetadataInUse() / 2, kMinMetadataGrowth);

  char* const keep =
      AlignUp(std::max(generations.old.top, generations.old.start + old_limit_), kHugePageSize);
  if (generations.old_untouched > keep + old_limit_) {
    Release(keep, generations.old_untouched - keep);
    generations.old_untouched = keep;
  }
  Count(full_, start);
}

void Collector::AdaptEden(int64_t start, int64_t end) {
  cheap_pauses_ = end - start < kCheapPauseNanoseconds ? cheap_pauses_ + 1 : 0;
  if (cheap_pauses_ >= kCheapPausesToShrink) {
    eden_goal_ = std::max(eden_goal_ / 2, min_eden_);
    overhead_ = 0;
    return;
  }
  const double share = static_cast<double>(end - start) / static_cast<double>(end - last_end_ + 1);
  overhead_ = (3 * overhead_ + share) / 4;
  const size_t old_goal = eden_goal_;
  if (overhead_ > kGrowingOverhead && cheap_pauses_ == 0) eden_goal_ = std::min(eden_goal_ * 2, max_eden_);
  if (overhead_ < kShrinkingOverhead) eden_goal_ = std::max(eden_goal_ / 2, min_eden_);
  // What survives stays the same, so the overhead should change in proportion.
  overhead_ *= static_cast<double>(old_goal) / static_cast<double>(eden_goal_);
}

HeapUsage Collector::Usage() const {
  const size_t used = generations.used();
  const size_t committed = std::max(old_limit_, generations.old.used()) + generations.eden.capacity() +
                           generations.survivors.used();
  return {.initial = initial_,
          .used = std::min(used, max_),
          .committed = std::min(std::max(committed, initial_), max_),
          .max = max_};
}

absl::Status InitializeHeap() { return collector.Initialize(); }
HeapUsage GetHeapUsage() { return collector.Usage(); }
CollectorStatistics YoungCollectionStatistics() { return collector.young_statistics(); }
CollectorStatistics FullCollectionStatistics() { return collector.full_statistics(); }

}  // namespace fathom::vm
