// Copies compiled code into executable memory and fills in its relocations.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "absl/functional/function_ref.h"
#include "compiler/host/compiled_code.h"
#include "runtime/code/code_memory.h"

namespace fathom::code {

struct InstalledCode {
  // The entry is its first byte. To free the code, give this to CodeMemory::Free.
  std::span<const uint8_t> block;
  // One zeroed cell for each of CompiledCode::objects, at their writable address. The host fills them.
  std::span<uint8_t> cells;
};

// `address_of` answers for relocations of the kinds kClass, kMethod, kProfile and kCardTable. `cell_size` is
// the size of a reference. There is no result if the memory is full.
std::optional<InstalledCode> Install(CodeMemory& memory, const host::CompiledCode& code, size_t cell_size,
                                     absl::FunctionRef<const void*(const host::Relocation&)> address_of);

}  // namespace fathom::code
