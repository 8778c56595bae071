// AES in ECB, CBC and counter mode. Branches depend only on lengths and counters.
#include "intrinsics/bulk/aes.h"

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {
namespace {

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

FATHOM_INLINE Block CryptBlock(Block block, const uint32_t* keys, CipherJob job, uint8_t* previous) {
  if (job.mode == BlockMode::kEncryptCodeBook || job.mode == BlockMode::kEncryptChained) {
    const bool chains = job.mode == BlockMode::kEncryptChained;
    const Block encrypted = Encryption(keys, job)(chains ? block ^ LoadAs<Block>(previous) : block);
    if (chains) StoreAs(previous, encrypted);
    return encrypted;
  }
  const Block plain = Decryption(keys, job)(block);
  if (job.mode == BlockMode::kDecryptCodeBook) return plain;
  const Block before = LoadAs<Block>(previous);
  StoreAs(previous, block);
  return plain ^ before;
}

}  // namespace

[[gnu::noinline]] void EncryptCodeBook(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job) {
  CodeBook<Encryption>(in, out, keys, job);
}

[[gnu::noinline]] void DecryptCodeBook(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job) {
  CodeBook<Decryption>(in, out, keys, job);
}

// Each block waits for the one before it. So the last round's key also brings in the next block, with its
// first key, and nothing but rounds is left on the critical path.
[[gnu::noinline]] void EncryptChained(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job,
                                      uint8_t* previous) {
  const size_t bytes = WholeBlocks(job.bytes);
  if (bytes == 0) return;
  const Encryption cipher(keys, job);
  const Block first_key = cipher.FirstKey();
  const Block last_key = cipher.LastKey();
  Block state[] = {LoadAs<Block>(in) ^ first_key ^ LoadAs<Block>(previous)};
  for (size_t next = kBlockSize;; next += kBlockSize) {
    cipher.ApplyMiddle(state);
    const Block encrypted = EncryptLastRound(state[0], last_key);
    StoreAs(out + next - kBlockSize, encrypted);
    if (next == bytes) return StoreAs(previous, encrypted);
    state[0] = EncryptLastRound(state[0], last_key ^ first_key ^ LoadAs<Block>(in + next));
  }
}

[[gnu::noinline]] void DecryptChained(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job,
                                      uint8_t* previous) {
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

// The buffer is read and written whole, so that the next call's load need not wait.
void CryptBuffered(const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job, uint8_t* previous,
                   uint8_t* buffer) {
  if (job.used != 0) {
    const size_t room = kBlockSize - job.used;
    const auto positions = Iota<int8_t, kBlockSize>() - static_cast<int8_t>(job.used);
    const Block added = ShuffleBytes(LoadFirst<Block>(in, Lesser<size_t>(job.bytes, room)), Raw(positions));
    const Block block = (LoadAs<Block>(buffer) & Raw(positions < 0)) | added;
    if (job.bytes < room) return StoreAs(buffer, block);
    StoreAs(out, CryptBlock(block, keys, job, previous));
    in += room;
    out += kBlockSize;
    job.bytes -= room;
  }
  StoreAs(buffer, LoadFirst<Block>(in + WholeBlocks(job.bytes), job.bytes % kBlockSize));
  if (job.bytes < kBlockSize) return;
  switch (job.mode) {
    case BlockMode::kEncryptCodeBook: return EncryptCodeBook(in, out, keys, job);
    case BlockMode::kDecryptCodeBook: return DecryptCodeBook(in, out, keys, job);
    case BlockMode::kEncryptChained: return EncryptChained(in, out, keys, job, previous);
    case BlockMode::kDecryptChained: return DecryptChained(in, out, keys, job, previous);
  }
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

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
