#include "compiler/dump/recorder.h"

#include <algorithm>
#include <climits>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/listing.h"
#include "compiler/dump/disassembly.h"
#include "compiler/dump/display_schedule.h"
#include "compiler/dump/text.h"
#include "compiler/ir/names.h"
#include "compiler/ir/text/printer.h"

namespace fathom::dump {
namespace {

using Topic = ir::Remark::Topic;

// Lines shown around those that have code: the method's head, and its closing brace.
constexpr int kLinesBefore = 1;
constexpr int kLinesAfter = 1;
constexpr float kRareFrequency = 0.01F;

int IdOf(const ir::Node* node) { return node == nullptr ? kNone : static_cast<int>(node->id()); }

// "field java/lang/String.value" becomes "field String.value".
std::string WithoutPackages(absl::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c != '/') result += c;
    while (c == '/' && !result.empty() &&
           (absl::ascii_islower(result.back()) || absl::ascii_isdigit(result.back()))) {
      result.pop_back();
    }
  }
  return result;
}

std::string LoopText(uint32_t flags) {
  using enum ir::LoopInfo::Flag;
  constexpr std::pair<uint32_t, const char*> kWords[] = {
      {kVectorized, "vector"}, {kUnrolled, "unrolled"}, {kTail, "tail"},
      {kSlowVersion, "slow"},  {kPeeled, "peeled"},     {kStripMined, "strip-mined"}};
  std::vector<const char*> words;
  for (const auto& [flag, word] : kWords) {
    if ((flags & flag) != 0) words.push_back(word);
  }
  return absl::StrJoin(words, ", ");
}

// Briefer than text IR, which must load back.
std::string DetailOf(const ir::Graph& graph, const ir::Node& node) {
  const auto name_of = [](const host::Method& method) {
    return absl::StrCat(method.holder->name, "::", method.name);
  };
  if (node.is_constant()) {
    return node.type()->method != nullptr ? name_of(*node.type()->method) : ir::TypeText(node.type());
  }
  switch (node.info().attribute) {
    case ir::AttributeKind::kProbability:
      return absl::StrFormat("p=%.*g", node.probability() > 0.99F ? 5 : 2, node.probability());
    case ir::AttributeKind::kType: return "";
    case ir::AttributeKind::kAccess: {
      const char* const type = JavaKindName(node.access().type);
      return absl::StrReplaceAll(ir::AttributeText(graph, node),
                                 {{absl::StrCat(type, ", type ", type), type}});
    }
    case ir::AttributeKind::kLoop: return LoopText(node.attribute().As<ir::LoopInfo>().flags);
    case ir::AttributeKind::kMethod:
      return node.attribute().bits() == 0 ? "" : name_of(*node.attribute().As<const host::Method*>());
    case ir::AttributeKind::kFrame:
      return absl::StrCat("bci ", node.frame().bci, " of ", name_of(*node.frame().method));
    default: return ir::AttributeText(graph, node);
  }
}

NodeRecord RecordNode(const ir::Graph& graph, const ir::Node& node) {
  const std::string type = node.kind() == ir::Kind::kVoid ? "" : Printable(ir::TypeText(node.type()));
  NodeRecord record{IdOf(&node),
                    node.op(),
                    ir::NameOf(node),
                    Printable(WithoutPackages(DetailOf(graph, node))),
                    type,
                    node.position(),
                    kNone,
                    {}};
  for (const ir::Edge& edge : node.inputs()) record.inputs.push_back({IdOf(edge.input), edge.kind()});
  return record;
}

template <typename NodesOfBlocks>
void RecordBlocks(const ir::ControlFlow& flow, const NodesOfBlocks& nodes, std::vector<int>& block_of,
                  PhaseRecord& phase) {
  for (const ir::Block* block : flow.blocks()) {
    BlockRecord& record = phase.blocks.emplace_back(
        BlockRecord{{}, {}, {}, static_cast<int>(block->loop_depth()), block->frequency});
    for (const ir::Block* other : block->predecessors) {
      record.predecessors.push_back(static_cast<int>(other->index));
    }
    for (const ir::Block* other : block->successors) {
      record.successors.push_back(static_cast<int>(other->index));
    }
    for (const ir::Node* node : nodes[block->index]) {
      if (node->is_constant() || node->Has(ir::kState)) continue;
      record.nodes.push_back(IdOf(node));
      block_of[node->id()] = static_cast<int>(block->index);
    }
  }
}

bool IsAboutACall(const RemarkRecord& remark) {
  return remark.topic == Topic::kInlining || remark.topic == Topic::kIntrinsic;
}

