// Memory slices: accesses to different slices never alias.
#pragma once

#include <cstdint>

#include "compiler/bytecode/java_kind.h"

namespace fathom::ir {

// There is a slice for each kind of array element and for each field; Graph::SliceOf numbers the fields.
enum class Slice : uint16_t {
  kImmutable,  // Never written while compiled code can see it.
  kAny,        // May alias every slice.
  kFirstArray,
  kFirstField = kFirstArray + kJavaKindCount,
};

// baload and bastore serve both byte and boolean arrays, so these share a slice.
constexpr Slice ArraySlice(JavaKind element) {
  if (element == JavaKind::kBoolean) element = JavaKind::kByte;
  return static_cast<Slice>(static_cast<int>(Slice::kFirstArray) + static_cast<int>(element));
}

constexpr bool IsArraySlice(Slice slice) { return slice >= Slice::kFirstArray && slice < Slice::kFirstField; }
constexpr bool IsFieldSlice(Slice slice) { return slice >= Slice::kFirstField; }

constexpr bool MayAlias(Slice a, Slice b) {
  if (a == Slice::kImmutable || b == Slice::kImmutable) return false;
  return a == b || a == Slice::kAny || b == Slice::kAny;
}

// A set of slices in one word. Past the first few dozen, fields share bits, so it may hold more than was
// added.
class SliceSet {
 public:
  constexpr SliceSet() = default;
  constexpr SliceSet(Slice slice) : bits_(BitsOf(slice)) {}  // Implicit: a slice is a set of one.

  constexpr bool empty() const { return bits_ == 0; }
  constexpr bool is_all() const { return bits_ == BitsOf(Slice::kAny); }
  constexpr bool Overlaps(SliceSet other) const { return (bits_ & other.bits_) != 0; }

  constexpr SliceSet& operator|=(SliceSet other) {
    bits_ |= other.bits_;
    return *this;
  }
  constexpr bool operator==(const SliceSet&) const = default;

 private:
  static constexpr uint64_t BitsOf(Slice slice) {
    if (slice == Slice::kImmutable) return 0;
    if (slice == Slice::kAny) return ~uint64_t{0};
    constexpr int kFirstField = static_cast<int>(Slice::kFirstField);
    const int number = static_cast<int>(slice);
    return uint64_t{1} << (number < 64 ? number : kFirstField + (number - kFirstField) % (64 - kFirstField));
  }

  uint64_t bits_ = 0;
};

}  // namespace fathom::ir
