// Pictures, through Graphviz.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "compiler/dump/recording.h"

namespace fathom::dump {

enum class View { kSea, kBlocks };

// Graphviz takes minutes over a sea much larger than this.
inline constexpr size_t kMostNodesInAPicture = 600;

// Constants stand inside their users.
std::string Dot(const Recording& recording, const PhaseRecord& phase, View view, bool with_states);

// Runs `dot -TFORMAT`.
absl::StatusOr<std::string> RunGraphviz(absl::string_view dot, absl::string_view format);

// "control", "memory", "data" or "other": what colours a node, in IGV's words.
const char* CategoryOf(const NodeRecord& node);

// Whether a loop's head or phi takes this input from the back edge.
bool IsBackEdge(const PhaseRecord& phase, const NodeRecord& user, size_t slot);

}  // namespace fathom::dump
