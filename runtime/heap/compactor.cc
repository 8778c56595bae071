// Marking sets a bit for every word of a live object. An object's new address is then the number of bits
// before it, which a table of running sums and one population count give. So headers need no forwarding
// address, and a single pass both moves objects and updates their references.
#include "runtime/heap/compactor.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "compiler/support/check.h"
#include "runtime/heap/generations.h"
#include "runtime/heap/handle_table.h"
#include "runtime/heap/metadata_spaces.h"
#include "runtime/heap/reference_processor.h"
#include "runtime/heap/roots.h"
#include "runtime/heap/tracing.h"
#include "runtime/heap/virtual_memory.h"
#include "runtime/tiering/code_cache.h"

namespace fathom::vm {
namespace {

// By ascending address.
std::array<Region, 3> UsedRegions() {
  std::array regions = {generations.old, generations.survivors, generations.eden};
  if (regions[1].start > regions[2].start) std::swap(regions[1], regions[2]);
  return regions;
}

// A reference is the number of its object's first word, so it indexes the bits directly.
class LiveMap {
 public:
  LiveMap() : bits_(ReserveTable<uint64_t>()), destinations_(ReserveTable<uint32_t>()) {}
  LiveMap(const LiveMap&) = delete;
  LiveMap& operator=(const LiveMap&) = delete;
  ~LiveMap() {
    Unreserve(bits_, BlockCount() * sizeof(*bits_));
    Unreserve(destinations_, BlockCount() * sizeof(*destinations_));
  }

  bool IsMarked(Ref object) const {
    return (bits_[object.bits() / kBlock] >> object.bits() % kBlock & 1) != 0;
  }

  void Mark(Ref object, size_t bytes) {
    size_t words = bytes / kObjectAlignment;
    uint64_t* block = &bits_[object.bits() / kBlock];
    size_t shift = object.bits() % kBlock;
    while (words > kBlock) [[unlikely]] {
      *block++ |= ~uint64_t{0} << shift;
      words -= kBlock - std::exchange(shift, 0);
    }
    // Whether an object reaches into the next block is hard to predict, so that is always written.
    const uint64_t ones = ~uint64_t{0} >> (kBlock - words);
    block[0] |= ones << shift;
    block[1] |= ones >> 1 >> (kBlock - 1 - shift);
  }

  // The first live object at or after `address`, which is not inside one. At least `end` if there is none.
  char* NextLive(char* address, char* end) const {
    size_t word = Ref::FromAddress(address).bits();
    for (const size_t last = Ref::FromAddress(end).bits(); word < last; word = AlignUp(word + 1, kBlock)) {
      const uint64_t rest = bits_[word / kBlock] >> word % kBlock;
      if (rest != 0) return Ref::FromBits(word + std::countr_zero(rest)).address();
    }
    return end;
  }

  // Returns the end of the compacted objects.
  [[FATHOM_COLLECTOR_LOOP]] char* PlanMoves() {
    uint32_t next = Ref::FromAddress(generations.old.start).bits();
    first_moved_ = next;
    for (const Region& region : UsedRegions()) {
      const size_t end = AlignUp(Ref::FromAddress(region.top).bits(), kBlock) / kBlock;
      for (size_t block = Ref::FromAddress(region.start).bits() / kBlock; block < end; ++block) {
        if (next == block * kBlock) first_moved_ = next;
        destinations_[block] = next;
        next += std::popcount(bits_[block]);
      }
    }
    return Ref::FromBits(next).address();
  }

  // Null stays null.
  Ref Destination(Ref object) const {
    if (object.bits() < first_moved_) return object;
    const size_t block = object.bits() / kBlock;
    const uint64_t before = bits_[block] & ((uint64_t{1} << object.bits() % kBlock) - 1);
    return Ref::FromBits(destinations_[block] + std::popcount(before));
  }

 private:
  static constexpr size_t kBlock = 64;

  static size_t BlockCount() { return Ref::FromAddress(generations.end() - 1).bits() / kBlock + 2; }

  template <typename T>
  static T* ReserveTable() {
    char* table = Reserve(BlockCount() * sizeof(T));
    FATHOM_CHECK(table != nullptr);
    // A small heap would use only a sliver of each huge page.
    if (generations.used() > 256 * kMegabyte) PreferHugePages(table, BlockCount() * sizeof(T));
    return reinterpret_cast<T*>(table);
  }

  uint64_t* const bits_;
  uint32_t* const destinations_;
  uint32_t first_moved_ = 0;
};

class Marker final : public RootVisitor, public Tracer {
 public:
  Marker(LiveMap& live, int64_t soft_lifetime) : live_(live), references_(soft_lifetime) {}

  void Run() {
    VisitRoots(*this);
    HandleTable::Global().ForEach([&](Ref& slot) { Visit(slot); });
    CodeCache::Get().ForEachPinnedSpace([&](MetadataSpace& space) { VisitRunning(space); });
    DrainWithSpaces();
    references_.Process(*this);
    if (has_resurrected_) DrainWithSpaces();
    HandleTable::Weak().ForEach([&](Ref& slot) {
      if (!live_.IsMarked(slot)) slot = nullptr;
    });
  }

