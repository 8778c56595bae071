// Binding and calling native methods: the VM's own, and those of JNI libraries.
#pragma once

#include <cstdint>

#include "runtime/classes/value.h"

namespace fathom::vm {

class Method;
class Thread;

// Method::native_binding is the address of a JNI function, or with this bit that of a direct one.
inline constexpr int kDirectBindingBit = 63;
inline bool IsDirectBinding(const void* binding) {
  return reinterpret_cast<uintptr_t>(binding) >> kDirectBindingBit != 0;
}

// Binds `method` on its first call. The caller has pushed the method's frame, which keeps `arguments` current
// across collections, and holds its lock if it is synchronized. A failure leaves an exception pending.
Value InvokeNative(Thread* thread, Method* method, const Value* arguments);

// Binds a JNI function to a native method. Null unbinds it.
void RegisterNative(Method* method, const void* function);
// Binds a function that runs in the Java state, and is given the arguments as InvokeNative is.
void RegisterDirectNative(Method* method, Value (*function)(Thread* thread, const Value* arguments));

}  // namespace fathom::vm
