// XML for the Ideal Graph Visualizer, with the properties that its filters for C2 read.
#pragma once

#include <span>
#include <string>

#include "compiler/dump/recording.h"

namespace fathom::dump {

std::string IgvXml(const Recording& recording, std::span<const PhaseRecord> phases);

}  // namespace fathom::dump