  void Visit(Ref& slot) override {
    if (slot && !live_.IsMarked(slot)) pending_.push_back(slot);
  }

  void VisitRunning(MetadataSpace& space) override {
    if (!MetadataSpaces::IsMarked(space)) MetadataSpaces::Mark(space, *this);
  }

  void VisitRunning(CompiledMethod& code) override {
    if (std::exchange(code.is_on_stack, true)) return;
    code.VisitReferences(*this);
    for (MetadataSpace* space : code.spaces()) VisitRunning(*space);
  }

  bool Survives(Ref& slot) override {
    if (std::exchange(has_resurrected_, false)) DrainWithSpaces();
    return live_.IsMarked(slot);
  }

  // Tracing waits until all have been asked for.
  void Resurrect(Ref& slot) override {
    Visit(slot);
    has_resurrected_ = true;
  }

 private:
  void DrainWithSpaces() {
    do {
      Drain();
    } while (MetadataSpaces::MarkAnchored([&](Ref anchor) { return live_.IsMarked(anchor); }, *this));
  }

  // An object waits in a short queue between being prefetched and being read, so that cache misses overlap.
  [[FATHOM_COLLECTOR_LOOP]] void Drain() {
    constexpr size_t kQueueLength = 16;
    std::array<Ref, kQueueLength> queue;
    const auto push = [&](Ref object) {
      if (object && !live_.IsMarked(object)) pending_.push_back(object);
    };
    for (size_t joined = 0, left = 0;;) {
      for (; joined - left < kQueueLength && !pending_.empty(); pending_.pop_back()) {
        __builtin_prefetch(pending_.back().address());
        queue[joined++ % kQueueLength] = pending_.back();
      }
      if (joined - left < kQueueLength && !long_runs_.empty()) {
        PushRun(long_runs_.TakePiece(), push);
        continue;
      }
      if (joined == left) return;
      const Ref object = queue[left++ % kQueueLength];
      if (live_.IsMarked(object)) continue;
      const Shape& shape = object.klass()->shape;
      live_.Mark(object, SizeOf(object, shape));
      VisitRunning(*shape.space);
      PushSlots(object, shape, long_runs_, [&] { return references_.Discover(object, shape.kind); }, push);
    }
  }

  LiveMap& live_;
  ReferenceProcessor references_;
  std::vector<Ref> pending_;
  LongRuns long_runs_;
  bool has_resurrected_ = false;
};

class Mover final : public RootVisitor {
 public:
  explicit Mover(const LiveMap& live) : live_(live) {}

  void Run() {
    VisitAllOutsideReferences(*this);
    for (const Region& region : UsedRegions()) MoveObjects(region);
  }

  void Visit(Ref& slot) override { slot = live_.Destination(slot); }

 private:
  // Neighbours are moved together, as long as they are sure to be in the cache.
  [[FATHOM_COLLECTOR_LOOP]] void MoveObjects(const Region& region) {
    constexpr size_t kMaxRun = 4 * kKilobyte;
    for (char* from = region.start; (from = live_.NextLive(from, region.top)) < region.top;) {
      char* const first = from;
      char* const limit = std::min(region.top, first + kMaxRun);
      const ptrdiff_t distance = first - to_;
      do {
        const size_t size = UpdateReferences(Ref::FromAddress(from));
        if (distance != 0) generations.NoteOldObject(from - distance, size);
        from += size;
      } while (from < limit && live_.IsMarked(Ref::FromAddress(from)));
      if (distance != 0) std::memmove(to_, first, from - first);
      to_ = from - distance;
    }
  }

  // Returns the object's size.
  size_t UpdateReferences(Ref object) {
    const Shape& shape = object.klass()->shape;
    if (shape.compact_references != 0) [[likely]] {
      ForEachCompactSlot(object, shape, [&](Ref& slot) { Visit(slot); });
      return shape.instance_size;
    }
    ForEachRun(object, shape, [&](std::span<Ref> run) {
      for (Ref& slot : run) Visit(slot);
    });
    return SizeOf(object, shape);
  }

  const LiveMap& live_;
  char* to_ = generations.old.start;
};

}  // namespace

void Compact(int64_t soft_lifetime) {
  LiveMap live;
  Marker(live, soft_lifetime).Run();

  const bool spaces_die = MetadataSpaces::Condemn();
  CodeCache::Get().Unload([&](Ref object) { return live.IsMarked(object); }, spaces_die);
  if (spaces_die) MetadataSpaces::UnloadDying();

  char* const new_top = live.PlanMoves();
  Mover(live).Run();

  generations.old.top = new_top;
  generations.EmptyYoung();
  generations.CleanAllCards();
}

}  // namespace fathom::vm
