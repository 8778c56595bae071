// What the VM asks of java.lang.invoke. Each runs Java code, and on failure leaves an exception pending.
#pragma once

#include "absl/strings/string_view.h"
#include "compiler/bytecode/constant_pool.h"
#include "runtime/classes/class.h"
#include "runtime/heap/handles.h"

namespace fathom::vm {

// `context` must be able to load and access each class of the descriptor.
Ref MakeMethodType(Thread* thread, absl::string_view descriptor, Class* context);

// `type` is a MethodType, or a field's Class.
Ref MakeMethodHandle(Thread* thread, Class* context, bytecode::ReferenceKind kind, Class* named,
                     absl::string_view name, Handle type);

// Runs the bootstrap method of a Dynamic entry. A primitive comes boxed.
Ref MakeDynamicConstant(Thread* thread, Class* context, int pool_index);

// A static method that a call site calls instead, and its extra last argument. The handles that keep them
// alive are in the caller's scope.
struct Adapter {
  Method* method = nullptr;
  Handle appendix = {};
};

// For an InvokeDynamic entry.
Adapter LinkDynamicCall(Thread* thread, Class* context, int pool_index);
// For a call of MethodHandle.invoke, of invokeExact, or of a VarHandle's access method.
Adapter LinkInvoker(Thread* thread, Class* context, Method* declared, absl::string_view descriptor);

}  // namespace fathom::vm
