// A typed view of a frame's operand stack. It is one pointer, so that it stays in a register.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "runtime/classes/class.h"
#include "runtime/interpreter/frame.h"

namespace fathom::vm {

struct OperandStack {
  // T is a Ref or a number. An integer narrower than 32 bits travels as an int.
  template <typename T>
  void Push(T value) {
    if constexpr (std::is_same_v<T, Ref>) {
      *top++ = Slot::OfRef(value);
    } else if constexpr (sizeof(T) == 8) {
      top = Slot::Store(top, JavaKind::kLong, std::bit_cast<int64_t>(value));
    } else if constexpr (std::is_same_v<T, float>) {
      *top++ = Slot::OfBits(std::bit_cast<uint32_t>(value));
    } else {
      *top++ = Slot::OfBits(static_cast<uint32_t>(value));
    }
  }

  template <typename T>
  T Pop() {
    if constexpr (sizeof(T) == 8) {
      return std::bit_cast<T>(PopValue(JavaKind::kLong).bits);
    } else if constexpr (sizeof(T) == 4) {
      return std::bit_cast<T>((--top)->bits());
    } else {
      return static_cast<T>((--top)->bits());
    }
  }

  void PushValue(JavaKind kind, Value value) { top = Slot::Store(top, kind, value); }
  Value PopValue(JavaKind kind) { return Slot::Load(top -= SlotCount(kind), kind); }

  // The top slot is at depth 1.
  Ref PeekRef(int depth) const { return top[-depth].ref(); }

  template <int kCount>
  void Load(const Slot* local) {
    for (int i = 0; i < kCount; ++i) *top++ = local[i];
  }
  template <int kCount>
  void Store(Slot* local) {
    for (int i = kCount - 1; i >= 0; --i) local[i] = *--top;
  }

  // Copies the top kCount slots to beneath the kSkipped that lie under them.
  template <int kCount, int kSkipped>
  void Duplicate() {
    for (int i = 1; i <= kCount + kSkipped; ++i) top[kCount - i] = top[-i];
    for (int i = 0; i < kCount && kSkipped > 0; ++i) top[i - kCount - kSkipped] = top[i];
    top += kCount;
  }

  // Any field of an object, or of an initialized class. False if the object is null.
  [[gnu::always_inline]] bool ReadField(const Field* field) {
    const Ref object = field->is_static ? field->owner()->mirror : Pop<Ref>();
    if (object) PushValue(field->kind, LoadValue(object, field->offset, field->kind));
    return !object.is_null();
  }
  [[gnu::always_inline]] bool WriteField(const Field* field) {
    const Value value = PopValue(field->kind);
    const Ref object = field->is_static ? field->owner()->mirror : Pop<Ref>();
    if (object) StoreValue(object, field->offset, field->kind, value);
    if (field->is_volatile) std::atomic_thread_fence(std::memory_order_seq_cst);
    return !object.is_null();
  }

  Slot* top;
};

}  // namespace fathom::vm
