// Objects are copied depth first, which puts each next to those that it refers to. The work list holds slots
// that still refer to the evacuated range. An object that was copied has, in place of its header, a zero
// class and its new reference.
#include "runtime/heap/scavenger.h"

#include <algorithm>
#include <cstring>

#include "compiler/support/check.h"
#include "runtime/heap/generations.h"
#include "runtime/heap/handle_table.h"
#include "runtime/heap/metadata_spaces.h"
#include "runtime/heap/object_walk.h"
#include "runtime/heap/reference_processor.h"
#include "runtime/heap/roots.h"
#include "runtime/heap/virtual_memory.h"
#include "runtime/threads/mark_word.h"
#include "runtime/tiering/code_cache.h"

namespace fathom::vm {
namespace {

// Dirty cards are scanned in runs of at most this many, which bounds the work list.
constexpr size_t kMaxCardRun = 32;

Ref** WorkListMemory() {
  static Ref** const memory = [] {
    const size_t most_slots =
        (generations.end() - generations.old.end + kMaxCardRun * kCardSize) / sizeof(Ref);
    return reinterpret_cast<Ref**>(Reserve(most_slots * sizeof(Ref*)));
  }();
  FATHOM_CHECK(memory != nullptr);
  return memory;
}

// Most objects are so small that a call of memcpy would cost more than the copy. Both ranges have room for
// the excess.
[[gnu::always_inline]] inline void CopyObject(char* to, const char* from, size_t bytes) {
  constexpr size_t kStep = 32;
  if (bytes > 8 * kStep) {
    std::memcpy(to, from, bytes);
    return;
  }
  size_t offset = 0;
  do {
    std::memcpy(to + offset, from + offset, kStep);
    offset += kStep;
    asm("" : "+r"(offset));  // Keeps the compiler from turning the loop back into a call.
  } while (offset < bytes);
}

class Scavenger final : public RootVisitor, public Tracer {
 public:
  explicit Scavenger(uint32_t tenuring_age) : tenuring_age_(tenuring_age) {
    const Region& eden = generations.eden;
    const Region& survivors = generations.survivors;
    first_evacuated_ = Ref::FromAddress(std::min(eden.start, survivors.start)).bits();
    evacuated_count_ = Ref::FromAddress(std::max(eden.top, survivors.top)).bits() - first_evacuated_;
  }

  void Run() {
    ScanDirtyCards();
    VisitRoots(*this);
    HandleTable::Global().ForEachYoung([&](Ref& slot) { Visit(slot); });
    MetadataSpaces::VisitYoungRoots(*this);
    CodeCache::Get().VisitYoungReferences(*this);
    references_.Process(*this);
    HandleTable::Weak().ForEachYoung([&](Ref& slot) {
      if (IsEvacuated(slot)) slot = CopyOf(slot);
    });
  }

  void Visit(Ref& slot) override {
    if (!IsEvacuated(slot)) return;
    slot = Evacuate(slot, pending_);
    Drain();
  }

  bool Survives(Ref& slot) override {
    const Ref copy = IsEvacuated(slot) ? CopyOf(slot) : slot;
    if (copy) Store(slot, copy);
    return !copy.is_null();
  }

  void Resurrect(Ref& slot) override {
    Push(std::span(&slot, 1), pending_);
    Drain();
  }

 private:
  bool IsEvacuated(Ref object) const { return object.bits() - first_evacuated_ < evacuated_count_; }

  static Ref CopyOf(Ref object) { return object.klass() == nullptr ? object.GetRef(kMarkOffset) : nullptr; }

  static void Store(Ref& slot, Ref object) {
    slot = object;
    if (generations.IsInOld(&slot) && generations.IsYoung(object)) DirtyCard(&slot);
  }

  // Backwards, so that the first slot is followed first.
  [[gnu::always_inline]] void Push(std::span<Ref> slots, Ref**& top) const {
    for (Ref* slot = slots.data() + slots.size(); slot-- != slots.data();) {
      if (!IsEvacuated(*slot)) continue;
      __builtin_prefetch(slot->address(), 1);
      *top++ = slot;
    }
  }

