// AES and GHASH, on the processor's own instructions. Branches depend only on lengths and counters.
#include "intrinsics/bulk/blocks.h"

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {
namespace {

constexpr size_t kStep = sizeof(Blocks);
// Enough vectors in flight to hide the latency of a round.
constexpr size_t kStreams = 8;

enum class Direction { kEncrypt, kDecrypt };

template <Direction kDirection>
class Aes {
 public:
  Aes(const uint32_t* keys, CipherJob job) : keys_(keys), rounds_(job.key_words / 4 - 1) {}

  template <typename V, size_t kCount>
  FATHOM_INLINE void Apply(V (&blocks)[kCount]) const {
    constexpr bool kEncrypts = kDirection == Direction::kEncrypt;
    const uint32_t* first = kEncrypts ? keys_ : keys_ + 4;
    const auto step = [&](const uint32_t* words, auto round) FATHOM_INLINE_LAMBDA {
      const V key = FlipBytes<3>(EveryBlock<V>(LoadAs<Block>(words)));
      FATHOM_UNROLL
      for (V& block : blocks) block = round(block, key);
    };
    const auto middle = [](V block, V key) FATHOM_INLINE_LAMBDA {
      return kEncrypts ? EncryptRound(block, key) : DecryptRound(block, key);
    };
    step(first, [](V block, V key) FATHOM_INLINE_LAMBDA { return block ^ key; });
    FATHOM_UNROLL
    for (size_t round = 1; round < 10; ++round) step(first + 4 * round, middle);
    for (size_t round = 10; round < rounds_; ++round) step(first + 4 * round, middle);
    step(kEncrypts ? keys_ + 4 * rounds_ : keys_, [](V block, V key) FATHOM_INLINE_LAMBDA {
      return kEncrypts ? EncryptLastRound(block, key) : DecryptLastRound(block, key);
    });
  }

  template <typename V>
  FATHOM_INLINE V operator()(V block) const {
    V blocks[] = {block};
    Apply(blocks);
    return blocks[0];
  }

  // Runs whole blocks through the cipher, many at a time. For each vector, `input(offset, size)` supplies it
  // and `output(offset, size, result)` takes it, in order.
  FATHOM_INLINE void Stream(size_t bytes, auto input, auto output) const {
    size_t done = 0;
    for (; bytes - done >= kStreams * kStep; done += kStreams * kStep)
      Batch<kStreams>(done, kStreams * kStep, input, output);
    for (; done + kStep < bytes; done += kStreams / 2 * kStep)
      Batch<kStreams / 2>(done, bytes - done, input, output);
    if (done < bytes) Batch<1>(done, bytes - done, input, output);
  }

 private:
  // Takes at most `bytes`, so the last vectors may be short or empty.
  template <size_t kCount>
  FATHOM_INLINE void Batch(size_t first, size_t bytes, auto input, auto output) const {
    const auto size = [&](size_t i)
                          FATHOM_INLINE_LAMBDA { return Lesser(bytes - Lesser(bytes, i * kStep), kStep); };
    Blocks blocks[kCount];
    FATHOM_UNROLL
    for (size_t i = 0; i < kCount; ++i) blocks[i] = input(first + i * kStep, size(i));
    Apply(blocks);
    FATHOM_UNROLL
    for (size_t i = 0; i < kCount; ++i) {
      if (size(i) != 0) output(first + i * kStep, size(i), blocks[i]);
    }
  }

  const uint32_t* const keys_;
  const size_t rounds_;
};

using Encryption = Aes<Direction::kEncrypt>;
using Decryption = Aes<Direction::kDecrypt>;

template <typename V = Blocks>
FATHOM_INLINE V LoadUpTo(const uint8_t* from, size_t size) {
  return size == sizeof(V) ? LoadAs<V>(from) : LoadFirst<V>(from, size);
}

FATHOM_INLINE void StoreUpTo(uint8_t* to, size_t size, auto blocks) {
  size == sizeof(blocks) ? StoreAs(to, blocks) : StoreFirst(to, size, blocks);
}

size_t WholeBlocks(size_t bytes) { return bytes / kBlockSize * kBlockSize; }

template <typename Cipher>
FATHOM_INLINE void CodeBook(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job) {
  const Cipher cipher(keys, job);
  if (job.bytes == kBlockSize) return StoreAs(out, cipher(LoadAs<Block>(in)));
  cipher.Stream(
      WholeBlocks(job.bytes),
      [&](size_t offset, size_t size) FATHOM_INLINE_LAMBDA { return LoadUpTo(in + offset, size); },
      [&](size_t offset, size_t size, Blocks result)
          FATHOM_INLINE_LAMBDA { StoreUpTo(out + offset, size, result); });
}

// The last block of `before`, then all but the last of `blocks`.
FATHOM_INLINE Blocks Preceding(Blocks before, Blocks blocks) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) FATHOM_INLINE_LAMBDA {
    return __builtin_shufflevector(before, blocks, (kIndex + 2 * kBlockCount - 2)...);
  }(std::make_index_sequence<2 * kBlockCount>());
}