// Sorts remarks on calls as a walk of the inlining tree, and the others after them, by their source lines.
std::vector<int> OrderOf(const Recording& recording, const RemarkRecord& remark) {
  const bool is_call = IsAboutACall(remark);
  std::vector<int> path = {remark.callee};
  for (const PositionRecord* link : recording.ChainOf(remark.position)) {
    path.insert(path.begin(), {link->method, is_call ? link->bci : link->line});
  }
  path.insert(path.begin(), is_call ? 0 : 1);
  return path;
}

void AttachSource(MethodRecord& method, const std::vector<std::string>& lines) {
  int first = INT_MAX;
  int last = 0;
  for (const BytecodeRecord& bytecode : method.bytecodes) {
    if (bytecode.line == kNone) continue;
    first = std::min(first, bytecode.line);
    last = std::max(last, bytecode.line);
  }
  method.first_line = std::max(1, first - kLinesBefore);
  for (int line = method.first_line; line <= std::min<int>(last + kLinesAfter, lines.size()); ++line) {
    method.source.push_back(Printable(lines[line - 1]));
  }
}

}  // namespace

int Recorder::IndexOf(const host::Method& method) {
  const auto [entry, is_new] = method_indices_.try_emplace(&method, recording_.methods.size());
  if (!is_new) return entry->second;
  MethodRecord& record = recording_.methods.emplace_back();
  record.name = Printable(absl::StrCat(bytecode::ExternalName(method.holder->name), "::", method.name));
  record.descriptor = Printable(method.descriptor);
  if (const bytecode::ClassFile* file = method.holder->file; file != nullptr && !file->source_file.empty()) {
    const absl::string_view package = bytecode::PackageOf(file->name);
    record.source_path = Printable(absl::StrCat(package, package.empty() ? "" : "/", file->source_file));
  }
  return entry->second;
}

void Recorder::RecordPositions(const ir::Graph& graph) {
  IndexOf(graph.method());
  for (const host::Position& position : graph.positions().subspan(recording_.positions.size())) {
    const int method = IndexOf(*position.method);
    const bytecode::Code* const code = position.method->code;
    recording_.positions.push_back({method, position.bci,
                                    code == nullptr ? kNone : code->LineAt(std::max(position.bci, 0)),
                                    position.caller});
    std::vector<BytecodeRecord>& bytecodes = recording_.methods[method].bytecodes;
    if (code == nullptr || !bytecodes.empty()) continue;
    for (const bytecode::Instruction instruction : bytecode::BytecodeStream(code->bytes)) {
      bytecodes.push_back({instruction.bci(), code->LineAt(instruction.bci()),
                           Printable(bytecode::InstructionText(*code, instruction))});
    }
  }
}

void Recorder::OnPhase(absl::string_view name, ir::Graph& graph, const ir::Schedule* schedule) {
  RecordPositions(graph);
  PhaseRecord phase;
  phase.is_scheduled = schedule != nullptr;
  std::vector<int> block_of(graph.id_limit(), kNone);
  if (schedule != nullptr) {
    RecordBlocks(schedule->flow, schedule->nodes, block_of, phase);
  } else {
    const ir::ControlFlow flow(graph);
    RecordBlocks(flow, ScheduleForDisplay(graph, flow), block_of, phase);
  }
  // Constants and states have no block, and count only while something uses them.
  for (const ir::Node* node : graph.nodes()) {
    const bool is_blockless = node->is_constant() || node->Has(ir::kState);
    if (node->is_dead() || (block_of[node->id()] == kNone && !node->has_uses() && is_blockless)) continue;
    phase.nodes.push_back(RecordNode(graph, *node));
    phase.nodes.back().block = block_of[node->id()];
  }
  if (keeps_text_ir_) phase.text_ir = ir::WriteTextIr(graph);
  AddPhase(name, std::move(phase));
}

void Recorder::AddPhase(absl::string_view name, PhaseRecord phase) {
  const int count = ++phase_counts_[name];
  phase.name = count == 1 ? std::string(name) : absl::StrCat(name, " (", count, ")");
  phase.rules = std::exchange(rules_, {});
  if (!recording_.phases.empty()) {
    const PhaseRecord& last = recording_.phases.back();
    phase.changed = phase.is_scheduled != last.is_scheduled ||
                    !std::equal(phase.nodes.begin(), phase.nodes.end(), last.nodes.begin(), last.nodes.end(),
                                std::mem_fn(&NodeRecord::IsSameAs));
  }
  recording_.phases.push_back(std::move(phase));
}

