#include "compiler/dump/layout.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "compiler/dump/text.h"
#include "compiler/support/status_macros.h"

namespace fathom::dump {
namespace {

constexpr double kPixelsPerInch = 72;
constexpr int kPadding = 12;
constexpr size_t kMostLabelDetail = 26;
// Above this many boxes, Graphviz routes no edges, and lays out a sea block by block.
constexpr size_t kMostRoutedBoxes = 220;
constexpr size_t kMostBoxesInALayout = 5000;
constexpr size_t kMostBoxesInAView = 15000;
// A long edge costs Graphviz a hidden node in each rank that it crosses. In a large block, it is not shown
// those between nodes that are further apart than this.
constexpr int kLongestEdge = 24;
// How much larger than its smallest phase a union may be.
constexpr double kMostGrowth = 1.4;

int WidthOf(size_t characters) { return static_cast<int>(characters) * kCharacterWidth + kPadding; }

Layout SeaOf(const PhaseRecord& phase) {
  Layout sea;
  for (const BlockRecord& block : phase.blocks) {
    int row = 0;
    for (const int id : block.nodes) {
      const NodeRecord& node = *phase.Find(id);
      sea.boxes[id] = {0,    0, WidthOf(SeaLabel(phase, node).size()), kRowHeight + 6, block.nodes.front(),
                       row++};
      for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
        const NodeRecord* const source = phase.Find(node.inputs[slot].node);
        if (source == nullptr || source->block == kNone) continue;
        sea.edges[{source->id, id, IsBackEdge(phase, node, slot)}].is_control |=
            node.inputs[slot].kind == ir::EdgeKind::kControl;
      }
    }
  }
  return sea;
}

// The sea, with room for what the phase removed, unless that would swamp it.
Layout SeaWithRemovedOf(const Recording& recording, size_t index) {
  Layout sea = SeaOf(recording.phases[index]);
  if (index == 0) return sea;
  const Layout before = SeaOf(recording.phases[index - 1]);
  std::map<int, Layout::Box> removed = before.boxes;
  std::erase_if(removed, [&](const auto& entry) { return sea.boxes.contains(entry.first); });
  if (removed.size() > sea.boxes.size()) return sea;
  for (const auto& [edge, route] : before.edges) {
    if (removed.contains(edge.to)) sea.edges[edge] = route;
  }
  sea.boxes.merge(removed);
  return sea;
}

// In the final code, a block's rows are its instructions.
Layout BlocksOf(const Recording& recording, const PhaseRecord& phase) {
  constexpr size_t kHeadingCharacters = 22;
  constexpr size_t kIdCharacters = 6;
  Layout blocks;
  const auto add_row = [&](size_t block, size_t characters) {
    Layout::Box& box = blocks.boxes[phase.blocks[block].nodes.front()];
    box.width = std::max(box.width, WidthOf(std::min(characters, kMostRowCharacters)));
    box.height += kRowHeight + (box.height == 0 ? 6 : 0);
  };
  for (size_t index = 0; index < phase.blocks.size(); ++index) {
    const BlockRecord& block = phase.blocks[index];
    add_row(index, kHeadingCharacters);
    for (const int id : block.nodes) {
      if (phase.name != kFinalCode) {
        add_row(index, kIdCharacters + NodeText(phase, *phase.Find(id), false).size());
      }
    }
    for (const size_t next : block.successors) {
      blocks.edges[{block.nodes.front(), phase.blocks[next].nodes.front(), next <= index}];
    }
  }
  for (const InstructionRecord& instruction : recording.code) {
    if (phase.name == kFinalCode && static_cast<size_t>(instruction.block) < phase.blocks.size()) {
      add_row(instruction.block, instruction.text.size());
    }
  }
  return blocks;
}

Layout Union(Layout both, const Layout& other) {
  for (const auto& [id, box] : other.boxes) {
    Layout::Box& larger = both.boxes.try_emplace(id, box).first->second;
    larger.width = std::max(larger.width, box.width);
    larger.height = std::max(larger.height, box.height);
  }
  both.edges.insert(other.edges.begin(), other.edges.end());
  return both;
}

double BulkOf(const Layout& layout) {
  double bulk = 0;
  for (const auto& [id, box] : layout.boxes) bulk += box.height;
  return bulk;
}

void AppendDot(std::string& out, const Layout& layout) {
  const bool is_small = layout.boxes.size() <= kMostRoutedBoxes;
  absl::StrAppend(&out, "digraph { graph [nodesep=0.25 ranksep=0.3 ",
                  is_small ? "nslimit=8" : "splines=line nslimit=0.5 nslimit1=2 mclimit=0.1 remincross=false",
                  "] node [shape=box fixedsize=true label=\"\"] edge [dir=none]\n");
  for (const auto& [id, box] : layout.boxes) {
    absl::StrAppend(&out, id, " [width=", box.width / kPixelsPerInch, " height=", box.height / kPixelsPerInch,
                    "]\n");
  }
  // A back edge is turned round, which keeps the loop's head on top. Its colour tells it in the output.
  for (const auto& [edge, route] : layout.edges) {
    if (edge.is_back && !is_small) continue;
    absl::StrAppend(&out, edge.is_back ? edge.to : edge.from, " -> ", edge.is_back ? edge.from : edge.to,
                    edge.is_back ? " [color=red weight=0]\n" : "\n");
  }
  out += "}\n";
}

// Reads Graphviz's "plain" format, which has one graph after another.
void ReadPositions(absl::string_view plain, const std::vector<Layout*>& layouts) {
  size_t current = 0;
  double top = 0;
  for (const absl::string_view line : absl::StrSplit(plain, '\n', absl::SkipEmpty())) {
    const std::vector<absl::string_view> words = absl::StrSplit(line, ' ');
    const auto number = [&](size_t index) {
      double value = 0;
      return index < words.size() && absl::SimpleAtod(words[index], &value) ? value : 0;
    };
    const auto x = [&](size_t index) {
      return static_cast<int>(std::lround(number(index) * kPixelsPerInch));
    };
    const auto y = [&](size_t index) {
      return static_cast<int>(std::lround((top - number(index)) * kPixelsPerInch));
    };
    if (current == layouts.size()) return;
    Layout& layout = *layouts[current];
    if (words[0] == "stop") ++current;
    if (words[0] == "graph") top = number(3);
    if (words[0] == "node") {
      Layout::Box& box = layout.boxes[static_cast<int>(number(1))];
      box.x = x(2) - box.width / 2;
      box.y = y(3) - box.height / 2;
    }
    if (words[0] != "edge" || layout.boxes.size() > kMostRoutedBoxes) continue;
    const bool is_back = words.back() == "red";
    const auto count = static_cast<size_t>(number(3));
    std::vector<int>& points = layout
                                   .edges[{static_cast<int>(number(is_back ? 2 : 1)),
                                           static_cast<int>(number(is_back ? 1 : 2)), is_back}]
                                   .points;
    for (size_t i = 0; i < count; ++i) {
      const size_t word = 4 + 2 * (is_back ? count - 1 - i : i);
      points.insert(points.end(), {x(word), y(word + 1)});
    }
  }
}

absl::Status Arrange(const std::vector<Layout*>& layouts) {
  if (layouts.empty()) return absl::OkStatus();
  std::string dot;
  for (const Layout* layout : layouts) AppendDot(dot, *layout);
  ASSIGN_OR_RETURN(const std::string plain, RunGraphviz(dot, "plain"));
  ReadPositions(plain, layouts);
  return absl::OkStatus();
}

// Graphviz's time grows much faster than a graph. So each block's nodes are arranged alone, and then the
// blocks.
absl::Status ArrangeByBlocks(Layout& sea) {
  std::map<int, Layout> parts;
  Layout outline;
  for (const auto& [id, box] : sea.boxes) parts[box.group].boxes[id] = box;
  for (const auto& [edge, route] : sea.edges) {
    const Layout::Box& from = sea.boxes[edge.from];
    const Layout::Box& to = sea.boxes[edge.to];
    if (from.group != to.group) {
      if (route.is_control && !edge.is_back) outline.edges[{from.group, to.group, false}];
    } else if (route.is_control || std::abs(from.row - to.row) <= kLongestEdge) {
      parts[from.group].edges[edge];
    }
  }
  std::vector<Layout*> several;
  for (auto& [group, part] : parts) {
    if (part.boxes.size() > 1) several.push_back(&part);
  }
  RETURN_IF_ERROR(Arrange(several));
  for (const auto& [id, unplaced] : sea.boxes) {
    const Layout::Box& box = parts[unplaced.group].boxes[id];
    Layout::Box& whole = outline.boxes[box.group];
    whole.width = std::max(whole.width, box.x + box.width);
    whole.height = std::max(whole.height, box.y + box.height);
  }
  RETURN_IF_ERROR(Arrange({&outline}));
  for (auto& [id, box] : sea.boxes) {
    box.x = outline.boxes[box.group].x + parts[box.group].boxes[id].x;
    box.y = outline.boxes[box.group].y + parts[box.group].boxes[id].y;
  }
  return absl::OkStatus();
}

}  // namespace