// The big-endian number that counter mode encrypts.
class Counter {
 public:
  explicit Counter(const uint8_t* bytes)
      : high_(__builtin_bswap64(LoadAs<uint64_t>(bytes))),
        low_(__builtin_bswap64(LoadAs<uint64_t>(bytes + 8))) {}

  void Store(uint8_t* bytes) const {
    StoreAs(bytes, __builtin_bswap64(high_));
    StoreAs(bytes + 8, __builtin_bswap64(low_));
  }
  // How many of the next `wanted` values share their high half.
  size_t Reach(size_t wanted) const { return low_ + wanted < low_ ? -low_ : wanted; }
  void Advance(size_t steps) {
    low_ += steps;
    high_ += low_ < steps ? 1 : 0;
  }
  // The next values within the reach, as little-endian numbers.
  template <typename V>
  FATHOM_INLINE V Values() const {
    const auto steps = Generate<uint64_t, sizeof(V) / 8>(
        [&](size_t i) FATHOM_INLINE_LAMBDA { return i % 2 == 0 ? i / 2 : 0; });
    const auto first = As<uint64_t>(EveryBlock<V>(Raw(Vector<uint64_t, 2>{low_, high_})));
    return Raw(first + steps);
  }

 private:
  uint64_t high_;
  uint64_t low_;
};

// Out of line, so that a short message pays for none of its registers.
[[gnu::noinline]] void CryptBlocks(const uint8_t* in, uint8_t* out, size_t blocks, Encryption cipher,
                                   uint8_t* counter_bytes) {
  Counter counter(counter_bytes);
  while (blocks > 0) {
    const size_t run = counter.Reach(blocks);
    auto values = As<uint64_t>(counter.Values<Blocks>());
    const auto next_counters = [&](size_t, size_t) FATHOM_INLINE_LAMBDA {
      const Blocks counters = FlipBytes<15>(Raw(values));
      values += As<uint64_t>(EveryBlock<Blocks>(Block{kBlockCount, 0}));
      return counters;
    };
    cipher.Stream(run * kBlockSize, next_counters,
                  [&](size_t offset, size_t size, Blocks pad) FATHOM_INLINE_LAMBDA {
                    StoreUpTo(out + offset, size, LoadUpTo(in + offset, size) ^ pad);
                  });
    counter.Advance(run);
    in += run * kBlockSize;
    out += run * kBlockSize;
    blocks -= run;
  }
  counter.Store(counter_bytes);
}

// GHASH's field, with the bytes of each block reversed. There a product comes out divided by x^128, which two
// multiplications reduce as in Montgomery's method. The key is multiplied by x once to make up for it.
constexpr Block kFieldPolynomial = {1, static_cast<int64_t>(uint64_t{0xc2} << 56)};

template <typename V>
class ProductSum {
 public:
  FATHOM_INLINE ProductSum& Add(V a, V b) {
    low_ ^= LowTimesLow(a, b);
    middle_ ^= LowTimesHigh(a, b) ^ LowTimesHigh(b, a);
    high_ ^= HighTimesHigh(a, b);
    return *this;
  }
  FATHOM_INLINE V Reduced() const { return high_ ^ Fold(middle_ ^ Fold(low_)); }

 private:
  FATHOM_INLINE static V Fold(V part) {
    return FlipBytes<8>(part) ^ LowTimesHigh(part, EveryBlock<V>(kFieldPolynomial));
  }

  V low_ = {};
  V middle_ = {};
  V high_ = {};
};

template <typename V>
FATHOM_INLINE V Times(V a, V b) {
  return ProductSum<V>().Add(a, b).Reduced();
}

