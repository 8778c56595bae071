#include "compiler/dump/text.h"

#include <algorithm>
#include <map>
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

using Topic = ir::Remark::Topic;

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

// Lines that repeat become one, with a count.
std::string Condensed(const std::vector<std::string>& lines) {
  std::string out;
  for (auto line = lines.begin(), next = line; line != lines.end(); line = next) {
    next = std::find_if(line, lines.end(), [&](const std::string& other) { return other != *line; });
    AppendLine(out, next - line == 1 ? *line : absl::StrCat(*line, " (", next - line, " times)"));
  }
  return out;
}

// What identifies a remark in another compilation, which may have other node ids and line numbers.
std::string SummaryOf(const Recording& recording, const RemarkRecord& remark) {
  const std::vector<const PositionRecord*> chain = recording.ChainOf(remark.position);
  return absl::StrCat(
      NameOf(remark.topic), " in ", recording.methods[chain.empty() ? 0 : chain[0]->method].name, ": ",
      remark.callee == kNone ? "" : recording.methods[remark.callee].name + " ", remark.message);
}

void AppendCounts(std::string& out, const char* heading,
                  const std::map<std::string, std::pair<int, int>>& counts) {
  std::string rows;
  for (const auto& [name, count] : counts) {
    if (count.first != count.second)
      absl::StrAppendFormat(&rows, "%8d%8d  %s\n", count.first, count.second, name);
  }
  absl::StrAppend(&out, "\n", heading, rows.empty() ? ": the same\n" : "\n", rows);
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
    if (source != nullptr && source->is_constant())
      absl::StrAppend(&text, text.empty() ? "#" : " #", source->detail);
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
    for (const int id : phase.blocks[index].nodes)
      AppendNode(out, recording, phase, *phase.Find(id), with_states, location);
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

std::string RemarkText(const Recording& recording, const RemarkRecord& remark) {
  std::string text = remark.callee == kNone
                         ? remark.message
                         : absl::StrCat(recording.methods[remark.callee].name, ": ", remark.message);
  if (remark.value)
    absl::StrAppend(&text, " (", *remark.value, remark.limit ? absl::StrCat(", limit ", *remark.limit) : "",
                    ")");
  if (!remark.blocker.empty()) {
    const std::string location = recording.FullLocationOf(remark.blocker_position);
    absl::StrAppend(&text, "; cause: ", remark.blocker, location.empty() ? "" : " at ", location);
  }
  if (!remark.option.empty()) absl::StrAppend(&text, "; option: -XX:", remark.option);
  return text;
}

std::string ExplanationText(const Recording& recording) {
  constexpr std::pair<const char*, Topic> kSections[] = {
      {"Calls", Topic::kIntrinsic}, {"Checks", Topic::kCheck},        {"Allocations", Topic::kAllocation},
      {"Locks", Topic::kLock},      {"Loops", Topic::kVectorization}, {"Other", Topic::kOther}};
  std::string out = absl::StrCat(recording.title(), ": ", recording.bytecode_bytes,
                                 " bytes of bytecode became ", recording.code_bytes, " bytes of code\n");
  for (const auto& section : kSections) {
    std::vector<std::string> lines;
    std::string last_source;
    for (const RemarkRecord& remark : recording.remarks) {
      // A section covers the topics up to its own.
      if (std::find_if(std::begin(kSections), std::end(kSections),
                       [&](const auto& each) { return remark.topic <= each.second; }) != &section)
        continue;
      const std::vector<const PositionRecord*> chain = recording.ChainOf(remark.position);
      const bool is_tree = &section == kSections && !chain.empty();
      const std::string indent(is_tree ? 2 * chain.size() : 2, ' ');
      if (!chain.empty()) {
        const std::string source = absl::StrCat(
            indent, is_tree ? recording.LocationOf(*chain[0]) : recording.FullLocationOf(remark.position),
            "  ", recording.SourceLineOf(*chain[0]));
        if (std::exchange(last_source, source) != source) lines.push_back(source);
      }
      lines.push_back(
          absl::StrCat(indent, remark.is_applied ? "  + " : "  - ", RemarkText(recording, remark)));
    }
    if (!lines.empty()) absl::StrAppend(&out, "\n", section.first, "\n", Condensed(lines));
  }
  return recording.remarks.empty() ? out + "It has no calls, checks, allocations or loops.\n" : out;
}

std::string PhaseListText(const Recording& recording) {
  std::string out;
  for (const PhaseRecord& phase : recording.phases) {
    AppendLine(out, absl::StrFormat("%-40s%6d nodes%5d blocks  %s", phase.name, phase.nodes.size(),
                                    phase.blocks.size(), phase.changed ? "" : "unchanged"));
  }
  return out;
}

std::string ComparisonText(const Recording& first, const Recording& second) {
  std::map<std::string, std::pair<int, int>> sizes, nodes, remarks;
  for (const auto& [recording, side] :
       {std::pair(&first, &std::pair<int, int>::first), std::pair(&second, &std::pair<int, int>::second)}) {
    sizes["bytes of bytecode"].*side = static_cast<int>(recording->bytecode_bytes);
    sizes["bytes of code"].*side = static_cast<int>(recording->code_bytes);
    sizes["bytes of frame"].*side = static_cast<int>(recording->frame_bytes);
    for (const RemarkRecord& remark : recording->remarks) ++(remarks[SummaryOf(*recording, remark)].*side);
    if (recording->phases.empty()) continue;
    sizes["blocks"].*side = static_cast<int>(recording->phases.back().blocks.size());
    for (const NodeRecord& node : recording->phases.back().nodes)
      nodes[node.name].*side += node.block == kNone ? 0 : 1;
  }
  std::string out = absl::StrCat(first.title(), "\n   first  second\n");
  AppendCounts(out, "Size", sizes);
  AppendCounts(out, "Nodes", nodes);
  AppendCounts(out, "Remarks", remarks);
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