std::string SeaLabel(const PhaseRecord& phase, const NodeRecord& node) {
  const std::string detail = Shortened(DetailWithConstants(phase, node), kMostLabelDetail);
  return absl::StrCat(node.id, " ", node.name, detail.empty() ? "" : " ", detail);
}

absl::StatusOr<Layouts> LayOut(const Recording& recording, View view) {
  Layouts result{{}, std::vector<int>(recording.phases.size(), kNone)};
  size_t boxes_left = kMostBoxesInAView;
  double least_bulk = 0;
  // From the end, so that if the budget runs out the optimized graph has had its turn.
  for (size_t index = recording.phases.size(); index-- > 0;) {
    const PhaseRecord& phase = recording.phases[index];
    if (!phase.changed) continue;
    Layout own = view == View::kSea ? SeaWithRemovedOf(recording, index) : BlocksOf(recording, phase);
    if (own.boxes.size() > kMostBoxesInALayout) continue;
    Layout both = result.layouts.empty() ? Layout() : Union(result.layouts.back(), own);
    if (!both.boxes.empty() && BulkOf(both) <= kMostGrowth * std::min(least_bulk, BulkOf(own))) {
      least_bulk = std::min(least_bulk, BulkOf(own));
      result.layouts.back() = std::move(both);
    } else if (own.boxes.size() <= boxes_left) {
      boxes_left -= own.boxes.size();
      // Rows of instructions are nothing like rows of nodes.
      least_bulk = view == View::kBlocks && phase.name == kFinalCode ? 0 : BulkOf(own);
      result.layouts.push_back(std::move(own));
    } else {
      continue;
    }
    result.of_phase[index] = static_cast<int>(result.layouts.size()) - 1;
  }
  std::vector<Layout*> whole;
  for (Layout& layout : result.layouts) {
    if (view == View::kSea && layout.boxes.size() > kMostRoutedBoxes) {
      RETURN_IF_ERROR(ArrangeByBlocks(layout));
    } else {
      whole.push_back(&layout);
    }
  }
  RETURN_IF_ERROR(Arrange(whole));
  return result;
}

}  // namespace fathom::dump
