// Hands out parts of a range of addresses by best fit, and joins neighbours that are freed. It never touches
// the memory, and is not thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace fathom::code {

class RangeAllocator {
 public:
  RangeAllocator(uintptr_t start, size_t size) : top_(start), end_(start + size) {}

  std::optional<uintptr_t> Allocate(size_t size);
  void Free(uintptr_t start, size_t size);

  size_t used() const { return used_; }

 private:
  using Holes = std::map<uintptr_t, size_t>;

  void AddHole(uintptr_t start, size_t size);
  void RemoveHole(Holes::iterator hole);

  // Everything from here on is free, and no hole touches it.
  uintptr_t top_;
  const uintptr_t end_;
  size_t used_ = 0;
  Holes holes_;
  std::set<std::pair<size_t, uintptr_t>> holes_by_size_;
};

}  // namespace fathom::code
