// The routines for digests, ciphers and big integers, against known answers and plain references.
#include <bit>
#include <cstring>
#include <functional>
#include <string>

#include "absl/strings/escaping.h"
#include "tests/intrinsics/routine_test.h"

namespace fathom::intrinsics::bulk {
namespace {

using Words = std::vector<uint32_t>;
__extension__ using Uint128 = unsigned __int128;

std::string Hex(const Bytes& bytes) {
  return absl::BytesToHexString(std::string(bytes.begin(), bytes.end()));
}

// The first 16 bytes of the exclusive or of the digests of every prefix of one message. The expected values
// are from Python's hashlib.
std::string DigestOfPrefixes(const std::function<Bytes(const Bytes&)>& digest) {
  Bytes message;
  Bytes sum(16);
  for (size_t n = 0; n <= 300; message.push_back(n * n + 7), ++n) {
    const Bytes result = digest(message);
    for (size_t i = 0; i < sum.size(); ++i) sum[i] ^= result[i];
  }
  return Hex(sum);
}

TEST_P(RoutineTest, ComputesDigests) {
  const auto digest_of = [&](auto compress, auto absorb, auto finish, const auto& initial,
                             uint32_t block_size) {
    return DigestOfPrefixes([&](const Bytes& message) {
      auto state = initial;
      const uint32_t done = compress(state.data(), first_.Place(message), message.size(), block_size);
      const auto whole_blocks = state;
      // Again in two pieces, over the state that the last message left.
      uint8_t* block = second_.Place(Bytes(block_size, 0xaa));
      const size_t cut = random_() % (message.size() + 1);
      absorb(state.data(), block, -1, first_.Place(Take(message.data(), cut)), cut, initial.data());
      absorb(state.data(), block, cut, first_.Place(message) + cut, message.size() - cut, initial.data());
      EXPECT_EQ(state, whole_blocks);
      std::fill(block + (message.size() - done), block + block_size, 0xaa);
      const size_t size = state.size() * sizeof(state[0]);
      uint8_t* digest = first_.Place(Bytes(size));
      finish(state.data(), block, message.size(), digest, size);
      return Take(digest, size);
    });
  };
  const Words md5 = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  const std::vector<uint64_t> sha512 = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                                        0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                                        0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};
  EXPECT_EQ(digest_of(bulk_.CompressMd5, bulk_.AbsorbMd5, bulk_.FinishMd5, md5, 64),
            "e87c48a05e0e83ad47f66c8a9ee6bd19");
  EXPECT_EQ(digest_of(bulk_.CompressSha512, bulk_.AbsorbSha512, bulk_.FinishSha512, sha512, 128),
            "8fb2d23a6b826f5acc47b4324720aa57");
  EXPECT_EQ(DigestOfPrefixes([&](Bytes message) {
              constexpr uint32_t kRate = 136;
              message.push_back(6);
              message.resize((message.size() + kRate - 1) / kRate * kRate);
              message.back() |= 0x80;
              Bytes state(200);
              bulk_.CompressSha3(state.data(), first_.Place(message), message.size(), kRate);
              return state;
            }),
            "6eeb870ddb62252f94326ebd792eadab");
  if (!target_.Has(host::CpuFeature::kSha)) return;
  Words sha1 = md5;
  sha1.push_back(0xc3d2e1f0);
  Words sha256;
  for (const uint64_t word : sha512) sha256.push_back(word >> 32);
  EXPECT_EQ(digest_of(bulk_.CompressSha1, bulk_.AbsorbSha1, bulk_.FinishSha1, sha1, 64),
            "1787f151ad9d57d52189c35818dc9beb");
  EXPECT_EQ(digest_of(bulk_.CompressSha256, bulk_.AbsorbSha256, bulk_.FinishSha256, sha256, 64),
            "d860a10be346ee70d4d6d85604c4191e");
}

uint8_t FieldProduct(uint8_t a, uint8_t b) {
  uint8_t product = 0;
  for (; b != 0; b >>= 1, a = a << 1 ^ (a >> 7) * 0x1b) product ^= (b & 1) * a;
  return product;
}

uint32_t Substitute(uint32_t word) {
  uint32_t result = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    uint8_t inverse = 255;
    while (inverse != 0 && FieldProduct(inverse, word >> shift) != 1) --inverse;
    uint8_t byte = 0x63;
    for (int i = 0; i < 5; ++i) byte ^= std::rotl(inverse, i);
    result |= uint32_t{byte} << shift;
  }
  return result;
}

