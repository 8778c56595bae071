// The JNI function table. A JNIEnv* is a Thread*, a jobject a Handle's slot, a jmethodID a Method* and a
// jfieldID a Field*.
#pragma once

#include <jni.h>

#include "runtime/jdk/native_table.h"

namespace fathom::vm {

inline constexpr jint kJniVersion = JNI_VERSION_10;

bool IsSupportedJniVersion(jint version);

const JNINativeInterface_* JniFunctions();

// Replaces any pending exception. The message may be null.
jint ThrowNew(Thread* thread, Class* klass, const char* message);
// Prints and clears the pending exception, if there is one.
void DescribeException(Thread* thread);

// The parts of the table.
void AddMemberFunctions(JNINativeInterface_& table);
void AddArrayAndStringFunctions(JNINativeInterface_& table);

// Fills a slot of the table with a function that is written as native_table.h says. The two types differ only
// in what their pointers point to.
template <auto kFunction, typename Result, typename... Parameters>
void Fill(Result (*&slot)(JNIEnv*, Parameters...)) {
  [&]<typename OurResult, typename... Ours>(OurResult (*entry)(JNIEnv*, Ours...)) {
    static_assert(kKindOf<Result> == kKindOf<OurResult> && ((kKindOf<Parameters> == kKindOf<Ours>) && ...));
    slot = reinterpret_cast<Result (*)(JNIEnv*, Parameters...)>(reinterpret_cast<void (*)()>(entry));
  }(kCEntry<kFunction>);
}

// X(the type's name within JNI's function names, its C type)
#define FATHOM_JNI_PRIMITIVES(X) \
  X(Boolean, jboolean)           \
  X(Byte, jbyte)                 \
  X(Char, jchar)                 \
  X(Short, jshort)               \
  X(Int, jint)                   \
  X(Long, jlong)                 \
  X(Float, jfloat)               \
  X(Double, jdouble)

}  // namespace fathom::vm
