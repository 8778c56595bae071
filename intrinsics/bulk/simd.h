// The vectors that the routines are written in. The compiler's flags choose their width, and the namespace.
//
// An algorithm sees its input as chunks. A chunk is Whole, or the Partial one at the end, whose loads make
// the missing lanes zero and whose stores leave them alone. So one body serves the loop and its tail.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "intrinsics/bulk/routines.h"

#ifdef __AVX512F__
#define FATHOM_LEVEL avx512
#define FATHOM_SIMD(operation) _mm512_##operation
#else
#define FATHOM_LEVEL avx2
#define FATHOM_SIMD(operation) _mm256_##operation
#endif

#define FATHOM_INLINE [[gnu::always_inline]] inline
#define FATHOM_INLINE_LAMBDA __attribute__((always_inline))
// In full, so that an array of vectors becomes registers.
#ifdef __clang__
#define FATHOM_UNROLL _Pragma("clang loop unroll(full)")
#else
#define FATHOM_UNROLL _Pragma("GCC unroll 16")
#endif

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {

using Register = decltype(FATHOM_SIMD(set1_epi8)(0));
inline constexpr size_t kWidth = sizeof(Register);

template <typename T>
inline constexpr size_t kLanes = kWidth / sizeof(T);

template <typename T, size_t kCount>
struct VectorOf {
  using Type [[gnu::vector_size(kCount * sizeof(T))]] = T;
};
template <typename T, size_t kCount = kLanes<T>>
using Vector = typename VectorOf<T, kCount>::Type;
using Bytes = Vector<uint8_t>;

// The same bits, in other lanes.
template <typename T, typename V>
FATHOM_INLINE auto As(V vector) {
  return __builtin_bit_cast(Vector<T, sizeof(V) / sizeof(T)>, vector);
}
// The type that the processor's intrinsics take.
FATHOM_INLINE auto Raw(auto vector) { return As<long long>(vector); }  // NOLINT(google-runtime-int)

// lane(0), lane(1) and so on.
template <typename T, size_t kCount = kLanes<T>>
FATHOM_INLINE constexpr Vector<T, kCount> Generate(auto lane) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) FATHOM_INLINE_LAMBDA {
    return Vector<T, kCount>{static_cast<T>(lane(kIndex))...};
  }(std::make_index_sequence<kCount>());
}
template <typename T, size_t kCount = kLanes<T>>
FATHOM_INLINE Vector<T, kCount> Iota() {
  return Generate<T, kCount>([](size_t lane) { return lane; });
}

// Calls `step` with each index as a constant.
template <size_t kCount>
FATHOM_INLINE void Repeat(auto step) {
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) FATHOM_INLINE_LAMBDA {
    (step(std::integral_constant<size_t, kIndex>()), ...);
  }(std::make_index_sequence<kCount>());
}

template <typename T>
FATHOM_INLINE T LoadAs(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}
FATHOM_INLINE void StoreAs(void* to, auto value) { std::memcpy(to, &value, sizeof(value)); }

// The low part of a vector, or a vector with zeros above.
template <typename To, typename From>
FATHOM_INLINE To Resized(From from) {
  const auto words = As<uint32_t>(from);
  return __builtin_bit_cast(To, [&]<size_t... kIndex>(std::index_sequence<kIndex...>) FATHOM_INLINE_LAMBDA {
    return __builtin_shufflevector(words, decltype(words){},
                                   (kIndex < sizeof(From) / 4 ? kIndex : sizeof(From) / 4)...);
  }(std::make_index_sequence<sizeof(To) / 4>()));
}

// Combines a vector's halves until `kBytes` are left.
template <size_t kBytes, typename V>
FATHOM_INLINE auto FoldHalves(V vector, auto combine) {
  if constexpr (sizeof(V) == kBytes) {
    return vector;
  } else {
    constexpr size_t kHalf = sizeof(V) / sizeof(vector[0]) / 2;
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) FATHOM_INLINE_LAMBDA {
      return FoldHalves<kBytes>(combine(__builtin_shufflevector(vector, vector, kIndex...),
                                        __builtin_shufflevector(vector, vector, (kHalf + kIndex)...)),
                                combine);
    }(std::make_index_sequence<kHalf>());
  }
}
FATHOM_INLINE auto SumOfLanes(auto vector) {
  return FoldHalves<sizeof(vector[0])>(vector, [](auto a, auto b) FATHOM_INLINE_LAMBDA { return a + b; })[0];
}

FATHOM_INLINE uint64_t LowBits(size_t count) { return _bzhi_u64(~uint64_t{0}, static_cast<unsigned>(count)); }
FATHOM_INLINE size_t LowestBit(uint64_t bits) { return _tzcnt_u64(bits); }
FATHOM_INLINE size_t CountBits(uint64_t bits) { return _mm_popcnt_u64(bits); }
template <typename T>
FATHOM_INLINE T Lesser(T a, std::type_identity_t<T> b) {
  return a < b ? a : b;
}

