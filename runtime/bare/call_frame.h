// How a call's arguments are laid out for compiled code on the bare host.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "runtime/bare/value.h"

namespace fathom::bare {

struct Header {
  uint32_t klass = 0;
  uint32_t zero = 0;
};

// Describes the caller's array for the length of one call.
struct ArrayObject {
  Header header;
  int32_t length = 0;
  void* data = nullptr;
};

// A call's arguments, sorted by where they go. The result comes back in the first of its registers.
struct CallFrame {
  static constexpr int kIntegerRegisters = 6;
  static constexpr int kFloatRegisters = 8;

  uint64_t integers[kIntegerRegisters];
  uint64_t floats[kFloatRegisters];
  const uint64_t* stack;
  uint64_t stack_count;
};

class BareHost;

// All that a call needs of a function, in one place.
struct Entry {
  const void* code;
  const BareHost* host;
  bool has_avx512;
  // By JavaKind.
  uint32_t array_classes[static_cast<int>(JavaKind::kReference)];
};

// Runs the code on the calling thread. Yields the exception that it ended with, or null.
std::unique_ptr<Exception> Enter(const Entry& entry, CallFrame& frame);

// Room for one array argument.
struct ArraySlot {
  ArrayObject object;
  uintptr_t end;
};

// Fills a CallFrame. It is all inline, so that a caller whose types are known keeps only the stores.
class FrameWriter {
 public:
  // `stack` and `arrays` have room for every argument. `array_classes` is indexed by JavaKind.
  FrameWriter(CallFrame& frame, uint64_t* stack, ArraySlot* arrays, const uint32_t* array_classes)
      : frame_(frame), stack_(stack), arrays_(arrays), array_classes_(array_classes) {
    frame.stack = stack;
    frame.stack_count = 0;
  }

  // False if it is an array that is too long for Java, or that overlaps another without being the same.
  [[gnu::always_inline]] bool Add(const Value& value) {
    const uint64_t bits = value.is_array() ? reinterpret_cast<uintptr_t>(Describe(value)) : value.bits;
    const bool is_floating = value.kind == JavaKind::kFloat || value.kind == JavaKind::kDouble;
    if (is_floating && floats_ < CallFrame::kFloatRegisters) {
      frame_.floats[floats_++] = bits;
    } else if (!is_floating && integers_ < CallFrame::kIntegerRegisters) {
      frame_.integers[integers_++] = bits;
    } else {
      stack_[frame_.stack_count++] = bits;
    }
    return bits != 0 || !value.is_array();
  }

 private:
  // The compiler tells whether two arrays share memory by comparing their references, so the same span must
  // have the same descriptor, and other spans must be apart.
  [[gnu::always_inline]] const ArrayObject* Describe(const Value& array) {
    if (array.length > INT32_MAX) return nullptr;
    const auto start = reinterpret_cast<uintptr_t>(array.data);
    const uintptr_t end = start + (array.length << PrimitiveSizeLog2(array.element));
    const ArraySlot& added = arrays_[array_count_++] = {
        {{array_classes_[static_cast<int>(array.element)]}, static_cast<int32_t>(array.length), array.data},
        end};
    for (const ArraySlot& other : std::span(arrays_, array_count_ - 1)) {
      const auto other_start = reinterpret_cast<uintptr_t>(other.object.data);
      if (std::max(start, other_start) >= std::min(end, other.end)) [[likely]]
        continue;
      const bool is_same =
          start == other_start && end == other.end && other.object.header.klass == added.object.header.klass;
      return is_same ? &other.object : nullptr;
    }
    return &added.object;
  }

  CallFrame& frame_;
  uint64_t* const stack_;
  ArraySlot* const arrays_;
  const uint32_t* const array_classes_;
  int integers_ = 0;
  int floats_ = 0;
  size_t array_count_ = 0;
};

// The result that a finished call left in its frame. `kind` is a primitive's.
inline Value ResultOf(const CallFrame& frame, JavaKind kind) {
  Value result;
  result.kind = kind;
  result.bits = kind == JavaKind::kFloat || kind == JavaKind::kDouble ? frame.floats[0] : frame.integers[0];
  if (SlotCount(kind) == 1) result.bits = static_cast<uint32_t>(result.bits);
  return result;
}

}  // namespace fathom::bare
