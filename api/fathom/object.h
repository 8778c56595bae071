// Handles to the objects of the embedded VM. This header is stable.
//
// A handle keeps its object alive, and follows it as the collector moves it. Copies refer to the same object.
// Any thread may use one. Once the Vm has been destroyed a handle can only be destroyed, and all else fails.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace fathom {

namespace internal {

struct ObjectAccess;

// The descriptor of the primitive type that T stands for, or 0.
template <typename T>
inline constexpr char kLetterOf = std::is_same_v<T, bool>                                      ? 'Z'
                                  : std::is_same_v<T, int8_t> || std::is_same_v<T, uint8_t>    ? 'B'
                                  : std::is_same_v<T, char16_t> || std::is_same_v<T, uint16_t> ? 'C'
                                  : std::is_same_v<T, int16_t>                                 ? 'S'
                                  : std::is_same_v<T, int32_t>                                 ? 'I'
                                  : std::is_same_v<T, int64_t>                                 ? 'J'
                                  : std::is_same_v<T, float>                                   ? 'F'
                                  : std::is_same_v<T, double>                                  ? 'D'
                                                                                               : 0;

}  // namespace internal

class Object {
 public:
  // Java's null.
  Object() = default;

  // A java.lang.String, from UTF-8.
  static absl::StatusOr<Object> NewString(absl::string_view text);

  bool is_null() const { return slot_ == nullptr; }
  // Java's ==.
  bool IsSame(const Object& other) const;
  // What its toString method returns, in UTF-8.
  absl::StatusOr<std::string> ToString() const;

  // Arrays of primitives, untyped. `element` is a descriptor, such as 'I'; null elements mean zeros.
  static absl::StatusOr<Object> NewArray(char element, size_t length, const void* elements);
  absl::StatusOr<size_t> ArrayLength() const;
  absl::Status ReadArray(char element, size_t start, size_t count, void* to) const;
  absl::Status WriteArray(char element, size_t start, size_t count, const void* from) const;

 private:
  friend struct internal::ObjectAccess;

  std::shared_ptr<void> slot_;
};

// An array of primitives in Java's heap.
template <typename T>
class Array : public Object {
 public:
  static constexpr char kElement = internal::kLetterOf<T>;
  static_assert(kElement != 0, "not a Java primitive");

  Array() = default;
  // If it is no such array, reading and writing fail.
  explicit Array(Object object) : Object(std::move(object)) {}

  static absl::StatusOr<Array> New(std::span<const T> elements) {
    absl::StatusOr<Object> array = NewArray(kElement, elements.size(), elements.data());
    if (!array.ok()) return array.status();
    return Array(*std::move(array));
  }

  absl::Status Read(size_t start, std::span<T> to) const {
    return ReadArray(kElement, start, to.size(), to.data());
  }
  absl::Status Write(size_t start, std::span<const T> from) const {
    return WriteArray(kElement, start, from.size(), from.data());
  }
};

}  // namespace fathom