  [[gnu::always_inline]] Ref Evacuate(Ref object, Ref**& top) {
    const Class* klass = object.klass();
    if (klass == nullptr) return object.GetRef(kMarkOffset);
    const Shape& shape = klass->shape;
    const size_t size = SizeOf(object, shape);
    const MarkWord mark = MarkWord::Of(object);
    const bool stays_young = mark.age() < tenuring_age_ && size <= generations.next_survivors.free();
    char* const address = stays_young ? generations.next_survivors.Take(size) : generations.TakeOld(size);
    CopyObject(address, object.address(), size);
    const Ref copy = Ref::FromAddress(address);
    if (stays_young) copy.Set<uint32_t>(kMarkOffset, mark.Older().bits);
    *object.At<uint32_t>(kClassOffset) = 0;
    *object.At<Ref>(kMarkOffset) = copy;

    if (IsReferenceObject(shape)) [[unlikely]] {
      top = PushReferenceObject(copy, shape, top);
    } else {
      ForEachRun(copy, shape, [&](std::span<Ref> run) { Push(run, top); });
    }
    return copy;
  }

  [[gnu::noinline]] Ref** PushReferenceObject(Ref reference, const Shape& shape, Ref** top) {
    Ref** const first = top;
    ForEachRun(reference, shape, [&](std::span<Ref> run) { Push(run, top); });
    return std::remove(first, top, references_.Discover(reference, shape.kind));
  }

  void Drain() {
    for (Ref** top = pending_; top != work_list_;) {
      Ref& slot = **--top;
      Store(slot, Evacuate(slot, top));
    }
    pending_ = work_list_;
  }

  static size_t NextDirtyCard(size_t card, size_t end) {
    const void* found = std::memchr(card_table + card, 0, end - card);
    return found == nullptr ? end : static_cast<const uint8_t*>(found) - card_table;
  }

  void ScanDirtyCards() {
    char* const old_top = generations.old.top;
    const size_t end = CardOf(old_top + kCardSize - 1);
    for (size_t card = CardOf(generations.old.start); (card = NextDirtyCard(card, end)) != end;) {
      const size_t first = card;
      while (card != end && card_table[card] == 0 && card - first < kMaxCardRun)
        card_table[card++] = kCleanCard;
      ScanOldRange(generations.FirstObjectOf(first), CardStart(first), std::min(CardStart(card), old_top));
    }
    // Objects promoted meanwhile may share the last card, which was cleaned after they dirtied it.
    if (generations.old.top != old_top) DirtyCard(old_top);
  }

  // Here a referent counts as strong: an old reference object may itself be dead.
  void ScanOldRange(Ref object, char* start, char* end) {
    while (object.address() < end) {
      const Shape& shape = object.klass()->shape;
      ForEachRun(object, shape, [&](std::span<Ref> run) {
        Ref* const first = std::max(run.data(), reinterpret_cast<Ref*>(start));
        Ref* const last = std::min(run.data() + run.size(), reinterpret_cast<Ref*>(end));
        if (first < last) Push(std::span(first, last), pending_);
      });
      object = Ref::FromAddress(object.address() + SizeOf(object, shape));
    }
    Drain();
  }

  const uint32_t tenuring_age_;
  uint32_t first_evacuated_;
  uint32_t evacuated_count_;
  Ref** const work_list_ = WorkListMemory();
  Ref** pending_ = work_list_;
  ReferenceProcessor references_{ReferenceProcessor::kKeepSoftReferences};
};

}  // namespace

void Scavenge(uint32_t tenuring_age) {
  Generations& heap = generations;
  heap.PrepareCards(heap.eden.used() + heap.survivors.used());
  Scavenger(tenuring_age).Run();
  heap.old_untouched = std::max(heap.old_untouched, heap.old.top + kCardSize);
  heap.eden.top = heap.eden.start;
  heap.survivors.top = heap.survivors.start;
  std::swap(heap.survivors, heap.next_survivors);
}

}  // namespace fathom::vm
