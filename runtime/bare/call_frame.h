// How a call's arguments are laid out for compiled code on the bare host.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/bare/value.h"

namespace fathom::bare {

struct Header {
  uint32_t klass;
  uint32_t zero;
};

// Describes the caller's array for the length of one call.
struct ArrayObject {
  Header header;
  int32_t length;
  void* data;
};

// A call's arguments, sorted by where they go.
struct CallFrame {
  static constexpr int kIntegerRegisters = 6;
  static constexpr int kFloatRegisters = 8;

  uint64_t integers[kIntegerRegisters] = {};
  double floats[kFloatRegisters] = {};
  const uint64_t* stack = nullptr;
  uint64_t stack_count = 0;
};

// Room for one array argument. It costs nothing until it is used.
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
  }

  // False if it is an array that is too long for Java, or that overlaps another without being the same.
  [[gnu::always_inline]] bool Add(const Value& value) {
    const uint64_t bits = value.is_array() ? reinterpret_cast<uintptr_t>(Describe(value)) : value.bits;
    const bool is_floating = value.kind == JavaKind::kFloat || value.kind == JavaKind::kDouble;
    if (is_floating && floats_ < CallFrame::kFloatRegisters) {
      frame_.floats[floats_++] = std::bit_cast<double>(bits);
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
    const ArraySlot& added = arrays_[array_count_++] = {{{array_classes_[static_cast<int>(array.element)], 0},
                                                         static_cast<int32_t>(array.length),
                                                         array.data},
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

}  // namespace fathom::bare
