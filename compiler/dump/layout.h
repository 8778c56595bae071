// Where the viewer draws things, by Graphviz.
//
// Consecutive phases that differ little share one layout, made from their union. So most nodes hold still as
// the phases go by, and Graphviz runs on few graphs. Its work is limited by sizes and never by time, so that
// the result always is the same.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/dump/dot.h"
#include "compiler/dump/recording.h"

namespace fathom::dump {

// In pixels, with y downwards.
struct Layout {
  struct Box {
    int x = 0, y = 0, width = 0, height = 0;
    // In the sea: the first node of its block, and its own place in that block.
    int group = 0, row = 0;
  };
  struct Edge {
    int from, to;
    bool is_back;

    auto operator<=>(const Edge&) const = default;
  };

  struct Route {
    bool is_control = false;
    // The x and y of each point of a cubic spline. Empty if the edge was not routed.
    std::vector<int> points;
  };

  // By the id of the node, or of the block's first node.
  std::map<int, Box> boxes;
  std::map<Edge, Route> edges;
};

struct Layouts {
  std::vector<Layout> layouts;
  // For each phase, an index; kNone if it is too large, or changed nothing.
  std::vector<int> of_phase;
};

absl::StatusOr<Layouts> LayOut(const Recording& recording, View view);

// What the viewer writes in a node of the sea.
std::string SeaLabel(const PhaseRecord& phase, const NodeRecord& node);

// Measures that the viewer's drawing shares.
inline constexpr int kCharacterWidth = 7;
inline constexpr int kRowHeight = 16;
inline constexpr size_t kMostRowCharacters = 56;

}  // namespace fathom::dump
