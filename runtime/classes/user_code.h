// For tools, which load and link a program but must run none of it.
#pragma once

#include "runtime/classes/class.h"

namespace fathom::vm {

// Whether initializing the class would run an initializer that is not the JDK's.
bool InitializingRunsUserCode(const Class* klass);

// Whether linking the invokedynamic at `bci` might. It may load a class, and leave an exception pending.
bool LinkingRunsUserCode(Thread* thread, const Method* method, int bci);

}  // namespace fathom::vm
