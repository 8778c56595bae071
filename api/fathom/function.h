// Compiled code, and calls of it. This header is stable.
//
//   Java      C++                          Java        C++
//   boolean   bool                         int         int32_t
//   byte      int8_t or uint8_t            long        int64_t
//   char      char16_t or uint16_t         float       float
//   short     int16_t                      double      double
//
// An array is a std::span of one of these, and is not copied. A span of const elements is your promise that
// the method does not write to it. Two spans of one call must be the same or apart.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "fathom/errors.h"
#include "runtime/bare/call_frame.h"
#include "runtime/bare/enter.h"
#include "runtime/bare/value.h"

struct FathomFunction;

namespace fathom {

namespace bare {
class Function;
}  // namespace bare

// A primitive, a span of them, nullptr, or nothing. It converts from each, and As<T>() reads a primitive.
using Value = bare::Value;

// A compiled static method whose types are known only at run time. Copies share the code, which is freed with
// the last of them, and may outlive the Jit. Any thread may call it.
class AnyFunction {
 public:
  explicit AnyFunction(bare::Function function);

  // Checks the arguments' types on each call. For a Java exception, see errors.h.
  absl::StatusOr<Value> Call(std::span<const Value> arguments) const;

  // Such as "([II)J".
  absl::string_view descriptor() const;
  std::span<const uint8_t> code() const;

 private:
  template <typename Signature>
  friend class Function;
  friend struct ::FathomFunction;

  static absl::Status ErrorOf(const bare::Exception& exception);
  absl::Status UnusableArray() const;

  std::shared_ptr<const bare::Function> function_;
  bare::Entry entry_;
};

namespace internal {

template <typename T>
struct JavaType {
  static_assert(bare::Primitive<T> || std::is_void_v<T>, "not a Java primitive, nor a std::span of them");
  static std::string Descriptor() { return {DescriptorLetter(bare::kKindOf<T>)}; }
  static Value ToValue(std::conditional_t<std::is_void_v<T>, int, T> value) { return value; }
};

template <typename T>
struct JavaType<std::span<T>> {
  using Element = std::remove_const_t<T>;
  static std::string Descriptor() { return "[" + JavaType<Element>::Descriptor(); }
  static Value ToValue(std::span<T> array) {
    return std::span(const_cast<Element*>(array.data()), array.size());
  }
};

}  // namespace internal

template <typename Signature>
class Function;

// The same with a C++ signature, such as Function<int64_t(std::span<const int32_t>, int32_t)>. Its types were
// checked when it was compiled, so a call only passes its arguments.
template <typename Result, typename... Parameters>
class Function<Result(Parameters...)> {
 public:
  static_assert(bare::Primitive<Result> || std::is_void_v<Result>, "the result must be a primitive or void");
  using Outcome = std::conditional_t<std::is_void_v<Result>, absl::Status, absl::StatusOr<Result>>;

  static std::string Descriptor() {
    return (std::string("(") + ... + internal::JavaType<Parameters>::Descriptor()) + ")" +
           internal::JavaType<Result>::Descriptor();
  }

  [[gnu::always_inline]] Outcome operator()(Parameters... arguments) const {
    bare::CallFrame frame;
    std::array<uint64_t, sizeof...(Parameters)> stack;
    std::array<bare::ArraySlot, (size_t{0} + ... + !bare::Primitive<Parameters>)> arrays;
    [[maybe_unused]] bare::FrameWriter writer(frame, stack.data(), arrays.data(), any_.entry_.array_classes);
    if (!(writer.Add(internal::JavaType<Parameters>::ToValue(arguments)) && ...)) return any_.UnusableArray();
    bare::ResultRegisters result;
    if (const auto thrown = bare::Enter(any_.entry_, frame, result)) [[unlikely]]
      return AnyFunction::ErrorOf(*thrown);
    if constexpr (std::is_void_v<Result>) {
      return absl::OkStatus();
    } else {
      return result.As(bare::kKindOf<Result>).template As<Result>();
    }
  }

  const AnyFunction& untyped() const { return any_; }

 private:
  friend class Jit;

  explicit Function(AnyFunction any) : any_(std::move(any)) {}

  AnyFunction any_;
};

}  // namespace fathom
