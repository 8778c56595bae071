// The VM's own native methods, and the functions that it exports to the JDK's libraries.
//
// Each is written once, as a typed C++ function that runs in the Java state, and listed in a table:
//
//   Ref Intern(Thread* thread, Ref string) { ... }
//   Bind<Intern>("java/lang/String.intern", "JVM_InternString")
//
// The row yields an entry that the VM calls with no JNI transition, and one for C. After the Thread,
// parameters are the receiver and the arguments: a number, a bool, a Ref, a Handle (to outlive a collection)
// or a Class* (for a java.lang.Class; null for a primitive type). Handles made within the call are freed
// after it.
#pragma once

#include <jni.h>

#include <array>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "runtime/classes/class.h"
#include "runtime/classes/mirror.h"
#include "runtime/classes/value.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

using DirectNative = Value (*)(Thread* thread, const Value* arguments);

struct Native {
  // As in "java/lang/String.intern". Null if only C calls it.
  const char* method = nullptr;
  DirectNative direct = nullptr;
  // What `direct` takes, then what it returns.
  std::span<const JavaKind> kinds;
  // Null if only Java calls it.
  const char* symbol = nullptr;
  const void* exported = nullptr;
};

// Stands for the jclass that C passes ahead of a static method's arguments.
struct Static {};

inline Thread* ThreadOfEnv(JNIEnv* env) { return reinterpret_cast<Thread*>(env); }
inline JNIEnv* EnvOf(Thread* thread) { return reinterpret_cast<JNIEnv*>(thread); }
inline Handle HandleOf(jobject object) { return Handle(reinterpret_cast<Ref*>(object)); }
inline jobject JniObject(Handle handle) {
  return handle.is_null() ? nullptr : reinterpret_cast<jobject>(handle.slot());
}
// In the thread's LocalFrame.
jobject NewLocalReference(Thread* thread, Ref object);

// The collector keeps the low half of a frame's slot current, so the slot can serve as a handle.
inline Handle HandleOfSlot(const Value* slot) {
  return Handle(reinterpret_cast<Ref*>(const_cast<Value*>(slot)));
}

template <typename T>
inline constexpr JavaKind kKindOf =
    std::is_void_v<T>                                        ? JavaKind::kVoid
    : std::is_same_v<T, bool> || std::is_same_v<T, jboolean> ? JavaKind::kBoolean
    : std::is_same_v<T, jbyte>                               ? JavaKind::kByte
    : std::is_same_v<T, jchar>                               ? JavaKind::kChar
    : std::is_same_v<T, jshort>                              ? JavaKind::kShort
    : std::is_same_v<T, jint>                                ? JavaKind::kInt
    : std::is_same_v<T, jlong>                               ? JavaKind::kLong
    : std::is_same_v<T, jfloat>                              ? JavaKind::kFloat
    : std::is_same_v<T, jdouble>                             ? JavaKind::kDouble
                                                             : JavaKind::kReference;

template <typename T>
T ValueAs(Value value) {
  if constexpr (std::is_same_v<T, Ref>) {
    return value.AsRef();
  } else if constexpr (std::is_same_v<T, float>) {
    return value.AsFloat();
  } else if constexpr (std::is_same_v<T, double>) {
    return value.AsDouble();
  } else if constexpr (std::is_same_v<T, int64_t>) {
    return value.AsLong();
  } else {
    return static_cast<T>(value.AsInt());
  }
}

