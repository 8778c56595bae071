// The emitter's entry, apart from emitter.h so that its callers need not see xbyak.
#pragma once

#include "absl/status/status.h"
#include "compiler/codegen/block_layout.h"
#include "compiler/codegen/machine_code.h"
#include "compiler/host/compiled_code.h"

namespace fathom::x64 {

// Adds the bytes, sites, relocations, null traps and notes.
absl::Status EmitCode(const codegen::MachineCode& code, const codegen::BlockLayout& blocks,
                      host::CompiledCode& out);

}  // namespace fathom::x64
