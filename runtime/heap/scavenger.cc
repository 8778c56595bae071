// Objects are copied depth first, which puts each next to those that it refers to. The work list holds slots
// that still refer to the evacuated range. An object that was copied has, in place of its header, a zero
// class and its new reference.
#include "runtime/heap/scavenger.h"

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "compiler/support/check.h"
#include "runtime/heap/generations.h"
#include "runtime/heap/handle_table.h"
#include "runtime/heap/metadata_spaces.h"
#include "runtime/heap/reference_processor.h"
#include "runtime/heap/roots.h"
#include "runtime/heap/tracing.h"
#include "runtime/heap/virtual_memory.h"
#include "runtime/threads/mark_word.h"
#include "runtime/tiering/code_cache.h"

namespace fathom::vm {
namespace {

// Dirty cards lie far apart, so this many are fetched from memory together.
constexpr size_t kCardBatch = 16;
constexpr size_t kCacheLineSize = 64;

// It has room for every young slot and a batch of cards, but keeps only its start between collections.
class WorkListMemory {
 public:
  static WorkListMemory& Get() {
    static WorkListMemory memory;
    return memory;
  }

  Ref** start() const { return start_; }
  void Trim() {
    if (start_[kKeptSlots] != nullptr) Release(start_ + kKeptSlots, (slots_ - kKeptSlots) * sizeof(Ref*));
  }

 private:
  static constexpr size_t kKeptSlots = kMegabyte / sizeof(Ref*);

  WorkListMemory() { FATHOM_CHECK(start_ != nullptr); }

  const size_t slots_ = (generations.end() - generations.old.end + kCardBatch * kCardSize) / sizeof(Ref);
  Ref** const start_ = reinterpret_cast<Ref**>(Reserve(slots_ * sizeof(Ref*)));
};

// Eden and the survivors, as a range of references.
struct EvacuatedRange {
  static EvacuatedRange Current() {
    const Region& eden = generations.eden;
    const Region& survivors = generations.survivors;
    const uint32_t first = Ref::FromAddress(std::min(eden.start, survivors.start)).bits();
    return {first, Ref::FromAddress(std::max(eden.top, survivors.top)).bits() - first};
  }

  bool Holds(Ref object) const { return object.bits() - first < count; }

  // A bit for each of 64 words that, if it is a reference at all, lies in the range.
  [[gnu::target("avx2")]] uint64_t Candidates(const Ref* words) const {
    const __m256i firsts = _mm256_set1_epi32(static_cast<int32_t>(first));
    const __m256i counts = _mm256_set1_epi32(static_cast<int32_t>(count));
    uint64_t outside = 0;
    for (int i = 0; i < 64; i += 8) {
      const __m256i offsets =
          _mm256_sub_epi32(_mm256_load_si256(reinterpret_cast<const __m256i*>(words + i)), firsts);
      const __m256i is_outside = _mm256_cmpeq_epi32(_mm256_max_epu32(offsets, counts), offsets);
      outside |= static_cast<uint64_t>(_mm256_movemask_ps(_mm256_castsi256_ps(is_outside))) << i;
    }
    return ~outside;
  }

  uint32_t first;
  uint32_t count;
};

// All but the header. Most objects are so small that a call of memcpy would cost more than the copy. Reading
// past the end would often meet a header that was just overwritten, and wait for that store.
[[gnu::always_inline]] inline void CopyBody(char* to, const char* from, size_t bytes) {
  constexpr size_t kStep = 16;
  if (bytes > 16 * kStep) [[unlikely]] {
    std::memcpy(to, from, bytes);
    return;
  }
  const size_t last = bytes - kObjectAlignment;
  for (size_t offset = kHeaderSize; offset < last; offset += kStep) {
    std::memcpy(to + offset, from + offset, kStep);
    asm("" : "+r"(offset));  // Keeps the compiler from turning the loop back into a call.
  }
  std::memcpy(to + last, from + last, kObjectAlignment);
}

class Scavenger final : public RootVisitor, public Tracer {
 public:
  size_t Run(Tenuring tenuring) {
    tenuring_age_ = tenuring.is_eager ? 0 : tenuring.age;
    ScanDirtyCards();
    tenuring_age_ = tenuring.age;
    VisitRoots(*this);
    HandleTable::Global().ForEachYoung([&](Ref& slot) { Visit(slot); });
    MetadataSpaces::VisitYoungRoots(*this);
    CodeCache::Get().VisitYoungReferences(*this);
    references_.Process(*this);
    HandleTable::Weak().ForEachYoung([&](Ref& slot) {
      if (evacuated_.Holds(slot)) slot = CopyOf(slot);
    });
    return aged_bytes_;
  }

  // A root below the heap gets a card too, which nothing reads.
  void Visit(Ref& slot) override {
    if (!evacuated_.Holds(slot)) return;
    *pending_++ = &slot;
    Drain();
  }

  bool Survives(Ref& slot) override {
    const Ref copy = evacuated_.Holds(slot) ? CopyOf(slot) : slot;
    if (copy) Store(slot, copy);
    return !copy.is_null();
  }

  void Resurrect(Ref& slot) override { Visit(slot); }

 private:
  // What changes with every object. Drain keeps it in locals, which stores to the heap cannot alias.
  struct Progress {
    char* survivor_top;
    char* old_top;
    size_t aged_bytes;
  };

  static Ref CopyOf(Ref object) { return object.klass() == nullptr ? object.GetRef(kMarkOffset) : nullptr; }

  static void Store(Ref& slot, Ref object) {
    slot = object;
    if (generations.IsYoung(object) && generations.IsInOld(&slot)) DirtyCard(&slot);
  }

