// Bump allocation for the data of one compilation. No destructor of an allocated object runs.
//
// Under AddressSanitizer, only what has been allocated is addressable, and it starts out as garbage.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/base/config.h"

namespace fathom {

class Arena {
 public:
  static constexpr size_t kAlignment = 8;

  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
  void* Allocate(size_t bytes);
#else
  void* Allocate(size_t bytes) { return Bump(bytes); }
#endif

  template <typename T, typename... Arguments>
  T* New(Arguments&&... arguments) {
    static_assert(alignof(T) <= kAlignment);
    return new (Allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
  }

  template <typename T>
  std::span<T> NewArray(size_t count, const T& value = T()) {
    T* data = static_cast<T*>(Allocate(count * sizeof(T)));
    std::uninitialized_fill_n(data, count, value);
    return {data, count};
  }

  template <typename Range, typename T = typename Range::value_type>
  std::span<T> Copy(const Range& values) {
    T* data = static_cast<T*>(Allocate(values.size() * sizeof(T)));
    std::uninitialized_copy(values.begin(), values.end(), data);
    return {data, values.size()};
  }

  // Forgets every allocation, and keeps the first few megabytes for the next compilation.
  void Reset();

  // An allocation that would pass this size abandons the work at hand. See recovery.h.
  void set_limit(size_t bytes) { limit_ = bytes; }

  size_t bytes_used() const { return bytes_in_started_chunks_ - static_cast<size_t>(end_ - top_); }

 private:
  struct Chunk {
    std::unique_ptr<std::byte[]> memory;
    size_t size;
  };

  std::byte* Bump(size_t bytes) {
    bytes = (bytes + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > static_cast<size_t>(end_ - top_)) [[unlikely]]
      StartChunk(bytes);
    return std::exchange(top_, top_ + bytes);
  }
  void StartChunk(size_t least_bytes);

  std::byte* top_ = nullptr;
  std::byte* end_ = nullptr;
  std::vector<Chunk> chunks_;
  size_t started_chunks_ = 0;
  size_t bytes_in_started_chunks_ = 0;
  size_t limit_ = SIZE_MAX;
};

// A growable array of trivially copyable values that lives in an arena.
template <typename T>
class ArenaVector {
 public:
  using value_type = T;

  explicit ArenaVector(Arena& arena) : arena_(&arena) {}
  ArenaVector(Arena& arena, size_t count, const T& value = T()) : arena_(&arena) { resize(count, value); }
  ArenaVector(ArenaVector&& other) noexcept : arena_(other.arena_) { swap(other); }
  ArenaVector& operator=(ArenaVector&& other) noexcept {
    swap(other);
    return *this;
  }

  T* data() const { return data_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](size_t index) const { return data_[index]; }
  T& front() const { return data_[0]; }
  T& back() const { return data_[size_ - 1]; }

  void push_back(const T& value) {
    if (size_ == capacity_) [[unlikely]]
      reserve(size_ + 1);
    data_[size_++] = value;
  }
  T pop_back() { return data_[--size_]; }
  void clear() { size_ = 0; }

  void resize(size_t count, const T& value = T()) {
    reserve(count);
    if (count > size_) std::uninitialized_fill(end(), data_ + count, value);
    size_ = static_cast<uint32_t>(count);
  }

  void reserve(size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (count <= capacity_) return;
    capacity_ = static_cast<uint32_t>(std::max({count, size_t{2} * capacity_, size_t{4}}));
    T* grown = static_cast<T*>(arena_->Allocate(capacity_ * sizeof(T)));
    if (size_ != 0) std::memcpy(static_cast<void*>(grown), data_, size_ * sizeof(T));
    data_ = grown;
  }

  void swap(ArenaVector& other) {
    std::swap(arena_, other.arena_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  Arena* arena_;
  T* data_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace fathom
