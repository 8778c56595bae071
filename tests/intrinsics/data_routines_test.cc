// The routines for memory, text, sorting, checksums and Base64, against plain references.
#include <bit>
#include <cstring>
#include <string>

#include "absl/strings/escaping.h"
#include "tests/intrinsics/routine_test.h"

namespace fathom::intrinsics::bulk {
namespace {

using Chars = std::vector<uint16_t>;

INSTANTIATE_TEST_SUITE_P(Avx, RoutineTest, ::testing::Values(2, 3));

TEST_P(RoutineTest, CopiesWithAnyOverlap) {
  for (const uint32_t n : Lengths()) {
    for (const uint32_t distance : {0U, 1U, 4U, 63U, 64U, 257U, n}) {
      for (const bool is_forward : {false, true}) {
        Bytes expected = Random<uint8_t>(n + distance);
        uint8_t* memory = first_.Place(expected, is_forward);
        const size_t from = is_forward ? distance : 0;
        bulk_.CopyBytes(memory + from, memory + distance - from, n);
        std::copy_n(Take(expected.data() + from, n).begin(), n, expected.data() + distance - from);
        ASSERT_EQ(Take(memory, expected.size()), expected) << n << ' ' << distance;
      }
    }
  }
}

TEST_P(RoutineTest, CopyingReferencesDirtiesExactlyTheirCards) {
  for (const uint32_t n : Lengths()) {
    const Bytes references = Random<uint8_t>(4 * n);
    uint8_t* to = second_.Place(Bytes(4 * n + 600));
    const uintptr_t address = reinterpret_cast<uintptr_t>(to);
    Bytes cards(64, 1);
    Bytes expected = cards;
    for (size_t i = 0; i < 4 * n; i += 4) expected[((address + i) >> 9) - (address >> 9) + 1] = 0;
    auto* table = reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(cards.data()) + 1 - (address >> 9));
    bulk_.CopyReferences(first_.Place(references), to, 4 * n, table, 9);
    ASSERT_EQ(Take(to, 4 * n), references);
    ASSERT_EQ(cards, expected) << n;
  }
}

TEST_P(RoutineTest, FillsOnlyItsRange) {
  for (const uint32_t n : Lengths()) {
    Chars expected(n + 2, 7);
    uint16_t* memory = first_.Place(expected);
    bulk_.Fill(reinterpret_cast<uint8_t*>(memory + 1), 2 * n, 0x1234123412341234);
    std::fill_n(expected.begin() + 1, n, 0x1234);
    ASSERT_EQ(Take(memory, n + 2), expected) << n;
  }
}

TEST_P(RoutineTest, FindsTheFirstHit) {
  for (const uint32_t n : Lengths()) {
    const Bytes text = Random<uint8_t>(n, 0x7f);
    for (const uint32_t at : {n, n - 1, n / 2, 0U, static_cast<uint32_t>(random_() % (n + 1))}) {
      Bytes marked = text;
      for (size_t i = at; i < n; i += 3) marked[i] = 0xe9;
      const int32_t expected = at < n ? static_cast<int32_t>(at) : -1;
      const uint8_t* bytes = first_.Place(marked);
      ASSERT_EQ(bulk_.FindByte(bytes, n, 0xe9), expected) << n;
      ASSERT_EQ(bulk_.HasNegatives(reinterpret_cast<const int8_t*>(bytes), n), at < n ? 1 : 0) << n;
      ASSERT_EQ(bulk_.Mismatch(bytes, second_.Place(text, n % 2 == 0), n), expected) << n;
      ASSERT_EQ(bulk_.AreEqual(bytes, second_.Place(text, n % 2 == 0), n), at < n ? 0 : 1) << n;
      ASSERT_EQ(bulk_.MismatchLatin1Utf16(bytes, second_.Place(Chars(text.begin(), text.end())), n), expected)
          << n;
      ASSERT_EQ(bulk_.FindChar(second_.Place(Chars(marked.begin(), marked.end())), n, 0xe9), expected) << n;
    }
    // The lanes past the end are zero, and must not count.
    ASSERT_EQ(bulk_.FindByte(first_.Place(Bytes(n, 1)), n, 0), -1);
  }
}

TEST_P(RoutineTest, FindsALoneDifferenceAnywhere) {
  for (const uint32_t n : {31, 32, 33, 64, 65, 127, 128, 129, 192, 193, 255, 256, 257, 300, 385, 513, 777}) {
    uint8_t* first = first_.Place(Bytes(n));
    const uint8_t* second = second_.Place(Bytes(n), false);
    for (uint32_t at = 0; at < n; first[at++] = 0) {
      first[at] = 0x80;
      ASSERT_EQ(bulk_.HasNegatives(reinterpret_cast<const int8_t*>(first), n), 1) << n << ' ' << at;
      ASSERT_EQ(bulk_.Mismatch(first, second, n), at) << n;
      ASSERT_EQ(bulk_.AreEqual(first, second, n), 0) << n << ' ' << at;
    }
  }
}

TEST_P(RoutineTest, SearchesForNeedles) {
  for (const uint32_t n : Lengths()) {
    const Bytes text = Random<uint8_t>(n, 0x81);
    for (const uint32_t m : {0U, 1U, 2U, 5U, 33U, 70U, n}) {
      const Bytes needle = m <= n && n % 3 != 0 ? Take(text.data() + n - m, m) : Random<uint8_t>(m, 0x81);
      const uint32_t from = n % 2 * (random_() % (n + 1));
      const auto hit = std::search(text.begin() + from, text.end(), needle.begin(), needle.end());
      const int32_t expected = hit == text.end() && m != 0 ? -1 : static_cast<int32_t>(hit - text.begin());
      ASSERT_EQ(bulk_.SearchLatin1(first_.Place(text), n, second_.Place(needle), m, from), expected)
          << n << ' ' << m;
      const uint16_t* wide = first_.Place(Chars(text.begin(), text.end()));
      ASSERT_EQ(bulk_.SearchUtf16ForLatin1(wide, n, second_.Place(needle), m, from), expected);
      ASSERT_EQ(bulk_.SearchUtf16(wide, n, second_.Place(Chars(needle.begin(), needle.end())), m, from),
                expected);
    }
  }
}

TEST_P(RoutineTest, InflatesAndNarrows) {
  for (const uint32_t n : Lengths()) {
    Bytes text = Random<uint8_t>(n);
    uint16_t* chars = second_.Place(Chars(n));
    bulk_.Inflate(first_.Place(text), chars, n);
    ASSERT_EQ(Take(chars, n), Chars(text.begin(), text.end()));
    for (const uint32_t stop : {n, static_cast<uint32_t>(random_() % (n + 1))}) {
      if (stop < n) chars[stop] = n % 2 == 0 ? 0x100 : 0x8000;
      std::fill(text.begin() + stop, text.end(), 9);
      uint8_t* bytes = first_.Place(Bytes(n, 9));
      ASSERT_EQ(bulk_.Narrow(chars, bytes, n, 0xff), stop);
      ASSERT_EQ(Take(bytes, n), text);
    }
  }
}

TEST_P(RoutineTest, ReplacesWhatLatin1Lacks) {
  for (const uint32_t n : Lengths()) {
    Chars chars = Random<uint16_t>(n, 0x81ff);
    Bytes expected;
    for (const uint16_t c : chars) expected.push_back(c > 0xff ? '?' : c);
    uint8_t* bytes = second_.Place(Bytes(n));
    ASSERT_EQ(bulk_.NarrowReplacing(first_.Place(chars), bytes, n), 0);
    ASSERT_EQ(Take(bytes, n), expected);
    if (n == 0) continue;
    chars[random_() % n] = 0xdbff;
    ASSERT_EQ(bulk_.NarrowReplacing(first_.Place(chars), bytes, n), 1);
  }
}

TEST_P(RoutineTest, HashesAsJavaDoes) {
  const auto check = [&]<typename T>(Routine<uint32_t(const T*, uint32_t, uint32_t)> hash) {
    for (const uint32_t n : Lengths()) {
      const std::vector<T> values = Random<T>(n);
      uint32_t expected = n % 2;
      for (const T value : values) expected = 31 * expected + value;
      ASSERT_EQ(hash(first_.Place(values), n, n % 2), expected) << hash.name << ' ' << n;
    }
  };
  check(bulk_.HashLatin1);
  check(bulk_.HashBytes);
  check(bulk_.HashChars);
  check(bulk_.HashShorts);
  check(bulk_.HashInts);
}

void AppendCodePoint(uint32_t point, Chars& chars, Bytes& bytes) {
  if (point >= 0x10000) chars.push_back(0xd7c0 + (point >> 10));
  chars.push_back(point >= 0x10000 ? 0xdc00 + (point & 0x3ff) : point);
  const int extra = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  bytes.push_back((extra == 0 ? 0 : 0xff80 >> extra) | point >> 6 * extra);
  for (int i = extra - 1; i >= 0; --i) bytes.push_back(0x80 | (point >> 6 * i & 0x3f));
}

TEST_P(RoutineTest, CodesUtf8) {
  constexpr uint32_t kEdges[] = {0, 0x7f, 0x80, 0x7ff, 0x800, 0xd7ff, 0xe000, 0xffff, 0x10000, 0x10ffff};
  for (const uint32_t n : Lengths()) {
    for (const uint32_t variety : {2, 3, 4, 8, 10}) {
      Chars chars;
      Bytes bytes;
      for (uint32_t i = 0; i < n; ++i) {
        AppendCodePoint(kEdges[random_() % variety] ^ (random_() & 0x45) * (i % 2), chars, bytes);
      }
      ASSERT_EQ(bulk_.MeasureUtf8(first_.Place(chars), chars.size()), static_cast<int32_t>(bytes.size()));
      uint8_t* encoded = second_.Place(Bytes(bytes.size()));
      bulk_.EncodeUtf8(first_.Place(chars), chars.size(), encoded);
      ASSERT_EQ(Take(encoded, bytes.size()), bytes) << n;
      uint16_t* decoded = first_.Place(Chars(chars.size()));
      ASSERT_EQ(bulk_.DecodeUtf8(encoded, bytes.size(), decoded), static_cast<int32_t>(chars.size()));
      ASSERT_EQ(Take(decoded, chars.size()), chars) << n;

      const int coder = std::ranges::any_of(chars, [](uint16_t c) { return c > 0xff; }) ? 1 : 0;
      Bytes expected(chars.begin(), chars.end());
      if (coder == 1) expected = Take(reinterpret_cast<const uint8_t*>(chars.data()), 2 * chars.size());
      const uint32_t measure = 2 * expected.size() + coder;
      ASSERT_EQ(bulk_.MeasureDecoded(encoded, bytes.size()), measure) << n;
      uint8_t* value = first_.Place(Bytes(expected.size()));
      ASSERT_EQ(bulk_.DecodeUtf8ToString(encoded, bytes.size(), value, measure),
                static_cast<int32_t>(chars.size()));
      ASSERT_EQ(Take(value, expected.size()), expected) << n;

      // As if another thread had changed the text since it was measured.
      for (const size_t length : {chars.size() / 2, chars.size() - 1, chars.size() + 1}) {
        if (length == chars.size() || length > chars.size() + 1) continue;
        const size_t size = length << coder;
        ASSERT_EQ(
            bulk_.DecodeUtf8ToString(encoded, bytes.size(), first_.Place(Bytes(size)), 2 * size + coder), -1)
            << n;
      }
    }
  }
}

TEST_P(RoutineTest, RefusesIllFormedText) {
  const Bytes malformed[] = {{0x80},
                             {0xc0, 0x80},
                             {0xc1, 0xbf},
                             {0xc2},
                             {0xc2, 0xc2, 0x80},
                             {0xe0, 0x9f, 0xbf},
                             {0xe1, 0x80},
                             {0xed, 0xa0, 0x80},
                             {0xf0, 0x8f, 0xbf, 0xbf},
                             {0xf4, 0x90, 0x80, 0x80},
                             {0xf1, 0x80, 0x80},
                             {0xff},
                             {0xc2, 0x80, 0x80}};
  for (size_t before = 0; before < 70; ++before) {
    for (const size_t after : {0, 1, 40}) {
      for (Bytes bytes : malformed) {
        bytes.insert(bytes.begin(), before, 'a');
        bytes.insert(bytes.end(), after, 'a');
        ASSERT_EQ(bulk_.DecodeUtf8(first_.Place(bytes), bytes.size(), second_.Place(Chars(bytes.size()))), -1)
            << before;
        const uint32_t measure = bulk_.MeasureDecoded(first_.Place(bytes), bytes.size());
        ASSERT_EQ(bulk_.DecodeUtf8ToString(first_.Place(bytes), bytes.size(),
                                           second_.Place(Bytes(measure / 2)), measure),
                  -1);
      }
      for (const uint16_t lone : {0xd800, 0xdfff}) {
        Chars chars(before + 1 + after, 'a');
        chars[before] = lone;
        ASSERT_EQ(bulk_.MeasureUtf8(first_.Place(chars), chars.size()), -1) << before;
      }
    }
  }
}

TEST_P(RoutineTest, Sorts) {
  const auto check = [&]<typename T, typename Key>(Routine<void(T*, uint32_t)> sort, Key, uint64_t mask) {
    for (const uint32_t n : Lengths()) {
      if (n % 7 > 1 && n > 140 && n <= 300) continue;
      std::vector<T> values = Random<T>(n, mask);
      if (mask == 3) {
        std::ranges::for_each(values, [](T& value) { value = std::numeric_limits<T>::max() - value; });
      }
      T* sorted = first_.Place(values, n % 2 == 0);
      sort(sorted, n);
      std::sort(values.begin(), values.end(),
                [](T a, T b) { return std::bit_cast<Key>(a) < std::bit_cast<Key>(b); });
      ASSERT_EQ(Take(sorted, n), values) << sort.name << ' ' << n;
    }
  };
  for (const uint64_t mask : {~uint64_t{0}, uint64_t{3}}) {
    check(bulk_.SortInts, int32_t{}, mask);
    check(bulk_.SortLongs, int64_t{}, mask);
  }
  // Without the exponent's highest bit there is no NaN.
  check(bulk_.SortFloats, float{}, ~(uint64_t{1} << 30));
  check(bulk_.SortDoubles, double{}, ~(uint64_t{1} << 62));
}

TEST_P(RoutineTest, ComputesChecksums) {
  if (!target_.Has(host::CpuFeature::kCarrylessMultiply)) GTEST_SKIP();
  const auto crc = [](uint32_t state, const Bytes& bytes, uint32_t polynomial) {
    for (const uint8_t byte : bytes) {
      state ^= byte;
      for (int bit = 0; bit < 8; ++bit) state = state >> 1 ^ ((state & 1) != 0 ? polynomial : 0);
    }
    return state;
  };
  std::vector<uint32_t> lengths = Lengths();
  lengths.push_back(300001);
  for (const uint32_t n : lengths) {
    const Bytes bytes = n > 300000 ? Bytes(n, 0xff) : Random<uint8_t>(n);
    const uint8_t* placed = first_.Place(bytes, n % 5 != 0);
    const auto state = static_cast<uint32_t>(random_());
    ASSERT_EQ(bulk_.Crc32(state, placed, n), ~crc(~state, bytes, 0xedb88320)) << n;
    ASSERT_EQ(bulk_.Crc32c(state, placed, n), crc(state, bytes, 0x82f63b78)) << n;
    uint32_t low = state % 65521;
    uint32_t high = 65520;
    const uint32_t adler = bulk_.Adler32(high << 16 | low, placed, n);
    for (const uint8_t byte : bytes) high = (high + (low = (low + byte) % 65521)) % 65521;
    ASSERT_EQ(adler, high << 16 | low) << n;
  }
}

TEST_P(RoutineTest, CodesBase64) {
  for (const uint32_t n : Lengths()) {
    for (const int is_url : {0, 1}) {
      const Bytes plain = Random<uint8_t>(n);
      const std::string input(plain.begin(), plain.end());
      // Abseil pads only the standard alphabet.
      const std::string text = is_url != 0 ? absl::WebSafeBase64Escape(input) : absl::Base64Escape(input);
      const auto size = static_cast<int32_t>(text.size());
      uint8_t* encoded = second_.Place(Bytes(size));
      ASSERT_EQ(bulk_.EncodeBase64(first_.Place(plain), n, encoded, size, is_url, 1 - is_url), size);
      ASSERT_EQ(std::string(encoded, encoded + size), text);
      uint8_t* decoded = first_.Place(Bytes(n));
      ASSERT_EQ(bulk_.DecodeBase64(encoded, size, decoded, n, is_url), static_cast<int32_t>(n));
      ASSERT_EQ(Take(decoded, n), plain);
      if (n == 0) continue;

      ASSERT_EQ(bulk_.EncodeBase64(decoded, n, encoded + 1, size - 1, is_url, 1 - is_url), -1);
      ASSERT_EQ(bulk_.DecodeBase64(encoded, size, decoded + 1, n - 1, is_url), -1);
      const size_t bad = random_() % n;
      encoded[bad] = n % 2 == 0 ? 0x80 | 'A' : "-+"[is_url];
      ASSERT_EQ(bulk_.DecodeBase64(encoded, size, decoded, n, is_url), -1);
      Bytes prefix = Take(plain.data(), bad / 4 * 3);
      decoded = first_.Place(Bytes(n));
      ASSERT_EQ(bulk_.DecodeBase64Groups(encoded, size, decoded, n, is_url),
                static_cast<int32_t>(prefix.size()));
      prefix.resize(n);
      ASSERT_EQ(Take(decoded, n), prefix);
    }
  }
}

}  // namespace
}  // namespace fathom::intrinsics::bulk
