// FNV-1a. Files hold its results, so it never changes.
#pragma once

#include <cstdint>
#include <span>

namespace fathom {

inline uint32_t Checksum(std::span<const uint8_t> bytes) {
  uint32_t hash = 0x811c9dc5;
  for (const uint8_t byte : bytes) hash = (hash ^ byte) * 0x01000193;
  return hash;
}

}  // namespace fathom