namespace native_internal {

template <typename T>
inline constexpr bool kIsObject = std::is_same_v<T, Ref> || std::is_same_v<T, Handle> ||
                                  std::is_same_v<T, Class*> || std::is_same_v<T, Static>;

template <typename T>
using CType =
    std::conditional_t<kIsObject<T>, jobject, std::conditional_t<std::is_same_v<T, bool>, jboolean, T>>;

template <typename T>
T FromHandle(Handle handle) {
  if constexpr (std::is_same_v<T, Class*>) {
    return handle.is_null() ? nullptr : MirroredClass(*handle);
  } else if constexpr (std::is_same_v<T, Ref>) {
    return *handle;
  } else if constexpr (std::is_same_v<T, Handle>) {
    return handle;
  } else {
    return Static();
  }
}

template <typename T>
T FromSlot(const Value* slot) {
  if constexpr (kIsObject<T>) {
    return FromHandle<T>(HandleOfSlot(slot));
  } else {
    return ValueAs<T>(*slot);
  }
}

template <typename T>
T FromC(CType<T> value) {
  if constexpr (kIsObject<T>) {
    return FromHandle<T>(HandleOf(value));
  } else {
    return static_cast<T>(value);
  }
}

template <typename T>
auto ToJava(T result) {
  if constexpr (std::is_same_v<T, Class*>) {
    return result == nullptr ? Ref() : result->mirror;
  } else {
    return result;
  }
}

template <auto kFunction>
struct Adapter;

template <typename Result, typename... Parameters, Result (*kFunction)(Thread*, Parameters...)>
struct Adapter<kFunction> {
  // Static comes first, if at all, and has no slot.
  static constexpr int kSkipped = (0 + ... + std::is_same_v<Parameters, Static>);
  static constexpr std::array kKinds = {kKindOf<Parameters>..., kKindOf<Result>};

  static Value FromJavaCode(Thread* thread, const Value* arguments) {
    return CallWithSlots(thread, arguments - kSkipped, std::index_sequence_for<Parameters...>());
  }

  static CType<Result> FromCCode(JNIEnv* env, CType<Parameters>... arguments) {
    Thread* thread = ThreadOfEnv(env);
    const JavaRegion in_java(thread);
    const auto call = [&] {
      const HandleScope scope(thread);
      return kFunction(thread, FromC<Parameters>(arguments)...);
    };
    if constexpr (kIsObject<Result>) {
      return NewLocalReference(thread, ToJava(call()));
    } else {
      return call();
    }
  }

  template <size_t... kIndexes>
  static Value CallWithSlots(Thread* thread, [[maybe_unused]] const Value* slots,
                             std::index_sequence<kIndexes...>) {
    if constexpr (std::is_void_v<Result>) {
      kFunction(thread, FromSlot<Parameters>(slots + kIndexes)...);
      return {};
    } else {
      return ToJava(kFunction(thread, FromSlot<Parameters>(slots + kIndexes)...));
    }
  }
};

}  // namespace native_internal

// `kFunction` as C calls it: with a JNIEnv* for the Thread, and a jobject for each object.
template <auto kFunction>
inline constexpr auto kCEntry = &native_internal::Adapter<kFunction>::FromCCode;

template <auto kFunction>
Native Bind(const char* method) {
  using Adapter = native_internal::Adapter<kFunction>;
  return {method, &Adapter::FromJavaCode, std::span(Adapter::kKinds).subspan(Adapter::kSkipped)};
}

template <auto kFunction>
Native Bind(const char* method, const char* symbol) {
  Native native = Bind<kFunction>(method);
  native.symbol = symbol;
  native.exported = reinterpret_cast<const void*>(kCEntry<kFunction>);
  return native;
}

// For a C function that takes no JNIEnv*, or that stays in the safe state.
template <typename Function>
Native ExportPlain(const char* symbol, Function* function) {
  return {nullptr, nullptr, {}, symbol, reinterpret_cast<const void*>(function)};
}

template <auto kFunction>
Native Export(const char* symbol) {
  return ExportPlain(symbol, kCEntry<kFunction>);
}

// For a registerNatives, since the table has done its work.
inline void DoNothing(Thread*) {}

// The tables. native_table.cc joins them.
std::span<const Native> ArrayNatives();
std::span<const Native> ClassNatives();
std::span<const Native> ConstantPoolNatives();
std::span<const Native> InvocationNatives();
std::span<const Native> LoaderNatives();
std::span<const Native> ManagementNatives();
std::span<const Native> MethodHandleNatives();
std::span<const Native> ModuleNatives();
std::span<const Native> ObjectNatives();
std::span<const Native> ReflectionNatives();
std::span<const Native> SignalNatives();
std::span<const Native> StackNatives();
std::span<const Native> SystemNatives();
std::span<const Native> ThreadNatives();
std::span<const Native> UnsafeNatives();

// Of a boot class. Null if the VM does not supply it.
const Native* FindNative(const Method& method);

}  // namespace fathom::vm
