// Address space from the kernel. It reads as zero, and takes memory only once it is touched.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fathom::vm {

inline constexpr size_t kKilobyte = size_t{1} << 10;
inline constexpr size_t kMegabyte = size_t{1} << 20;
inline constexpr size_t kGigabyte = size_t{1} << 30;
inline constexpr size_t kPageSize = 4 * kKilobyte;
inline constexpr size_t kHugePageSize = 2 * kMegabyte;

// `unit` is a power of two.
constexpr size_t AlignDown(size_t value, size_t unit) { return value & ~(unit - 1); }
constexpr size_t AlignUp(size_t value, size_t unit) { return AlignDown(value + unit - 1, unit); }
inline char* AlignUp(char* address, size_t unit) {
  return reinterpret_cast<char*>(AlignUp(reinterpret_cast<uintptr_t>(address), unit));
}

// Null if there is no room.
char* Reserve(size_t bytes);
// The same, somewhere between the addresses `low` and `high`.
char* ReserveBetween(uintptr_t low, uintptr_t high, size_t bytes);
void Unreserve(void* start, size_t bytes);

// Gives the memory of whole pages back. They read as zero again.
void Release(void* start, size_t bytes);
// If the flags allow them.
void PreferHugePages(void* start, size_t bytes);
void Touch(char* start, size_t bytes);

// Takes memory for ranges that prefer huge pages, just before they are needed. A hypervisor may reclaim its
// guest's free huge pages, which then take several times longer to fault in than small ones. So this times
// them, and after a slow one takes small pages for a while. The kernel merges those later.
class PageSupply {
 public:
  // Whole huge pages, which hold nothing yet.
  void Provide(char* start, char* end);

 private:
  size_t small_bytes_left_ = 0;
};

// Of the machine, or of the process's control group if that has less.
size_t PhysicalMemory();

}  // namespace fathom::vm
