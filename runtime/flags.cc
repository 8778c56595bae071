#include "runtime/flags.h"

namespace fathom::vm {

Flags flags;

}  // namespace fathom::vm
