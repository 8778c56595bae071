// The compression functions of MD5, SHA-1, SHA-2 and SHA-3, and the padding that all but the last share.
#include <bit>

#include "intrinsics/bulk/blocks.h"
#include "intrinsics/bulk/digest_constants.h"

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {
namespace {

// Keeps the compiler from reassociating a sum, so that what is known early stays off the critical path.
template <typename T>
FATHOM_INLINE T Settled(T value) {
  asm("" : "+r"(value));
  return value;
}

// Each digest below holds its state in registers from Load to Store. kFlip is FlipBytes's for its byte order.

struct Md5 {
  static constexpr size_t kBytes = 64;
  static constexpr size_t kStateBytes = 16;
  static constexpr size_t kFlip = 0;
  using Word = uint32_t;

  FATHOM_INLINE void Load(const Word* state) { std::memcpy(words, state, sizeof(words)); }
  FATHOM_INLINE void Store(Word* state) const { std::memcpy(state, words, sizeof(words)); }

  FATHOM_INLINE void Compress(const uint8_t* block) {
    uint32_t v[4] = {words[0], words[1], words[2], words[3]};
    Repeat<64>([&](auto i) FATHOM_INLINE_LAMBDA {
      constexpr int kRotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
      constexpr size_t kRound = i / 16;
      constexpr size_t kWord = (kRound == 0   ? i
                                : kRound == 1 ? 5 * i + 1
                                : kRound == 2 ? 3 * i + 5
                                              : 7 * i) %
                               16;
      uint32_t& a = v[(64 - i) % 4];
      const uint32_t b = v[(65 - i) % 4], c = v[(66 - i) % 4], d = v[(67 - i) % 4];
      // Only b comes from the previous step.
      const uint32_t early =
          Settled(a + kMd5Constants[i] + LoadAs<uint32_t>(block + 4 * kWord) + (kRound == 1 ? ~d & c : 0));
      const uint32_t late = kRound == 0   ? d ^ (b & Settled(c ^ d))
                            : kRound == 1 ? b & d
                            : kRound == 2 ? b ^ Settled(c ^ d)
                                          : c ^ (b | Settled(~d));
      a = b + std::rotl(early + late, kRotations[kRound][i % 4]);
    });
    Repeat<4>([&](auto i) FATHOM_INLINE_LAMBDA { words[i] = Settled(words[i] + v[i]); });
  }

  uint32_t words[4];
};

// The SHA instructions want their words in the opposite order.
FATHOM_INLINE Block ReverseWords(Block words) { return _mm_shuffle_epi32(words, 0x1b); }

struct Sha1 {
  static constexpr size_t kBytes = 64;
  static constexpr size_t kStateBytes = 20;
  static constexpr size_t kFlip = 3;
  using Word = uint32_t;

  FATHOM_INLINE void Load(const Word* state) {
    abcd = ReverseWords(LoadAs<Block>(state));
    e = _mm_set_epi32(static_cast<int>(state[4]), 0, 0, 0);
  }
  FATHOM_INLINE void Store(Word* state) const {
    StoreAs(state, ReverseWords(abcd));
    state[4] = _mm_extract_epi32(e, 3);
  }

  FATHOM_INLINE void Compress(const uint8_t* block) {
    Block w[4];
    Block current = abcd;
    Block previous = abcd;
    Repeat<20>([&](auto i) FATHOM_INLINE_LAMBDA {
      Block& words = w[i % 4];
      if constexpr (i < 4) {
        words = FlipBytes<15>(LoadAs<Block>(block + i * kBlockSize));
      } else {
        words =
            _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(words, w[(i + 1) % 4]) ^ w[(i + 2) % 4], w[(i + 3) % 4]);
      }
      const Block input = i == 0 ? _mm_add_epi32(e, words) : _mm_sha1nexte_epu32(previous, words);
      previous = current;
      current = _mm_sha1rnds4_epu32(current, input, decltype(i)::value / 5);
    });
    e = _mm_sha1nexte_epu32(previous, e);
    abcd = _mm_add_epi32(abcd, current);
  }

  Block abcd;
  Block e;
};

struct Sha256 {
  static constexpr size_t kBytes = 64;
  static constexpr size_t kStateBytes = 32;
  static constexpr size_t kFlip = 3;
  using Word = uint32_t;

  FATHOM_INLINE void Load(const Word* state) {
    abef = ReverseWords(_mm_unpacklo_epi64(LoadAs<Block>(state), LoadAs<Block>(state + 4)));
    cdgh = ReverseWords(_mm_unpackhi_epi64(LoadAs<Block>(state), LoadAs<Block>(state + 4)));
  }
  FATHOM_INLINE void Store(Word* state) const {
    StoreAs(state, _mm_unpacklo_epi64(ReverseWords(abef), ReverseWords(cdgh)));
    StoreAs(state + 4, _mm_unpackhi_epi64(ReverseWords(abef), ReverseWords(cdgh)));
  }

  FATHOM_INLINE void Compress(const uint8_t* block) {
    const Sha256 before = *this;
    Block w[4];
    Repeat<16>([&](auto i) FATHOM_INLINE_LAMBDA {
      Block& words = w[i % 4];
      if constexpr (i < 4) {
        words = FlipBytes<kFlip>(LoadAs<Block>(block + i * kBlockSize));
      } else {
        const Block seven_back = _mm_alignr_epi8(w[(i + 3) % 4], w[(i + 2) % 4], 4);
        words = _mm_sha256msg2_epu32(_mm_add_epi32(_mm_sha256msg1_epu32(words, w[(i + 1) % 4]), seven_back),
                                     w[(i + 3) % 4]);
      }
      const Block input = _mm_add_epi32(words, LoadAs<Block>(&kSha256Constants[4 * i]));
      cdgh = _mm_sha256rnds2_epu32(cdgh, abef, input);
      abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(input, input));
    });
    abef = _mm_add_epi32(abef, before.abef);
    cdgh = _mm_add_epi32(cdgh, before.cdgh);
  }

  Block abef;
  Block cdgh;
};

