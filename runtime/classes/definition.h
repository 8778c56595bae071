// What loading by name needs of definition.cc, beside DefineClass. Each returns null if it threw.
#pragma once

#include "runtime/classes/loading.h"

namespace fathom::vm {

// As DefineClass, but where another thread has won the race it returns that thread's class.
Class* DefineOrFindClass(Thread* thread, ClassDefinition definition);

// Notes that `loader` gave `klass` for its name, unless it has given another or is constrained to.
Class* RecordInitiatingLoader(Thread* thread, ClassLoader* loader, Class* klass);

}  // namespace fathom::vm
