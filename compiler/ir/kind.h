// How a value is represented.
#pragma once

#include <cstdint>

#include "compiler/bytecode/java_kind.h"

namespace fathom::ir {

enum class Kind : uint8_t {
  kVoid,  // No value: control, or a frame state.
  kInt,   // Also booleans, as 0 or 1.
  kLong,  // Also raw addresses, which the collector ignores.
  kFloat,
  kDouble,
  kRef,
  kMeta,  // The 32-bit address of a class or method.
  kVector,
  kMask,  // One bit for each lane of a vector.
};

// The kind of a Java value once it is loaded.
constexpr Kind KindOf(JavaKind kind) {
  switch (kind) {
    case JavaKind::kLong: return Kind::kLong;
    case JavaKind::kFloat: return Kind::kFloat;
    case JavaKind::kDouble: return Kind::kDouble;
    case JavaKind::kReference: return Kind::kRef;
    case JavaKind::kVoid: return Kind::kVoid;
    default: return Kind::kInt;
  }
}

constexpr JavaKind JavaKindOf(Kind kind) {
  switch (kind) {
    case Kind::kInt:
    case Kind::kMeta: return JavaKind::kInt;
    case Kind::kLong: return JavaKind::kLong;
    case Kind::kFloat: return JavaKind::kFloat;
    case Kind::kDouble: return JavaKind::kDouble;
    case Kind::kRef: return JavaKind::kReference;
    default: return JavaKind::kVoid;
  }
}

constexpr bool IsInteger(Kind kind) { return kind == Kind::kInt || kind == Kind::kLong; }
constexpr bool IsFloating(Kind kind) { return kind == Kind::kFloat || kind == Kind::kDouble; }

constexpr bool IsNumeric(Kind kind) { return IsInteger(kind) || IsFloating(kind); }

// Of a numeric kind.
constexpr int BitWidth(Kind kind) { return kind == Kind::kLong || kind == Kind::kDouble ? 64 : 32; }
// Of an integer kind.
constexpr int64_t MinOf(Kind kind) { return kind == Kind::kLong ? INT64_MIN : INT32_MIN; }
constexpr int64_t MaxOf(Kind kind) { return kind == Kind::kLong ? INT64_MAX : INT32_MAX; }
// The low bits that a numeric kind has, extended as Type::bits() has them.
constexpr int64_t Wrap(Kind kind, uint64_t bits) {
  if (kind == Kind::kInt) return static_cast<int32_t>(bits);
  return static_cast<int64_t>(kind == Kind::kFloat ? static_cast<uint32_t>(bits) : bits);
}

}  // namespace fathom::ir
