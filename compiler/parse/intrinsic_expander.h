// How the parser reaches the intrinsics, which lie outside the compiler.
#pragma once

#include <optional>
#include <span>

#include "compiler/ir/graph.h"

namespace fathom::parse {

class GraphKit;

// An operand of a string concatenation: a String, char, int or long.
struct StringPiece {
  ir::Node* value;
  JavaKind kind;
};

// One instance may serve many compilations at once.
class IntrinsicExpander {
 public:
  virtual ~IntrinsicExpander() = default;

  // Builds, at the kit's current point, what a call of `target` does. Its Method::intrinsic is set, its class
  // is initialized, and its receiver, the first argument, is not null. Yields the result, which is null if
  // there is none or the path ended. To decline, it yields nullopt and leaves the control as it was.
  virtual std::optional<ir::Node*> Expand(GraphKit& kit, const host::Method& target,
                                          ir::Inputs arguments) const = 0;

  // Builds the String that `to_string`, of StringBuilder, yields once the pieces are appended. It may bet on
  // Failure::kIntrinsic, as long as it has had no side effect.
  virtual ir::Node* Concatenate(GraphKit& kit, const host::Method& to_string,
                                std::span<const StringPiece> pieces) const = 0;
};

}  // namespace fathom::parse
