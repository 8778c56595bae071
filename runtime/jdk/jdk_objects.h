// Reading and making the objects of the JDK's own classes. Whatever takes a Thread may move objects, and on
// failure returns null with an exception pending.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "runtime/classes/class.h"
#include "runtime/classes/value.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

// Of a field that the boot class `holder`, which is loaded, must have.
int32_t OffsetOfJdkField(const char* holder, const char* name);

// An instance field, found on first use.
template <typename T>
class JdkField {
 public:
  constexpr JdkField(const char* holder, const char* name) : holder_(holder), name_(name) {}

  T Get(Ref object) const { return object.Get<T>(offset()); }
  void Set(Ref object, T value) const { object.Set<T>(offset(), value); }

  int32_t offset() const {
    if (offset_.load(std::memory_order_relaxed) == 0) offset_ = OffsetOfJdkField(holder_, name_);
    return offset_.load(std::memory_order_relaxed);
  }

 private:
  const char* holder_;
  const char* name_;
  mutable std::atomic<int32_t> offset_ = 0;
};

void SetStaticField(Class* klass, absl::string_view name, Value value);

// Loads and initializes a boot class.
Class* InitializedClass(Thread* thread, absl::string_view name);
// An instance of a boot class, on which no constructor has run.
Ref AllocateJdkObject(Thread* thread, absl::string_view class_name);

Ref NewObjectArray(Thread* thread, absl::string_view boot_class, size_t length);
// Stops at the first element that throws.
Ref MakeArray(Thread* thread, absl::string_view boot_class, size_t length,
              absl::FunctionRef<Ref(size_t index)> element);
Ref MakeArray(Thread* thread, absl::string_view boot_class, std::span<const Handle> elements);
Ref MakeClassArray(Thread* thread, std::span<Class* const> classes);
// From modified UTF-8.
Ref MakeStringArray(Thread* thread, std::span<const std::string> texts);
Ref MakePrimitiveArray(Thread* thread, JavaKind kind, size_t length, const void* elements);

// A ByteBuffer over memory that it does not own.
Ref NewDirectBuffer(Thread* thread, void* address, int64_t capacity);

// These give null for a view whose data() is null, as a class file's absent attribute is.
Ref NewOptionalString(Thread* thread, absl::string_view text);
Ref NewOptionalBytes(Thread* thread, std::span<const uint8_t> bytes);

// From the locale's encoding, which command lines and paths are in.
Ref NewPlatformString(Thread* thread, const std::string& text);
Ref MakePlatformStringArray(Thread* thread, std::span<const std::string> texts);

// Stores `value`, which may have been allocated a moment ago, unless making it threw.
inline bool Store(Thread* thread, Handle object, const JdkField<Ref>& field, Ref value) {
  field.Set(*object, value);
  return !thread->has_exception();
}

}  // namespace fathom::vm
