// Machine code as annotated text, by Zydis. Addresses are offsets from the entry.
#pragma once

#include <vector>

#include "compiler/dump/recording.h"
#include "compiler/host/compiled_code.h"

namespace fathom::dump {

// The instructions, and then the constants that follow them.
std::vector<InstructionRecord> Disassemble(const host::CompiledCode& code, const host::Layout& layout);

}  // namespace fathom::dump
