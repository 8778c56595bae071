// The heap's address space:
//
//   old ...... | survivor 0 | eden | survivor 1
//
// Each part is reserved at its largest, and the collector's policy says how much of it is used. The old
// generation has room for the whole heap, so that promotion never fails. It is a dense run of objects. The
// young parts are never walked, and may have gaps. Eden and either survivor form one range of addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "runtime/heap/object.h"
#include "runtime/heap/virtual_memory.h"

namespace fathom::vm {

inline constexpr size_t kCardSize = size_t{1} << kCardShift;
inline constexpr uint8_t kCleanCard = 0xff;

inline size_t CardOf(const void* address) { return reinterpret_cast<uintptr_t>(address) >> kCardShift; }
inline char* CardStart(size_t card) { return reinterpret_cast<char*>(card << kCardShift); }

struct Region {
  size_t used() const { return top - start; }
  size_t free() const { return end - top; }
  size_t capacity() const { return end - start; }
  bool Holds(Ref object) const { return object.address() >= start && object.address() < top; }
  char* Take(size_t bytes) { return std::exchange(top, top + bytes); }

  char* start = nullptr;
  char* top = nullptr;
  char* end = nullptr;
};

class Generations {
 public:
  // False if there is no room below 32 GB.
  bool Reserve(size_t max_heap, size_t max_eden);

  bool IsYoung(Ref object) const { return object.bits() >= young_start_.bits(); }
  bool IsInOld(const void* slot) const { return slot < young_start_.address(); }
  char* end() const { return end_; }
  size_t used() const { return old.used() + survivors.used() + eden.used(); }

  // Eden must be empty.
  void ResizeYoung(size_t eden_size);
  // Once a collection has moved what was alive in eden and among the survivors.
  void EmptyYoung();

  // Takes memory now for such sizes.
  void Touch(size_t eden_size, size_t old_size);
  // Likewise for all of eden, which is empty, and for `promotion` bytes more of old objects.
  void ProvideMemory(size_t promotion);
  // These give back the memory that lies beyond such sizes and holds no object.
  void TrimYoung(size_t eden_size);
  void TrimOld(size_t size);

  char* TakeOld(size_t bytes) {
    char* object = old.Take(bytes);
    NoteOldObject(object, bytes);
    return object;
  }
  void NoteOldObject(char* object, size_t bytes) {
    for (size_t card = CardOf(object + kCardSize - 1); CardStart(card) < object + bytes; ++card) {
      first_objects_[card] = Ref::FromAddress(object);
    }
  }
  // The old object that covers the card's first byte.
  const Ref& FirstObjectOf(size_t card) const { return first_objects_[card]; }

  // A card starts out dirty. This cleans those that `bytes` more of old objects would be the first to use.
  void PrepareCards(size_t bytes);
  void CleanAllCards();

  Region old;
  Region eden;
  // Those that survived the last young collection, and the empty space that the next one fills.
  Region survivors;
  Region next_survivors;
  // From here on the old generation is known to be zero.
  char* old_untouched = nullptr;

 private:
  Ref young_start_;
  char* end_ = nullptr;
  PageSupply pages_;
  char* eden_untouched_ = nullptr;
  Ref* first_objects_ = nullptr;
  size_t first_unprepared_card_ = 0;
};

extern Generations generations;

}  // namespace fathom::vm
