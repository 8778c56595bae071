#include "runtime/heap/shape.h"

namespace fathom::vm {

void Shape::SetReferences(std::span<const ReferenceRun> runs) {
  references = runs;
  if (kind != Kind::kInstance || instance_size > kMaxCompactSize) return;
  compact_references = 1;
  for (const ReferenceRun run : runs) {
    compact_references |= ((uint64_t{1} << run.count) - 1) << (run.offset / sizeof(Ref));
  }
}

}  // namespace fathom::vm
