// What crosses between C++ and compiled code on the bare host.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "compiler/bytecode/java_kind.h"

namespace fathom::bare {

// The Java type of a C++ one, or kVoid if it has none.
template <typename T>
inline constexpr JavaKind kKindOf =
    std::is_same_v<T, bool>                                      ? JavaKind::kBoolean
    : std::is_same_v<T, int8_t> || std::is_same_v<T, uint8_t>    ? JavaKind::kByte
    : std::is_same_v<T, char16_t> || std::is_same_v<T, uint16_t> ? JavaKind::kChar
    : std::is_same_v<T, int16_t>                                 ? JavaKind::kShort
    : std::is_same_v<T, int32_t>                                 ? JavaKind::kInt
    : std::is_same_v<T, int64_t> || std::is_same_v<T, long long> ? JavaKind::kLong
    : std::is_same_v<T, float>                                   ? JavaKind::kFloat
    : std::is_same_v<T, double>                                  ? JavaKind::kDouble
                                                                 : JavaKind::kVoid;

template <typename T>
concept Primitive = kKindOf<T> != JavaKind::kVoid;

// A primitive, a view of the caller's array, null, or nothing.
struct Value {
  Value() = default;
  Value(std::nullptr_t) : kind(JavaKind::kReference) {}

  template <Primitive T>
  Value(T value) : kind(kKindOf<T>) {
    if constexpr (std::is_floating_point_v<T>) {
      bits = std::bit_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(value);
    } else if constexpr (kKindOf<T> == JavaKind::kByte) {
      bits = static_cast<uint32_t>(static_cast<int8_t>(value));
    } else {
      bits = static_cast<std::conditional_t<sizeof(T) <= 4, uint32_t, uint64_t>>(value);
    }
  }

  template <Primitive T>
  Value(std::span<T> array)
      : kind(JavaKind::kReference), element(kKindOf<T>), data(array.data()), length(array.size()) {}
  template <Primitive T>
  Value(std::vector<T>& array) : Value(std::span<T>(array)) {}

  template <Primitive T>
  T As() const {
    if constexpr (std::is_floating_point_v<T>) {
      return std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(bits));
    } else {
      return static_cast<T>(bits);
    }
  }

  bool is_array() const { return element != JavaKind::kVoid; }
  bool operator==(const Value&) const = default;

  JavaKind kind = JavaKind::kVoid;
  JavaKind element = JavaKind::kVoid;
  // A primitive as it is in a register: one of up to 32 bits is widened to an int, and then zero-extended.
  uint64_t bits = 0;
  void* data = nullptr;
  size_t length = 0;
};

struct Exception {
  // As in "java.lang.ArithmeticException".
  std::string class_name;
  // UTF-8. Empty if there is none.
  std::string message;

  bool operator==(const Exception&) const = default;
};

// How a call ended.
struct Outcome {
  Value value;
  std::optional<Exception> exception = std::nullopt;

  bool operator==(const Outcome&) const = default;
};

}  // namespace fathom::bare
