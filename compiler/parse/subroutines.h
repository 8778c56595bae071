// Removes jsr and ret from a method's control flow, by giving each jsr its own copy of the subroutine.
#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "compiler/bytecode/bytecodes.h"
#include "compiler/parse/block_map.h"

namespace fathom::parse {

constexpr bool IsJsr(bytecode::Bytecode op) {
  return op == bytecode::Bytecode::kJsr || op == bytecode::Bytecode::kJsrW;
}

// `block_at` gives the block that starts at a bci. Yields the entry of the copied blocks, in which a ret
// leads back to the innermost jsr. The parser checks that this is where it really goes.
absl::StatusOr<BytecodeBlock*> CopySubroutines(Arena& arena, const bytecode::Code& code,
                                               std::span<BytecodeBlock* const> block_at);

}  // namespace fathom::parse