// The vector unit computes the schedule, two words at a time, while the integer unit runs the rounds.
struct Sha512 {
  static constexpr size_t kBytes = 128;
  static constexpr size_t kStateBytes = 64;
  static constexpr size_t kFlip = 7;
  using Word = uint64_t;
  using Pair = Vector<uint64_t, 2>;

  FATHOM_INLINE void Load(const Word* state) { std::memcpy(words, state, sizeof(words)); }
  FATHOM_INLINE void Store(Word* state) const { std::memcpy(state, words, sizeof(words)); }

  FATHOM_INLINE static auto Rotate(auto x, int distance) { return x >> distance | x << (64 - distance); }

  template <size_t kRound>
  FATHOM_INLINE static void Round(uint64_t (&v)[8], uint64_t input) {
    const auto at = [&](size_t letter)
                        FATHOM_INLINE_LAMBDA -> uint64_t& { return v[(letter + 16 - kRound) % 8]; };
    const uint64_t a = at(0), b = at(1), c = at(2), e = at(4), f = at(5), g = at(6);
    const uint64_t chosen = Settled(Settled(at(7) + input) + (g ^ (e & (f ^ g))));
    const uint64_t sum = Settled(chosen + (Rotate(e, 14) ^ Rotate(e, 18) ^ Rotate(e, 41)));
    at(3) += sum;
    at(7) = sum + Settled((b ^ ((a ^ b) & (b ^ c))) + (Rotate(a, 28) ^ Rotate(a, 34) ^ Rotate(a, 39)));
  }

  FATHOM_INLINE static Pair NextWords(const Pair (&w)[8], size_t i) {
    const auto straddle = [&](size_t j) FATHOM_INLINE_LAMBDA {
      return __builtin_shufflevector(w[j % 8], w[(j + 1) % 8], 1, 2);
    };
    const Pair early = straddle(i);
    const Pair late = w[(i + 7) % 8];
    return w[i] + (Rotate(early, 1) ^ Rotate(early, 8) ^ early >> 7) + straddle(i + 4) +
           (Rotate(late, 19) ^ Rotate(late, 61) ^ late >> 6);
  }