uint32_t InverseMix(uint32_t column) {
  uint32_t result = 0;
  constexpr uint8_t kFactors[] = {14, 11, 13, 9};
  for (int row = 0; row < 4; ++row) {
    for (int i = 0; i < 4; ++i) {
      result ^= uint32_t{FieldProduct(kFactors[i], std::rotl(column, 8 * (row + i + 1)))} << (24 - 8 * row);
    }
  }
  return result;
}

// The schedules of the key 00 01 02 and so on, as AESCrypt lays them out.
struct Schedules {
  explicit Schedules(size_t key_words) {
    for (uint32_t i = 0; i < key_words; ++i) encrypt.push_back(0x00010203 + i * 0x04040404);
    for (uint8_t constant = 1; encrypt.size() < 4 * (key_words + 7);) {
      uint32_t word = encrypt.back();
      if (encrypt.size() % key_words == 0) {
        word = Substitute(std::rotl(word, 8)) ^
               uint32_t { std::exchange(constant, FieldProduct(constant, 2)) } << 24;
      } else if (key_words == 8 && encrypt.size() % 8 == 4) {
        word = Substitute(word);
      }
      encrypt.push_back(word ^ encrypt[encrypt.size() - key_words]);
    }
    const size_t last = encrypt.size() - 4;
    decrypt = encrypt;
    for (size_t i = 4; i < encrypt.size(); ++i) {
      const uint32_t word = encrypt[last + 4 - i / 4 * 4 + i % 4];
      decrypt[i] = i < 8 ? word : InverseMix(word);
    }
  }

  CipherJob Job(size_t bytes, size_t used = 0, BlockMode mode = {}) const {
    return {static_cast<uint32_t>(bytes), static_cast<uint8_t>(encrypt.size()), static_cast<uint8_t>(used),
            mode, 0};
  }

  Words encrypt;
  Words decrypt;
};

// One block is checked against FIPS 197, appendix C, and the modes against one block at a time.
TEST_P(RoutineTest, RunsAesInEveryMode) {
  if (!target_.Has(host::CpuFeature::kAes)) GTEST_SKIP();
  for (const auto& [key_words, answer] : {std::pair{4, "69c4e0d86a7b0430d8cdb78070b4c55a"},
                                          {6, "dda97ca4864cdfe06eaf70a0ec0d7191"},
                                          {8, "8ea2b7ca516745bfeafc49904b496089"}}) {
    const Schedules keys(key_words);
    const auto encrypt = [&](Bytes block) {
      bulk_.EncryptCodeBook(block.data(), block.data(), keys.encrypt.data(), keys.Job(16));
      return block;
    };
    Bytes sample;
    for (int i = 0; i < 16; ++i) sample.push_back(0x11 * i);
    ASSERT_EQ(Hex(encrypt(sample)), answer);

    for (size_t size = 0; size <= 16 * 70; size += 16) {
      const Bytes plain = Random<uint8_t>(size);
      Bytes code_book;
      Bytes chained = sample;
      for (size_t i = 0; i < size; i += 16) {
        Bytes block = Take(&plain[i], 16);
        std::ranges::copy(encrypt(block), std::back_inserter(code_book));
        for (size_t j = 0; j < 16; ++j) block[j] ^= chained[i + j];
        std::ranges::copy(encrypt(block), std::back_inserter(chained));
      }
      uint8_t* data = first_.Place(plain);
      bulk_.EncryptCodeBook(data, data, keys.encrypt.data(), keys.Job(size));
      ASSERT_EQ(Take(data, size), code_book);
      bulk_.DecryptCodeBook(data, data, keys.decrypt.data(), keys.Job(size));
      ASSERT_EQ(Take(data, size), plain);
      Bytes previous = sample;
      bulk_.EncryptChained(data, data, keys.encrypt.data(), keys.Job(size), previous.data());
      ASSERT_EQ(Take(data, size), Take(chained.data() + 16, size));
      Bytes previous_read = sample;
      bulk_.DecryptChained(data, data, keys.decrypt.data(), keys.Job(size), previous_read.data());
      ASSERT_EQ(Take(data, size), plain);
      ASSERT_EQ(previous, Take(&chained[size], 16));
      ASSERT_EQ(previous_read, previous);

      const auto in_pieces = [&](BlockMode mode, const Words& schedule, const Bytes& in) {
        uint8_t* out = second_.Place(Bytes(size));
        Bytes last = sample;
        Bytes buffer(16, 0xaa);
        for (size_t done = 0, piece = 0; done < size; done += piece) {
          piece = std::min<size_t>(size - done, random_() % (random_() % 2 == 0 ? 20 : 300));
          bulk_.CryptBuffered(first_.Place(Take(&in[done], piece)), out + done / 16 * 16, schedule.data(),
                              keys.Job(piece, done % 16, mode), last.data(), buffer.data());
        }
        return Take(out, size);
      };
      chained.erase(chained.begin(), chained.begin() + 16);
      ASSERT_EQ(in_pieces(BlockMode::kEncryptCodeBook, keys.encrypt, plain), code_book);
      ASSERT_EQ(in_pieces(BlockMode::kDecryptCodeBook, keys.decrypt, code_book), plain);
      ASSERT_EQ(in_pieces(BlockMode::kEncryptChained, keys.encrypt, plain), chained);
      ASSERT_EQ(in_pieces(BlockMode::kDecryptChained, keys.decrypt, chained), plain);
    }

    // One stream in pieces, whose counter often carries out of its low half.
    Bytes counter(16, 0xff);
    Bytes pad(16);
    uint32_t used = 16;
    for (const uint32_t n : Lengths()) {
      if (n % 2 == 0) {
        std::fill(counter.begin() + 6, counter.end(), 0xff), counter[15] -= random_() % (n / 16 + 2);
      }
      Bytes expected = Random<uint8_t>(n);
      const uint8_t* in = first_.Place(expected);
      uint8_t* out = second_.Place(Bytes(n));
      Bytes new_counter = counter;
      Bytes new_pad = pad;
      const uint32_t new_used = bulk_.CryptCounter(in, out, keys.encrypt.data(), keys.Job(n, used),
                                                   new_counter.data(), new_pad.data());
      for (uint8_t& byte : expected) {
        if (used == 16) {
          pad = encrypt(counter);
          for (int i = 15; i >= 0 && ++counter[i] == 0;) --i;
          used = 0;
        }
        byte ^= pad[used++];
      }
      ASSERT_EQ(Take(out, n), expected) << n;
      ASSERT_EQ(std::tie(new_used, new_counter, new_pad), std::tie(used, counter, pad)) << n;
    }
  }
}

