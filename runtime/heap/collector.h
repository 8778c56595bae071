// When to collect, and with which collector. sizing.h says how large each generation is.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/sizing.h"

namespace fathom::vm {

class Collector {
 public:
  enum class Effort : uint8_t { kYoung, kFull, kClearSoftReferences };

  absl::Status Initialize();

  // The world is stopped. A young collection becomes a full one if it would fill the old generation. `wanted`
  // is the size of the object that is waiting for room.
  void Collect(Effort effort, size_t wanted, const char* cause);

  // Whether an object is better placed in the old generation.
  bool IsLarge(size_t bytes) const { return bytes > sizing_.LargestYoungObject(large_bytes_); }
  void NoteLarge(size_t bytes) { large_bytes_ += bytes; }
  bool OldHasRoomFor(size_t bytes) const;
  // Whether, just after a full collection, so little would be left that the program would only collect.
  bool IsExhaustedBy(size_t bytes) const;
  // Classes are unloaded only by a full collection, so their growth asks for one too.
  bool HasMetadataGrown() const;

  HeapUsage Usage() const;
  const CollectorStatistics& young_statistics() const { return young_; }
  const CollectorStatistics& full_statistics() const { return full_; }

 private:
  size_t Room() const;
  bool HasRoomToPromote() const { return OldHasRoomFor(sizing_.expected_promotion()); }
  void CollectYoung();
  void CollectFull(Effort effort, size_t wanted);
  void Resize();

  size_t initial_ = 0;
  size_t max_ = 0;
  HeapSizing sizing_;
  std::atomic<size_t> large_bytes_ = 0;
  size_t metadata_limit_ = 0;
  int64_t last_end_ = 0;
  CollectorStatistics young_;
  CollectorStatistics full_;
};

extern Collector collector;

}  // namespace fathom::vm