  FATHOM_INLINE void Compress(const uint8_t* block) {
    uint64_t v[8];
    Pair w[8];
    // The rounds' inputs wait in memory, sixteen rounds ahead, since a load is cheaper than taking a vector
    // apart.
    uint64_t inputs[16];
    const auto prepare = [&](size_t first, size_t i) FATHOM_INLINE_LAMBDA {
      StoreAs(inputs + 2 * i, w[i] + LoadAs<Pair>(&kSha512Constants[first + 2 * i]));
      asm("" : "+m"(inputs));
    };
    const auto two_rounds = [&](auto i) FATHOM_INLINE_LAMBDA {
      Round<2 * decltype(i)::value>(v, inputs[2 * i]);
      Round<2 * decltype(i)::value + 1>(v, inputs[2 * i + 1]);
    };
    Repeat<8>([&](auto i) FATHOM_INLINE_LAMBDA {
      v[i] = words[i];
      w[i] = As<uint64_t>(FlipBytes<kFlip>(LoadAs<Block>(block + i * kBlockSize)));
      prepare(0, i);
    });
    for (size_t next = 16; next < 80; next += 16) {
      Repeat<8>([&](auto i) FATHOM_INLINE_LAMBDA {
        two_rounds(i);
        w[i] = NextWords(w, i);
        prepare(next, i);
      });
    }
    Repeat<8>(two_rounds);
    Repeat<8>([&](auto i) FATHOM_INLINE_LAMBDA { words[i] = Settled(words[i] + v[i]); });
  }

  uint64_t words[8];
};

template <typename Digest>
[[gnu::noinline]] uint32_t CompressAll(void* state, const uint8_t* data, uint32_t count) {
  Digest digest;
  digest.Load(static_cast<typename Digest::Word*>(state));
  const uint32_t whole = count / Digest::kBytes * Digest::kBytes;
  for (const uint8_t* end = data + whole; data != end; data += Digest::kBytes) digest.Compress(data);
  digest.Store(static_cast<typename Digest::Word*>(state));
  return whole;
}

// The block is written in whole vectors where it can be. Finish can then load it while the stores are still
// on their way, so that one short message need not wait for the one before it.
template <typename Digest>
FATHOM_INLINE void Absorb(void* state, uint8_t* block, int64_t total, const uint8_t* data, size_t count,
                          const void* initial) {
  if (total < 0) {
    Digest digest;
    digest.Load(static_cast<const typename Digest::Word*>(initial));
    digest.Store(static_cast<typename Digest::Word*>(state));
  } else if (const size_t used = static_cast<size_t>(total) % Digest::kBytes; used != 0) {
    const size_t room = Digest::kBytes - used;
    if (count < room) return CopyBytes(data, block + used, count);
    CopyBytes(data, block + used, room);
    CompressAll<Digest>(state, block, Digest::kBytes);
    data += room;
    count -= room;
  }
  if (count >= Digest::kBytes) data += CompressAll<Digest>(state, data, count);
  count %= Digest::kBytes;
  FATHOM_UNROLL
  for (size_t i = 0; i < Digest::kBytes; i += kWidth) {
    StoreAs(block + i, i < count ? LoadFirst<Bytes>(data + i, Lesser(count - i, kWidth)) : Bytes{});
  }
}

