#include "runtime/heap/collector.h"

#include <algorithm>
#include <cstdio>

#include "absl/strings/str_format.h"
#include "compiler/support/thread_clock.h"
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
#include "runtime/threads/threads.h"

namespace fathom::vm {
namespace {

constexpr size_t kMinHeap = 2 * kMegabyte;
constexpr size_t kMaxHeap = 26 * kGigabyte;
constexpr size_t kMinMetadataGrowth = 32 * kMegabyte;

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
  const size_t physical_memory = PhysicalMemory();
  const size_t default_max = std::max(std::min(physical_memory / 4, kMaxHeap), flags.initial_heap_size);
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

  sizing_ = HeapSizing({.initial = initial_,
                        .max = max_,
                        .young = flags.new_size,
                        .physical_memory = physical_memory,
                        .is_pre_touched = flags.always_pre_touch});
  metadata_limit_ = 2 * kMinMetadataGrowth;
  last_end_ = MonotonicNanoseconds();

  if (!ReserveLowMemory() || !generations.Reserve(max_, sizing_.max_eden())) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("cannot reserve the addresses below 32 GB for a heap of %d MB", max_ / kMegabyte));
  }
  Resize();
  if (flags.always_pre_touch) {
    const size_t young = sizing_.budget() - sizing_.old_limit();
    generations.Touch(sizing_.touched_eden(), initial_ - std::min(initial_, young));
  }
  return absl::OkStatus();
}

size_t Collector::Room() const {
  return max_ - std::min(max_, generations.old.used() + generations.survivors.used());
}

bool Collector::OldHasRoomFor(size_t bytes) const {
  return generations.old.used() + bytes <= sizing_.old_limit();
}

bool Collector::IsExhaustedBy(size_t bytes) const { return bytes + max_ / 64 > Room(); }

bool Collector::HasMetadataGrown() const { return MetadataInUse() > metadata_limit_; }

void Collector::Collect(Effort effort, size_t wanted, const char* cause) {
  const int64_t start = MonotonicNanoseconds();
  const size_t used_before = generations.used();
  RetireBuffers();
  if (flags.verify_heap) VerifyHeap("before a collection");

  if (effort == Effort::kYoung && HasRoomToPromote() && !HasMetadataGrown()) {
    CollectYoung();
  } else {
    effort = std::max(effort, Effort::kFull);
    CollectFull(effort, wanted);
  }

  if (flags.verify_heap) VerifyHeap("after a collection");
  if (!IsLarge(wanted)) sizing_.WidenEdenFor(wanted);
  Resize();
  if (wanted != 0) generations.ProvideMemory(HasRoomToPromote() ? sizing_.expected_promotion() : 0);
  last_end_ = MonotonicNanoseconds();
  PublishReferences();
  if (flags.print_gc) {
    absl::PrintF("[gc] GC(%d) Pause %s (%s) %dM->%dM(%dM) %.3fms\n",
                 young_.collections + full_.collections - 1, effort == Effort::kYoung ? "Young" : "Full",
                 cause, used_before / kMegabyte, generations.used() / kMegabyte,
                 Usage().committed / kMegabyte,
                 static_cast<double>(last_end_ - start) / kNanosecondsPerMillisecond);
    std::fflush(stdout);
  }
}

void Collector::CollectYoung() {
  const int64_t start = MonotonicNanoseconds();
  const int64_t thread_start = ThreadNanoseconds();
  Monitor::DeflateIdle(/*spares_contended=*/true);
  const size_t old_before = generations.old.used();
  HeapSizing::YoungCollection collection = {.eden = generations.eden.used(),
                                            .earlier_survivors = generations.survivors.used(),
                                            .running_nanoseconds = start - last_end_};
  collection.aged = Scavenge(sizing_.tenuring());
  Count(young_, start);
  collection.survivors = generations.survivors.used();
  collection.promoted = generations.old.used() - old_before;
  collection.pause_nanoseconds = ThreadNanoseconds() - thread_start;
  sizing_.AfterYoung(collection);
}

void Collector::CollectFull(Effort effort, size_t wanted) {
  const int64_t start = MonotonicNanoseconds();
  Monitor::DeflateIdle(/*spares_contended=*/false);
  const size_t old_before = generations.old.used();
  Compact(effort == Effort::kClearSoftReferences
              ? ReferenceProcessor::kClearSoftReferences
              : static_cast<int64_t>(Room() / kMegabyte) * flags.soft_reference_ms_per_mb);

  sizing_.AfterFull(old_before, generations.old.used() + (IsExhaustedBy(wanted) ? 0 : wanted));
  generations.TrimYoung(sizing_.touched_eden());
  metadata_limit_ = MetadataInUse() + std::max(MetadataInUse() / 2, kMinMetadataGrowth);
  Count(full_, start);
}

void Collector::Resize() {
  generations.ResizeYoung(AlignDown(std::min(sizing_.eden(), Room()), kObjectAlignment * kSurvivorRatio));
  generations.TrimOld(sizing_.old_limit());
}

HeapUsage Collector::Usage() const {
  const size_t used = generations.used();
  return {.initial = initial_,
          .used = std::min(used, max_),
          .committed = std::clamp(used, sizing_.budget(), max_),
          .max = max_};
}

absl::Status InitializeHeap() { return collector.Initialize(); }
HeapUsage GetHeapUsage() { return collector.Usage(); }
CollectorStatistics YoungCollectionStatistics() { return collector.young_statistics(); }
CollectorStatistics FullCollectionStatistics() { return collector.full_statistics(); }

}  // namespace fathom::vm
