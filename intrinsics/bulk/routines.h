// The C++ functions that compiled code calls for long inputs. routines.inc lists them.
//
// Each is written once, over simd.h, and compiled twice: for AVX2, and for AVX-512 with the byte permutations
// and vector cryptography of Ice Lake and Zen 4. A routine that needs AES, CLMUL or SHA says so in its
// intrinsic's row.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "compiler/host/target.h"

namespace fathom::intrinsics::bulk {

// The parts of host::Layout that a subtype check and a card mark need, in one register.
struct HeapShape {
  uint16_t class_supertypes;
  uint16_t class_supertypes_mask;
  uint16_t class_supertype_hash;
  uint8_t reference_shift;
  uint8_t card_shift;
};

enum class BlockMode : uint8_t { kEncryptCodeBook, kDecryptCodeBook, kEncryptChained, kDecryptChained };

// The sizes that a cipher needs, in one register.
struct CipherJob {
  uint32_t bytes;
  uint8_t key_words;
  // In counter mode, how much of the last pad is used. For CryptBuffered, how much of the buffer is.
  uint8_t used;
  // For CryptBuffered.
  BlockMode mode;
  uint8_t unused;
};

// What GHASH works on, as the JDK keeps it: each is the high half, then the low one.
struct GaloisHash {
  uint64_t subkey[2];
  uint64_t state[2];
};

template <typename Signature>
struct Routine {
  const char* name;
  Signature* function;

  auto operator()(auto... arguments) const { return function(arguments...); }
};

// NOLINTBEGIN(bugprone-macro-parentheses)
struct Routines {
#define FATHOM_ROUTINE(name, result, parameters) Routine<result parameters> name;
#include "intrinsics/bulk/routines.inc"  // NOLINT(readability-duplicate-include)
#undef FATHOM_ROUTINE
};

#define FATHOM_ROUTINE(name, result, parameters) result name parameters;
namespace avx2 {
#include "intrinsics/bulk/routines.inc"  // NOLINT(readability-duplicate-include)
}  // namespace avx2
namespace avx512 {
#include "intrinsics/bulk/routines.inc"  // NOLINT(readability-duplicate-include)
}  // namespace avx512
#undef FATHOM_ROUTINE
// NOLINTEND(bugprone-macro-parentheses)

const Routines& RoutinesFor(host::Target target);

// 31^64 down to 31^0, then a vector of zeros: the weights of any short run are one load.
inline constexpr int kHighestPowerOf31 = 64;
inline constexpr auto kPowersOf31 = [] {
  std::array<uint32_t, kHighestPowerOf31 + 1 + 16> powers = {};
  uint32_t power = 1;
  for (int i = kHighestPowerOf31; i >= 0; --i, power *= 31) powers[i] = power;
  return powers;
}();

// The polynomials' coefficients below x^32, with x^0 in the highest bit.
inline constexpr uint32_t kCrc32Polynomial = 0xedb88320;
inline constexpr uint32_t kCrc32cPolynomial = 0x82f63b78;

constexpr uint32_t TimesX(uint32_t value, uint32_t polynomial) {
  return value >> 1 ^ (value % 2 * polynomial);
}

inline constexpr auto kCrc32OfBytes = [] {
  std::array<uint32_t, 256> table = {};
  for (uint32_t byte = 0; byte < table.size(); ++byte) {
    table[byte] = byte;
    for (int bit = 0; bit < 8; ++bit) table[byte] = TimesX(table[byte], kCrc32Polynomial);
  }
  return table;
}();

}  // namespace fathom::intrinsics::bulk