// A one bit, zeros, and the length in bits, which takes the last eighth of a block.
template <typename Digest>
void Finish(void* state, const uint8_t* block, uint64_t total, uint8_t* digest, size_t size) {
  const size_t used = total % Digest::kBytes;
  const size_t padded = used < Digest::kBytes / 8 * 7 ? Digest::kBytes : 2 * Digest::kBytes;
  alignas(kWidth) uint8_t tail[2 * Digest::kBytes];
  const auto bits = static_cast<int64_t>(Digest::kFlip == 0 ? total << 3 : __builtin_bswap64(total << 3));
  // In whole vectors, since a load that spans smaller stores has to wait for them.
  for (size_t i = 0; i < padded; i += kWidth) {
    const Bytes position = Iota<uint8_t>() + static_cast<uint8_t>(i);
    const Bytes marker = As<uint8_t>(position == static_cast<uint8_t>(used)) & 0x80;
    Register part =
        Raw(position < static_cast<uint8_t>(used) ? LoadAs<Bytes>(block + i % Digest::kBytes) : marker);
    if (i + kWidth == padded) part[kLanes<int64_t> - 1] = bits;
    StoreAs(tail + i, part);
  }
  CompressAll<Digest>(state, tail, padded);
  const auto* words = static_cast<const uint8_t*>(state);
  size = Lesser(size, Digest::kStateBytes);
  size_t i = 0;
  for (; i + kBlockSize <= size; i += kBlockSize) {
    StoreAs(digest + i, FlipBytes<Digest::kFlip>(LoadAs<Block>(words + i)));
  }
  for (; i < size; ++i) digest[i] = words[i ^ Digest::kFlip];
}

FATHOM_INLINE void KeccakRound(const uint64_t* in, uint64_t* out, uint64_t constant) {
  uint64_t parity[5];
  uint64_t mix[5];
  Repeat<5>([&](auto x) FATHOM_INLINE_LAMBDA {
    parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
  });
  Repeat<5>([&](auto x)
                FATHOM_INLINE_LAMBDA { mix[x] = parity[(x + 4) % 5] ^ std::rotl(parity[(x + 1) % 5], 1); });
  Repeat<5>([&](auto y) FATHOM_INLINE_LAMBDA {
    uint64_t row[5];
    Repeat<5>([&](auto x) FATHOM_INLINE_LAMBDA {
      constexpr size_t kSource = (decltype(x)::value + 3 * decltype(y)::value) % 5 + 5 * decltype(x)::value;
      row[x] = std::rotl(in[kSource] ^ mix[kSource % 5], kKeccakRotations[kSource]);
    });
    Repeat<5>([&](auto x)
                  FATHOM_INLINE_LAMBDA { out[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]); });
  });
  out[0] ^= constant;
}

}  // namespace

#define FATHOM_DEFINE_DIGEST(Name)                                                                     \
  uint32_t Compress##Name(void* state, const uint8_t* data, uint32_t count, uint32_t /*block_size*/) { \
    return CompressAll<Name>(state, data, count);                                                      \
  }                                                                                                    \
  void Absorb##Name(void* state, uint8_t* block, int64_t total, const uint8_t* data, uint32_t count,   \
                    const void* initial) {                                                             \
    Absorb<Name>(state, block, total, data, count, initial);                                           \
  }                                                                                                    \
  void Finish##Name(void* state, uint8_t* block, uint64_t total, uint8_t* digest, uint32_t size) {     \
    Finish<Name>(state, block, total, digest, size);                                                   \
  }
FATHOM_DEFINE_DIGEST(Md5)
FATHOM_DEFINE_DIGEST(Sha1)
FATHOM_DEFINE_DIGEST(Sha256)
FATHOM_DEFINE_DIGEST(Sha512)

uint32_t CompressSha3(void* state, const uint8_t* data, uint32_t count, uint32_t block_size) {
  auto* words = static_cast<uint64_t*>(state);
  uint32_t done = 0;
  for (; count - done >= block_size; done += block_size) {
    uint64_t lanes[25];
    uint64_t halfway[25];
    Repeat<25>([&](auto i) FATHOM_INLINE_LAMBDA {
      lanes[i] = words[i];
      if (8 * i < block_size) lanes[i] ^= LoadAs<uint64_t>(data + done + 8 * i);
    });
    for (size_t round = 0; round < kKeccakConstants.size(); round += 2) {
      KeccakRound(lanes, halfway, kKeccakConstants[round]);
      KeccakRound(halfway, lanes, kKeccakConstants[round + 1]);
    }
    Repeat<25>([&](auto i) FATHOM_INLINE_LAMBDA { words[i] = lanes[i]; });
  }
  return done;
}

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