// Two moves that overlap cover any size from one of them to both.
template <typename T>
FATHOM_INLINE void CopyEnds(const void* from, void* to, size_t bytes) {
  const T first = LoadAs<T>(from);
  const T last = LoadAs<T>(static_cast<const char*>(from) + bytes - sizeof(T));
  StoreAs(to, first);
  StoreAs(static_cast<char*>(to) + bytes - sizeof(T), last);
}

// Up to a vector. Unlike a masked store, these can hand their bytes straight to a later load.
FATHOM_INLINE void CopyShort(const void* from, void* to, size_t bytes) {
  if (kWidth > 32 && bytes >= 32) return CopyEnds<Vector<uint8_t, 32>>(from, to, bytes);
  if (bytes >= 16) return CopyEnds<Vector<uint8_t, 16>>(from, to, bytes);
  if (bytes >= 8) return CopyEnds<uint64_t>(from, to, bytes);
  if (bytes >= 4) return CopyEnds<uint32_t>(from, to, bytes);
  if (bytes >= 2) return CopyEnds<uint16_t>(from, to, bytes);
  if (bytes == 1) CopyEnds<uint8_t>(from, to, bytes);
}

#ifdef __AVX512F__

// A bit for each lane of a comparison's result.
FATHOM_INLINE uint64_t LaneBits(auto lanes) {
  if constexpr (sizeof(lanes[0]) == 1) return _mm512_movepi8_mask(Raw(lanes));
  if constexpr (sizeof(lanes[0]) == 2) return _mm512_movepi16_mask(Raw(lanes));
  if constexpr (sizeof(lanes[0]) == 4) return _mm512_movepi32_mask(Raw(lanes));
  if constexpr (sizeof(lanes[0]) == 8) return _mm512_movepi64_mask(Raw(lanes));
}

// `bytes` is at most the size of V.
template <typename V>
FATHOM_INLINE V LoadFirst(const void* from, size_t bytes) {
  if constexpr (sizeof(V) == 16) return __builtin_bit_cast(V, _mm_maskz_loadu_epi8(LowBits(bytes), from));
  if constexpr (sizeof(V) == 32) return __builtin_bit_cast(V, _mm256_maskz_loadu_epi8(LowBits(bytes), from));
  if constexpr (sizeof(V) == 64) return __builtin_bit_cast(V, _mm512_maskz_loadu_epi8(LowBits(bytes), from));
}

FATHOM_INLINE void StoreFirst(void* to, size_t bytes, auto vector) {
  if constexpr (sizeof(vector) == 16) _mm_mask_storeu_epi8(to, LowBits(bytes), Raw(vector));
  if constexpr (sizeof(vector) == 32) _mm256_mask_storeu_epi8(to, LowBits(bytes), Raw(vector));
  if constexpr (sizeof(vector) == 64) _mm512_mask_storeu_epi8(to, LowBits(bytes), Raw(vector));
}

FATHOM_INLINE Vector<uint32_t> Permute(Vector<uint32_t> words, Vector<uint32_t> indices) {
  return As<uint32_t>(_mm512_permutexvar_epi32(Raw(indices), Raw(words)));
}

#else

FATHOM_INLINE uint64_t LaneBits(auto lanes) {
  const __m256i raw = Raw(lanes);
  if constexpr (sizeof(lanes[0]) == 1) return static_cast<uint32_t>(_mm256_movemask_epi8(raw));
  if constexpr (sizeof(lanes[0]) == 2) {
    return _mm_movemask_epi8(_mm_packs_epi16(_mm256_castsi256_si128(raw), _mm256_extracti128_si256(raw, 1)));
  }
  if constexpr (sizeof(lanes[0]) == 4) return _mm256_movemask_ps(_mm256_castsi256_ps(raw));
  if constexpr (sizeof(lanes[0]) == 8) return _mm256_movemask_pd(_mm256_castsi256_pd(raw));
}

// AVX2 cannot mask bytes, but a whole load that stays within the page of its first byte cannot fault.
template <typename V>
__attribute__((no_sanitize("address", "thread"))) inline V LoadFirst(const void* from, size_t bytes) {
  constexpr size_t kPageSize = 4096;
  using Unaligned [[gnu::vector_size(sizeof(V)), gnu::aligned(1), gnu::may_alias]] = int8_t;
  V vector = {};
  if (bytes == 0 || reinterpret_cast<uintptr_t>(from) % kPageSize > kPageSize - sizeof(V)) [[unlikely]] {
    CopyShort(from, &vector, bytes);
    return vector;
  }
  return __builtin_bit_cast(
      V, *static_cast<const Unaligned*>(from) & (Iota<int8_t, sizeof(V)>() < static_cast<int8_t>(bytes)));
}

FATHOM_INLINE void StoreFirst(void* to, size_t bytes, auto vector) {
  if (bytes > sizeof(vector)) __builtin_unreachable();
  CopyShort(&vector, to, bytes);
}

FATHOM_INLINE Vector<uint32_t> Permute(Vector<uint32_t> words, Vector<uint32_t> indices) {
  return As<uint32_t>(_mm256_permutevar8x32_epi32(Raw(words), Raw(indices)));
}

#endif

