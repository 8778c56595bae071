// Boxing by Integer.valueOf and its like, kept as one node until escape analysis has had its chance.
#pragma once

#include "compiler/ir/builder.h"

namespace fathom::ir {

// The array in which `method` looks up small values, if it is the valueOf of Integer, Long, Short or
// Character and all that it needs is initialized. Otherwise null.
const host::Object* BoxCacheOf(Graph& graph, const host::Method& method);

// Appends a Box in place of a call of that method. `state` re-executes the call.
Node* AppendBox(Builder& builder, const host::Method& method, const host::Object& cache, Node* value,
                Node* state);

}  // namespace fathom::ir
