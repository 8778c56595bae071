// Between UTF-16 and UTF-8. A chunk is coded as if every character took the most room, and then compressed,
// which AVX2 can do only for ASCII. What is left, such as a chunk with a surrogate pair, goes one character
// at a time.
#include "intrinsics/bulk/simd.h"

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {
namespace {

constexpr uint32_t kHighSurrogate = 0xd800;
constexpr uint32_t kLowSurrogate = 0xdc00;
constexpr uint32_t kSupplementary = 0x10000;

FATHOM_INLINE auto IsSurrogate(auto chars) { return (chars >> 11) == (kHighSurrogate >> 11); }

// Writes a sequence of `kLength` bytes. Its first has that many leading ones.
template <int kLength>
FATHOM_INLINE void WriteSequence(uint32_t point, uint8_t*& bytes) {
  FATHOM_UNROLL
  for (int i = kLength - 1; i > 0; --i, point >>= 6) bytes[i] = 0x80 | (point & 0x3f);
  bytes[0] = (kLength == 1 ? 0 : 0xff00 >> kLength) | point;
  bytes += kLength;
}

// Yields 0, which needs no long sequence, if it is malformed.
template <int kLength>
FATHOM_INLINE uint32_t ReadSequence(const uint8_t*& bytes, const uint8_t* end) {
  if (end - bytes < kLength) return 0;
  uint32_t point = bytes[0] ^ static_cast<uint8_t>(0xff00 >> kLength);
  uint32_t all = 0;
  FATHOM_UNROLL
  for (int i = 1; i < kLength; ++i) {
    all |= bytes[i] ^ 0x80U;
    point = point << 6 | (bytes[i] ^ 0x80U);
  }
  bytes += kLength;
  return all > 0x3f ? 0 : point;
}

// Each coder advances both pointers.
FATHOM_INLINE void EncodeOne(const uint16_t*& chars, uint8_t*& bytes) {
  const uint32_t c = *chars++;
  if (c < 0x80) return WriteSequence<1>(c, bytes);
  if (c < 0x800) return WriteSequence<2>(c, bytes);
  if (!IsSurrogate(c)) return WriteSequence<3>(c, bytes);
  WriteSequence<4>(kSupplementary + ((c - kHighSurrogate) << 10) + (*chars++ - kLowSurrogate), bytes);
}

template <typename Char>
FATHOM_INLINE bool DecodeOne(const uint8_t*& bytes, const uint8_t* end, Char*& chars, size_t room) {
  if (room == 0) return false;
  uint32_t point = *bytes;
  if (point < 0x80) {
    ++bytes;
  } else if (point < 0xe0) {
    if (point < 0xc0 || (point = ReadSequence<2>(bytes, end)) < 0x80) return false;
  } else if (point < 0xf0) {
    point = ReadSequence<3>(bytes, end);
    if (point < 0x800 || IsSurrogate(point)) return false;
  } else {
    point = ReadSequence<4>(bytes, end);
    if (point < kSupplementary || point > 0x10ffff || room == 1) return false;
    *chars++ = kHighSurrogate + ((point - kSupplementary) >> 10);
    point = kLowSurrogate + (point & 0x3ff);
  }
  *chars++ = point;
  return true;
}

#ifdef __AVX512F__

FATHOM_INLINE bool EncodeMixed(Vector<uint32_t> c, size_t count, uint8_t*& bytes) {
  if (LaneBits(IsSurrogate(c)) != 0) return false;
  const auto two = 0x80c0 | c >> 6 | (c & 0x3f) << 8;
  const auto three = 0x8080e0 | c >> 12 | (c << 2 & 0x3f00) | (c & 0x3f) << 16;
  const Bytes spread = As<uint8_t>(c < 0x80 ? c : c < 0x800 ? two : three);
  const uint64_t kept = (LaneBits(spread != 0) | 0x1111111111111111) & LowBits(4 * count);
  StoreFirst(bytes, CountBits(kept), _mm512_maskz_compress_epi8(kept, Raw(spread)));
  bytes += CountBits(kept);
  return true;
}

// Decodes the sequences that start in the next chunk. The last may reach two bytes beyond it.
template <typename Char>
FATHOM_INLINE bool DecodeMixed(const uint8_t*& bytes, size_t left, Char*& chars, size_t room) {
  const Bytes window = LoadFirst<Bytes>(bytes, Lesser(left, kWidth));
  const auto at = [&](uint16_t distance) FATHOM_INLINE_LAMBDA {
    return As<uint16_t>(_mm512_permutexvar_epi8(Raw(Iota<uint16_t>() + distance), Raw(window))) & 0xff;
  };
  const auto lead = at(0);
  const auto two = (lead & 0x1f) << 6 | (at(1) & 0x3f);
  const auto three = two << 6 | (at(2) & 0x3f);
  const auto is_overlong_or_reserved =
      lead >= 0xe0 ? (lead >= 0xf0) | (three < 0x800) | IsSurrogate(three) : (lead >> 1) == (0xc0 >> 1);
  const uint64_t chunk = LowBits(Lesser(left, kLanes<uint16_t>));
  const uint64_t continuations = LaneBits((window & 0xc0) == 0x80);
  const uint64_t expected = LaneBits(lead >= 0xc0) << 1 | LaneBits(lead >= 0xe0) << 2;
  if (LaneBits(is_overlong_or_reserved) != 0 || (continuations & (chunk | expected)) != expected) {
    return false;
  }
  const uint64_t starts = chunk & ~continuations;
  if (CountBits(starts) > room) return false;
  const auto decoded = lead < 0x80 ? lead : lead < 0xe0 ? two : three;
  Partial<uint16_t>{0, CountBits(starts)}.Store(
      chars, As<uint16_t>(_mm512_maskz_compress_epi16(starts, Raw(decoded))));
  chars += CountBits(starts);
  bytes += CountBits(chunk | expected);
  return true;
}

#else

bool EncodeMixed(Vector<uint32_t>, size_t, uint8_t*&) { return false; }
bool DecodeMixed(const uint8_t*&, size_t, auto*&, size_t) { return false; }

#endif

// Copies the next chunk if it is all ASCII.
template <typename From, typename To>
FATHOM_INLINE bool CopyAscii(const From*& from, size_t left, To*& to) {
  const auto copy = [&](auto chunk) FATHOM_INLINE_LAMBDA {
    const Vector<uint16_t> chars = chunk.Load(from);
    if (LaneBits(chars >= 0x80) != 0) return false;
    chunk.Store(to, chars);
    from += chunk.count;
    to += chunk.count;
    return true;
  };
  return left >= kLanes<uint16_t> ? copy(Whole<uint16_t>{0}) : copy(Partial<uint16_t>{0, left});
}

// Into bytes only if every char fits. Yields -1 if the text is malformed, or has more than `room` chars.
template <typename Char>
[[gnu::noinline]] int32_t Decode(const uint8_t* bytes, size_t count, Char* chars, size_t room) {
  const Char* first = chars;
  const Char* limit = chars + room;
  for (const uint8_t* end = bytes + count; bytes < end;) {
    if (chars != limit && CopyAscii(bytes, Lesser<size_t>(end - bytes, limit - chars), chars)) continue;
    if (DecodeMixed(bytes, end - bytes, chars, limit - chars)) continue;
    for (const uint8_t* chunk_end = bytes + Lesser<size_t>(end - bytes, kLanes<uint16_t>);
         bytes < chunk_end;) {
      if (!DecodeOne(bytes, end, chars, limit - chars)) return -1;
    }
  }
  return static_cast<int32_t>(chars - first);
}

}  // namespace

int32_t MeasureUtf8(const uint16_t* chars, uint32_t count) {
  size_t size = count;
  uint64_t awaited = 0;
  uint64_t lone = 0;
  ForEachChunk<uint16_t>(count, [&](auto chunk) FATHOM_INLINE_LAMBDA {
    const Vector<uint16_t> c = chunk.Load(chars);
    const uint64_t surrogates = LaneBits(IsSurrogate(c));
    size += CountBits(LaneBits(c >= 0x80)) + CountBits(LaneBits(c >= 0x800) & ~surrogates);
    if ((surrogates | awaited) == 0) return;
    const uint64_t highs = LaneBits((c >> 10) == uint16_t{kHighSurrogate >> 10});
    awaited |= highs << 1;
    lone |= (awaited ^ surrogates ^ highs) & LowBits(kLanes<uint16_t>);
    awaited >>= kLanes<uint16_t>;
  });
  return (lone | awaited) == 0 ? static_cast<int32_t>(size) : -1;
}

void EncodeUtf8(const uint16_t* chars, uint32_t count, uint8_t* bytes) {
  for (const uint16_t* end = chars + count; chars < end;) {
    if (CopyAscii(chars, end - chars, bytes)) continue;
    const Partial<uint32_t> chunk = {0, Lesser<size_t>(end - chars, kLanes<uint32_t>)};
    const uint16_t* chunk_end = chars + chunk.count;
    if (EncodeMixed(chunk.Load(chars), chunk.count, bytes)) chars = chunk_end;
    while (chars < chunk_end) EncodeOne(chars, bytes);
  }
}

int32_t DecodeUtf8(const uint8_t* bytes, uint32_t count, uint16_t* chars) {
  return Decode(bytes, count, chars, count);
}

// Each byte that continues no sequence starts a char, or a pair of them. Latin-1 ends at the sequence c3 bf.
uint32_t MeasureDecoded(const uint8_t* bytes, uint32_t count) {
  size_t chars = count;
  uint64_t wide = 0;
  ForEachChunk<uint8_t>(count, [&](auto chunk) FATHOM_INLINE_LAMBDA {
    const Bytes b = chunk.Load(bytes);
    chars += CountBits(LaneBits(b >= 0xf0)) - CountBits(LaneBits((b & 0xc0) == 0x80));
    wide |= LaneBits(b > 0xc3);
  });
  return wide != 0 ? chars << 2 | 1 : chars << 1;
}

// Another thread may have changed the bytes since they were measured.
int32_t DecodeUtf8ToString(const uint8_t* bytes, uint32_t count, uint8_t* value, uint32_t measure) {
  const bool is_wide = (measure & 1) != 0;
  const auto length = static_cast<int32_t>(measure >> (is_wide ? 2 : 1));
  const int32_t decoded = is_wide ? Decode(bytes, count, reinterpret_cast<uint16_t*>(value), length)
                                  : Decode(bytes, count, value, length);
  return decoded == length ? length : -1;
}

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
