#include "runtime/heap/generations.h"

#include <cstring>

#include "absl/base/config.h"
#include "runtime/heap/virtual_memory.h"

namespace fathom::vm {
namespace {

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
// The sanitizer owns all from 2 GB up, so the heap must be small: -Xmx256m fits.
constexpr uintptr_t kLowestAddress = kGigabyte;
#else
constexpr uintptr_t kLowestAddress = 2 * kGigabyte;
#endif

}  // namespace

uint8_t* card_table;
Generations generations;

void DirtyCards(const void* first, size_t bytes) {
  if (bytes == 0) return;
  const size_t last = CardOf(static_cast<const char*>(first) + bytes - 1);
  std::memset(card_table + CardOf(first), 0, last - CardOf(first) + 1);
}

bool Generations::Reserve(size_t max_heap, size_t max_eden) {
  constexpr uintptr_t kAddressLimit = uintptr_t{1} << (32 + kReferenceShift);
  const size_t eden_size = AlignUp(max_eden, kHugePageSize);
  // The scavenger may copy a little past an object's end.
  const size_t survivor_size = AlignUp(max_eden / kSurvivorRatio + kPageSize, kHugePageSize);
  const size_t young_size = eden_size + 2 * survivor_size;
  // The slack is for objects that are allocated where the collector cannot run.
  const size_t old_size = AlignUp(max_heap, kHugePageSize) + young_size + 256 * kMegabyte;
  char* const start = ReserveBetween(kLowestAddress, kAddressLimit, old_size + young_size);
  if (start == nullptr) return false;
  PreferHugePages(start, old_size + young_size);

  const auto empty_at = [](char* address) { return Region{address, address, address}; };
  old = {start, start, start + old_size};
  survivors = empty_at(old.end);
  eden = empty_at(survivors.start + survivor_size);
  next_survivors = empty_at(eden.start + eden_size);
  old_untouched = start;
  young_start_ = Ref::FromAddress(old.end);
  end_ = old.end + young_size;

  first_unprepared_card_ = CardOf(start);
  card_table =
      reinterpret_cast<uint8_t*>(ReserveBetween(128 * kMegabyte, 2 * kGigabyte, CardOf(end_) + kPageSize));
  first_objects_ = reinterpret_cast<Ref*>(vm::Reserve(CardOf(end_) * sizeof(Ref)));
  return card_table != nullptr && first_objects_ != nullptr;
}

void Generations::ResizeYoung(size_t eden_size) {
  eden.end = eden.start + eden_size;
  next_survivors.end = next_survivors.start + eden_size / kSurvivorRatio;
}

void Generations::PrepareCards(size_t bytes) {
  const size_t end = CardOf(old.top + bytes) + 1;
  if (end <= first_unprepared_card_) return;
  std::memset(card_table + first_unprepared_card_, kCleanCard, end - first_unprepared_card_);
  first_unprepared_card_ = end;
}

void Generations::CleanAllCards() {
  first_unprepared_card_ = CardOf(old.start);
  PrepareCards(0);
}

}  // namespace fathom::vm
