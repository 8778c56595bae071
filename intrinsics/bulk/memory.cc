// Copying, filling and comparing bytes.
#include <initializer_list>

#include "intrinsics/bulk/simd.h"

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {
namespace {

// A few vectors, loaded before any is stored. Unlike an array, nested members always end up in registers.
template <size_t kCount>
class Batch {
 public:
  static constexpr size_t kBytes = kCount * kWidth;

  FATHOM_INLINE explicit Batch(const uint8_t* from) : first_(LoadAs<Bytes>(from)), rest_(from + kWidth) {}
  FATHOM_INLINE void Store(uint8_t* to) const {
    StoreAs(to, first_);
    rest_.Store(to + kWidth);
  }

 private:
  Bytes first_;
  Batch<kCount - 1> rest_;
};

template <>
class Batch<0> {
 public:
  explicit Batch(const uint8_t* /*from*/) {}
  void Store(uint8_t* /*to*/) const {}
};

// Reads both ends, lets `copy_middle` cover what lies between, and writes the ends last, so that overlap is
// safe.
template <size_t kCount>
FATHOM_INLINE void CopyAround(const uint8_t* from, uint8_t* to, size_t bytes, auto copy_middle) {
  const size_t last = bytes - Batch<kCount>::kBytes;
  const Batch<kCount> head(from);
  const Batch<kCount> tail(from + last);
  copy_middle();
  head.Store(to);
  tail.Store(to + last);
}

size_t Misalignment(const uint8_t* address) { return reinterpret_cast<uintptr_t>(address) % kWidth; }

// Each copies whole batches from `edge`, an offset at which the target is aligned, and yields the next edge.
template <size_t kCount>
FATHOM_INLINE size_t CopyUpward(const uint8_t* from, uint8_t* to, size_t edge, size_t bytes) {
  constexpr size_t kStep = Batch<kCount>::kBytes;
  for (; edge + kStep < bytes; edge += kStep) Batch<kCount>(from + edge).Store(to + edge);
  return edge;
}

template <size_t kCount>
FATHOM_INLINE size_t CopyDownward(const uint8_t* from, uint8_t* to, size_t edge) {
  constexpr size_t kStep = Batch<kCount>::kBytes;
  for (; edge > kStep; edge -= kStep) Batch<kCount>(from + edge - kStep).Store(to + edge - kStep);
  return edge;
}

FATHOM_INLINE void Copy(const uint8_t* from, uint8_t* to, size_t bytes) {
  if (bytes <= kWidth) return CopyShort(from, to, bytes);
  if (bytes <= 2 * kWidth) return CopyAround<1>(from, to, bytes, [] {});
  if (bytes <= 4 * kWidth) return CopyAround<2>(from, to, bytes, [] {});
  CopyAround<1>(from, to, bytes, [&]() FATHOM_INLINE_LAMBDA {
    if (reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from) >= bytes) {
      CopyUpward<1>(from, to, CopyUpward<4>(from, to, kWidth - Misalignment(to), bytes), bytes);
    } else {
      CopyDownward<1>(from, to, CopyDownward<4>(from, to, bytes - Misalignment(to + bytes)));
    }
  });
}

FATHOM_INLINE void DirtyCards(const void* first, size_t bytes, uint8_t* cards, int card_shift) {
  if (bytes == 0 || cards == nullptr) return;
  uint8_t* low = cards + (reinterpret_cast<uintptr_t>(first) >> card_shift);
  uint8_t* high = cards + ((reinterpret_cast<uintptr_t>(first) + bytes - 1) >> card_shift);
  if (high - low > 2) [[unlikely]]
    return Fill(low, high - low + 1, 0);
  *low = 0;
  low[(high - low) / 2] = 0;
  *high = 0;
}

[[gnu::noinline]] void CopyManyReferences(const uint8_t* from, uint8_t* to, size_t bytes, uint8_t* cards,
                                          int card_shift) {
  DirtyCards(to, bytes, cards, card_shift);
  CopyBytes(from, to, bytes);
}

uint32_t WordAt(uintptr_t address) { return *reinterpret_cast<const uint32_t*>(address); }

}  // namespace

