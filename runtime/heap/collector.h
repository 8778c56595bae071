// When to collect, and how large each generation is.
//
// Eden starts small enough to stay in the processor's cache, and doubles while collecting takes more than a
// small share of the time. The old generation is compacted when it has grown to a multiple of what last
// survived.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "runtime/heap/heap.h"

namespace fathom::vm {

class Collector {
 public:
  enum class Effort : uint8_t { kYoung, kFull, kClearSoftReferences };

  absl::Status Initialize();

  // The world is stopped. A young collection becomes a full one if it fills the old generation. `wanted` is
  // the size of the object that is waiting for room.
  void Collect(Effort effort, size_t wanted, const char* cause);

  // Whether an object is better placed in the old generation.
  bool IsLarge(size_t bytes) const { return bytes > eden_goal_ / 2; }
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
  void CollectYoung();
  void CollectFull(Effort effort, size_t wanted);
  void AdaptEden(int64_t start, int64_t end);

  size_t initial_ = 0;
  size_t max_ = 0;
  size_t min_eden_ = 0;
  size_t max_eden_ = 0;
  size_t eden_goal_ = 0;
  size_t old_limit_ = 0;
  size_t metadata_limit_ = 0;
  uint32_t tenuring_age_ = 0;
  // A decaying average of the share of the time that goes to collecting.
  double overhead_ = 0;
  // How many pauses in a row were so short that eden had better stay in the cache.
  uint64_t cheap_pauses_ = 0;
  int64_t last_end_ = 0;
  CollectorStatistics young_;
  CollectorStatistics full_;
};

extern Collector collector;

}  // namespace fathom::vm
