#include "compiler/support/arena.h"

#include <sys/mman.h>

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

#include "absl/strings/str_cat.h"
#include "compiler/support/recovery.h"

namespace fathom {
namespace {

constexpr size_t kFirstChunkBytes = size_t{64} << 10;
constexpr size_t kLargestChunkBytes = size_t{1} << 20;
constexpr size_t kRetainedBytes = size_t{4} << 20;
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kHugeChunkBytes = 8 * kHugePageBytes;

// Memory that is not retained is fresh, and a fault for each small page would take longer than compiling
// does.
void PreferHugePages(std::byte* start, size_t bytes) {
  void* first = start;
  if (std::align(kHugePageBytes, kHugePageBytes, first, bytes) != nullptr) {
    madvise(first, bytes, MADV_HUGEPAGE);
  }
}

void Poison([[maybe_unused]] const std::byte* start, [[maybe_unused]] size_t bytes) {
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
  ASAN_POISON_MEMORY_REGION(start, bytes);
#endif
}

}  // namespace

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
void* Arena::Allocate(size_t bytes) {
  constexpr size_t kGapBytes = 16;
  constexpr int kGarbage = 0xa5;
  std::byte* const start = Bump(bytes + kGapBytes);
  ASAN_UNPOISON_MEMORY_REGION(start, bytes);
  return std::memset(start, kGarbage, bytes);
}
#endif

void Arena::StartChunk(size_t least_bytes) {
  if (bytes_in_started_chunks_ + least_bytes > limit_) {
    Abandon(absl::ResourceExhaustedError(
        absl::StrCat("it needs more than ", limit_ >> 20, " MB (CompileMemoryLimit)")));
  }
  if (started_chunks_ == chunks_.size() || chunks_[started_chunks_].size < least_bytes) {
    const bool is_huge = bytes_in_started_chunks_ >= kRetainedBytes;
    const size_t usual = is_huge ? kHugeChunkBytes
                                 : std::clamp(bytes_in_started_chunks_, kFirstChunkBytes, kLargestChunkBytes);
    const size_t size = std::max(least_bytes, usual);
    chunks_.insert(chunks_.begin() + static_cast<ptrdiff_t>(started_chunks_),
                   Chunk{std::make_unique_for_overwrite<std::byte[]>(size), size});
    if (is_huge) PreferHugePages(chunks_[started_chunks_].memory.get(), size);
  }
  const Chunk& chunk = chunks_[started_chunks_++];
  top_ = chunk.memory.get();
  Poison(top_, chunk.size);
  end_ = top_ + chunk.size;
  bytes_in_started_chunks_ += chunk.size;
}

void Arena::Reset() {
  size_t kept = 0;
  for (size_t bytes = 0; kept < chunks_.size() && (bytes += chunks_[kept].size) <= kRetainedBytes;) ++kept;
  chunks_.resize(kept);
  for (const Chunk& chunk : chunks_) Poison(chunk.memory.get(), chunk.size);
  top_ = end_ = nullptr;
  started_chunks_ = bytes_in_started_chunks_ = 0;
}

}  // namespace fathom
