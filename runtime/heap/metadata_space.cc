#include "runtime/heap/metadata_space.h"

#include <cstring>

#include "runtime/code/range_allocator.h"
#include "runtime/flags.h"
#include "runtime/heap/generations.h"
#include "runtime/heap/metadata_spaces.h"
#include "runtime/heap/virtual_memory.h"
#include "runtime/threads/faults.h"

namespace fathom::vm {
namespace {

constexpr size_t kLowMemorySize = kGigabyte;
constexpr size_t kLowMemoryUnit = 64;
// A hidden class has a space to itself, so chunks start small.
constexpr size_t kFirstChunkSize = kKilobyte;
constexpr size_t kChunkDoublings = 7;

struct Registry {
  std::mutex mutex;
  code::RangeAllocator low_memory;
  size_t low_memory_size;
  std::vector<MetadataSpace*> spaces;
  std::vector<Ref*> young_roots;
};

Registry* registry;

void NoteIfYoung(Ref& slot) {
  if (!generations.IsYoung(slot)) return;
  const std::lock_guard lock(registry->mutex);
  registry->young_roots.push_back(&slot);
}

}  // namespace

bool ReserveLowMemory() {
  // A program that is not position-independent has its own heap at a random place down here.
  for (size_t size = kLowMemorySize; size >= kLowMemorySize / 4; size /= 2) {
    char* start = ReserveBetween(256 * kMegabyte, 2 * kGigabyte, size);
    if (start == nullptr) continue;
    PreferHugePages(start, size);
    registry = new Registry{{}, {reinterpret_cast<uintptr_t>(start), size}, size, {}, {}};
    return true;
  }
  return false;
}

size_t LowMemorySize() { return registry->low_memory_size; }

void* AllocateLowMemory(size_t bytes) {
  const std::lock_guard lock(registry->mutex);
  const std::optional<uintptr_t> address = registry->low_memory.Allocate(AlignUp(bytes, kLowMemoryUnit));
  if (!address) Fatal("the memory for classes is full");
  return reinterpret_cast<void*>(*address);
}

void FreeLowMemory(void* memory, size_t bytes) {
  std::memset(memory, 0, bytes);
  const std::lock_guard lock(registry->mutex);
  registry->low_memory.Free(reinterpret_cast<uintptr_t>(memory), AlignUp(bytes, kLowMemoryUnit));
}

size_t LowMemoryInUse() {
  const std::lock_guard lock(registry->mutex);
  return registry->low_memory.used();
}

MetadataSpace* MetadataSpace::Create() {
  auto* space = new MetadataSpace;
  const std::lock_guard lock(registry->mutex);
  registry->spaces.push_back(space);
  return space;
}

MetadataSpace::~MetadataSpace() {
  for (const std::span<char> chunk : chunks_) FreeLowMemory(chunk.data(), chunk.size());
}

void MetadataSpace::SetAnchor(Ref anchor, std::function<void()> on_unload) {
  on_unload_ = std::move(on_unload);
  SetRoot(anchor_, anchor);
}

void MetadataSpace::DependOn(MetadataSpace& other) {
  if (&other == this) return;
  const std::lock_guard lock(mutex_);
  if (std::find(dependencies_.begin(), dependencies_.end(), &other) == dependencies_.end()) {
    dependencies_.push_back(&other);
  }
}

void* MetadataSpace::Allocate(size_t bytes, size_t alignment) {
  const std::lock_guard lock(mutex_);
  char* start = AlignUp(top_, alignment);
  if (top_ == nullptr || start + bytes > end_) {
    const size_t chunk_size = kFirstChunkSize << std::min(chunks_.size(), kChunkDoublings);
    const bool is_large = bytes > chunk_size / 2;
    const size_t size = is_large ? bytes : chunk_size;
    start = static_cast<char*>(AllocateLowMemory(size));
    chunks_.emplace_back(start, size);
    if (is_large) return start;
    end_ = start + size;
  }
  top_ = start + bytes;
  return start;
}

void MetadataSpace::AddDestructor(void* object, void (*destroy)(void*)) {
  const std::lock_guard lock(mutex_);
  destructors_.push_back({object, destroy});
}

Ref MetadataSpace::SetRoot(Ref& slot, Ref value) {
  if (value.is_null()) return slot;
  Ref found;
  if (!std::atomic_ref(slot).compare_exchange_strong(found, value)) return found;
  NoteIfYoung(slot);
  const std::lock_guard lock(mutex_);
  roots_.push_back(&slot);
  return value;
}

void MetadataSpaces::VisitYoungRoots(ReferenceVisitor& visitor) {
  std::erase_if(registry->young_roots, [&](Ref* slot) {
    visitor.Visit(*slot);
    return !generations.IsYoung(*slot);
  });
}

void MetadataSpaces::VisitAllRoots(ReferenceVisitor& visitor) {
  for (MetadataSpace* space : registry->spaces) {
    for (Ref* slot : space->roots_) visitor.Visit(*slot);
  }
}

void MetadataSpaces::Mark(MetadataSpace& space, ReferenceVisitor& visitor) {
  std::vector<MetadataSpace*> pending = {&space};
  while (!pending.empty()) {
    MetadataSpace* next = pending.back();
    pending.pop_back();
    if (std::exchange(next->is_marked_, true)) continue;
    for (Ref* slot : next->roots_) visitor.Visit(*slot);
    pending.insert(pending.end(), next->dependencies_.begin(), next->dependencies_.end());
  }
}

bool MetadataSpaces::MarkAnchored(absl::FunctionRef<bool(Ref)> is_alive, ReferenceVisitor& visitor) {
  bool found = false;
  for (MetadataSpace* space : registry->spaces) {
    if (space->is_marked_) continue;
    if (space->is_permanent() || !flags.class_unloading || is_alive(space->anchor_)) {
      Mark(*space, visitor);
      found = true;
    }
  }
  return found;
}

bool MetadataSpaces::Condemn() {
  // A full collection leaves no young object.
  registry->young_roots.clear();
  bool found = false;
  for (MetadataSpace* space : registry->spaces) {
    space->is_dying_ = !std::exchange(space->is_marked_, false);
    found |= space->is_dying_;
  }
  return found;
}

void MetadataSpaces::UnloadDying() {
  std::vector<MetadataSpace*>& spaces = registry->spaces;
  const auto first_dying =
      std::partition(spaces.begin(), spaces.end(), [](MetadataSpace* s) { return !s->is_dying_; });
  const std::vector<MetadataSpace*> dying(first_dying, spaces.end());
  spaces.erase(first_dying, spaces.end());
  for (MetadataSpace* space : dying) {
    if (space->on_unload_) space->on_unload_();
  }
  for (MetadataSpace* space : dying) {
    for (auto entry = space->destructors_.rbegin(); entry != space->destructors_.rend(); ++entry) {
      entry->destroy(entry->object);
    }
  }
  for (MetadataSpace* space : dying) delete space;
}

}  // namespace fathom::vm
