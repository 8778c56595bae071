#include "compiler/support/arena.h"

namespace fathom {
namespace {

constexpr size_t kFirstChunkBytes = size_t{64} << 10;
constexpr size_t kLargestChunkBytes = size_t{1} << 20;
constexpr size_t kRetainedBytes = size_t{4} << 20;

}  // namespace

void Arena::StartChunk(size_t least_bytes) {
  if (started_chunks_ == chunks_.size() || chunks_[started_chunks_].size < least_bytes) {
    const size_t usual = std::clamp(bytes_in_started_chunks_, kFirstChunkBytes, kLargestChunkBytes);
    const size_t size = std::max(least_bytes, usual);
    chunks_.insert(chunks_.begin() + static_cast<ptrdiff_t>(started_chunks_),
                   Chunk{std::make_unique_for_overwrite<std::byte[]>(size), size});
  }
  const Chunk& chunk = chunks_[started_chunks_++];
  top_ = chunk.memory.get();
  end_ = top_ + chunk.size;
  bytes_in_started_chunks_ += chunk.size;
}

void Arena::Reset() {
  size_t kept = 0;
  for (size_t bytes = 0; kept < chunks_.size() && (bytes += chunks_[kept].size) <= kRetainedBytes;) ++kept;
  chunks_.resize(kept);
  top_ = end_ = nullptr;
  started_chunks_ = bytes_in_started_chunks_ = 0;
}

}  // namespace fathom