// As many elements as there are lanes of Lane, from `index` on. Loads and stores convert between the array's
// type and Lane.
template <typename Lane, bool kIsWhole>
struct Chunk {
  size_t index;
  size_t count = kLanes<Lane>;

  template <typename T>
  FATHOM_INLINE Vector<Lane> Load(const T* array) const {
    using Packed = Vector<T, kLanes<Lane>>;
    using Loaded = Vector<uint8_t, sizeof(Packed) < 16 ? 16 : sizeof(Packed)>;
    if constexpr (kIsWhole) return __builtin_convertvector(LoadAs<Packed>(array + index), Vector<Lane>);
    return __builtin_convertvector(Resized<Packed>(LoadFirst<Loaded>(array + index, count * sizeof(T))),
                                   Vector<Lane>);
  }

  template <typename T>
  FATHOM_INLINE void Store(T* array, Vector<Lane> lanes) const {
    const auto packed = __builtin_convertvector(lanes, Vector<T, kLanes<Lane>>);
    if constexpr (kIsWhole) return StoreAs(array + index, packed);
    StoreFirst(array + index, count * sizeof(T), packed);
  }

  // A bit for each lane that exists and in which a comparison holds.
  FATHOM_INLINE uint64_t Where(auto lanes) const {
    return kIsWhole ? LaneBits(lanes) : LaneBits(lanes) & LowBits(count);
  }
};

template <typename Lane>
using Whole = Chunk<Lane, true>;
template <typename Lane>
using Partial = Chunk<Lane, false>;

// Visits the chunks from `first` on while `visit` yields true. The last is Partial, and is empty only if all
// are.
template <typename Lane>
FATHOM_INLINE void WhileChunks(size_t first, size_t count, auto visit) {
  size_t i = first;
  for (; count - i > kLanes<Lane>; i += kLanes<Lane>) {
    if (!visit(Whole<Lane>{i})) return;
  }
  visit(Partial<Lane>{i, count - i});
}

template <typename Lane>
FATHOM_INLINE void ForEachChunk(size_t count, auto visit) {
  WhileChunks<Lane>(0, count, [&](auto chunk) FATHOM_INLINE_LAMBDA {
    visit(chunk);
    return true;
  });
}

// For work that may be done twice: the last chunk overlaps the one before it, and so is Whole if any is.
template <typename Lane>
FATHOM_INLINE void WhileOverlappingChunks(size_t count, auto visit) {
  if (count < kLanes<Lane>) return static_cast<void>(visit(Partial<Lane>{0, count}));
  const size_t last = count - kLanes<Lane>;
  for (size_t i = 0; i < last; i += kLanes<Lane>) {
    if (!visit(Whole<Lane>{i})) return;
  }
  visit(Whole<Lane>{last});
}

// The first index at which the comparison that `test` makes of a chunk holds, or -1. Up to four chunks need
// no loop. More are skipped four at a time, aligned in `anchor`.
template <typename Lane, typename T>
FATHOM_INLINE int64_t FindFirst(const T* anchor, size_t count, auto test) {
  constexpr size_t kStep = kLanes<Lane>;
  int64_t found = -1;
  const auto finds = [&](auto chunk) FATHOM_INLINE_LAMBDA {
    const uint64_t hits = chunk.Where(test(chunk));
    if (hits != 0) found = static_cast<int64_t>(chunk.index + LowestBit(hits));
    return hits != 0;
  };
  const auto at = [&](size_t i) FATHOM_INLINE_LAMBDA { return test(Whole<Lane>{i}); };
  if (count < kStep) return finds(Partial<Lane>{0, count}), found;
  if (finds(Whole<Lane>{0})) [[unlikely]]
    return found;
  size_t i = kStep;
  if (count > 4 * kStep) [[unlikely]] {
    for (i -= reinterpret_cast<uintptr_t>(anchor) / sizeof(T) % kStep; i + 4 * kStep < count;
         i += 4 * kStep) {
      if (LaneBits(at(i) | at(i + kStep) | at(i + 2 * kStep) | at(i + 3 * kStep)) != 0) break;
    }
    if (i + 3 * kStep < count) {
      if (finds(Whole<Lane>{i})) return found;
      i += kStep;
    }
  }
  // If there is a hit, it is within three chunks, of which the last may overlap.
  const size_t last = count - kStep;
  if (i < last && finds(Whole<Lane>{i})) [[unlikely]]
    return found;
  if (i + kStep < last && finds(Whole<Lane>{i + kStep})) [[unlikely]]
    return found;
  return finds(Whole<Lane>{Lesser(i + 2 * kStep, last)}), found;
}

// From one to four, which overlapping vectors cover with no branch.
FATHOM_INLINE bool IsFewVectors(size_t bytes) { return bytes - kWidth <= 3 * kWidth; }

// The bitwise or of `value(offset)` for each of those.
FATHOM_INLINE auto OrOfFewVectors(size_t bytes, auto value) {
  const size_t last = bytes - kWidth;
  const size_t second = Lesser(last, kWidth);
  return value(0) | value(second) | value(last - second) | value(last);
}

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
