// JNI's functions for arrays and strings. Only a critical section sees the heap itself; the rest get copies.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/modified_utf8.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/jni/functions.h"
#include "runtime/jdk/well_known.h"

namespace fathom::vm {
namespace {

bool IsRegion(jsize start, jsize count, jsize length) {
  return start >= 0 && count >= 0 && start <= length - count;
}

// For free(), and with a terminating zero.
template <typename T>
T* Duplicate(Thread* thread, const T* elements, size_t count, jboolean* is_copy) {
  auto* copy = static_cast<T*>(std::malloc((count + 1) * sizeof(T)));
  if (copy == nullptr) {
    ThrowOutOfMemoryError(thread, "C heap space");
    return nullptr;
  }
  *std::copy_n(elements, count, copy) = T();
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  return copy;
}

// Arrays.

jsize GetArrayLength(Thread*, Ref array) { return array.length(); }

Ref NewArrayOf(Thread* thread, Class* array_class, jsize length) {
  if (length < 0) return ThrowNegativeArraySize(thread, length);
  return AllocateArray(thread, array_class, length);
}

Ref NewObjectArray(Thread* thread, jsize length, Class* element, Handle initial) {
  if (!Initialize(thread, element)) return nullptr;
  Class* array_class = ArrayClassOf(thread, element);
  const Ref array = array_class == nullptr ? nullptr : NewArrayOf(thread, array_class, length);
  if (array && !initial.is_null()) {
    for (jsize i = 0; i < length; ++i) array.SetElement<Ref>(i, *initial);
  }
  return array;
}

Ref GetObjectArrayElement(Thread* thread, Ref array, jsize index) {
  if (!IsRegion(index, 1, array.length())) return ThrowIndexOutOfBounds(thread, index, array.length());
  return array.GetElement<Ref>(index);
}

void SetObjectArrayElement(Thread* thread, Ref array, jsize index, Ref value) {
  if (!IsRegion(index, 1, array.length())) {
    ThrowIndexOutOfBounds(thread, index, array.length());
  } else if (value && !value.klass()->IsSubtypeOf(array.klass()->component_class())) {
    ThrowArrayStore(thread, value.klass());
  } else {
    array.SetElement<Ref>(index, value);
  }
}

template <typename T>
Ref NewPrimitiveArray(Thread* thread, jsize length) {
  return NewArrayOf(thread, PrimitiveArrayClass(kKindOf<T>), length);
}

template <typename T>
T* GetElements(Thread* thread, Ref array, jboolean* is_copy) {
  return Duplicate(thread, array.data<T>(), array.length(), is_copy);
}

template <typename T>
void ReleaseElements(Thread*, Ref array, T* elements, jint mode) {
  if (mode != JNI_ABORT) std::copy_n(elements, array.length(), array.data<T>());
  if (mode != JNI_COMMIT) std::free(elements);
}

bool CheckArrayRegion(Thread* thread, Ref array, jsize start, jsize count) {
  if (IsRegion(start, count, array.length())) return true;
  return Throw(thread, kArrayIndexOutOfBoundsException,
               count < 0 ? absl::StrCat("Length ", count, " is negative")
                         : absl::StrCat("Array region ", start, "..", int64_t{start} + count,
                                        " out of bounds for length ", array.length()));
}

template <typename T>
void GetRegion(Thread* thread, Ref array, jsize start, jsize count, T* buffer) {
  if (CheckArrayRegion(thread, array, start, count)) std::copy_n(array.data<T>() + start, count, buffer);
}

template <typename T>
void SetRegion(Thread* thread, Ref array, jsize start, jsize count, const T* buffer) {
  if (CheckArrayRegion(thread, array, start, count)) std::copy_n(buffer, count, array.data<T>() + start);
}

void* GetCritical(Thread* thread, Handle array, jboolean* is_copy) {
  EnterCriticalSection(thread);
  if (is_copy != nullptr) *is_copy = JNI_FALSE;
  return array->data<void>();
}

void ReleaseCritical(Thread* thread, Handle, void*, jint) { ExitCriticalSection(thread); }

// Strings.

Ref NewStringOfChars(Thread* thread, const jchar* chars, jsize length) {
  return NewString(thread, std::u16string_view(reinterpret_cast<const char16_t*>(chars), length));
}

Ref NewStringOfUtf(Thread* thread, const char* text) {
  return text == nullptr ? nullptr : NewString(thread, text);
}

jsize GetLength(Thread*, Ref string) { return StringLength(string); }
jsize GetUtfLength(Thread*, Ref string) { return static_cast<jsize>(TextOf(string).size()); }

const jchar* GetChars(Thread* thread, Ref string, jboolean* is_copy) {
  const std::u16string chars = CharsOf(string);
  return Duplicate(thread, reinterpret_cast<const jchar*>(chars.data()), chars.size(), is_copy);
}

const char* GetUtfChars(Thread* thread, Ref string, jboolean* is_copy) {
  const std::string text = TextOf(string);
  return Duplicate(thread, text.data(), text.size(), is_copy);
}

template <typename T>
void ReleaseChars(JNIEnv*, jstring, const T* chars) {
  std::free(const_cast<T*>(chars));
}

bool CheckStringRegion(Thread* thread, Ref string, jsize start, jsize count) {
  if (IsRegion(start, count, StringLength(string))) return true;
  return Throw(thread, "java/lang/StringIndexOutOfBoundsException");
}

template <typename Char>
void CopyChars(Ref string, jsize start, jsize count, Char* buffer) {
  const Ref value = string.GetRef(known_fields.string_value);
  if (string.Get<uint8_t>(known_fields.string_coder) == 0) {
    std::copy_n(value.data<uint8_t>() + start, count, buffer);
  } else {
    std::copy_n(value.data<uint16_t>() + start, count, buffer);
  }
}

void GetStringRegion(Thread* thread, Ref string, jsize start, jsize count, jchar* buffer) {
  if (CheckStringRegion(thread, string, start, count)) CopyChars(string, start, count, buffer);
}

void GetStringUtfRegion(Thread* thread, Ref string, jsize start, jsize count, char* buffer) {
  if (!CheckStringRegion(thread, string, start, count) || buffer == nullptr) return;
  std::u16string chars(count, u'\0');
  CopyChars(string, start, count, chars.data());
  // The specification does not promise the terminator, but the JDK's libraries rely on it.
  const std::string text = bytecode::EncodeModifiedUtf8(chars);
  std::memcpy(buffer, text.c_str(), text.size() + 1);
}

}  // namespace

void AddArrayAndStringFunctions(JNINativeInterface_& table) {
  Fill<GetArrayLength>(table.GetArrayLength);
  Fill<NewObjectArray>(table.NewObjectArray);
  Fill<GetObjectArrayElement>(table.GetObjectArrayElement);
  Fill<SetObjectArrayElement>(table.SetObjectArrayElement);
  Fill<GetCritical>(table.GetPrimitiveArrayCritical);
  Fill<ReleaseCritical>(table.ReleasePrimitiveArrayCritical);
#define ARRAYS(Name, Type)                                         \
  Fill<NewPrimitiveArray<Type>>(table.New##Name##Array);           \
  Fill<GetElements<Type>>(table.Get##Name##ArrayElements);         \
  Fill<ReleaseElements<Type>>(table.Release##Name##ArrayElements); \
  Fill<GetRegion<Type>>(table.Get##Name##ArrayRegion);             \
  Fill<SetRegion<Type>>(table.Set##Name##ArrayRegion);
  FATHOM_JNI_PRIMITIVES(ARRAYS)
#undef ARRAYS

  Fill<NewStringOfChars>(table.NewString);
  Fill<NewStringOfUtf>(table.NewStringUTF);
  Fill<GetLength>(table.GetStringLength);
  Fill<GetUtfLength>(table.GetStringUTFLength);
  Fill<GetChars>(table.GetStringChars);
  Fill<GetChars>(table.GetStringCritical);
  Fill<GetUtfChars>(table.GetStringUTFChars);
  Fill<GetStringRegion>(table.GetStringRegion);
  Fill<GetStringUtfRegion>(table.GetStringUTFRegion);
  table.ReleaseStringChars = ReleaseChars;
  table.ReleaseStringCritical = ReleaseChars;
  table.ReleaseStringUTFChars = ReleaseChars;
}

}  // namespace fathom::vm
