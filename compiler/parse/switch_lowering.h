// Turns a switch into tests and jump tables, shaped by how likely each case is.
#pragma once

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "compiler/ir/builder.h"

namespace fathom::parse {

// The keys from `low` to `high` go to one destination.
struct KeyRange {
  int32_t low;
  int32_t high;
  uint32_t destination;
  float weight;
};

// The ranges ascend and cover every int. `arrive` is called, perhaps more than once for a destination, with
// the builder on a path to it.
void LowerSwitch(ir::Builder& builder, ir::Node* key, std::span<const KeyRange> ranges,
                 absl::FunctionRef<void(uint32_t destination)> arrive);

}  // namespace fathom::parse
