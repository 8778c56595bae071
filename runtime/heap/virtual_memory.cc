#include "runtime/heap/virtual_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "compiler/support/thread_clock.h"
#include "runtime/flags.h"

namespace fathom::vm {
namespace {

char* Map(uintptr_t address, size_t bytes, int extra_flags) {
  void* start = mmap(reinterpret_cast<void*>(address), bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | extra_flags, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<char*>(start);
}

size_t LimitIn(const char* path) {
  size_t limit = SIZE_MAX;
  if (FILE* file = std::fopen(path, "re")) {
    if (std::fscanf(file, "%zu", &limit) != 1) limit = SIZE_MAX;
    std::fclose(file);
  }
  return limit;
}

}  // namespace

char* Reserve(size_t bytes) { return Map(0, bytes, 0); }

char* ReserveBetween(uintptr_t low, uintptr_t high, size_t bytes) {
  constexpr size_t kStep = 128 * kMegabyte;
  for (uintptr_t address = low; address + bytes <= high; address += kStep) {
    char* start = Map(address, bytes, MAP_FIXED_NOREPLACE);
    if (reinterpret_cast<uintptr_t>(start) == address) return start;
    // An old kernel takes the address as a mere hint.
    if (start != nullptr) Unreserve(start, bytes);
  }
  return nullptr;
}

void Unreserve(void* start, size_t bytes) { munmap(start, bytes); }

void Release(void* start, size_t bytes) { madvise(start, bytes, MADV_DONTNEED); }

void PreferHugePages(void* start, size_t bytes) {
  if (flags.use_huge_pages) madvise(start, bytes, MADV_HUGEPAGE);
}

void Touch(char* start, size_t bytes) {
  for (size_t offset = 0; offset < bytes; offset += kPageSize) {
    *static_cast<volatile char*>(start + offset) = 0;
  }
}

void PageSupply::Provide(char* start, char* end) {
  constexpr int64_t kSlowFaultNanoseconds = 2'000'000;
  constexpr size_t kSmallPageSpell = 64 * kMegabyte;
  if (!flags.use_huge_pages) return;
  while (start < end) {
    if (small_bytes_left_ == 0) {
      const int64_t before = ThreadNanoseconds();
      Touch(std::exchange(start, start + kHugePageSize), kPageSize);
      if (ThreadNanoseconds() - before > kSlowFaultNanoseconds) small_bytes_left_ = kSmallPageSpell;
      continue;
    }
    const size_t bytes = std::min(small_bytes_left_, static_cast<size_t>(end - start));
    madvise(start, bytes, MADV_NOHUGEPAGE);
    if (madvise(start, bytes, MADV_POPULATE_WRITE) != 0) Touch(start, bytes);
    madvise(start, bytes, MADV_HUGEPAGE);
    small_bytes_left_ -= bytes;
    start += bytes;
  }
}

size_t PhysicalMemory() {
  return std::min({static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * kPageSize,
                   LimitIn("/sys/fs/cgroup/memory.max"),
                   LimitIn("/sys/fs/cgroup/memory/memory.limit_in_bytes")});
}

}  // namespace fathom::vm
