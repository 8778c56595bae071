// Executable memory. It is mapped twice, once to run and once to write, so that no mapping allows both and
// installing code takes no system call. A forked child inherits only the executable mapping.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

#include "absl/status/statusor.h"
#include "runtime/code/range_allocator.h"

namespace fathom::code {

// Thread-safe.
class CodeMemory {
 public:
  static constexpr size_t kAlignment = 64;

  // Only what is used takes memory.
  static absl::StatusOr<std::unique_ptr<CodeMemory>> Create(size_t capacity);

  CodeMemory(const CodeMemory&) = delete;
  CodeMemory& operator=(const CodeMemory&) = delete;
  ~CodeMemory();

  // A debugger can write its breakpoints only where the program itself could write. So this gives up the
  // rule, unless the system insists on it.
  void AllowBreakpoints();

  // A block at its executable address, with its size rounded up. Empty if there is no room.
  std::span<const uint8_t> Allocate(size_t bytes);
  // The same, holding a copy of position-independent code.
  std::span<const uint8_t> Add(std::span<const uint8_t> bytes);
  void Free(std::span<const uint8_t> block);

  // Where to write what is to appear at an executable address.
  uint8_t* Writable(const uint8_t* executable) const { return writable_ + (executable - executable_); }
  const uint8_t* Executable(const uint8_t* writable) const { return executable_ + (writable - writable_); }
  // Changes a cell of an installed block.
  void Overwrite(const void* executable, uint32_t value);

  bool Contains(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(executable_) < capacity_;
  }
  const uint8_t* start() const { return executable_; }
  size_t capacity() const { return capacity_; }
  size_t used() const;

 private:
  CodeMemory(uint8_t* executable, uint8_t* writable, size_t capacity)
      : executable_(executable), writable_(writable), capacity_(capacity), offsets_(0, capacity) {}

  void CountWritten(size_t bytes);

  uint8_t* const executable_;
  uint8_t* const writable_;
  const size_t capacity_;
  mutable std::mutex mutex_;
  RangeAllocator offsets_;
  size_t bytes_since_unmapping_ = 0;
  uintptr_t last_overwritten_page_ = 0;
};

}  // namespace fathom::code
