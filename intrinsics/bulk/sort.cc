// Quicksort that partitions a vector at a time, with no branch on the data, and finishes with sorting
// networks.
#include <algorithm>
#include <array>
#include <limits>

#include "intrinsics/bulk/simd.h"

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {
namespace {

// The ends of the gap that a partition fills from both sides.
template <typename T>
struct Gap {
  T* low;
  T* high;

  // There is room for a vector on each side, or for exactly one.
  FATHOM_INLINE void Add(Vector<T> values, T pivot) {
    const auto is_low = values < pivot;
    const uint64_t lows = LaneBits(is_low);
    const size_t high_count = kLanes<T> - CountBits(lows);
#ifdef __AVX512F__
    const auto compress = [&](uint64_t lanes) FATHOM_INLINE_LAMBDA {
      return sizeof(T) == 4 ? _mm512_maskz_compress_epi32(lanes, Raw(values))
                            : _mm512_maskz_compress_epi64(lanes, Raw(values));
    };
    StoreAs(low, compress(lows));
    StoreFirst(high - high_count, high_count * sizeof(T), compress(~lows));
#else
    // For each set of words, a nibble for each word: first those in the set, then the others.
    static constexpr auto kOrders = [] {
      std::array<uint32_t, 256> orders = {};
      for (uint32_t set = 0; set < orders.size(); ++set) {
        for (uint32_t step = 16; step-- > 0;) {
          if ((set >> step % 8 & 1) != step / 8) orders[set] = orders[set] << 4 | step % 8;
        }
      }
      return orders;
    }();
    const auto order =
        (Vector<uint32_t>{} + kOrders[LaneBits(As<int32_t>(is_low))]) >> (Iota<uint32_t>() * 4);
    const auto parted = Permute(As<uint32_t>(values), order);
    StoreAs(low, parted);
    StoreAs(high - kLanes<T>, parted);
#endif
    low += CountBits(lows);
    high -= high_count;
  }

  FATHOM_INLINE void Add(T value, T pivot) {
    *low = value;
    high[-1] = value;
    low += value < pivot ? 1 : 0;
    high -= value < pivot ? 0 : 1;
  }
};

constexpr size_t kBatch = 4;
constexpr size_t kLargestNetwork = 2 * kBatch;

// Moves what is below the pivot to the front, and yields how many that are. Setting both ends aside opens a
// gap at each; reading on from the side whose gap is smaller keeps both open.
template <typename T>
size_t Partition(T* values, size_t count, T pivot) {
  constexpr size_t kStep = kBatch * kLanes<T>;
  const size_t odd = count % kStep;
  T aside[3 * kStep];
  std::memcpy(aside, values + count - kStep, sizeof(T) * kStep);
  std::memcpy(aside + kStep, values, sizeof(T) * 2 * kStep);
  Gap<T> gap = {values, values + count};
  for (const T *first = values + kStep + odd, *end = values + count - kStep; first != end;) {
    const bool from_front = first - gap.low <= gap.high - end;
    const T* source = from_front ? std::exchange(first, first + kStep) : end -= kStep;
    Vector<T> batch[kBatch];
    FATHOM_UNROLL
    for (size_t i = 0; i < kBatch; ++i) batch[i] = LoadAs<Vector<T>>(source + i * kLanes<T>);
    FATHOM_UNROLL
    for (const Vector<T>& vector : batch) gap.Add(vector, pivot);
  }
  size_t left = 2 * kStep + odd;
  while (left % kLanes<T> != 0) gap.Add(aside[--left], pivot);
  for (; left > 0; left -= kLanes<T>) gap.Add(LoadAs<Vector<T>>(aside + left - kLanes<T>), pivot);
  return gap.low - values;
}

// One step of a bitonic network: elements at kDistance are put in order, ascending in every other run of
// kRun.
template <typename T, size_t kRun, size_t kDistance, size_t kVector, size_t kCount>
FATHOM_INLINE void Exchange(Vector<T> (&vectors)[kCount]) {
  constexpr size_t kFirst = kVector * kLanes<T>;
  const Vector<T> own = vectors[kVector];
  if constexpr (kDistance < kLanes<T>) {
    [&]<size_t... kLane>(std::index_sequence<kLane...>) FATHOM_INLINE_LAMBDA {
      const Vector<T> other = __builtin_shufflevector(own, own, (kLane ^ kDistance)...);
      vectors[kVector] = __builtin_shufflevector(
          own < other ? own : other, own < other ? other : own,
          (((kLane & kDistance) == 0) == (((kFirst + kLane) & kRun) == 0) ? kLane : kLanes<T> + kLane)...);
    }(std::make_index_sequence<kLanes<T>>());
  } else if constexpr ((kFirst & kDistance) == 0) {
    constexpr size_t kPartner = kVector + kDistance / kLanes<T>;
    const Vector<T> other = vectors[kPartner];
    vectors[(kFirst & kRun) == 0 ? kVector : kPartner] = own < other ? own : other;
    vectors[(kFirst & kRun) == 0 ? kPartner : kVector] = own < other ? other : own;
  }
}

template <typename T, size_t kRun = 2, size_t kDistance = 1, size_t kCount>
FATHOM_INLINE void RunNetwork(Vector<T> (&vectors)[kCount]) {
  [&]<size_t... kVector>(std::index_sequence<kVector...>) FATHOM_INLINE_LAMBDA {
    (Exchange<T, kRun, kDistance, kVector>(vectors), ...);
  }(std::make_index_sequence<kCount>());
  if constexpr (kDistance > 1) {
    RunNetwork<T, kRun, kDistance / 2>(vectors);
  } else if constexpr (kRun < kCount * kLanes<T>) {
    RunNetwork<T, 2 * kRun, kRun>(vectors);
  }
}

template <typename T, size_t kCount = kLargestNetwork>
void SortShort(T* values, size_t count) {
  if constexpr (kCount > 1) {
    if (count <= kCount / 2 * kLanes<T>) return SortShort<T, kCount / 2>(values, count);
  }
  const auto chunk = [&](size_t i) FATHOM_INLINE_LAMBDA {
    const size_t first = Lesser(i * kLanes<T>, count);
    return Partial<T>{first, Lesser(count - first, kLanes<T>)};
  };
  Vector<T> vectors[kCount];
  FATHOM_UNROLL
  for (size_t i = 0; i < kCount; ++i) {
    vectors[i] = Iota<T>() < static_cast<T>(chunk(i).count) ? chunk(i).Load(values)
                                                            : Vector<T>{} + std::numeric_limits<T>::max();
  }
  RunNetwork<T>(vectors);
  FATHOM_UNROLL
  for (size_t i = 0; i < kCount; ++i) chunk(i).Store(values, vectors[i]);
}

template <typename T>
T ChoosePivot(const T* values, size_t count) {
  Vector<T> sample[] = {Generate<T>(
      [&](size_t i) FATHOM_INLINE_LAMBDA { return values[(2 * i + 1) * count / (2 * kLanes<T>)]; })};
  RunNetwork<T>(sample);
  return sample[0][kLanes<T> / 2];
}

template <typename T>
void Quicksort(T* values, size_t count, int depth_left) {
  for (; count > kLargestNetwork * kLanes<T>; --depth_left) {
    // Only an input that was made to defeat the pivots gets here.
    if (depth_left == 0) {
      return std::partial_sort(values, values + count, values + count, [](T a, T b) { return a < b; });
    }
    const T pivot = ChoosePivot(values, count);
    size_t done = Partition(values, count, pivot);
    if (done != 0) {
      Quicksort(values, done, depth_left - 1);
    } else {
      // The pivot is the least, so all that equal it can be set in their place.
      done = pivot == std::numeric_limits<T>::max() ? count : Partition<T>(values, count, pivot + 1);
    }
    values += done;
    count -= done;
  }
  SortShort(values, count);
}

// So few values have most likely just been stored, and a vector's load would have to wait for those stores.
template <typename T>
FATHOM_INLINE void SortVector(T* values, size_t count) {
  Vector<T> vector[] = {Vector<T>{} + std::numeric_limits<T>::max()};
  [&]<size_t... kLane>(std::index_sequence<kLane...>) FATHOM_INLINE_LAMBDA {
    static_cast<void>(
        ((kLane < count &&
          (vector[0] = Iota<T>() == T{kLane} ? Vector<T>{} + values[kLane] : vector[0], true)) &&
         ...));
  }(std::make_index_sequence<kLanes<T>>());
  RunNetwork<T>(vector);
  Partial<T>{0, count}.Store(values, vector[0]);
}

template <typename T>
void Sort(T* values, size_t count) {
  if (count <= kLanes<T>) return SortVector(values, count);
  const auto descends = [&](auto chunk)
                            FATHOM_INLINE_LAMBDA { return chunk.Load(values + 1) < chunk.Load(values); };
  if (FindFirst<T>(values, count - 1, descends) >= 0) Quicksort(values, count, 64);
}

// Flipping the other bits of the negative ones makes floating-point numbers compare as integers, and back.
template <typename T>
void SortFloating(T* bits, size_t count) {
  const auto flip = [&](auto chunk) FATHOM_INLINE_LAMBDA {
    const Vector<T> values = chunk.Load(bits);
    chunk.Store(bits, values < 0 ? values ^ std::numeric_limits<T>::max() : values);
  };
  ForEachChunk<T>(count, flip);
  Sort(bits, count);
  ForEachChunk<T>(count, flip);
}

}  // namespace

void SortInts(int32_t* values, uint32_t count) { Sort(values, count); }
void SortLongs(int64_t* values, uint32_t count) { Sort(values, count); }
void SortFloats(int32_t* bits, uint32_t count) { SortFloating(bits, count); }
void SortDoubles(int64_t* bits, uint32_t count) { SortFloating(bits, count); }

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
