#include "runtime/code/range_allocator.h"

#include <iterator>

namespace fathom::code {

std::optional<uintptr_t> RangeAllocator::Allocate(size_t size) {
  if (const auto fit = holes_by_size_.lower_bound({size, 0}); fit != holes_by_size_.end()) {
    const auto [hole_size, start] = *fit;
    RemoveHole(holes_.find(start));
    if (hole_size > size) AddHole(start + size, hole_size - size);
    used_ += size;
    return start;
  }
  if (size > end_ - top_) return std::nullopt;
  used_ += size;
  return std::exchange(top_, top_ + size);
}

void RangeAllocator::Free(uintptr_t start, size_t size) {
  used_ -= size;
  if (const auto after = holes_.find(start + size); after != holes_.end()) {
    size += after->second;
    RemoveHole(after);
  }
  if (const auto after = holes_.lower_bound(start); after != holes_.begin()) {
    if (const auto before = std::prev(after); before->first + before->second == start) {
      start = before->first;
      size += before->second;
      RemoveHole(before);
    }
  }
  if (start + size == top_) {
    top_ = start;
  } else {
    AddHole(start, size);
  }
}

void RangeAllocator::AddHole(uintptr_t start, size_t size) {
  holes_.emplace(start, size);
  holes_by_size_.emplace(size, start);
}

void RangeAllocator::RemoveHole(Holes::iterator hole) {
  holes_by_size_.erase({hole->second, hole->first});
  holes_.erase(hole);
}

}  // namespace fathom::code