// A bit at a time, as NIST SP 800-38D defines it.
std::vector<uint64_t> PlainGhash(Bytes data, const GaloisHash& start) {
  data.resize((data.size() + 15) / 16 * 16);
  Uint128 hash = Uint128{start.state[0]} << 64 | start.state[1];
  for (size_t i = 0; i < data.size(); i += 16) {
    for (size_t j = 0; j < 16; ++j) hash ^= Uint128{data[i + j]} << (120 - 8 * j);
    Uint128 product = 0;
    for (Uint128 power = Uint128{start.subkey[0]} << 64 | start.subkey[1]; hash != 0; hash <<= 1) {
      product ^= (hash >> 127) * power;
      power = power >> 1 ^ (power & 1) * (Uint128{0xe1} << 120);
    }
    hash = product;
  }
  return {static_cast<uint64_t>(hash >> 64), static_cast<uint64_t>(hash)};
}

TEST_P(RoutineTest, RunsGaloisCounterMode) {
  if (!target_.Has(host::CpuFeature::kAes) || !target_.Has(host::CpuFeature::kCarrylessMultiply)) {
    GTEST_SKIP();
  }
  const Schedules schedules[] = {Schedules(4), Schedules(6), Schedules(8)};
  for (const uint32_t n : Lengths()) {
    const Schedules& keys = schedules[n % 3];
    const Bytes plain = Random<uint8_t>(n);
    // The last word often wraps, and must not carry.
    Bytes start = Random<uint8_t>(12);
    start.insert(start.end(), {0xff, 0xff, 0xff, static_cast<uint8_t>(~(random_() % (n / 8 + 1)))});
    Bytes end = start;
    Bytes expected = plain;
    for (size_t i = 0; i < n; i += 16) {
      uint8_t pad[16];
      bulk_.EncryptCodeBook(end.data(), pad, keys.encrypt.data(), keys.Job(16));
      for (size_t j = 0; j < 16 && i + j < n; ++j) expected[i + j] ^= pad[j];
      for (int j = 15; i + 16 <= n && j >= 12 && ++end[j] == 0;) --j;
    }
    const GaloisHash initial = {{random_(), random_()}, {random_(), random_()}};
    const std::vector<uint64_t> expected_hash = PlainGhash(expected, initial);

    Bytes counter = start;
    GaloisHash hash = initial;
    uint8_t* data = second_.Place(Bytes(n));
    bulk_.SealGalois(first_.Place(plain), data, keys.encrypt.data(), keys.Job(n), counter.data(), &hash);
    ASSERT_EQ(Take(data, n), expected) << n;
    ASSERT_EQ(counter, end) << n;
    ASSERT_EQ(Take(hash.state, 2), expected_hash) << n;

    hash = initial;
    bulk_.Ghash(data, n, hash.state, hash.subkey);
    ASSERT_EQ(Take(hash.state, 2), expected_hash) << n;
    bulk_.CryptGalois(data, data, keys.encrypt.data(), keys.Job(n), start.data());
    ASSERT_EQ(Take(data, n), plain) << n;
    ASSERT_EQ(start, end) << n;
  }
}

