// The loop optimizer. docs/internals/loops.md describes what it does. Each entry point takes a canonical
// graph, and leaves one.
#pragma once

#include <span>

#include "compiler/ir/graph.h"
#include "compiler/opt/passes.h"

namespace fathom::opt {

// Finds counted loops and takes checks and invariant tests out of loops, by predication, versioning,
// unswitching and peeling. Returns whether ShapeLoops, and the scalar passes before it, may find work.
bool SimplifyLoops(ir::Graph& graph);

// Gives innermost loops their final shape: idioms, vectors, unrolling, strips and rotation. No scalar pass
// that moves loads or stores may follow it.
void ShapeLoops(ir::Graph& graph);

// The two by name, for `fathom opt` and the file tests.
std::span<const Pass> LoopPasses();

}  // namespace fathom::opt
