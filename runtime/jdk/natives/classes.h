// What java.lang.Class and ClassLoader share with JNI and Unsafe.
#pragma once

#include <jni.h>

#include "runtime/classes/class.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

// Null for Object, an interface or a primitive type.
Class* GetSuperclass(Thread* thread, Class* klass);
// Of two mirrors.
bool IsAssignableFrom(Thread* thread, Ref target, Ref source);

// An instance on which no constructor has run. It throws InstantiationException for a type that can have
// none.
Ref AllocateUnconstructed(Thread* thread, Ref mirror);

// `name` and `source` may be null.
Class* DefineClassWithSource(Thread* thread, const char* name, Ref loader, const jbyte* bytes, jsize length,
                             Handle protection_domain, const char* source);

}  // namespace fathom::vm
