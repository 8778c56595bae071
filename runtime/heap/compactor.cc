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
#include "runtime/heap/object_walk.h"
#include "runtime/heap/reference_processor.h"
#include "runtime/heap/roots.h"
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
    while (shift + words > kBlock) {
      *block++ |= ~uint64_t{0} << shift;
      words -= kBlock - std::exchange(shift, 0);
    }
    *block |= ~uint64_t{0} >> (kBlock - words) << shift;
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
  char* PlanMoves() {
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

  static size_t BlockCount() { return Ref::FromAddress(generations.end() - 1).bits() / kBlock + 1; }

  template <typename T>
  static T* ReserveTable() {
    char* table = Reserve(BlockCount() * sizeof(T));
    FATHOM_CHECK(table != nullptr);
    // A small heap would use only a sliver of each huge page.
    if (generations.used() > 32 * kMegabyte) PreferHugePages(table, BlockCount() * sizeof(T));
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

  void Drain() {
    while (!pending_.empty()) {
      const Ref object = pending_.back();
      pending_.pop_back();
      if (!live_.IsMarked(object)) MarkObject(object);
    }
  }

  void MarkObject(Ref object) {
    const Shape& shape = object.klass()->shape;
    live_.Mark(object, SizeOf(object, shape));
    VisitRunning(*shape.space);
    const Ref* referent = IsReferenceObject(shape) ? references_.Discover(object, shape.kind) : nullptr;
    ForEachRun(object, shape, [&](std::span<Ref> run) {
      for (Ref* slot = run.data() + run.size(); slot-- != run.data();) {
        if (slot->is_null() || slot == referent || live_.IsMarked(*slot)) continue;
        __builtin_prefetch(slot->address());
        pending_.push_back(*slot);
      }
    });
  }

  LiveMap& live_;
  ReferenceProcessor references_;
  std::vector<Ref> pending_;
  bool has_resurrected_ = false;
};

class Mover final : public RootVisitor {
 public:
  explicit Mover(const LiveMap& live) : live_(live) {}

  void Run() {
    VisitRoots(*this);
    HandleTable::Global().ForEach([&](Ref& slot) { Visit(slot); });
    HandleTable::Weak().ForEach([&](Ref& slot) { Visit(slot); });
    MetadataSpaces::VisitAllRoots(*this);
    CodeCache::Get().VisitAllReferences(*this);
    for (const Region& region : UsedRegions()) MoveObjects(region);
  }

  void Visit(Ref& slot) override { slot = live_.Destination(slot); }

 private:
  [[gnu::target("popcnt,bmi,bmi2")]] void MoveObjects(const Region& region) {
    for (char* from = region.start; (from = live_.NextLive(from, region.top)) < region.top;) {
      const Ref object = Ref::FromAddress(from);
      const Shape& shape = object.klass()->shape;
      const size_t size = SizeOf(object, shape);
      ForEachRun(object, shape, [&](std::span<Ref> run) {
        for (Ref& slot : run) slot = live_.Destination(slot);
      });
      if (to_ != from) {
        std::memmove(to_, from, size);
        generations.NoteOldObject(to_, size);
      }
      to_ += size;
      from += size;
    }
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

  Generations& heap = generations;
  heap.old.top = new_top;
  heap.old_untouched = std::max(heap.old_untouched, new_top);
  heap.eden.top = heap.eden.start;
  heap.survivors.top = heap.survivors.start;
  heap.CleanAllCards();
}

}  // namespace fathom::vm
