#include "runtime/heap/metadata_limit.h"

#include <atomic>

#include "runtime/flags.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/metadata_spaces.h"
#include "runtime/threads/safepoint.h"

namespace fathom::vm {
namespace {

std::atomic<size_t> charged_bytes = 0;

class Charge {
 public:
  explicit Charge(size_t bytes) : bytes_(bytes) { charged_bytes += bytes; }
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { charged_bytes -= bytes_; }

 private:
  const size_t bytes_;
};

bool IsPastLimit() {
  if (flags.max_metaspace_size != 0 && MetadataInUse() > flags.max_metaspace_size) return true;
  return LowMemoryInUse() > LowMemorySize() / 4 * 3;
}

bool NeedsCollection() { return collector.HasMetadataGrown() || IsPastLimit(); }

bool CollectClasses(Thread* thread) {
  constexpr char kCause[] = "Metadata GC Threshold";
  const StoppedWorld world(thread);
  // Another thread may have collected while this one waited.
  if (NeedsCollection()) collector.Collect(Collector::Effort::kFull, 0, kCause);
  if (IsPastLimit()) collector.Collect(Collector::Effort::kClearSoftReferences, 0, kCause);
  return !IsPastLimit();
}

}  // namespace

bool EnsureMetadataRoom(Thread* thread) {
  if (thread->critical_depth > 0 || thread->is_making_error) return true;
  if (!NeedsCollection() || CollectClasses(thread)) return true;
  ThrowOutOfMemoryError(thread, "Metaspace");
  return false;
}

void ChargeToSpace(MetadataSpace& space, size_t bytes) { space.New<Charge>(bytes); }

size_t MetadataInUse() { return LowMemoryInUse() + charged_bytes; }

}  // namespace fathom::vm
