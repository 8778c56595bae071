// The native methods of java.lang.invoke.MethodHandleNatives, which tie a MemberName to a method or field.
#pragma once

#include "runtime/classes/class.h"
#include "runtime/classes/linkers.h"
#include "runtime/heap/handles.h"

namespace fathom::vm {

// Makes a MemberName stand for `method`. Its name and type are filled in when it first asks. It may throw.
void InitializeMemberName(Thread* thread, Handle member_name, Method* method);

}  // namespace fathom::vm
