// Between the VM's members and the objects of java.lang.reflect.
#pragma once

#include <optional>

#include "runtime/classes/class.h"
#include "runtime/classes/value.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

// Of a Method or a Constructor.
Method* MethodOfReflected(Ref executable);
Field* FieldOfReflected(Ref field);

// A new Method, Constructor or Field. Null if loading one of its types threw.
Ref Reflect(Thread* thread, Method* method);
Ref Reflect(Thread* thread, Field* field);

// An identity or widening conversion (JLS 5.1.2). It throws IllegalArgumentException if there is none.
std::optional<Value> Widen(Thread* thread, Value value, JavaKind from, JavaKind to);
// The same, of what `box` holds.
std::optional<Value> UnboxAndWiden(Thread* thread, Ref box, JavaKind to);

}  // namespace fathom::vm
