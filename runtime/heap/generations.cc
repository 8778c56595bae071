#include "runtime/heap/generations.h"

#include <algorithm>
#include <cstring>

#include "absl/base/config.h"
#include "runtime/heap/sizing.h"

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
  // Compiled code may read a little past an array's end.
  const size_t survivor_size = AlignUp(max_eden / kSurvivorRatio + kPageSize, kHugePageSize);
  const size_t young_size = eden_size + 2 * survivor_size;
  // The slack is for objects that are allocated where the collector cannot run.
  const size_t old_size = AlignUp(max_heap, kHugePageSize) + young_size + 256 * kMegabyte;
  char* const start = ReserveBetween(kLowestAddress, kAddressLimit, old_size + young_size);
  if (start == nullptr) return false;

  const auto empty_at = [](char* address) { return Region{address, address, address}; };
  old = {start, start, start + old_size};
  survivors = empty_at(old.end);
  eden = empty_at(survivors.start + survivor_size);
  next_survivors = empty_at(eden.start + eden_size);
  // How much of a survivor space is used cannot be foreseen, so it takes small pages.
  PreferHugePages(old.start, old_size);
  PreferHugePages(eden.start, eden_size);
  old_untouched = start;
  eden_untouched_ = eden.start;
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

void Generations::EmptyYoung() {
  eden_untouched_ = std::max(eden_untouched_, eden.top);
  eden.top = eden.start;
  survivors.top = survivors.start;
  old_untouched = std::max(old_untouched, old.top);
}

void Generations::Touch(size_t eden_size, size_t old_size) {
  vm::Touch(eden.start, eden_size);
  vm::Touch(survivors.start, eden_size / kSurvivorRatio);
  vm::Touch(next_survivors.start, eden_size / kSurvivorRatio);
  vm::Touch(old.start, old_size);
  old_untouched = old.start + old_size;
  eden_untouched_ = eden.start + eden_size;
}

void Generations::ProvideMemory(size_t promotion) {
  const auto provide = [&](char*& untouched, char* end) {
    if (end <= untouched) return;
    pages_.Provide(AlignUp(untouched, kHugePageSize), AlignUp(end, kHugePageSize));
    untouched = end;
  };
  provide(eden_untouched_, eden.end);
  provide(old_untouched, old.top + promotion);
}

void Generations::TrimYoung(size_t eden_size) {
  const auto trim = [](const Region& region, size_t size, char* end) {
    char* const keep = AlignUp(std::max(region.top, region.start + size), kHugePageSize);
    if (keep < end) Release(keep, end - keep);
  };
  const size_t survivor_reservation = eden.start - old.end;
  eden_untouched_ = std::min(eden_untouched_, eden.start + eden_size);
  trim(eden, eden_size, end_ - survivor_reservation);
  for (const Region& space : {survivors, next_survivors}) {
    trim(space, eden_size / kSurvivorRatio, space.start + survivor_reservation);
  }
}

void Generations::TrimOld(size_t size) {
  char* const keep = AlignUp(std::max(old.top, old.start + size), kHugePageSize);
  if (old_untouched <= keep) return;
  Release(keep, AlignUp(old_untouched, kHugePageSize) - keep);
  old_untouched = keep;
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
