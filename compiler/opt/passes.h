// The scalar passes by name, for `fathom opt` and the file tests. The pipeline calls them directly.
#pragma once

#include <span>

#include "absl/strings/string_view.h"
#include "compiler/ir/graph.h"

namespace fathom::opt {

struct Pass {
  const char* name;
  // It takes a canonical graph, and leaves the cleaning up to Canonicalize.
  void (*run)(ir::Graph& graph);
  const char* summary;
};

std::span<const Pass> ScalarPasses();

// Null if the table has none of that name.
const Pass* FindPass(std::span<const Pass> table, absl::string_view name);
// Runs a pass on any well-formed graph, and leaves a canonical one.
void RunPass(const Pass& pass, ir::Graph& graph);

}  // namespace fathom::opt
