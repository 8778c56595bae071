// GHASH, and AES in Galois/counter mode. Branches depend only on lengths.
#include "intrinsics/bulk/aes.h"

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {
namespace {

// GHASH's field, with the bytes of each block reversed. There a product comes out divided by x^128, which two
// multiplications reduce as in Montgomery's method. The key is multiplied by x once to make up for it.
constexpr Block kFieldPolynomial = {1, static_cast<int64_t>(uint64_t{0xc2} << 56)};

// Of a product in three parts, which lie 64 bits apart.
template <typename V>
FATHOM_INLINE V Reduced(V low, V middle, V high) {
  const auto fold = [](V part) FATHOM_INLINE_LAMBDA {
    return FlipBytes<8>(part) ^ LowTimesHigh(part, EveryBlock<V>(kFieldPolynomial));
  };
  return high ^ fold(middle ^ fold(low));
}

template <typename V>
FATHOM_INLINE V Times(V a, V b) {
  return Reduced(LowTimesLow(a, b), LowTimesHigh(a, b) ^ LowTimesHigh(b, a), HighTimesHigh(a, b));
}

// Java stores the halves one by one, and one load of both would wait for that.
FATHOM_INLINE Block LoadState(const uint64_t* state) {
  return Raw(Vector<uint64_t, 2>{__atomic_load_n(state + 1, __ATOMIC_RELAXED),
                                 __atomic_load_n(state, __ATOMIC_RELAXED)});
}
FATHOM_INLINE void StoreState(uint64_t* state, Block hash) { StoreAs(state, FlipBytes<8>(hash)); }

FATHOM_INLINE Block TwistedKey(const uint64_t* subkey) {
  const Vector<uint64_t, 2> doubled = {subkey[1] << 1, subkey[0] << 1 | subkey[1] >> 63};
  return Raw(doubled) ^ (kFieldPolynomial & static_cast<int64_t>(subkey[0]) >> 63);
}

// The key's powers from kBlockCount down to 1.
FATHOM_INLINE Blocks DescendingPowers(Block key) {
#ifdef __AVX512F__
  const Block square = Times(key, key);
  return _mm512_inserti64x4(
      _mm512_castsi256_si512(_mm256_set_m128i(Times(square, key), Times(square, square))),
      _mm256_set_m128i(key, square), 1);
#else
  return key;
#endif
}

// Hashes `kCount` vectors at a time, with one reduction for them all. Karatsuba's identity saves a quarter of
// the multiplications, which are what bounds the speed.
template <size_t kCount>
class BatchHasher {
 public:
  static constexpr size_t kBytes = kCount * kStep;

  FATHOM_INLINE explicit BatchHasher(Block key) {
    powers_[kCount - 1] = DescendingPowers(key);
    for (size_t known = 1; known < kCount; known *= 2) {
      const Blocks highest = EveryBlock<Blocks>(Resized<Block>(powers_[kCount - known]));
      for (size_t i = kCount - known; i < kCount; ++i) powers_[i - known] = Times(powers_[i], highest);
    }
    FATHOM_UNROLL
    for (size_t i = 0; i < kCount; ++i) folded_powers_[i] = FoldedHalves(powers_[i]);
  }

  // `vector(i)` supplies the data. The first comes last, since it waits for the hash so far.
  FATHOM_INLINE Block Update(Block hash, auto vector) const {
    Blocks low = {};
    Blocks mixed = {};
    Blocks high = {};
    Repeat<kCount>([&](auto step) FATHOM_INLINE_LAMBDA {
      constexpr size_t kIndex = kCount - 1 - step;
      const Blocks data = FlipBytes<15>(vector(kIndex)) ^ Resized<Blocks>(kIndex == 0 ? hash : Block{});
      low ^= LowTimesLow(data, powers_[kIndex]);
      mixed ^= LowTimesLow(FoldedHalves(data), folded_powers_[kIndex]);
      high ^= HighTimesHigh(data, powers_[kIndex]);
    });
    return XorOfBlocks(Reduced(low, low ^ mixed ^ high, high));
  }

  // Takes the whole batches before `end`.
  FATHOM_INLINE Block Update(Block hash, const uint8_t*& data, const uint8_t* end) const {
    for (; data + kBytes <= end; data += kBytes) {
      hash = Update(hash, [&](size_t i) FATHOM_INLINE_LAMBDA { return LoadAs<Blocks>(data + i * kStep); });
    }
    return hash;
  }

 private:
  FATHOM_INLINE static Blocks FoldedHalves(Blocks blocks) { return blocks ^ FlipBytes<8>(blocks); }

  Blocks powers_[kCount];
  Blocks folded_powers_[kCount];
};

// Enough to repay the powers of the key.
constexpr size_t kLeastForBatches = 2 * kStreams * kStep;

// The counter blocks from one on. Only the last word counts, and it wraps.
class Counters {
 public:
  FATHOM_INLINE explicit Counters(const uint8_t* first)
      : next_(As<uint32_t>(FlipBytes<3>(EveryBlock<Blocks>(LoadAs<Block>(first)))) +
              Words([](size_t block) { return block; })) {}

  FATHOM_INLINE Blocks Take() {
    return FlipBytes<3>(Raw(std::exchange(next_, next_ + Words([](size_t) { return kBlockCount; }))));
  }

  FATHOM_INLINE static void Advance(uint8_t* counter, size_t bytes) {
    const Vector<uint32_t, 4> steps = {0, 0, 0, static_cast<uint32_t>(bytes / kBlockSize)};
    StoreAs(counter, FlipBytes<3>(Raw(As<uint32_t>(FlipBytes<3>(LoadAs<Block>(counter))) + steps)));
  }

 private:
  using Lanes = Vector<uint32_t, 4 * kBlockCount>;

  FATHOM_INLINE static Lanes Words(auto last_word) {
    return Generate<uint32_t, 4 * kBlockCount>(
        [&](size_t i) FATHOM_INLINE_LAMBDA { return i % 4 == 3 ? last_word(i / 4) : 0; });
  }

  Lanes next_;
};

// One pass, in which the processor hashes a batch while it encrypts the next. Yields how many bytes it took.
[[gnu::noinline]] size_t SealBatches(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job,
                                     uint8_t* counter, GaloisHash* galois) {
  const Encryption cipher(keys, job);
  const BatchHasher<kStreams> hasher(TwistedKey(galois->subkey));
  Counters counters(counter);
  Block hash = LoadState(galois->state);
  size_t done = 0;
  for (; done + hasher.kBytes <= job.bytes; done += hasher.kBytes) {
    Blocks blocks[kStreams];
    FATHOM_UNROLL
    for (Blocks& block : blocks) block = counters.Take();
    cipher.Apply(blocks);
    FATHOM_UNROLL
    for (size_t i = 0; i < kStreams; ++i) {
      blocks[i] ^= LoadAs<Blocks>(in + done + i * kStep);
      StoreAs(out + done + i * kStep, blocks[i]);
    }
    hash = hasher.Update(hash, [&](size_t i) FATHOM_INLINE_LAMBDA { return blocks[i]; });
  }
  StoreState(galois->state, hash);
  Counters::Advance(counter, done);
  return done;
}

[[gnu::noinline]] Block HashBatches(Block hash, Block key, const uint8_t*& data, const uint8_t* end) {
  return BatchHasher<kStreams>(key).Update(hash, data, end);
}

}  // namespace

[[gnu::noinline]] void Ghash(const uint8_t* data, uint32_t bytes, uint64_t* state, const uint64_t* subkey) {
  const uint8_t* end = data + bytes;
  const Block key = TwistedKey(subkey);
  Block hash = LoadState(state);
  if (bytes >= kLeastForBatches) hash = HashBatches(hash, key, data, end);
  if (data + 8 * kBlockSize <= end) hash = BatchHasher<4 / kBlockCount>(key).Update(hash, data, end);
  for (; data < end; data += kBlockSize) {
    hash = Times(hash ^ FlipBytes<15>(LoadUpTo<Block>(data, Lesser<size_t>(end - data, kBlockSize))), key);
  }
  StoreState(state, hash);
}

[[gnu::noinline]] void CryptGalois(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job,
                                   uint8_t* counter) {
  const Encryption cipher(keys, job);
  if (job.bytes <= kBlockSize) {
    StoreUpTo(out, job.bytes, LoadUpTo<Block>(in, job.bytes) ^ cipher(LoadAs<Block>(counter)));
  } else {
    Counters counters(counter);
    cipher.Stream(
        job.bytes, [&](size_t, size_t) FATHOM_INLINE_LAMBDA { return counters.Take(); },
        [&](size_t offset, size_t size, Blocks pad)
            FATHOM_INLINE_LAMBDA { StoreUpTo(out + offset, size, LoadUpTo(in + offset, size) ^ pad); });
  }
  Counters::Advance(counter, job.bytes);
}

void SealGalois(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job, uint8_t* counter,
                GaloisHash* hash) {
  const size_t done = job.bytes >= kLeastForBatches ? SealBatches(in, out, keys, job, counter, hash) : 0;
  job.bytes -= done;
  CryptGalois(in + done, out + done, keys, job, counter);
  Ghash(out + done, job.bytes, hash->state, hash->subkey);
}

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
