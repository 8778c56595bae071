// What `fathom explain` prints: one compilation's remarks, or how two compilations differ.
#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "compiler/dump/text.h"

namespace fathom::dump {
namespace {

using Topic = ir::Remark::Topic;

// Lines that repeat become one, with a count.
std::string Condensed(const std::vector<std::string>& lines) {
  std::string out;
  for (auto line = lines.begin(), next = line; line != lines.end(); line = next) {
    next = std::find_if(line, lines.end(), [&](const std::string& other) { return other != *line; });
    absl::StrAppend(&out, absl::StripTrailingAsciiWhitespace(*line),
                    next - line == 1 ? "" : absl::StrCat(" (", next - line, " times)"), "\n");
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
    if (count.first != count.second) {
      absl::StrAppendFormat(&rows, "%8d%8d  %s\n", count.first, count.second, name);
    }
  }
  absl::StrAppend(&out, "\n", heading, rows.empty() ? ": the same\n" : "\n", rows);
}

}  // namespace

std::string RemarkText(const Recording& recording, const RemarkRecord& remark) {
  std::string text = remark.callee == kNone
                         ? remark.message
                         : absl::StrCat(recording.methods[remark.callee].name, ": ", remark.message);
  if (remark.value) {
    absl::StrAppend(&text, " (", *remark.value, remark.limit ? absl::StrCat(", limit ", *remark.limit) : "",
                    ")");
  }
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
                       [&](const auto& each) { return remark.topic <= each.second; }) != &section) {
        continue;
      }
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
    for (const NodeRecord& node : recording->phases.back().nodes) {
      nodes[node.name].*side += node.block == kNone ? 0 : 1;
    }
  }
  std::string out = absl::StrCat(first.title(), "\n   first  second\n");
  AppendCounts(out, "Size", sizes);
  AppendCounts(out, "Nodes", nodes);
  AppendCounts(out, "Remarks", remarks);
  return out;
}

}  // namespace fathom::dump
