// Graphs, machine code and the node reference, as text. explanation.cc has the remarks.
#include "compiler/dump/text.h"

#include <span>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace fathom::dump {
namespace {

void AppendLine(std::string& out, std::string line) {
  absl::StripTrailingAsciiWhitespace(&line);
  absl::StrAppend(&out, line, "\n");
}

std::string BlockList(const char* label, const std::vector<int>& blocks) {
  return blocks.empty() ? "" : absl::StrCat(label, "B", absl::StrJoin(blocks, " B"));
}

std::string BlockHeading(const PhaseRecord& phase, int index) {
  if (static_cast<size_t>(index) >= phase.blocks.size()) return absl::StrCat("B", index, ":");
  const BlockRecord& block = phase.blocks[index];
  return absl::StrCat("B", index, ":", BlockList("  from ", block.predecessors),
                      BlockList("  to ", block.successors),
                      absl::StrFormat("  frequency %.3g", block.frequency),
                      block.loop_depth > 0 ? absl::StrCat("  loop depth ", block.loop_depth) : "");
}

// The location is shown only where it changes.
void AppendNode(std::string& out, const Recording& recording, const PhaseRecord& phase,
                const NodeRecord& node, bool with_states, std::string& last_location) {
  const std::string text =
      absl::StrCat(NodeText(phase, node, with_states), node.type.empty() ? "" : " : ", node.type);
  const std::vector<const PositionRecord*> chain = recording.ChainOf(node.position);
  const std::string location = chain.empty() ? "" : recording.LocationOf(*chain[0]);
  const bool is_new = std::exchange(last_location, location) != location;
  AppendLine(out,
             absl::StrFormat("%7s  %-72s  %s", absl::StrCat("n", node.id), text, is_new ? location : ""));
}

}  // namespace

std::string NodeText(const PhaseRecord& phase, const NodeRecord& node, bool with_states) {
  std::vector<std::string> operands;
  std::string anchors;
  for (const InputRecord& input : node.inputs) {
    const NodeRecord* const source = phase.Find(input.node);
    if (input.kind == ir::EdgeKind::kValue) {
      operands.push_back(source == nullptr       ? "_"
                         : source->is_constant() ? "#" + source->detail
                                                 : absl::StrCat("n", input.node));
    } else if (source != nullptr && input.kind != ir::EdgeKind::kControl && node.op != ir::Op::kPhi &&
               node.op != ir::Op::kParm && (with_states || input.kind != ir::EdgeKind::kState)) {
      absl::StrAppend(&anchors, " ", NameOf(input.kind), "=n", input.node);
    }
  }
  if (!node.is_state()) std::erase(operands, "_");
  return absl::StrCat(node.name, node.detail.empty() ? "" : absl::StrCat(" [", node.detail, "]"),
                      operands.empty() ? "" : " ", absl::StrJoin(operands, ", "), anchors);
}

std::string DetailWithConstants(const PhaseRecord& phase, const NodeRecord& node) {
  std::string text = node.detail;
  for (const InputRecord& input : node.inputs) {
    const NodeRecord* const source = phase.Find(input.node);
    if (source != nullptr && source->is_constant()) {
      absl::StrAppend(&text, text.empty() ? "#" : " #", source->detail);
    }
  }
  return text;
}

std::string Shortened(std::string text, size_t limit) {
  if (text.size() <= limit) return text;
  while ((text[limit] & 0xC0) == 0x80) --limit;
  return text.substr(0, limit) + "...";
}

std::string GraphText(const Recording& recording, const PhaseRecord& phase, bool with_states) {
  std::string out = absl::StrCat(recording.title(), ", ", phase.name, ": ", phase.nodes.size(), " nodes\n");
  std::string location;
  for (size_t index = 0; index < phase.blocks.size(); ++index) {
    AppendLine(out, BlockHeading(phase, static_cast<int>(index)));
    for (const int id : phase.blocks[index].nodes) {
      AppendNode(out, recording, phase, *phase.Find(id), with_states, location);
    }
  }
  if (!with_states) return out;
  AppendLine(out, "Frame states:");
  for (const NodeRecord& node : phase.nodes) {
    if (node.is_state()) AppendNode(out, recording, phase, node, true, location);
  }
  return out;
}

std::string AssemblyText(const Recording& recording, bool with_bytes) {
  std::string out = absl::StrCat(recording.title(), ": ", recording.code_bytes, " bytes, frame of ",
                                 recording.frame_bytes, " bytes\n");
  const PhaseRecord no_phase;
  int block = kNone;
  std::string location;
  for (const InstructionRecord& instruction : recording.code) {
    if (std::exchange(block, instruction.block) != instruction.block) {
      AppendLine(out,
                 block == kNone
                     ? "Out of line:"
                     : BlockHeading(recording.phases.empty() ? no_phase : recording.phases.back(), block));
    }
    if (const std::string here = recording.FullLocationOf(instruction.position);
        !here.empty() && here != location) {
      location = here;
      AppendLine(out, absl::StrCat("          ; ", here, "  ",
                                   recording.SourceLineOf(recording.positions[instruction.position])));
    }
    const bool is_data = instruction.text == "data";
    AppendLine(out, absl::StrFormat("  0x%04x  %-*s%-48s%s%s", instruction.offset, with_bytes ? 24 : 0,
                                    with_bytes && !is_data ? instruction.bytes + " " : "",
                                    is_data ? "data " + instruction.bytes : instruction.text,
                                    instruction.comment.empty() ? "" : " ; ", instruction.comment));
  }
  return out;
}

std::string PhaseListText(const Recording& recording) {
  std::string out;
  for (const PhaseRecord& phase : recording.phases) {
    AppendLine(out, absl::StrFormat("%-40s%6d nodes%5d blocks  %s", phase.name, phase.nodes.size(),
                                    phase.blocks.size(), phase.changed ? "" : "unchanged"));
  }
  return out;
}

std::string NodeReference() {
  constexpr const char* kSuffixes[] = {
      "", "the result's kind", "the operand's kind", "the accessed type", "both kinds", "both kinds"};
  std::string out =
      "# Nodes\n\n"
      "`fathom nodes` prints this page from the opcode table. In a dump, a suffix completes some names: "
      "`AddI`, `CmpL`,\n"
      "`LoadUS`, `ConvI2L`, `CastII`. A fixed node is in the control chain; any other floats. Among the "
      "inputs, `control`\n"
      "continues that chain, `pin` and `memory` hold a floating node below a point in it, `state` is a "
      "`FrameState`, and the\n"
      "rest are values. `?` marks an input that may be absent, and `...` any number.\n\n"
      "| Node | Suffix | Place | Inputs | Meaning |\n|---|---|---|---|---|\n";
  for (const ir::OpInfo& info : std::span(ir::kOpInfos, ir::kOpCount)) {
    absl::StrAppend(&out, "| `", info.name, "` | ", kSuffixes[static_cast<int>(info.suffix)], " | ",
                    (info.traits & ir::kFixed) != 0 ? "fixed" : "floats", " | ",
                    *info.inputs == '\0' ? "" : absl::StrCat("`", info.inputs, "`"), " | ",
                    absl::StrReplaceAll(info.meaning, {{"|", "\\|"}, {"<", "\\<"}, {"*", "\\*"}}), " |\n");
  }
  return out;
}

}  // namespace fathom::dump