void Recorder::OnRule(absl::string_view name, const ir::Node& node, const ir::Node* replacement) {
  rules_.push_back({std::string(name), IdOf(&node), ir::NameOf(node), IdOf(replacement)});
}

void Recorder::OnRemark(const ir::Graph& graph, const ir::Remark& remark) {
  RecordPositions(graph);
  RemarkRecord& record = recording_.remarks.emplace_back(
      RemarkRecord{remark.topic, remark.is_applied, remark.position, Printable(remark.message)});
  if (remark.topic == Topic::kVectorization && !remark.is_applied) {
    record.message.insert(0, "not vectorized: ");
  }
  if (remark.callee != nullptr) record.callee = IndexOf(*remark.callee);
  if (remark.blocker != nullptr) {
    record.blocker = absl::StrCat(ir::NameOf(*remark.blocker), " n", remark.blocker->id());
    record.blocker_position = remark.blocker->position();
  }
  record.value = remark.value;
  record.limit = remark.limit;
  record.option = std::string(remark.option);
}

void Recorder::OnCode(const ir::Graph& graph, const host::CompiledCode& code) {
  RecordPositions(graph);
  recording_.code = Disassemble(code, graph.layout());
  recording_.code_bytes = static_cast<uint32_t>(code.bytes.size());
  recording_.frame_bytes = code.frame_size;
  recording_.bytecode_bytes = code.bytecode_bytes;
  if (recording_.phases.empty()) return;
  RemarkOnWhatIsLeft();
  if (recording_.phases.back().name != kFinalCode) AddPhase(kFinalCode, recording_.phases.back());
  recording_.phases.back().changed = true;
}

// The passes speak of what they looked at. This covers the rest, so that nothing costly goes unmentioned.
void Recorder::RemarkOnWhatIsLeft() {
  std::set<std::pair<Topic, int>> explained;
  for (const RemarkRecord& remark : recording_.remarks) {
    if (remark.is_applied) continue;
    explained.insert({{remark.topic, remark.position}, {remark.topic, remark.blocker_position}});
  }
  const PhaseRecord& phase = recording_.phases.back();

  for (const NodeRecord& node : phase.nodes) {
    const bool is_check = node.op == ir::Op::kGuard || node.op == ir::Op::kCheck;
    const bool is_allocation = node.op == ir::Op::kAllocate || node.op == ir::Op::kAllocateArray;
    if (node.block == kNone || !(is_check || is_allocation || node.op == ir::Op::kLock)) continue;
    const Topic topic = is_check ? Topic::kCheck : is_allocation ? Topic::kAllocation : Topic::kLock;
    const std::string what = is_check ? node.detail.substr(0, node.detail.find(',')) : NameOf(topic);
    const BlockRecord& block = phase.blocks[node.block];
    const char* const where = block.frequency < kRareFrequency ? ", on a rare path"
                              : block.loop_depth > 0           ? ", in a loop"
                                                               : "";
    const std::string message = absl::StrCat(what, " kept", where);
    if (!explained.contains({topic, node.position})) {
      recording_.remarks.push_back({topic, false, node.position, message});
    }
  }
}

Recording Recorder::Take() {
  std::multimap<std::vector<int>, RemarkRecord> ordered;
  // A pass that runs again says the same again.
  std::set<std::pair<int, std::string>> said;
  for (const RemarkRecord& remark : std::exchange(recording_.remarks, {})) {
    if (said.emplace(remark.position, RemarkText(recording_, remark)).second) {
      ordered.emplace(OrderOf(recording_, remark), remark);
    }
  }
  for (auto& [path, remark] : ordered) recording_.remarks.push_back(std::move(remark));
  return std::move(recording_);
}

void AttachSources(Recording& recording,
                   const std::function<std::optional<std::string>(const std::string&)>& read) {
  std::map<std::string, std::vector<std::string>> files;
  for (MethodRecord& method : recording.methods) {
    if (method.bytecodes.empty() || method.source_path.empty()) continue;
    const auto [file, is_new] = files.try_emplace(method.source_path);
    if (const std::optional<std::string> text = is_new ? read(method.source_path) : std::nullopt) {
      const std::string plain =
          absl::StrReplaceAll(*text, {{"\r\n", "\n"}, {"\r", "\n"}, {"\t", "    "}, {"\xEF\xBB\xBF", ""}});
      file->second = absl::StrSplit(plain, '\n');
    }
    AttachSource(method, file->second);
  }
}

}  // namespace fathom::dump
