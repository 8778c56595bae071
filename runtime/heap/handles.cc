#include "runtime/heap/handles.h"

#include <span>

#include "runtime/heap/generations.h"
#include "runtime/heap/handle_table.h"
#include "runtime/heap/virtual_memory.h"
#include "runtime/threads/faults.h"

namespace fathom::vm {
namespace {

constexpr size_t kLocalCapacity = size_t{1} << 22;

Ref* ReserveSlots(size_t count) {
  char* memory = Reserve(count * sizeof(Ref));
  if (memory == nullptr) Fatal("there is no address space left for handles");
  return reinterpret_cast<Ref*>(memory);
}

}  // namespace

LocalHandles::LocalHandles() : top_(ReserveSlots(kLocalCapacity)), end_(top_ + kLocalCapacity), base_(top_) {}

LocalHandles::~LocalHandles() { Unreserve(base_, kLocalCapacity * sizeof(Ref)); }

void LocalHandles::FailExhausted() { Fatal("a thread holds more than four million local references"); }

void LocalHandles::VisitReferences(ReferenceVisitor& visitor) {
  for (Ref& slot : std::span(base_, top_)) visitor.Visit(slot);
}

HandleTable::HandleTable() : slots_(ReserveSlots(kCapacity)) {}

HandleTable& HandleTable::Global() {
  static auto* const table = new HandleTable;
  return *table;
}

HandleTable& HandleTable::Weak() {
  static auto* const table = new HandleTable;
  return *table;
}

Handle HandleTable::New(Ref value) {
  const std::lock_guard lock(mutex_);
  Ref* slot;
  if (free_.empty()) {
    if (used_ == kCapacity) Fatal("there are too many global references");
    if (used_ % kBlockSize == 0) has_young_.push_back(false);
    slot = &slots_[used_++];
  } else {
    slot = free_.back();
    free_.pop_back();
  }
  *slot = value;
  has_young_[(slot - slots_) / kBlockSize] |= generations.IsYoung(value);
  return Handle(slot);
}

void HandleTable::Delete(Handle handle) {
  if (handle.slot() == nullptr) return;
  handle.set(nullptr);
  const std::lock_guard lock(mutex_);
  free_.push_back(handle.slot());
}

void HandleTable::ForEachYoung(absl::FunctionRef<void(Ref&)> visit) {
  for (size_t block = 0; block < has_young_.size(); ++block) {
    if (!has_young_[block]) continue;
    has_young_[block] = false;
    for (Ref& slot : std::span(slots_ + block * kBlockSize, kBlockSize)) {
      if (!generations.IsYoung(slot)) continue;
      visit(slot);
      has_young_[block] |= generations.IsYoung(slot);
    }
  }
}

void HandleTable::ForEach(absl::FunctionRef<void(Ref&)> visit) {
  for (Ref& slot : std::span(slots_, used_)) {
    if (slot) visit(slot);
  }
}

Handle NewGlobalHandle(Ref value) { return HandleTable::Global().New(value); }
void DeleteGlobalHandle(Handle handle) { HandleTable::Global().Delete(handle); }
bool IsGlobalHandle(const Ref* slot) { return HandleTable::Global().Contains(slot); }

Handle NewWeakHandle(Ref value) { return HandleTable::Weak().New(value); }
void DeleteWeakHandle(Handle handle) { HandleTable::Weak().Delete(handle); }
bool IsWeakHandle(const Ref* slot) { return HandleTable::Weak().Contains(slot); }

}  // namespace fathom::vm
