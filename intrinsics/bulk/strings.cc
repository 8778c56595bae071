// Searching, hashing, widening and narrowing text.
#include "intrinsics/bulk/simd.h"

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {
namespace {

template <typename Char>
FATHOM_INLINE int32_t Find(const Char* text, size_t count, Char wanted) {
  return static_cast<int32_t>(FindFirst<Char>(
      text, count, [&](auto chunk) FATHOM_INLINE_LAMBDA { return chunk.Load(text) == wanted; }));
}

template <typename Char, typename Other>
FATHOM_INLINE bool Matches(const Char* text, const Other* other, size_t count) {
  bool are_equal = true;
  WhileChunks<Char>(0, count, [&](auto chunk) FATHOM_INLINE_LAMBDA {
    return are_equal = LaneBits(chunk.Load(text) != chunk.Load(other)) == 0;
  });
  return are_equal;
}

// Looks for the needle's first and last characters at their distance, and compares the rest only there.
template <typename Char, typename NeedleChar>
FATHOM_INLINE int32_t Search(const Char* text, size_t count, const NeedleChar* needle, size_t needle_count,
                             size_t from) {
  if (from + needle_count > count) return -1;
  if (needle_count == 0) return static_cast<int32_t>(from);
  const Char* starts = text + from;
  const Char* ends = starts + needle_count - 1;
  const Char first = needle[0];
  const Char last = needle[needle_count - 1];
  int32_t found = -1;
  WhileChunks<Char>(0, count - needle_count + 1 - from, [&](auto chunk) FATHOM_INLINE_LAMBDA {
    for (uint64_t hits = chunk.Where((chunk.Load(starts) == first) & (chunk.Load(ends) == last)); hits != 0;
         hits &= hits - 1) {
      const size_t index = from + chunk.index + LowestBit(hits);
      if (Matches(text + index, needle, needle_count)) {
        found = static_cast<int32_t>(index);
        return false;
      }
    }
    return true;
  });
  return found;
}

using Words = Vector<uint32_t>;

constexpr uint32_t PowerOf31(size_t exponent) { return kPowersOf31[kHighestPowerOf31 - exponent]; }
// 31^(count - 1), 31^(count - 2) and so on.
FATHOM_INLINE Words WeightsOf(size_t count) {
  return LoadAs<Words>(&kPowersOf31[kHighestPowerOf31 + 1 - count]);
}

// The hash is the sum of each value times a power of 31, so every lane can keep a sum of its own.
template <typename T>
FATHOM_INLINE uint32_t Hash(const T* values, size_t count, uint32_t initial) {
  constexpr size_t kSums = 4;
  constexpr size_t kStep = kLanes<uint32_t>;
  Words total = {initial};
  size_t i = 0;
  if (count >= kSums * kStep) {
    Words sums[kSums] = {};
    sums[kSums - 1][kStep - 1] = initial;
    for (; i + kSums * kStep <= count; i += kSums * kStep) {
      FATHOM_UNROLL
      for (size_t j = 0; j < kSums; ++j) {
        sums[j] = sums[j] * PowerOf31(kSums * kStep) + Whole<uint32_t>{i + j * kStep}.Load(values);
      }
    }
    total = Words{};
    FATHOM_UNROLL
    for (size_t j = 0; j < kSums; ++j) total += sums[j] * WeightsOf((kSums - j) * kStep);
  }
  total *= PowerOf31(count - i);
  WhileChunks<uint32_t>(i, count, [&](auto chunk) FATHOM_INLINE_LAMBDA {
    total += chunk.Load(values) * WeightsOf(count - chunk.index);
    return true;
  });
  return SumOfLanes(total);
}

}  // namespace

int32_t MismatchLatin1Utf16(const uint8_t* first, const uint16_t* second, uint32_t count) {
  return static_cast<int32_t>(FindFirst<uint16_t>(second, count, [&](auto chunk) FATHOM_INLINE_LAMBDA {
    return chunk.Load(first) != chunk.Load(second);
  }));
}

int32_t FindByte(const uint8_t* text, uint32_t count, uint32_t wanted) {
  return Find(text, count, static_cast<uint8_t>(wanted));
}

int32_t FindChar(const uint16_t* text, uint32_t count, uint32_t wanted) {
  return Find(text, count, static_cast<uint16_t>(wanted));
}

// A lane's sign is all that counts of a comparison's result.
int32_t HasNegatives(const int8_t* bytes, uint32_t count) {
  if (IsFewVectors(count)) [[likely]] {
    return LaneBits(OrOfFewVectors(
               count, [&](size_t i) FATHOM_INLINE_LAMBDA { return LoadAs<Bytes>(bytes + i); })) != 0
               ? 1
               : 0;
  }
  return FindFirst<int8_t>(bytes, count,
                           [&](auto chunk) FATHOM_INLINE_LAMBDA { return chunk.Load(bytes); }) >= 0
             ? 1
             : 0;
}

int32_t SearchLatin1(const uint8_t* text, uint32_t count, const uint8_t* needle, uint32_t needle_count,
                     uint32_t from) {
  return Search(text, count, needle, needle_count, from);
}

int32_t SearchUtf16(const uint16_t* text, uint32_t count, const uint16_t* needle, uint32_t needle_count,
                    uint32_t from) {
  return Search(text, count, needle, needle_count, from);
}

int32_t SearchUtf16ForLatin1(const uint16_t* text, uint32_t count, const uint8_t* needle,
                             uint32_t needle_count, uint32_t from) {
  return Search(text, count, needle, needle_count, from);
}

void Inflate(const uint8_t* from, uint16_t* to, uint32_t count) {
  WhileOverlappingChunks<uint16_t>(count, [&](auto chunk) FATHOM_INLINE_LAMBDA {
    chunk.Store(to, chunk.Load(from));
    return true;
  });
}

uint32_t Narrow(const uint16_t* from, uint8_t* to, uint32_t count, uint32_t largest) {
  size_t written = count;
  WhileOverlappingChunks<uint16_t>(count, [&](auto chunk) FATHOM_INLINE_LAMBDA {
    const Vector<uint16_t> chars = chunk.Load(from);
    const uint64_t misfits = LaneBits(chars > static_cast<uint16_t>(largest));
    if (misfits == 0) [[likely]] {
      chunk.Store(to, chars);
      return true;
    }
    Partial<uint16_t>{chunk.index, LowestBit(misfits)}.Store(to, chars);
    written = chunk.index + LowestBit(misfits);
    return false;
  });
  return written;
}

int32_t NarrowReplacing(const uint16_t* from, uint8_t* to, uint32_t count) {
  uint64_t surrogates = 0;
  WhileOverlappingChunks<uint16_t>(count, [&](auto chunk) FATHOM_INLINE_LAMBDA {
    Vector<uint16_t> chars = chunk.Load(from);
    if (LaneBits(chars > 0xff) != 0) [[unlikely]] {
      surrogates |= LaneBits((chars & 0xf800) == 0xd800);
      chars = chars > 0xff ? Vector<uint16_t>{} + '?' : chars;
    }
    chunk.Store(to, chars);
    return true;
  });
  return surrogates != 0 ? 1 : 0;
}

uint32_t HashLatin1(const uint8_t* values, uint32_t count, uint32_t initial) {
  return Hash(values, count, initial);
}
uint32_t HashBytes(const int8_t* values, uint32_t count, uint32_t initial) {
  return Hash(values, count, initial);
}
uint32_t HashChars(const uint16_t* values, uint32_t count, uint32_t initial) {
  return Hash(values, count, initial);
}
uint32_t HashShorts(const int16_t* values, uint32_t count, uint32_t initial) {
  return Hash(values, count, initial);
}
uint32_t HashInts(const uint32_t* values, uint32_t count, uint32_t initial) {
  return Hash(values, count, initial);
}

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
