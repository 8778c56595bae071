// The strings by which stack traces name a frame. A class keeps those that it was asked for, so that a trace
// seldom needs the table of interned strings.
//
// Each may move objects. It yields null if there is no such name, or if it has to be made and an exception is
// pending, its own included.
#pragma once

#include "runtime/classes/class.h"

namespace fathom::vm {

enum class ClassName { kClass, kSourceFile, kModule, kModuleVersion };

Ref NameOf(Thread* thread, const Class* klass, ClassName which);
Ref NameOf(Thread* thread, const Method* method);
Ref DescriptorOf(Thread* thread, const Method* method);

}  // namespace fathom::vm
