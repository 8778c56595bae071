// Puts a graph's nodes into blocks before the back end has, so that every phase can be read as code.
#pragma once

#include <vector>

#include "compiler/ir/control_flow.h"

namespace fathom::dump {

// By Block::index, the nodes in a legal order. Each lies as late as it can without entering a loop, except a
// load, which stays where its memory is. Constants and frame states are left out.
std::vector<std::vector<ir::Node*>> ScheduleForDisplay(const ir::Graph& graph, const ir::ControlFlow& flow);

}  // namespace fathom::dump
