#include "compiler/x64/backend.h"

namespace fathom::x64 {

absl::StatusOr<host::CompiledCode> GenerateCode(ir::Graph&, ir::Phases&) {
  return absl::UnimplementedError("x86-64 code generation is not implemented");
}

}  // namespace fathom::x64
