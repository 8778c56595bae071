// Checks allocated code by running it on symbols: each register and stack cell holds the name of a value, or
// nothing. It trusts nothing that the allocator knew, only the places that it chose and the records.
//
// Every operand, phi and slot of a deoptimization record must find its value in its place. At a safepoint, a
// reference that the stack map leaves out is lost, as are derived pointers and vectors in registers, so any
// later use of one is an error; and all that the map lists must be a reference.
#pragma once

#include "absl/status/status.h"
#include "compiler/codegen/machine_code.h"
#include "compiler/host/compiled_code.h"

namespace fathom::codegen {

absl::Status CheckAllocation(const MachineCode& code, const host::CompiledCode& records);

}  // namespace fathom::codegen
