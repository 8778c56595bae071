#include "compiler/dump/igv.h"

#include <map>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "compiler/dump/dot.h"

namespace fathom::dump {
namespace {

std::string XmlText(absl::string_view text) {
  return absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"'", "&apos;"}, {"\"", "&quot;"}});
}

// C2's name for the base of the node's type.
const char* BaseTypeOf(const NodeRecord& node) {
  if (node.Has(ir::kExit) || node.is_state()) return "bottom";
  if (node.type.empty()) return "control";
  constexpr std::pair<const char*, const char*> kByPrefix[] = {{"i32", "int:"},  {"i64", "long:"},
                                                               {"f32", "float"}, {"f64", "double"},
                                                               {"ref", "inst:"}, {"v", "vector:"}};
  for (const auto& [prefix, name] : kByPrefix) {
    if (absl::StartsWith(node.type, prefix)) return name;
  }
  return "rawptr:";
}

class IgvWriter {
 public:
  explicit IgvWriter(const Recording& recording) : recording_(recording) {}

  std::string Write(std::span<const PhaseRecord> phases) {
    out_ = "<?xml version='1.0' encoding='UTF-8'?>\n<graphDocument>\n<group>\n<properties>";
    Property("name", recording_.title());
    Property("vm", "Fathom");
    out_ += "</properties>\n";
    Call root;
    for (size_t position = 0; position < recording_.positions.size(); ++position) {
      AddCalls(root, static_cast<int>(position));
    }
    WriteMethod(0, kNone, root);
    for (const PhaseRecord& phase : phases) WriteGraph(phase);
    return out_ + "</group>\n</graphDocument>\n";
  }

 private:
  // The inlined calls of one activation, by bci and callee.
  struct Call {
    std::map<std::pair<int, int>, Call> callees;
  };

  void AddCalls(Call& root, int position) const {
    const std::vector<const PositionRecord*> chain = recording_.ChainOf(position);
    Call* call = &root;
    for (size_t i = chain.size(); i-- > 1;) call = &call->callees[{chain[i]->bci, chain[i - 1]->method}];
  }

  void Property(const char* name, const absl::AlphaNum& value) {
    absl::StrAppend(&out_, "<p name='", name, "'>", XmlText(value.Piece()), "</p>");
  }

  void WriteMethod(int index, int bci, const Call& call) {
    const MethodRecord& method = recording_.methods[index];
    absl::StrAppend(&out_, "<method name='", XmlText(method.name + method.descriptor), "' shortName='",
                    XmlText(method.name), "' bci='", bci, "'>\n<bytecodes>\n");
    for (const BytecodeRecord& bytecode : method.bytecodes) {
      absl::StrAppend(&out_, bytecode.bci, " ", XmlText(bytecode.text), "\n");
    }
    out_ += "</bytecodes>\n<inline>\n";
    for (const auto& [site, callee] : call.callees) WriteMethod(site.second, site.first, callee);
    out_ += "</inline>\n</method>\n";
  }

  void WriteNode(const NodeRecord& node) {
    absl::StrAppend(&out_, "<node id='", node.id, "'><properties>");
    Property("name", node.name);
    Property("idx", node.id);
    Property("category", CategoryOf(node));
    Property("type", BaseTypeOf(node));
    Property("dump_spec", node.op == ir::Op::kCallJava ? "# Static " + node.detail : node.detail);
    if (!node.type.empty()) Property("bottom_type", node.type);
    if (node.Has(ir::kBlockStart)) Property("is_block_start", "true");
    if (node.Has(ir::kProjection)) Property("is_block_proj", "true");
    if (node.block != kNone) Property("block", node.block);
    if (const std::vector<const PositionRecord*> chain = recording_.ChainOf(node.position); !chain.empty()) {
      Property("bci", absl::StrJoin(chain, " ",
                                    [](std::string* out, auto* link) { absl::StrAppend(out, link->bci); }));
      Property("line", absl::StrJoin(chain, " ",
                                     [](std::string* out, auto* link) { absl::StrAppend(out, link->line); }));
    }
    out_ += "</properties></node>\n";
  }

  void WriteGraph(const PhaseRecord& phase) {
    absl::StrAppend(&out_, "<graph name='", XmlText(phase.name), "'>\n<nodes>\n");
    for (const NodeRecord& node : phase.nodes) WriteNode(node);
    out_ += "</nodes>\n<edges>\n";
    for (const NodeRecord& node : phase.nodes) {
      for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
        if (node.inputs[slot].node == kNone) continue;
        absl::StrAppend(&out_, "<edge from='", node.inputs[slot].node, "' to='", node.id, "' index='", slot,
                        "' type='", NameOf(node.inputs[slot].kind), "'/>\n");
      }
    }
    out_ += "</edges>\n<controlFlow>\n";
    for (size_t index = 0; index < phase.blocks.size(); ++index) WriteBlock(phase, index);
    out_ += "</controlFlow>\n</graph>\n";
  }

  void WriteBlock(const PhaseRecord& phase, size_t index) {
    absl::StrAppend(&out_, "<block name='", index, "'><successors>");
    for (const int next : phase.blocks[index].successors) {
      absl::StrAppend(&out_, "<successor name='", next, "'/>");
    }
    out_ += "</successors><nodes>";
    std::vector<int> ids = phase.blocks[index].nodes;
    // IGV wants every node in a block.
    for (size_t i = 0; index == 0 && i < phase.nodes.size(); ++i) {
      if (phase.nodes[i].block == kNone) ids.push_back(phase.nodes[i].id);
    }
    for (const int id : ids) absl::StrAppend(&out_, "<node id='", id, "'/>");
    out_ += "</nodes></block>\n";
  }

  const Recording& recording_;
  std::string out_;
};

}  // namespace

std::string IgvXml(const Recording& recording, std::span<const PhaseRecord> phases) {
  return IgvWriter(recording).Write(phases);
}

}  // namespace fathom::dump
