// Writes the stack maps and deoptimization records of allocated code.
#pragma once

#include "compiler/codegen/machine_code.h"
#include "compiler/host/compiled_code.h"

namespace fathom::codegen {

// Fills the tables of `out` that do not depend on offsets in the code, and points each Trap at its entries.
// Traps that find one state in the same places share its records.
void WriteRecords(MachineCode& code, host::CompiledCode& out);

}  // namespace fathom::codegen
