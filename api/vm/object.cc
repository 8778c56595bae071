#include "fathom/object.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "api/vm/entry.h"
#include "compiler/bytecode/modified_utf8.h"
#include "compiler/support/status_macros.h"
#include "fathom/errors.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/loading.h"
#include "runtime/heap/heap.h"

namespace fathom {
namespace {

using internal::InVm;
using internal::ObjectAccess;

absl::StatusOr<Object> Made(vm::Thread* thread, vm::Ref object) {
  if (thread->has_exception()) return internal::TakeError(thread);
  return ObjectAccess::Wrap(object);
}

absl::StatusOr<JavaKind> ElementKind(char element) {
  if (!absl::StrContains("ZBCSIJFD", element)) {
    return absl::InvalidArgumentError("not the descriptor of a primitive type");
  }
  return KindOfDescriptor(element);
}

absl::StatusOr<std::span<char>> Region(vm::Ref array, char element, size_t start, size_t count) {
  ASSIGN_OR_RETURN(const JavaKind kind, ElementKind(element));
  if (!array || array.klass()->element_kind != kind) {
    return absl::InvalidArgumentError(absl::StrCat("not an array of ", JavaKindName(kind)));
  }
  const size_t length = array.length();
  if (start > length || count > length - start) {
    return absl::OutOfRangeError(
        absl::StrCat(count, " elements from ", start, " exceed the length ", length));
  }
  return std::span(array.data<char>() + (start << vm::SizeLog2(kind)), count << vm::SizeLog2(kind));
}

}  // namespace

absl::StatusOr<Object> Object::NewString(absl::string_view text) {
  if (text.size() > INT32_MAX / 2) return absl::OutOfRangeError("too long for a String");
  const std::u16string chars = bytecode::DecodeUtf8(text);
  return InVm(
      [&](vm::Thread* thread) { return Made(thread, vm::NewString(thread, std::u16string_view(chars))); });
}

bool Object::IsSame(const Object& other) const {
  return InVm([&](vm::Thread*) -> absl::StatusOr<bool> {
           return ObjectAccess::Unwrap(*this) == ObjectAccess::Unwrap(other);
         })
      .value_or(slot_ == other.slot_);
}

absl::StatusOr<std::string> Object::ToString() const {
  if (is_null()) return ThrownError("java.lang.NullPointerException", "null has no text");
  return InVm([&](vm::Thread* thread) -> absl::StatusOr<std::string> {
    const vm::Value text =
        vm::CallVirtual(thread, "toString", "()Ljava/lang/String;", {ObjectAccess::Unwrap(*this)});
    if (thread->has_exception()) return internal::TakeError(thread);
    return text.AsRef() ? bytecode::EncodeUtf8(vm::CharsOf(text.AsRef())) : "null";
  });
}

absl::StatusOr<Object> Object::NewArray(char element, size_t length, const void* elements) {
  ASSIGN_OR_RETURN(const JavaKind kind, ElementKind(element));
  if (length > INT32_MAX) return absl::OutOfRangeError("too long for an array");
  return InVm([&](vm::Thread* thread) {
    const vm::Ref array =
        vm::AllocateArray(thread, vm::PrimitiveArrayClass(kind), static_cast<int32_t>(length));
    if (array && elements != nullptr) std::memcpy(array.data<char>(), elements, length << vm::SizeLog2(kind));
    return Made(thread, array);
  });
}

absl::StatusOr<size_t> Object::ArrayLength() const {
  return InVm([&](vm::Thread*) -> absl::StatusOr<size_t> {
    const vm::Ref array = ObjectAccess::Unwrap(*this);
    if (!array || !array.klass()->is_array()) return absl::InvalidArgumentError("not an array");
    return array.length();
  });
}

absl::Status Object::ReadArray(char element, size_t start, size_t count, void* to) const {
  return InVm([&](vm::Thread*) -> absl::Status {
    ASSIGN_OR_RETURN(const std::span<char> bytes, Region(ObjectAccess::Unwrap(*this), element, start, count));
    std::ranges::copy(bytes, static_cast<char*>(to));
    return absl::OkStatus();
  });
}

absl::Status Object::WriteArray(char element, size_t start, size_t count, const void* from) const {
  return InVm([&](vm::Thread*) -> absl::Status {
    ASSIGN_OR_RETURN(const std::span<char> bytes, Region(ObjectAccess::Unwrap(*this), element, start, count));
    std::copy_n(static_cast<const char*>(from), bytes.size(), bytes.begin());
    return absl::OkStatus();
  });
}

}  // namespace fathom
