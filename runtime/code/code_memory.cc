#include "runtime/code/code_memory.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace fathom::code {
namespace {

constexpr size_t kPageSize = 4096;
constexpr size_t kUnmappingInterval = size_t{512} << 10;

constexpr size_t RoundUp(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

absl::Status CannotMap(size_t capacity) {
  return absl::ResourceExhaustedError(
      absl::StrCat("cannot map ", capacity, " bytes for compiled code: ", std::strerror(errno)));
}

}  // namespace

absl::StatusOr<std::unique_ptr<CodeMemory>> CodeMemory::Create(size_t capacity) {
  capacity = RoundUp(capacity, kPageSize);
  // Shared anonymous memory rather than a memfd, for which perf would ignore its map file.
  void* writable =
      mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (writable == MAP_FAILED) return CannotMap(capacity);
  // An old size of zero asks for a second mapping of the same pages.
  void* executable = mremap(writable, 0, capacity, MREMAP_MAYMOVE);
  if (executable == MAP_FAILED) {
    const absl::Status error = CannotMap(capacity);
    munmap(writable, capacity);
    return error;
  }
  std::unique_ptr<CodeMemory> memory(
      new CodeMemory(static_cast<uint8_t*>(executable), static_cast<uint8_t*>(writable), capacity));
  if (mprotect(executable, capacity, PROT_READ | PROT_EXEC) != 0) return CannotMap(capacity);
  madvise(writable, capacity, MADV_DONTFORK);
  return memory;
}

CodeMemory::~CodeMemory() {
  munmap(executable_, capacity_);
  munmap(writable_, capacity_);
}

void CodeMemory::AllowBreakpoints() { mprotect(executable_, capacity_, PROT_READ | PROT_WRITE | PROT_EXEC); }

std::span<const uint8_t> CodeMemory::Allocate(size_t bytes) {
  bytes = RoundUp(bytes, kAlignment);
  const std::lock_guard lock(mutex_);
  const std::optional<uintptr_t> offset = offsets_.Allocate(bytes);
  if (!offset) return {};
  CountWritten(bytes);
  return {executable_ + *offset, bytes};
}

std::span<const uint8_t> CodeMemory::Add(std::span<const uint8_t> bytes) {
  const std::span<const uint8_t> block = Allocate(bytes.size());
  if (!block.empty()) std::memcpy(Writable(block.data()), bytes.data(), bytes.size());
  return block;
}

void CodeMemory::Free(std::span<const uint8_t> block) {
  constexpr uint8_t kBreakpoint = 0xcc;
  std::memset(Writable(block.data()), kBreakpoint, block.size());
  const std::lock_guard lock(mutex_);
  offsets_.Free(block.data() - executable_, block.size());
  CountWritten(block.size());
}

void CodeMemory::Overwrite(const void* executable, uint32_t value) {
  std::memcpy(Writable(static_cast<const uint8_t*>(executable)), &value, sizeof(value));
  const std::lock_guard lock(mutex_);
  if (const uintptr_t page = reinterpret_cast<uintptr_t>(executable) / kPageSize;
      page != last_overwritten_page_) {
    last_overwritten_page_ = page;
    CountWritten(kPageSize);
  }
}

// A page counts as resident once for each mapping that has touched it. This drops none of its contents.
void CodeMemory::CountWritten(size_t bytes) {
  if ((bytes_since_unmapping_ += bytes) < kUnmappingInterval) return;
  madvise(writable_, capacity_, MADV_DONTNEED);
  bytes_since_unmapping_ = 0;
}

size_t CodeMemory::used() const {
  const std::lock_guard lock(mutex_);
  return offsets_.used();
}

}  // namespace fathom::code
