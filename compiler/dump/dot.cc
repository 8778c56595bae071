#include "compiler/dump/dot.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "compiler/dump/text.h"
#include "compiler/ir/node.h"
#include "compiler/support/subprocess.h"

namespace fathom::dump {
namespace {

constexpr int kGraphvizSeconds = 60;

// For a quoted label, in which Graphviz also expands entities.
std::string Escaped(absl::string_view text) {
  return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

const char* EdgeStyle(ir::EdgeKind kind) {
  switch (kind) {
    case ir::EdgeKind::kControl: return R"(color="#c0392b" penwidth=2.4 weight=8)";
    case ir::EdgeKind::kMemory: return R"(color="#1f7a4d" style=dashed arrowhead=diamond)";
    case ir::EdgeKind::kPin: return R"(color="#c0392b" style=dotted arrowhead=odot)";
    case ir::EdgeKind::kState: return R"(color="#8a8f98" style=dotted arrowhead=empty)";
    case ir::EdgeKind::kValue: break;
  }
  return R"(color="#33588f")";
}

const char* NodeStyle(const NodeRecord& node) {
  if (node.is_state()) return R"(fillcolor="#f0f0f0" style="filled,dashed")";
  if (node.Has(ir::kAccess)) {
    return node.Has(ir::kFixed) ? R"(fillcolor="#d7f0df" style=filled)" : R"(fillcolor="#d7f0df")";
  }
  return node.Has(ir::kFixed) ? R"(fillcolor="#fbdcd5" style=filled)" : R"(fillcolor="#dde8fa")";
}

void AppendSea(std::string& out, const Recording& recording, const PhaseRecord& phase, bool with_states) {
  const auto is_drawn = [&](const NodeRecord* node) {
    return node != nullptr && !node->is_constant() && (with_states || !node->is_state());
  };
  for (const NodeRecord& node : phase.nodes) {
    if (!is_drawn(&node)) continue;
    const std::string detail = DetailWithConstants(phase, node);
    for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
      const NodeRecord* const source = phase.Find(node.inputs[slot].node);
      if (!is_drawn(source)) continue;
      // Drawn against its direction, a back edge keeps the loop's head on top.
      const bool is_back = IsBackEdge(phase, node, slot);
      absl::StrAppend(&out, "  n", is_back ? node.id : source->id, " -> n", is_back ? source->id : node.id,
                      " [", EdgeStyle(node.inputs[slot].kind), is_back ? " dir=back weight=0" : "", "]\n");
    }
    absl::StrAppend(
        &out, "  n", node.id, " [label=\"", node.id, " ", node.name, detail.empty() ? "" : "\\n",
        Escaped(Shortened(detail, 40)), "\" tooltip=\"",
        Escaped(Shortened(absl::StrCat(node.type, " ", recording.FullLocationOf(node.position)), 400)), "\" ",
        NodeStyle(node), "]\n");
  }
}

void AppendBlocks(std::string& out, const PhaseRecord& phase, bool with_states) {
  for (size_t index = 0; index < phase.blocks.size(); ++index) {
    const BlockRecord& block = phase.blocks[index];
    absl::StrAppend(&out, "  b", index, " [fillcolor=\"", block.loop_depth > 0 ? "#fff3d6" : "#f7f8fa",
                    "\" label=\"B", index, "\\l\"");
    for (const int id : block.nodes) {
      absl::StrAppend(&out, "\n    + \"n", id, " ",
                      Escaped(Shortened(NodeText(phase, *phase.Find(id), with_states), 90)), "\\l\"");
    }
    out += "]\n";
    for (const size_t next : block.successors) {
      absl::StrAppend(&out, "  b", index, " -> b", next,
                      next <= index ? " [constraint=false style=dashed]\n" : "\n");
    }
  }
}

}  // namespace

const char* CategoryOf(const NodeRecord& node) {
  if (node.is_state()) return "other";
  return node.Has(ir::kAccess) ? "memory" : node.Has(ir::kFixed) ? "control" : "data";
}

bool IsBackEdge(const PhaseRecord& phase, const NodeRecord& user, size_t slot) {
  const bool is_phi = user.op == ir::Op::kPhi;
  const ir::Op head = is_phi ? phase.Find(user.inputs[ir::slot::kPin].node)->op : user.op;
  return (head == ir::Op::kLoop || head == ir::Op::kCountedLoop) &&
         slot == ir::slot::kBackEdge + (is_phi ? ir::slot::kFirstPhiValue : 0);
}

std::string Dot(const Recording& recording, const PhaseRecord& phase, View view, bool with_states) {
  std::string out = absl::StrCat(
      "digraph ideal {\n  graph [label=\"", Escaped(Shortened(recording.title(), 400)), ", ", phase.name,
      "\" labelloc=t fontname=monospace fontsize=12 nodesep=0.2 ranksep=0.25 nslimit=4 mclimit=0.5]\n"
      "  node [shape=box style=\"filled,rounded\" color=\"#8a8f98\" fontname=monospace fontsize=10 "
      "height=0.25 margin=\"0.1,0.04\"]\n"
      "  edge [arrowsize=0.6]\n");
  view == View::kSea ? AppendSea(out, recording, phase, with_states) : AppendBlocks(out, phase, with_states);
  return out + "}\n";
}

absl::StatusOr<std::string> RunGraphviz(absl::string_view dot, absl::string_view format) {
  absl::StatusOr<ProgramResult> result =
      RunProgram({"dot", absl::StrCat("-T", format)}, dot, kGraphvizSeconds);
  if (!result.ok()) {
    return absl::UnavailableError(absl::StrCat(result.status().message(), "; pictures need Graphviz"));
  }
  if (result->exit_status == 0) return std::move(result->output);
  return absl::ResourceExhaustedError(absl::StrCat("Graphviz failed, or took over ", kGraphvizSeconds,
                                                   " s; try --view blocks, or text. ", result->errors));
}

}  // namespace fathom::dump
