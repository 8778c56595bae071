// A Java value on its way through a call: 64 raw bits, whose kind the method's signature tells.
//
// Anything narrower than a long fills the low half as an int, a float's bits or a reference would, and the
// high half means nothing. The collector does not know of a reference in a Value.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "compiler/bytecode/java_kind.h"
#include "runtime/heap/handles.h"
#include "runtime/heap/object.h"

namespace fathom::vm {

struct Value {
  constexpr Value() = default;
  // NOLINTBEGIN(google-explicit-constructor): an argument list reads as it would in Java.
  constexpr Value(int32_t value) : bits(static_cast<uint32_t>(value)) {}
  constexpr Value(int64_t value) : bits(static_cast<uint64_t>(value)) {}
  constexpr Value(float value) : bits(std::bit_cast<uint32_t>(value)) {}
  constexpr Value(double value) : bits(std::bit_cast<uint64_t>(value)) {}
  constexpr Value(Ref value) : bits(value.bits()) {}
  constexpr Value(std::nullptr_t) {}
  Value(Handle value) : Value(*value) {}
  // NOLINTEND(google-explicit-constructor)

  static constexpr Value FromBits(uint64_t raw) { return static_cast<int64_t>(raw); }

  constexpr int32_t AsInt() const { return static_cast<int32_t>(bits); }
  constexpr int64_t AsLong() const { return static_cast<int64_t>(bits); }
  constexpr float AsFloat() const { return std::bit_cast<float>(AsInt()); }
  constexpr double AsDouble() const { return std::bit_cast<double>(bits); }
  constexpr Ref AsRef() const { return Ref::FromBits(static_cast<uint32_t>(bits)); }

  uint64_t bits = 0;
};

// An int cut down to a narrower kind, as a store or a return does it.
constexpr int32_t Narrow(JavaKind kind, int32_t value) {
  switch (kind) {
    case JavaKind::kBoolean: return value & 1;
    case JavaKind::kByte: return static_cast<int8_t>(value);
    case JavaKind::kChar: return static_cast<uint16_t>(value);
    case JavaKind::kShort: return static_cast<int16_t>(value);
    default: return value;
  }
}

// A field or element of any kind. Neither orders memory.
inline Value LoadValue(Ref object, int64_t offset, JavaKind kind) {
  switch (kind) {
    case JavaKind::kBoolean: return int32_t{object.Get<uint8_t>(offset)};
    case JavaKind::kByte: return int32_t{object.Get<int8_t>(offset)};
    case JavaKind::kChar: return int32_t{object.Get<uint16_t>(offset)};
    case JavaKind::kShort: return int32_t{object.Get<int16_t>(offset)};
    case JavaKind::kLong:
    case JavaKind::kDouble: return object.Get<int64_t>(offset);
    default: return object.Get<int32_t>(offset);
  }
}

inline void StoreValue(Ref object, int64_t offset, JavaKind kind, Value value) {
  switch (kind) {
    case JavaKind::kBoolean: return object.Set<uint8_t>(offset, value.bits & 1);
    case JavaKind::kByte: return object.Set<uint8_t>(offset, static_cast<uint8_t>(value.bits));
    case JavaKind::kChar:
    case JavaKind::kShort: return object.Set<uint16_t>(offset, static_cast<uint16_t>(value.bits));
    case JavaKind::kLong:
    case JavaKind::kDouble: return object.Set<int64_t>(offset, value.AsLong());
    case JavaKind::kReference: return object.SetRef(offset, value.AsRef());
    default: return object.Set<int32_t>(offset, value.AsInt());
  }
}

}  // namespace fathom::vm
