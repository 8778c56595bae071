// Binding and calling native methods: the VM's own, and those of JNI libraries.
#pragma once

#include "runtime/classes/value.h"

namespace fathom::vm {

class Method;
class Thread;
struct Native;

// Binds `method` on its first call. The caller has pushed the method's frame, which keeps `arguments` current
// across collections, and holds its lock if it is synchronized. A failure leaves an exception pending.
Value InvokeNative(Thread* thread, Method* method, const Value* arguments);

// Binds a JNI function to a native method. Null unbinds it.
void RegisterNative(Method* method, const void* function);
// Binds one of the VM's kind. The row must outlive the method, and its kinds be the method's.
void RegisterNative(Method* method, const Native& native);

}  // namespace fathom::vm