  [[FATHOM_COLLECTOR_LOOP]] void Drain() {
    const EvacuatedRange evacuated = evacuated_;
    Ref** top = pending_;
    Progress progress = {generations.next_survivors.top, generations.old.top, aged_bytes_};
    const auto push = [&](Ref& slot) {
      if (!evacuated.Holds(slot)) return;
      __builtin_prefetch(slot.address(), 1);
      *top++ = &slot;
    };
    while (top != work_list_ || !long_runs_.empty()) {
      if (top == work_list_) [[unlikely]] {
        PushRun(long_runs_.TakePiece(), push);
        continue;
      }
      Ref& slot = **--top;
      const Ref object = slot;
      if (object.klass() == nullptr) {
        Store(slot, object.GetRef(kMarkOffset));
        continue;
      }
      const Shape& shape = object.klass()->shape;
      const Ref copy = Copy(object, shape, progress);
      Store(slot, copy);
      PushSlots(copy, shape, long_runs_, [&] { return references_.Discover(copy, shape.kind); }, push);
    }
    pending_ = work_list_;
    generations.next_survivors.top = progress.survivor_top;
    generations.old.top = progress.old_top;
    aged_bytes_ = progress.aged_bytes;
  }

  [[gnu::always_inline]] Ref Copy(Ref object, const Shape& shape, Progress& progress) const {
    const size_t size = SizeOf(object, shape);
    const uint32_t klass = object.Get<uint32_t>(kClassOffset);
    MarkWord mark = {object.Get<uint32_t>(kMarkOffset)};
    progress.aged_bytes += mark.age() != 0 ? size : 0;
    char* address;
    if (mark.age() < tenuring_age_ && progress.survivor_top + size <= generations.next_survivors.end) {
      address = std::exchange(progress.survivor_top, progress.survivor_top + size);
      mark = mark.Older();
    } else {
      address = std::exchange(progress.old_top, progress.old_top + size);
      generations.NoteOldObject(address, size);
    }
    CopyBody(address, object.address(), size);
    const Ref copy = Ref::FromAddress(address);
    SetHeader(address, klass, mark.bits);
    SetHeader(object.address(), 0, copy.bits());
    return copy;
  }

  static void SetHeader(char* object, uint32_t klass, uint32_t mark) {
    static_assert(kClassOffset == 0 && kMarkOffset == 4);
    const uint64_t header = uint64_t{mark} << 32 | klass;
    std::memcpy(object, &header, sizeof(header));
  }

  static size_t NextDirtyCard(size_t card, size_t end) {
    if (card == end || card_table[card] == 0) return card;
    const void* found = std::memchr(card_table + card, 0, end - card);
    return found == nullptr ? end : static_cast<const uint8_t*>(found) - card_table;
  }

  void ScanDirtyCards() {
    char* const old_top = generations.old.top;
    const size_t end = CardOf(old_top + kCardSize - 1);
    std::array<size_t, kCardBatch> batch;
    for (size_t card = CardOf(generations.old.start); card != end;) {
      size_t count = 0;
      while (count < kCardBatch && (card = NextDirtyCard(card, end)) != end) {
        card_table[card] = kCleanCard;
        PrefetchCard(card);
        batch[count++] = card++;
      }
      for (const size_t dirty : std::span(batch).first(count)) ScanCard(dirty, old_top);
      Drain();
    }
    // Objects promoted meanwhile may share the last card, which was cleaned after they dirtied it.
    if (generations.old.top != old_top) DirtyCard(old_top);
  }

  // With the line before it, where its first object most likely starts.
  static void PrefetchCard(size_t card) {
    __builtin_prefetch(&generations.FirstObjectOf(card));
    for (char* line = CardStart(card) - kCacheLineSize; line < CardStart(card + 1); line += kCacheLineSize) {
      __builtin_prefetch(line);
    }
  }

  // It finds the words that look like young references, and walks the objects only to see which really are.
  // Here a referent counts as strong: an old reference object may itself be dead.
  [[FATHOM_COLLECTOR_LOOP]] void ScanCard(size_t card, const char* old_top) {
    Ref object;
    const Shape* shape = nullptr;
    char* object_end = generations.FirstObjectOf(card).address();
    Ref* const first = reinterpret_cast<Ref*>(CardStart(card));
    for (Ref* words = first; words != first + kCardSize / sizeof(Ref); words += 64) {
      for (uint64_t rest = evacuated_.Candidates(words); rest != 0; rest &= rest - 1) {
        Ref* const slot = words + std::countr_zero(rest);
        if (reinterpret_cast<char*>(slot) >= old_top) return;
        while (reinterpret_cast<char*>(slot) >= object_end) {
          object = Ref::FromAddress(object_end);
          shape = &object.klass()->shape;
          object_end += SizeOf(object, *shape);
        }
        if (!IsReferenceSlot(object, *shape, slot)) continue;
        __builtin_prefetch(slot->address(), 1);
        *pending_++ = slot;
      }
    }
  }

  uint32_t tenuring_age_ = 0;
  const EvacuatedRange evacuated_ = EvacuatedRange::Current();
  Ref** const work_list_ = WorkListMemory::Get().start();
  Ref** pending_ = work_list_;
  LongRuns long_runs_;
  size_t aged_bytes_ = 0;
  ReferenceProcessor references_{ReferenceProcessor::kKeepSoftReferences};
};

}  // namespace

size_t Scavenge(Tenuring tenuring) {
  Generations& heap = generations;
  heap.PrepareCards(heap.eden.used() + heap.survivors.used());
  const size_t aged_bytes = Scavenger().Run(tenuring);
  WorkListMemory::Get().Trim();
  heap.EmptyYoung();
  std::swap(heap.survivors, heap.next_survivors);
  return aged_bytes;
}

}  // namespace fathom::vm
