// How the parser reaches the intrinsics, which lie outside the compiler.
#pragma once

#include <optional>

#include "compiler/ir/graph.h"

namespace fathom::parse {

class GraphKit;

// One instance may serve many compilations at once.
class IntrinsicExpander {
 public:
  virtual ~IntrinsicExpander() = default;

  // Builds, at the kit's current point, what a call of `target` does. Its Method::intrinsic is set, its class
  // is initialized, and its receiver, the first argument, is not null. Yields the result, which is null if
  // there is none or the path ended. To decline, it yields nullopt and leaves the control as it was.
  virtual std::optional<ir::Node*> Expand(GraphKit& kit, const host::Method& target,
                                          ir::Inputs arguments) const = 0;
};

}  // namespace fathom::parse