// sum += in * factor, where `in` ends at `end` in the sum.
void AddProduct(Words& sum, size_t end, const Words& in, uint64_t factor) {
  uint64_t carry = 0;
  for (size_t i = 1; i <= end && (i <= in.size() || carry != 0); ++i, carry >>= 32) {
    carry += sum[end - i] + (i <= in.size() ? in[in.size() - i] * factor : 0);
    sum[end - i] = carry;
  }
}

Words Product(const Words& x, const Words& y) {
  Words product(x.size() + y.size());
  for (size_t i = 0; i < y.size(); ++i) AddProduct(product, x.size() + i + 1, x, y[i]);
  return product;
}

TEST_P(RoutineTest, MultipliesMagnitudes) {
  for (const size_t n : {1, 2, 3, 4, 5, 8, 13, 17, 18, 26, 27, 50, 79, 128, 700}) {
    for (size_t m = 1; m < 90; m += m < 30 ? 1 : 7) {
      const Words x = m % 3 == 0 ? Words(n, ~0U) : Random<uint32_t>(n);
      const Words y = m % 3 == 0 ? Words(m, ~0U) : Random<uint32_t>(m);
      Words product(n + m, 1);
      bulk_.MultiplyMagnitudes(first_.Place(x, m % 2 == 0), n, second_.Place(y, m % 2 != 0), m,
                               product.data());
      ASSERT_EQ(product, Product(x, y)) << n << ' ' << m;
    }
  }
}

TEST_P(RoutineTest, MultipliesInMontgomeryForm) {
  for (size_t n = 2; n <= 140; n += 2) {
    Words modulus = n % 6 == 0 ? Words(n, ~0U) : Random<uint32_t>(n);
    modulus.front() |= 2;
    modulus.back() |= 1;
    Words a = n % 6 == 0 ? modulus : Random<uint32_t>(n);
    a.front() = modulus.front() - 1;
    Words b = n % 4 == 0 ? a : Random<uint32_t>(n);
    b.front() = a.front();
    const uint64_t low = uint64_t{modulus[n - 2]} << 32 | modulus[n - 1];
    uint64_t inverse = 1;
    for (int i = 0; i < 6; ++i) inverse *= 2 - low * inverse;

    Words sum = Product(a, b);
    sum.insert(sum.begin(), 0);
    for (size_t end = sum.size(); end > n + 1; --end) {
      AddProduct(sum, end, modulus, static_cast<uint32_t>(sum[end - 1] * -inverse));
    }
    Words expected = Take(&sum[1], n);
    if (sum[0] != 0 || expected >= modulus) {
      Words negated;
      for (const uint32_t word : modulus) negated.push_back(~word);
      ++negated.back();
      AddProduct(expected, n, negated, 1);
    }
    uint32_t* in_place = first_.Place(a);
    bulk_.MultiplyMontgomery(in_place, b.data(), second_.Place(modulus, false), n, -inverse, in_place);
    ASSERT_EQ(Take(in_place, n), expected) << n;
  }
}

TEST_P(RoutineTest, AddsProductsAndShifts) {
  for (const uint32_t n : Lengths()) {
    const Words in = Random<uint32_t>(n);
    Words expected = Random<uint32_t>(n + 1);
    expected[0] = 0;
    uint32_t* sum = first_.Place(expected);
    sum[0] = bulk_.MultiplyAdd(sum + 1, second_.Place(in), n, ~n);
    AddProduct(expected, n + 1, in, ~n);
    ASSERT_EQ(Take(sum, n + 1), expected);

    const uint32_t distance = n % 31 + 1;
    Words shifted;
    for (size_t i = 0; i < n; ++i) {
      shifted.push_back(expected[i] << distance | expected[i + 1] >> (32 - distance));
    }
    for (const int start : {0, 1}) {
      uint32_t* words = first_.Place(expected);
      bulk_.ShiftWords(words + start, words, n, distance);
      ASSERT_EQ(Take(words + start, n), shifted);
    }
  }
}

}  // namespace
}  // namespace fathom::intrinsics::bulk
