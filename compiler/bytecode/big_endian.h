// The integers of a class file: big-endian and unaligned.
#pragma once

#include <cstdint>
#include <span>

namespace fathom::bytecode {

using Bytes = std::span<const uint8_t>;

constexpr uint16_t ReadU2(const uint8_t* at) { return static_cast<uint16_t>(at[0] << 8 | at[1]); }
constexpr uint32_t ReadU4(const uint8_t* at) { return uint32_t{ReadU2(at)} << 16 | ReadU2(at + 2); }
constexpr int16_t ReadS2(const uint8_t* at) { return static_cast<int16_t>(ReadU2(at)); }
constexpr int32_t ReadS4(const uint8_t* at) { return static_cast<int32_t>(ReadU4(at)); }

// Structs of these overlay a class file's tables, so that none is copied.
class U2 {
 public:
  constexpr U2(uint16_t value = 0) : bytes_{static_cast<uint8_t>(value >> 8), static_cast<uint8_t>(value)} {}
  constexpr operator uint16_t() const { return ReadU2(bytes_); }

 private:
  uint8_t bytes_[2];
};

}  // namespace fathom::bytecode
