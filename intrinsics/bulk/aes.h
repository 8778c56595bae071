// AES on the processor's own instructions, many blocks at a time. No branch or address depends on a key or a
// message.
#pragma once

#include "intrinsics/bulk/blocks.h"

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {

inline constexpr size_t kStep = sizeof(Blocks);
// Enough vectors in flight to hide the latency of a round.
inline constexpr size_t kStreams = 8;

enum class Direction { kEncrypt, kDecrypt };

template <Direction kDirection>
class Aes {
 public:
  Aes(const uint32_t* keys, CipherJob job) : keys_(keys), rounds_(job.key_words / 4 - 1) {}

  template <typename V = Block>
  FATHOM_INLINE V FirstKey() const {
    return Key<V>(0);
  }
  template <typename V = Block>
  FATHOM_INLINE V LastKey() const {
    return KeyAt<V>(kEncrypts ? keys_ + 4 * rounds_ : keys_);
  }

  // Every round but the last, of blocks to which the first key has been added.
  template <typename V, size_t kCount>
  FATHOM_INLINE void ApplyMiddle(V (&blocks)[kCount]) const {
    const auto apply = [&](size_t round) FATHOM_INLINE_LAMBDA {
      const V key = Key<V>(round);
      FATHOM_UNROLL
      for (V& block : blocks) block = kEncrypts ? EncryptRound(block, key) : DecryptRound(block, key);
    };
    FATHOM_UNROLL
    for (size_t round = 1; round < 10; ++round) apply(round);
    for (size_t round = 10; round < rounds_; ++round) apply(round);
  }

  template <typename V, size_t kCount>
  FATHOM_INLINE void Apply(V (&blocks)[kCount]) const {
    const V first = FirstKey<V>();
    FATHOM_UNROLL
    for (V& block : blocks) block ^= first;
    ApplyMiddle(blocks);
    const V last = LastKey<V>();
    FATHOM_UNROLL
    for (V& block : blocks) block = kEncrypts ? EncryptLastRound(block, last) : DecryptLastRound(block, last);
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
    for (; bytes - done >= kStreams * kStep; done += kStreams * kStep) {
      Batch<kStreams>(done, kStreams * kStep, input, output);
    }
    for (; done + kStep < bytes; done += kStreams / 2 * kStep) {
      Batch<kStreams / 2>(done, bytes - done, input, output);
    }
    if (done < bytes) Batch<1>(done, bytes - done, input, output);
  }

 private:
  static constexpr bool kEncrypts = kDirection == Direction::kEncrypt;

  template <typename V>
  FATHOM_INLINE static V KeyAt(const uint32_t* words) {
    return FlipBytes<3>(EveryBlock<V>(LoadAs<Block>(words)));
  }
  template <typename V>
  FATHOM_INLINE V Key(size_t round) const {
    return KeyAt<V>(keys_ + 4 * (kEncrypts ? round : round + 1));
  }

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

inline size_t WholeBlocks(size_t bytes) { return bytes / kBlockSize * kBlockSize; }

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
