// CRC-32, CRC-32C and Adler-32. Each pads its input with zeros to whole vectors, and takes the padding's
// effect out at the end, so that a short input is one masked load and no loop.
#include <array>

#include "intrinsics/bulk/blocks.h"

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {
namespace {

// A CRC is the message times x^32, modulo a polynomial. So 64 bits of the message can be moved towards its
// end by one multiplication with a power of x, and added to what lies there. Bits are reflected throughout,
// and a product of reflected values comes out 33 places too high, which the exponents allow for.
template <uint32_t kPolynomial>
class Crc {
 public:
  FATHOM_INLINE static uint32_t Update(uint32_t state, const uint8_t* bytes, size_t count) {
    const Block initial = _mm_cvtsi32_si128(static_cast<int>(state));
    if (count <= kBlockSize) return Finish(LoadFirst<Block>(bytes, count) ^ initial, count);
    if (count <= kStep) return Finish(LoadFirst<Blocks>(bytes, count) ^ Resized<Blocks>(initial), count);

    const uint8_t* end = bytes + count;
    Blocks sum = LoadAs<Blocks>(bytes) ^ Resized<Blocks>(initial);
    bytes += kStep;
    if (count > 2 * kStreams * kStep) sum = FoldStreams(sum, bytes, end);
    for (; bytes + kStep < end; bytes += kStep) sum = Advance<kStep>(sum) ^ LoadAs<Blocks>(bytes);
    return Finish(Advance<kStep>(sum) ^ LoadFirst<Blocks>(bytes, end - bytes), end - bytes);
  }

 private:
  static constexpr size_t kStep = sizeof(Blocks);
  // Enough independent sums to hide the multiplier's latency.
  static constexpr size_t kStreams = 4;

  // x has an inverse, so the exponent may be negative.
  static constexpr uint32_t TimesPowerOfX(uint32_t value, int exponent) {
    for (; exponent > 0; --exponent) value = TimesX(value, kPolynomial);
    for (; exponent < 0; ++exponent) value = value >> 31 != 0 ? (value ^ kPolynomial) << 1 | 1 : value << 1;
    return value;
  }
  static constexpr int64_t PowerOfX(int exponent) { return TimesPowerOfX(1U << 31, exponent); }

  // x^95 divided by the polynomial, for Barrett's reduction.
  static constexpr int64_t Reciprocal() {
    uint64_t quotient = 0;
    uint32_t remainder = 1;
    for (int bit = 0; bit < 64; ++bit, remainder = TimesX(remainder, kPolynomial)) {
      quotient |= uint64_t{remainder & 1} << bit;
    }
    return static_cast<int64_t>(quotient);
  }

  // With n bytes in the last vector, the factors that move its words to the end start at [n % 8][8 - n / 8].
  using FinalFactors = std::array<std::array<int64_t, 16>, 8>;
  static constexpr FinalFactors MakeFinalFactors() {
    FinalFactors factors = {};
    for (int odd = 0; odd < 8; ++odd) {
      factors[odd][0] = PowerOfX(8 * (odd + 56) + 31);
      for (int i = 1; i < 16; ++i) factors[odd][i] = TimesPowerOfX(factors[odd][i - 1], -64);
    }
    return factors;
  }

  template <int kBytes>
  FATHOM_INLINE static Blocks Advance(Blocks sum) {
    constexpr Block kFactors = {PowerOfX(8 * kBytes + 31), PowerOfX(8 * kBytes - 33)};
    return LowTimesLow(sum, EveryBlock<Blocks>(kFactors)) ^ HighTimesHigh(sum, EveryBlock<Blocks>(kFactors));
  }

  // Leaves at least one byte.
  FATHOM_INLINE static Blocks FoldStreams(Blocks first, const uint8_t*& bytes, const uint8_t* end) {
    Blocks sums[kStreams] = {first};
    FATHOM_UNROLL
    for (size_t i = 1; i < kStreams; ++i, bytes += kStep) sums[i] = LoadAs<Blocks>(bytes);
    while (bytes + kStreams * kStep < end) {
      FATHOM_UNROLL
      for (size_t i = 0; i < kStreams; ++i, bytes += kStep) {
        sums[i] = Advance<kStreams * kStep>(sums[i]) ^ LoadAs<Blocks>(bytes);
      }
    }
    return Advance<3 * kStep>(sums[0]) ^ Advance<2 * kStep>(sums[1]) ^ Advance<kStep>(sums[2]) ^ sums[3];
  }

  template <typename V>
  FATHOM_INLINE static uint32_t Finish(V last, size_t count) {
    static constexpr FinalFactors kFactors = MakeFinalFactors();
    const V factors = LoadAs<V>(&kFactors[count % 8][8 - count / 8]);
    // 96 bits that are congruent to the result.
    const Block sum = XorOfBlocks(LowTimesLow(last, factors) ^ HighTimesHigh(last, factors));
    if constexpr (kPolynomial == kCrc32cPolynomial) return _mm_crc32_u64(0, sum[0]) ^ sum[1];
    constexpr Block kBarrett = {Reciprocal(), int64_t{kPolynomial} << 1 | 1};
    return _mm_extract_epi32(sum ^ LowTimesHigh(LowTimesLow(sum, kBarrett), kBarrett), 2);
  }
};

constexpr uint32_t kAdlerModulus = 65521;

// Adler-32 adds up the bytes, and the bytes weighted by their distance from the end. No lane can overflow
// within kLongestAdlerRun.
constexpr size_t kLongestAdlerRun = 1 << 17;

// Both sums are small enough to be added up together, in the halves of one lane.
FATHOM_INLINE uint32_t AdlerOfBlock(uint32_t adler, const uint8_t* bytes, uint32_t count) {
  const Block values = LoadFirst<Block>(bytes, count);
  const Block weights = Raw(static_cast<uint8_t>(count) - Iota<uint8_t, kBlockSize>());
  const Block weighted = _mm_madd_epi16(_mm_maddubs_epi16(values, weights), _mm_set1_epi16(1));
  const uint32_t sums =
      SumOfLanes((As<uint32_t>(weighted) << 16) + As<uint32_t>(_mm_sad_epu8(values, Block{})));
  const uint32_t low = adler & 0xffff;
  return ((adler >> 16) + count * low + (sums >> 16)) % kAdlerModulus << 16 |
         (low + (sums & 0xffff)) % kAdlerModulus;
}

FATHOM_INLINE uint32_t AdlerOfRun(uint32_t adler, const uint8_t* bytes, size_t count) {
  const Register weights = Raw(Generate<int8_t>([](size_t i) { return kWidth - i; }));
  Vector<uint64_t> sums = {};
  Vector<uint64_t> earlier_sums = {};
  Vector<uint32_t> weighted = {};
  size_t padding = 0;
  ForEachChunk<uint8_t>(count, [&](auto chunk) FATHOM_INLINE_LAMBDA {
    const Register values = Raw(chunk.Load(bytes));
    earlier_sums += sums;
    sums += As<uint64_t>(FATHOM_SIMD(sad_epu8)(values, Register{}));
    weighted += As<uint32_t>(
        FATHOM_SIMD(madd_epi16)(FATHOM_SIMD(maddubs_epi16)(values, weights), FATHOM_SIMD(set1_epi16)(1)));
    padding = kWidth - chunk.count;
  });
  const uint64_t sum = SumOfLanes(sums);
  const Vector<uint64_t> pairs = As<uint64_t>(weighted);
  const uint64_t weighted_sum =
      SumOfLanes(earlier_sums * kWidth + (pairs >> 32) + (pairs & 0xffffffff)) - padding * sum;
  const uint64_t low = adler & 0xffff;
  return ((adler >> 16) + count * low + weighted_sum) % kAdlerModulus << 16 |
         static_cast<uint32_t>(low + sum) % kAdlerModulus;
}

[[gnu::noinline]] uint32_t AdlerOfRuns(uint32_t adler, const uint8_t* bytes, size_t count) {
  for (size_t i = 0; i < count; i += kLongestAdlerRun) {
    adler = AdlerOfRun(adler, bytes + i, Lesser(count - i, kLongestAdlerRun));
  }
  return adler;
}

}  // namespace

uint32_t Crc32(uint32_t crc, const uint8_t* bytes, uint32_t count) {
  return ~Crc<kCrc32Polynomial>::Update(~crc, bytes, count);
}

uint32_t Crc32c(uint32_t state, const uint8_t* bytes, uint32_t count) {
  // The processor's own instruction wins until there are several vectors to fold.
  if (count >= 64) return Crc<kCrc32cPolynomial>::Update(state, bytes, count);
  for (; count >= 8; count -= 8, bytes += 8) state = _mm_crc32_u64(state, LoadAs<uint64_t>(bytes));
  if ((count & 4) != 0) state = _mm_crc32_u32(state, LoadAs<uint32_t>(bytes));
  if ((count & 2) != 0) state = _mm_crc32_u16(state, LoadAs<uint16_t>(bytes + (count & 4)));
  return (count & 1) != 0 ? _mm_crc32_u8(state, bytes[count - 1]) : state;
}

uint32_t Adler32(uint32_t adler, const uint8_t* bytes, uint32_t count) {
  if (count <= kBlockSize) return AdlerOfBlock(adler, bytes, count);
  return count <= kLongestAdlerRun ? AdlerOfRun(adler, bytes, count) : AdlerOfRuns(adler, bytes, count);
}

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
