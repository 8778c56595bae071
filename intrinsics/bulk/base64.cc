// Base64. A vector holds a group in each 32-bit lane: four characters, or three bytes.
#include "intrinsics/bulk/simd.h"

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {
namespace {

constexpr size_t kPlainBytes = kWidth / 4 * 3;

struct Alphabet {
  static constexpr uint8_t kInvalid = 0x80;

  constexpr Alphabet(char sixty_two, char sixty_three) {
    for (uint8_t& value : values) value = kInvalid;
    for (int i = 0; i < 64; ++i) {
      characters[i] = i < 26    ? 'A' + i
                      : i < 52  ? 'a' + i - 26
                      : i < 62  ? '0' + i - 52
                      : i == 62 ? sixty_two
                                : sixty_three;
      values[characters[i]] = i;
    }
  }

  alignas(64) uint8_t characters[64] = {};
  uint8_t values[128] = {};
};

constexpr Alphabet kAlphabets[] = {{'+', '/'}, {'-', '_'}};

// Where a group's bytes lie in the lane that holds them as a big-endian number.
constexpr size_t SourceOfLaneByte(size_t i) { return i / 4 * 3 + (i % 4 == 3 ? 0 : 2 - i % 4); }
constexpr size_t LaneByteOfTarget(size_t i) { return i / 3 * 4 + 2 - i % 3; }

#ifdef __AVX512F__

FATHOM_INLINE Bytes Select(Bytes bytes, Bytes indices) {
  return As<uint8_t>(_mm512_permutexvar_epi8(Raw(indices), Raw(bytes)));
}

FATHOM_INLINE Bytes Encode(Bytes plain, const Alphabet& alphabet) {
  const Bytes groups = Select(plain, Generate<uint8_t>(SourceOfLaneByte));
  const Bytes positions = Generate<uint8_t>([](size_t i) { return i % 8 / 4 * 32 + 18 - i % 4 * 6; });
  return Select(LoadAs<Bytes>(alphabet.characters),
                As<uint8_t>(_mm512_multishift_epi64_epi8(Raw(positions), Raw(groups))));
}

// A character outside the alphabet gives a negative lane.
FATHOM_INLINE Bytes ValuesOf(Bytes text, const Alphabet& alphabet) {
  const Register values = _mm512_permutex2var_epi8(LoadAs<Register>(alphabet.values), Raw(text),
                                                   LoadAs<Register>(alphabet.values + 64));
  return As<uint8_t>(values) | (text & Alphabet::kInvalid);
}

FATHOM_INLINE Bytes Gather(Register groups) {
  return Select(As<uint8_t>(groups), Generate<uint8_t>(LaneByteOfTarget));
}

#else

// Bytes move only within a half of the vector, so whole words go to their half first, or come from it last.
FATHOM_INLINE Bytes Encode(Bytes plain, const Alphabet& alphabet) {
  const auto halves = Permute(As<uint32_t>(plain), Vector<uint32_t>{0, 1, 2, 0, 3, 4, 5, 0});
  const auto groups = As<uint32_t>(_mm256_shuffle_epi8(
      Raw(halves), Raw(Generate<uint8_t>([](size_t i) { return SourceOfLaneByte(i % 16); }))));
  const auto v = As<int8_t>((groups >> 18 & 0x3f) | (groups >> 4 & 0x3f00) | (groups << 10 & 0x3f0000) |
                            (groups << 24 & 0x3f000000));
  const auto character = [&](int value) {
    return Vector<int8_t>{} + static_cast<int8_t>(alphabet.characters[value]);
  };
  const auto alphanumeric = v + 'A' + ((v >= 26) & ('a' - 26 - 'A')) + ((v >= 52) & ('0' - 52 - ('a' - 26)));
  return As<uint8_t>(v < 62 ? alphanumeric : v == 62 ? character(62) : character(63));
}

FATHOM_INLINE Bytes ValuesOf(Bytes text, const Alphabet& alphabet) {
  Bytes values = Bytes{} + Alphabet::kInvalid;
  const auto accept = [&](uint8_t first, uint8_t count) FATHOM_INLINE_LAMBDA {
    const Bytes offset = text - alphabet.characters[first];
    values = offset < count ? offset + first : values;
  };
  accept(0, 26);
  accept(26, 26);
  accept(52, 10);
  accept(62, 1);
  accept(63, 1);
  return values;
}

FATHOM_INLINE Bytes Gather(Register groups) {
  const auto halves =
      _mm256_shuffle_epi8(groups, Raw(Generate<uint8_t>([](size_t i) { return LaneByteOfTarget(i % 16); })));
  return As<uint8_t>(Permute(As<uint32_t>(halves), Vector<uint32_t>{0, 1, 2, 4, 5, 6, 0, 0}));
}

#endif

FATHOM_INLINE Bytes Pack(Bytes values) {
  const Register pairs = FATHOM_SIMD(maddubs_epi16)(Raw(values), FATHOM_SIMD(set1_epi16)(1 << 8 | 1 << 6));
  return Gather(FATHOM_SIMD(madd_epi16)(pairs, FATHOM_SIMD(set1_epi32)(1 << 16 | 1 << 12)));
}

// Decodes until a group that has a character outside the alphabet, and yields the bytes that it wrote. The
// last group may be short.
FATHOM_INLINE size_t Decode(const uint8_t* from, size_t count, uint8_t* to, const Alphabet& alphabet) {
  uint8_t* out = to;
  WhileChunks<uint8_t>(0, count, [&](auto chunk) FATHOM_INLINE_LAMBDA {
    const Bytes values = ValuesOf(chunk.Load(from), alphabet);
    const uint64_t invalid = chunk.Where(values);
    size_t size = chunk.count * 3 / 4;
    if (invalid != 0) [[unlikely]] {
      size = LowestBit(invalid) / 4 * 3;
      StoreFirst(out, size, Pack(values & 0x3f));
    } else if (chunk.count == kWidth) {
      const Bytes plain = Pack(values);
      StoreAs(out, Resized<Vector<uint8_t, kWidth / 2>>(plain));
      StoreAs(out + kWidth / 2,
              LoadAs<Vector<uint8_t, kWidth / 4>>(reinterpret_cast<const uint8_t*>(&plain) + kWidth / 2));
    } else {
      StoreFirst(out, size, Pack(values & 0x3f));
    }
    out += size;
    return invalid == 0;
  });
  return out - to;
}

}  // namespace

int32_t EncodeBase64(const uint8_t* from, uint32_t count, uint8_t* to, uint32_t room, int is_url, int pads) {
  const size_t characters = (size_t{count} * 4 + 2) / 3;
  const size_t size = pads != 0 ? (characters + 3) / 4 * 4 : characters;
  if (size > room) return -1;
  const Alphabet& alphabet = kAlphabets[is_url];
  size_t done = 0;
  for (; count >= kWidth; count -= kPlainBytes, from += kPlainBytes, done += kWidth) {
    StoreAs(to + done, Encode(LoadAs<Bytes>(from), alphabet));
  }
  for (; done < size; count -= kPlainBytes, from += kPlainBytes, done += kWidth) {
    const Bytes text = Encode(LoadFirst<Bytes>(from, count), alphabet);
    const auto filled = static_cast<uint8_t>(characters - done);
    StoreFirst(to + done, Lesser(size - done, kWidth), Iota<uint8_t>() < filled ? text : Bytes{} + '=');
  }
  return static_cast<int32_t>(size);
}

int32_t DecodeBase64(const uint8_t* from, uint32_t count, uint8_t* to, uint32_t room, int is_url) {
  if (count % 4 == 0 && count != 0 && from[count - 1] == '=') count -= from[count - 2] == '=' ? 2 : 1;
  const size_t size = size_t{count} * 3 / 4;
  if (count % 4 == 1 || size > room) return -1;
  return Decode(from, count, to, kAlphabets[is_url]) == size ? static_cast<int32_t>(size) : -1;
}

int32_t DecodeBase64Groups(const uint8_t* from, uint32_t count, uint8_t* to, uint32_t room, int is_url) {
  // The room need not cover the padding or line breaks. The caller goes on by itself from wherever this
  // stops.
  const size_t groups = Lesser(count / 4, room / 3);
  return static_cast<int32_t>(Decode(from, 4 * groups, to, kAlphabets[is_url]));
}

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
