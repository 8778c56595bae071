#include "runtime/jdk/jdk_objects.h"

#include <dlfcn.h>

#include <cstring>

#include "compiler/support/check.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/jni/local_frame.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/vm_state.h"

namespace fathom::vm {
namespace {

int32_t OffsetOfField(const Class* klass, absl::string_view name) {
  FATHOM_CHECK(klass != nullptr);
  const Field* field = klass->DeclaredField(name);
  FATHOM_CHECK(field != nullptr);
  return field->offset;
}

}  // namespace

int32_t OffsetOfJdkField(const char* holder, const char* name) {
  return OffsetOfField(ClassLoader::Boot()->FindLoaded(holder), name);
}

void SetStaticField(Class* klass, absl::string_view name, Value value) {
  const int32_t offset = OffsetOfField(klass, name);
  StoreValue(klass->mirror, offset, klass->DeclaredField(name)->kind, value);
}

Class* InitializedClass(Thread* thread, absl::string_view name) {
  Class* klass = LoadBootClass(thread, name);
  return klass != nullptr && Initialize(thread, klass) ? klass : nullptr;
}

Ref AllocateJdkObject(Thread* thread, absl::string_view class_name) {
  Class* klass = InitializedClass(thread, class_name);
  return klass == nullptr ? nullptr : AllocateInstance(thread, klass);
}

Ref NewObjectArray(Thread* thread, absl::string_view boot_class, size_t length) {
  Class* element = LoadBootClass(thread, boot_class);
  Class* array = element == nullptr ? nullptr : ArrayClassOf(thread, element);
  return array == nullptr ? nullptr : AllocateArray(thread, array, static_cast<int32_t>(length));
}

Ref MakeArray(Thread* thread, absl::string_view boot_class, size_t length,
              absl::FunctionRef<Ref(size_t index)> element) {
  const HandleScope scope(thread);
  const Handle array = thread->NewHandle(NewObjectArray(thread, boot_class, length));
  for (size_t i = 0; i < length && !thread->has_exception(); ++i) {
    const HandleScope element_scope(thread);
    const Ref value = element(i);
    array->SetElement<Ref>(static_cast<int32_t>(i), value);
  }
  return thread->has_exception() ? nullptr : *array;
}

Ref MakeArray(Thread* thread, absl::string_view boot_class, std::span<const Handle> elements) {
  return MakeArray(thread, boot_class, elements.size(), [&](size_t i) { return *elements[i]; });
}

Ref MakeClassArray(Thread* thread, std::span<Class* const> classes) {
  return MakeArray(thread, "java/lang/Class", classes.size(), [&](size_t i) { return classes[i]->mirror; });
}

Ref MakeStringArray(Thread* thread, std::span<const std::string> texts) {
  return MakeArray(thread, "java/lang/String", texts.size(),
                   [&](size_t i) { return NewString(thread, texts[i]); });
}

Ref MakePlatformStringArray(Thread* thread, std::span<const std::string> texts) {
  return MakeArray(thread, "java/lang/String", texts.size(),
                   [&](size_t i) { return NewPlatformString(thread, texts[i]); });
}

Ref MakePrimitiveArray(Thread* thread, JavaKind kind, size_t length, const void* elements) {
  const Ref array = AllocateArray(thread, PrimitiveArrayClass(kind), static_cast<int32_t>(length));
  if (array && length != 0) std::memcpy(array.data<char>(), elements, length << SizeLog2(kind));
  return array;
}

Ref NewDirectBuffer(Thread* thread, void* address, int64_t capacity) {
  if (capacity < 0 || capacity > INT32_MAX) {
    return Throw(thread, kIllegalArgumentException, "capacity out of range");
  }
  Class* klass = InitializedClass(thread, "java/nio/DirectByteBuffer");
  if (klass == nullptr) return nullptr;
  return Construct(thread, klass, "(JI)V",
                   {reinterpret_cast<int64_t>(address), static_cast<int32_t>(capacity)});
}

Ref NewOptionalString(Thread* thread, absl::string_view text) {
  return text.data() == nullptr ? nullptr : NewString(thread, text);
}

Ref NewOptionalBytes(Thread* thread, std::span<const uint8_t> bytes) {
  if (bytes.data() == nullptr) return nullptr;
  return MakePrimitiveArray(thread, JavaKind::kByte, bytes.size(), bytes.data());
}

Ref NewPlatformString(Thread* thread, const std::string& text) {
  static const auto decode =
      reinterpret_cast<jstring (*)(JNIEnv*, const char*)>(dlsym(vm_state().libjava, "JNU_NewStringPlatform"));
  const LocalFrame frame(thread);
  return *HandleOf(decode(EnvOf(thread), text.c_str()));
}

}  // namespace fathom::vm
