#include "compiler/dump/json.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/str_replace.h"
#include "compiler/dump/layout.h"
#include "compiler/dump/text.h"
#include "compiler/support/status_macros.h"

namespace fathom::dump {

// The build makes it from the files in viewer/.
extern const char kViewerTemplate[];

namespace {

using Json = nlohmann::ordered_json;

template <typename Range, typename Convert>
Json Each(const Range& range, Convert convert) {
  Json array = Json::array();
  for (const auto& element : range) array.push_back(convert(element));
  return array;
}

Json MethodJson(const MethodRecord& method) {
  return {{"name", method.name},
          {"descriptor", method.descriptor},
          {"source_path", method.source_path},
          {"first_line", method.first_line},
          {"source", method.source},
          {"bytecodes", Each(method.bytecodes, [](const BytecodeRecord& bytecode) {
             return Json{{"bci", bytecode.bci}, {"line", bytecode.line}, {"text", bytecode.text}};
           })}};
}

Json NodeJson(const NodeRecord& node) {
  return {{"id", node.id},
          {"op", ir::InfoOf(node.op).name},
          {"name", node.name},
          {"detail", node.detail},
          {"type", node.type},
          {"position", node.position},
          {"block", node.block},
          {"inputs", Each(node.inputs, [](const InputRecord& input) { return input.node; })}};
}

Json BlockJson(const BlockRecord& block) {
  return {{"nodes", block.nodes},
          {"successors", block.successors},
          {"loop_depth", block.loop_depth},
          {"frequency", block.frequency}};
}

Json PhaseJson(const PhaseRecord& phase) {
  return {{"name", phase.name},
          {"changed", phase.changed},
          {"scheduled", phase.is_scheduled},
          {"rules", Each(phase.rules, [](const RuleRecord& rule) {
             return Json{{"rule", rule.rule},
                         {"node", rule.node},
                         {"node_name", rule.node_name},
                         {"replacement", rule.replacement}};
           })}};
}

Json RemarkJson(const Recording& recording, const RemarkRecord& remark) {
  Json json = {
      {"topic", NameOf(remark.topic)},
      {"applied", remark.is_applied},
      {"message", remark.message},
      {"text", RemarkText(recording, remark)},
      {"position", remark.position},
      {"frames", Each(recording.ChainOf(remark.position), [&](const PositionRecord* link) {
         const MethodRecord& method = recording.methods[link->method];
         return Json{
             {"method", method.name}, {"file", method.source_path}, {"line", link->line}, {"bci", link->bci}};
       })}};
  if (remark.callee != kNone) {
    json["callee"] = recording.methods[remark.callee].name + recording.methods[remark.callee].descriptor;
  }
  if (!remark.blocker.empty()) {
    json["cause"] = {{"node", remark.blocker},
                     {"location", recording.FullLocationOf(remark.blocker_position)}};
  }
  if (remark.value) json["value"] = *remark.value;
  if (remark.limit) json["limit"] = *remark.limit;
  if (!remark.option.empty()) json["option"] = remark.option;
  return json;
}

Json OpcodesJson() {
  Json json;
  for (const ir::OpInfo& info : std::span(ir::kOpInfos, ir::kOpCount)) {
    json[info.name] = {{"meaning", info.meaning},
                       {"fixed", (info.traits & ir::kFixed) != 0},
                       {"inputs", info.inputs},
                       {"edges", Each(std::span(info.edges).first(info.named_inputs),
                                      [](ir::EdgeKind kind) { return NameOf(kind); })}};
  }
  return json;
}

Json SummaryJson(const Recording& recording) {
  return {{"method", recording.title()},
          {"bytecode_bytes", recording.bytecode_bytes},
          {"code_bytes", recording.code_bytes},
          {"frame_bytes", recording.frame_bytes},
          {"remarks", Each(recording.remarks,
                           [&](const RemarkRecord& remark) { return RemarkJson(recording, remark); })}};
}

Json AllButPhasesJson(const Recording& recording) {
  Json json = SummaryJson(recording);
  json["opcodes"] = OpcodesJson();
  json["methods"] = Each(recording.methods, MethodJson);
  json["positions"] = Each(recording.positions, [](const PositionRecord& position) {
    return Json{{"method", position.method},
                {"bci", position.bci},
                {"line", position.line},
                {"caller", position.caller}};
  });
  json["code"] = Each(recording.code, [](const InstructionRecord& each) {
    return Json{{"offset", each.offset},   {"bytes", each.bytes},       {"text", each.text},
                {"comment", each.comment}, {"position", each.position}, {"node", each.node},
                {"block", each.block}};
  });
  return json;
}

Json LayoutJson(const Layout& layout) {
  Json routes = Json::array();
  for (const auto& [edge, route] : layout.edges) {
    if (!route.points.empty()) routes.push_back({edge.from, edge.to, route.points});
  }
  return {{"routes", routes}, {"boxes", Each(layout.boxes, [](const auto& entry) {
                                 const auto& [id, box] = entry;
                                 return Json{id, box.x, box.y, box.width, box.height};
                               })}};
}

// Only the nodes that differ from the phase before, each with the text to draw.
Json ViewerPhaseJson(const PhaseRecord& phase, const PhaseRecord& before) {
  Json json = PhaseJson(phase);
  if (!phase.changed) return json;
  json["blocks"] = Each(phase.blocks, BlockJson);
  json["nodes"] = json["removed"] = Json::array();
  for (const NodeRecord& node : before.nodes) {
    if (phase.Find(node.id) == nullptr) json["removed"].push_back(node.id);
  }
  for (const NodeRecord& node : phase.nodes) {
    if (const NodeRecord* old = before.Find(node.id); old != nullptr && old->IsSameAs(node)) continue;
    Json& drawn = json["nodes"].emplace_back(NodeJson(node));
    drawn["category"] = CategoryOf(node);
    drawn["row"] = NodeText(phase, node, false);
    if (!node.is_state()) drawn["label"] = SeaLabel(phase, node);
  }
  return json;
}

absl::StatusOr<Json> ViewerJson(const Recording& recording) {
  Json json = AllButPhasesJson(recording);
  const PhaseRecord nothing;
  json["phases"] = Each(recording.phases, [&, before = &nothing](const PhaseRecord& phase) mutable {
    return ViewerPhaseJson(phase, *std::exchange(before, &phase));
  });
  for (const auto& [name, view] : {std::pair("blocks", View::kBlocks), std::pair("sea", View::kSea)}) {
    ASSIGN_OR_RETURN(const Layouts layouts, LayOut(recording, view));
    json["views"][name] = {{"of_phase", layouts.of_phase}, {"layouts", Each(layouts.layouts, LayoutJson)}};
  }
  return json;
}

std::string Serialize(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string GraphJson(const Recording& recording, std::span<const PhaseRecord> phases) {
  Json json = AllButPhasesJson(recording);
  json["phases"] = Each(phases, [](const PhaseRecord& phase) {
    Json whole = PhaseJson(phase);
    whole["nodes"] = Each(phase.nodes, NodeJson);
    whole["blocks"] = Each(phase.blocks, BlockJson);
    return whole;
  });
  return Serialize(json, -1) + "\n";
}

std::string ExplanationJson(const Recording& recording) {
  return Serialize(SummaryJson(recording), 2) + "\n";
}

absl::StatusOr<std::string> ViewerPage(const Recording& recording, const Recording* second) {
  Json json = {{"character_width", kCharacterWidth},
               {"row_height", kRowHeight},
               {"row_characters", kMostRowCharacters}};
  ASSIGN_OR_RETURN(json["compilations"][0], ViewerJson(recording));
  if (second != nullptr) {
    ASSIGN_OR_RETURN(json["compilations"][1], ViewerJson(*second));
    json["comparison"] = ComparisonText(recording, *second);
  }
  // With no "<" in it, nothing in the data can end its script element.
  const std::string data = absl::StrReplaceAll(Serialize(json, -1), {{"<", "\\u003c"}});
  return absl::StrReplaceAll(kViewerTemplate, {{"@DATA@", data}});
}

}  // namespace fathom::dump
