// The round constants of the digests, derived as their standards define them.
#pragma once

#include <array>
#include <cstdint>

namespace fathom::intrinsics::bulk {
namespace internal {

// Just enough arithmetic for the cube of a 67-bit number, in 32-bit digits from the least significant.
using Number = std::array<uint64_t, 7>;

constexpr Number Times(const Number& a, const Number& b) {
  Number product = {};
  for (size_t i = 0; i < 3; ++i) {
    uint64_t carry = 0;
    for (size_t j = 0; i + j < product.size(); ++j, carry >>= 32) {
      carry += product[i + j] + a[i] * b[j];
      product[i + j] = carry & 0xffffffff;
    }
  }
  return product;
}

// The first 64 bits after the point. Floating point gets close, and exact cubes settle the rest.
constexpr uint64_t CubeRootFraction(uint64_t value) {
  long double root = 4;
  for (int i = 0; i < 10; ++i) root = (2 * root + value / (root * root)) / 3;
  const auto whole = static_cast<uint64_t>(root);
  const auto is_too_large = [&](uint64_t fraction) {
    const Number number = {fraction & 0xffffffff, fraction >> 32, whole};
    return Times(number, Times(number, number))[6] >= value;
  };
  uint64_t fraction = static_cast<uint64_t>((root - whole) * 0x1p64L) - 32;
  for (uint64_t step = 32; step > 0; step /= 2) fraction += is_too_large(fraction + step) ? 0 : step;
  return fraction;
}

constexpr uint64_t NextPrime(uint64_t value) {
  for (uint64_t divisor = 2, candidate = value + 1;; ++divisor) {
    if (divisor * divisor > candidate) return candidate;
    if (candidate % divisor == 0) ++candidate, divisor = 1;
  }
}

}  // namespace internal

// FIPS 180-4: from the cube roots of the first primes.
alignas(64) inline constexpr auto kSha512Constants = [] {
  std::array<uint64_t, 80> constants = {};
  uint64_t prime = 1;
  for (uint64_t& constant : constants) {
    constant = internal::CubeRootFraction(prime = internal::NextPrime(prime));
  }
  return constants;
}();

alignas(64) inline constexpr auto kSha256Constants = [] {
  std::array<uint32_t, 64> constants = {};
  for (size_t i = 0; i < constants.size(); ++i) constants[i] = kSha512Constants[i] >> 32;
  return constants;
}();

// RFC 1321: 2^32 |sin(i + 1)|, by rotating a point one radian at a time.
inline constexpr auto kMd5Constants = [] {
  double step[2] = {};
  double term = 1;
  for (int n = 0; n < 24; term /= ++n) step[n % 2] += n % 4 < 2 ? term : -term;
  std::array<uint32_t, 64> constants = {};
  double cosine = step[0];
  double sine = step[1];
  for (uint32_t& constant : constants) {
    constant = static_cast<uint32_t>((sine < 0 ? -sine : sine) * 0x1p32);
    const double next_sine = sine * step[0] + cosine * step[1];
    cosine = cosine * step[0] - sine * step[1];
    sine = next_sine;
  }
  return constants;
}();

// FIPS 202: from a linear feedback shift register.
inline constexpr auto kKeccakConstants = [] {
  std::array<uint64_t, 24> constants = {};
  unsigned state = 1;
  for (uint64_t& constant : constants) {
    for (int j = 0; j < 7; ++j, state = state << 1 ^ (state >> 7) * 0x171) {
      constant |= uint64_t{state & 1} << ((1 << j) - 1);
    }
  }
  return constants;
}();

// How far Keccak rotates the lane at x + 5y.
inline constexpr auto kKeccakRotations = [] {
  std::array<int, 25> rotations = {};
  for (int t = 0, x = 1, y = 0; t < 24; ++t) {
    rotations[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
    const int next_y = (2 * x + 3 * y) % 5;
    x = y;
    y = next_y;
  }
  return rotations;
}();

}  // namespace fathom::intrinsics::bulk