[[gnu::noinline]] void CopyBytes(const uint8_t* from, uint8_t* to, size_t bytes) { Copy(from, to, bytes); }

// The collector cannot run in between, so the cards may come first. The usual copy is no longer than two
// cards, and makes no further call.
void CopyReferences(const uint8_t* from, uint8_t* to, size_t bytes, uint8_t* cards, int card_shift) {
  if ((bytes - 1) >> card_shift > 1 || cards == nullptr) [[unlikely]]
    return CopyManyReferences(from, to, bytes, cards, card_shift);
  const auto first = reinterpret_cast<uintptr_t>(to);
  for (const size_t offset : {size_t{0}, (bytes - 1) / 2, bytes - 1}) {
    cards[(first + offset) >> card_shift] = 0;
  }
  Copy(from, to, bytes);
}

// Each reference is read once, so another thread cannot slip one past the check. An object starts with its
// class.
uint32_t CopyInstances(const uint32_t* from, uint32_t* to, uint32_t count, uint32_t klass, uint8_t* cards,
                       HeapShape shape) {
  uint32_t accepted = klass;
  const auto fits = [&](uint32_t reference) FATHOM_INLINE_LAMBDA {
    if (reference == 0) [[unlikely]]
      return true;
    const uint32_t actual = WordAt(uintptr_t{reference} << shape.reference_shift);
    if (actual == accepted) [[likely]]
      return true;
    const uintptr_t table = WordAt(uintptr_t{actual} + shape.class_supertypes);
    const uint32_t slot = WordAt(uintptr_t{klass} + shape.class_supertype_hash) &
                          WordAt(uintptr_t{actual} + shape.class_supertypes_mask);
    accepted = actual;
    return WordAt(table + slot * sizeof(uint32_t)) == klass;
  };
  const auto copies = [&](size_t i) FATHOM_INLINE_LAMBDA {
    const uint32_t reference = __atomic_load_n(from + i, __ATOMIC_RELAXED);
    if (!fits(reference)) [[unlikely]]
      return false;
    to[i] = reference;
    return true;
  };
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    if (!copies(i) || !copies(i + 1) || !copies(i + 2) || !copies(i + 3)) [[unlikely]] {
      accepted = klass;
      break;
    }
  }
  while (i < count && copies(i)) ++i;
  DirtyCards(to, Lesser<size_t>(i + 4, count) * sizeof(uint32_t), cards, shape.card_shift);
  return i;
}

// Elements are aligned, so the pattern fits at every aligned address too.
void Fill(uint8_t* to, size_t bytes, uint64_t pattern) {
  const Vector<uint64_t> value = Vector<uint64_t>{} + pattern;
  if (bytes <= kWidth) return StoreFirst(to, bytes, value);
  StoreAs(to, value);
  size_t i = kWidth - Misalignment(to);
  for (; i + 4 * kWidth < bytes; i += 4 * kWidth) {
    FATHOM_UNROLL
    for (size_t j = 0; j < 4; ++j) StoreAs(to + i + j * kWidth, value);
  }
  FATHOM_UNROLL
  for (size_t j = 0; j < 3; ++j, i += kWidth) {
    if (i + kWidth < bytes) StoreAs(to + i, value);
  }
  StoreAs(to + bytes - kWidth, value);
}

[[gnu::noinline]] int64_t Mismatch(const uint8_t* first, const uint8_t* second, size_t bytes) {
  return FindFirst<uint8_t>(
      first, bytes, [&](auto chunk) FATHOM_INLINE_LAMBDA { return chunk.Load(first) != chunk.Load(second); });
}

int32_t AreEqual(const uint8_t* first, const uint8_t* second, size_t bytes) {
  if (!IsFewVectors(bytes)) [[unlikely]]
    return Mismatch(first, second, bytes) < 0 ? 1 : 0;
  const Register any = OrOfFewVectors(bytes, [&](size_t i) FATHOM_INLINE_LAMBDA {
    return LoadAs<Register>(first + i) ^ LoadAs<Register>(second + i);
  });
  return LaneBits(As<uint32_t>(any) != 0) == 0 ? 1 : 0;
}

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
