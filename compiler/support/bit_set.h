// A fixed-size set of small integers: a view of words that an arena owns.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "compiler/support/arena.h"

namespace fathom {

class BitSet {
 public:
  BitSet() = default;
  BitSet(Arena& arena, size_t size) : words_(arena.NewArray<uint64_t>((size + 63) / 64)) {}

  bool Contains(size_t member) const { return (words_[member / 64] & Bit(member)) != 0; }
  void Add(size_t member) { words_[member / 64] |= Bit(member); }
  void Remove(size_t member) { words_[member / 64] &= ~Bit(member); }
  void Clear() { std::fill(words_.begin(), words_.end(), 0); }
  void Assign(const BitSet& other) { std::copy(other.words_.begin(), other.words_.end(), words_.begin()); }

  // Returns whether the set grew.
  bool AddAll(const BitSet& other) {
    uint64_t added = 0;
    for (size_t i = 0; i < words_.size(); ++i) {
      added |= other.words_[i] & ~words_[i];
      words_[i] |= other.words_[i];
    }
    return added != 0;
  }

  template <typename Visitor>
  void ForEach(Visitor visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) {
        visit(static_cast<uint32_t>(i * 64 + std::countr_zero(rest)));
      }
    }
  }

  std::span<uint64_t> words() const { return words_; }

 private:
  static uint64_t Bit(size_t member) { return uint64_t{1} << (member % 64); }

  std::span<uint64_t> words_;
};

}  // namespace fathom