Block TwistedKey(const uint64_t* subkey) {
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

// Hashes `kCount` vectors at a time, with one reduction for them all.
template <size_t kCount>
FATHOM_INLINE Block HashVectors(Block hash, const uint8_t*& data, const uint8_t* end,
                                const Blocks (&powers)[kCount]) {
  for (; data + kCount * kStep <= end; data += kCount * kStep) {
    ProductSum<Blocks> sum;
    FATHOM_UNROLL
    for (size_t i = kCount - 1; i > 0; --i)
      sum.Add(FlipBytes<15>(LoadAs<Blocks>(data + i * kStep)), powers[i]);
    hash = XorOfBlocks(
        sum.Add(FlipBytes<15>(LoadAs<Blocks>(data)) ^ Resized<Blocks>(hash), powers[0]).Reduced());
  }
  return hash;
}

}  // namespace

void EncryptCodeBook(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job) {
  CodeBook<Encryption>(in, out, keys, job);
}

void DecryptCodeBook(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job) {
  CodeBook<Decryption>(in, out, keys, job);
}

void EncryptChained(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job, uint8_t* previous) {
  const Encryption cipher(keys, job);
  Block block = LoadAs<Block>(previous);
  for (size_t i = 0; i < WholeBlocks(job.bytes); i += kBlockSize)
    StoreAs(out + i, block = cipher(block ^ LoadAs<Block>(in + i)));
  StoreAs(previous, block);
}

void DecryptChained(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job, uint8_t* previous) {
  const size_t bytes = WholeBlocks(job.bytes);
  if (bytes == 0) return;
  Blocks before = EveryBlock<Blocks>(LoadAs<Block>(previous));
  StoreAs(previous, LoadAs<Block>(in + bytes - kBlockSize));
  const auto load = [&](size_t offset, size_t size)
                        FATHOM_INLINE_LAMBDA { return LoadUpTo(in + offset, size); };
  Decryption(keys, job).Stream(bytes, load,
                               [&](size_t offset, size_t size, Blocks result) FATHOM_INLINE_LAMBDA {
                                 const Blocks encrypted = load(offset, size);
                                 StoreUpTo(out + offset, size, result ^ Preceding(before, encrypted));
                                 before = encrypted;
                               });
}

// What is left of the last pad, then whole blocks, then the start of a new pad.
uint32_t CryptCounter(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job,
                      uint8_t* counter_bytes, uint8_t* pad) {
  const auto apply = [&](size_t offset, size_t size, Block pad_bytes) FATHOM_INLINE_LAMBDA {
    StoreFirst(out + offset, size, LoadFirst<Block>(in + offset, size) ^ pad_bytes);
  };
  const auto used = static_cast<uint8_t>(Lesser<size_t>(job.used, kBlockSize));
  const size_t head = Lesser<size_t>(kBlockSize - used, job.bytes);
  if (head != 0) apply(0, head, ShuffleBytes(LoadAs<Block>(pad), Raw(Iota<uint8_t, kBlockSize>() + used)));
  if (head == job.bytes) return used + head;

  const Encryption cipher(keys, job);
  const size_t blocks = (job.bytes - head - 1) / kBlockSize;
  if (blocks != 0) CryptBlocks(in + head, out + head, blocks, cipher, counter_bytes);
  Counter counter(counter_bytes);
  const Block last_pad = cipher(FlipBytes<15>(counter.Values<Block>()));
  counter.Advance(1);
  counter.Store(counter_bytes);
  StoreAs(pad, last_pad);
  const size_t done = head + blocks * kBlockSize;
  apply(done, job.bytes - done, last_pad);
  return job.bytes - done;
}

void Ghash(const uint8_t* data, uint32_t blocks, uint64_t* state, const uint64_t* subkey) {
  const uint8_t* end = data + size_t{blocks} * kBlockSize;
  const Block key = TwistedKey(subkey);
  Block hash = FlipBytes<8>(LoadAs<Block>(state));
  if (blocks >= 8) {
    const Blocks first = DescendingPowers(key);
    if (blocks >= 8 * kBlockCount) {
      const Blocks second = Times(first, EveryBlock<Blocks>(Resized<Block>(first)));
      const Blocks twice = EveryBlock<Blocks>(Resized<Block>(second));
      hash = HashVectors<4>(hash, data, end, {Times(second, twice), Times(first, twice), second, first});
    }
    hash = HashVectors<1>(hash, data, end, {first});
  }
  for (; data < end; data += kBlockSize) hash = Times(hash ^ FlipBytes<15>(LoadAs<Block>(data)), key);
  StoreAs(state, FlipBytes<8>(hash));
}

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
