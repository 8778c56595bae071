// Bytecode as text, in UTF-8.
#pragma once

#include <string>

#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/class_file.h"

namespace fathom::bytecode {

// Such as "iload 4", "ifeq 17" or "invokestatic java.lang.Math::sqrt(D)D". The code need not be verified, but
// the instruction must have a CheckedLength.
std::string InstructionText(const Code& code, Instruction instruction);

}  // namespace fathom::bytecode
