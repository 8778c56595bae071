// Decides where spilled values are stored, and gives them stack slots.
//
// The allocator stores a value wherever it leaves its register for the first time on a path. If its
// definition runs less often than those places do together, one store there replaces them all.
#pragma once

#include <span>

#include "compiler/codegen/liveness.h"
#include "compiler/codegen/machine_code.h"

namespace fathom::codegen {

// Sets the slots and the frame's size. `lifetime_count` values have a Lifetime; any later ones are the
// scratch values of parallel moves.
void PlaceSpills(MachineCode& code, Liveness& liveness, size_t lifetime_count);

}  // namespace fathom::codegen
