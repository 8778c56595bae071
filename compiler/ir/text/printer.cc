#include "compiler/ir/text/printer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "compiler/ir/names.h"
#include "compiler/ir/text/spelling.h"

namespace fathom::ir {
namespace {

using absl::StrAppend;
using absl::StrCat;

uint32_t RankAmongSuccessors(const Node* node) {
  return node->Is(Op::kJumpProj) || node->Is(Op::kCatchProj) ? node->attribute().As<Case>().index
                                                             : node->Is(Op::kIfFalse);
}

// The fixed nodes, each after its forward predecessors.
std::vector<const Node*> ListFixed(const Graph& graph) {
  std::vector<const Node*> listed;
  std::vector<bool> is_listed(graph.id_limit());
  std::vector<uint32_t> arrivals(graph.id_limit());
  std::vector<const Node*> ready = {graph.start()};
  // A merge that waits for an unreachable path is printed all the same.
  std::vector<const Node*> waiting;
  while (!ready.empty() || !waiting.empty()) {
    std::vector<const Node*>& source = ready.empty() ? waiting : ready;
    const Node* node = source.back();
    source.pop_back();
    if (is_listed[node->id()]) continue;
    is_listed[node->id()] = true;
    listed.push_back(node);
    const auto first = static_cast<ptrdiff_t>(ready.size());
    for (const Edge& edge : node->successors()) {
      const bool is_ready =
          !edge.user->Is(Op::kRegion) || ++arrivals[edge.user->id()] == edge.user->input_count();
      (is_ready ? ready : waiting).push_back(edge.user);
    }
    std::sort(ready.begin() + first, ready.end(),
              [](const Node* a, const Node* b) { return RankAmongSuccessors(a) > RankAmongSuccessors(b); });
  }
  return listed;
}

// The live nodes other than constants and parameters, in the order in which they are printed. It follows from
// the graph's shape alone.
class Listing {
 public:
  explicit Listing(const Graph& graph)
      : fixed_(ListFixed(graph)), phis_(graph.id_limit()), is_seen_(graph.id_limit()) {
    // The first round finds the live phis, in the order of their first uses.
    for (const Node* node : fixed_) ListInputs(node);
    for (size_t i = 0; i < found_phis_.size(); ++i) {
      phis_[found_phis_[i]->merge()->id()].push_back(found_phis_[i]);
      ListInputs(found_phis_[i]);
    }
    nodes_.clear();
    is_seen_.assign(is_seen_.size(), false);
    for (const Node* node : fixed_) ListFixedNode(node);
  }

  const std::vector<const Node*>& nodes() const { return nodes_; }
  bool Uses(const Node* parameter) const { return is_seen_[parameter->id()]; }

 private:
  void ListFixedNode(const Node* node) {
    ListInputs(node);
    if (!node->Is(Op::kStart)) nodes_.push_back(node);
    nodes_.insert(nodes_.end(), phis_[node->id()].begin(), phis_[node->id()].end());
    for (const Edge& edge : node->successors()) {
      for (const Node* phi : phis_[edge.user->id()]) {
        if (slot::kFirstPhiValue + edge.slot() < phi->input_count()) List(phi->phi_value(edge.slot()));
      }
    }
  }

  void ListInputs(const Node* node) {
    for (const Edge& edge : node->inputs()) List(edge.input);
  }

  bool IsNew(const Node* node) {
    if (node == nullptr || node->Has(kFixed) || node->is_constant() || is_seen_[node->id()]) return false;

    is_seen_[node->id()] = true;
    if (node->Is(Op::kPhi) && node->merge() != nullptr) found_phis_.push_back(node);
    return !node->Is(Op::kPhi) && !node->Is(Op::kParm);
  }

  void List(const Node* root) {
    std::vector<std::pair<const Node*, uint32_t>> path;
    if (IsNew(root)) path.emplace_back(root, 0);
    while (!path.empty()) {
      const Node* node = path.back().first;
      if (const uint32_t slot = path.back().second++; slot == node->input_count()) {
        nodes_.push_back(node);
        path.pop_back();
      } else if (IsNew(node->input(slot))) {
        path.emplace_back(node->input(slot), 0);
      }
    }
  }

  const std::vector<const Node*> fixed_;
  std::vector<const Node*> nodes_;
  std::vector<const Node*> found_phis_;
  // By the id of their merge.
  std::vector<std::vector<const Node*>> phis_;
  std::vector<bool> is_seen_;
};

class Printer {
 public:
  Printer(const Graph& graph, Speller& speller, bool is_loadable)
      : graph_(graph),
        speller_(speller),
        is_loadable_(is_loadable),
        listing_(graph),
        names_(graph.id_limit()),
        position_names_(graph.positions().size()) {
    names_[graph.start()->id()] = "start";
    for (size_t i = 0; is_loadable && i < listing_.nodes().size(); ++i) {
      names_[listing_.nodes()[i]->id()] = StrCat("n", i + 1);
    }
  }

  std::string Print(std::span<const std::string> names) {
    for (size_t id = 0; id < std::min(names.size(), names_.size()); ++id) {
      if (!names[id].empty()) names_[id] = names[id];
    }
    const std::string header = Header();
    std::string body;
    const Node* current = graph_.start();
    for (const Node* node : listing_.nodes()) {
      StrAppend(&body, node->Has(kBlockStart) ? "\n  " : "  ", Statement(node, current), "\n");
      if (node->Has(kFixed)) current = node;
    }
    return StrCat(header, positions_, body, "}\n");
  }

 private:
  std::string Header() {
    std::vector<std::string> parameters;
    for (JavaKind kind : graph_.parameters()) {
      parameters.push_back(StrCat("p", parameters.size(), ": ", NameOf(KindOf(kind))));
    }
    for (const Edge& edge : graph_.start()->anchored()) {
      const Node* node = edge.user;
      if (!node->Is(Op::kParm) || static_cast<size_t>(node->integer()) >= parameters.size()) continue;
      if (names_[node->id()].empty()) names_[node->id()] = StrCat("p", node->integer());
      // The reader keeps no parameter that is unused, and so no type for it.
      parameters[node->integer()] =
          StrCat(names_[node->id()], ": ",
                 listing_.Uses(node) ? speller_.TypeText(node->type()) : NameOf(node->kind()));
    }
    const host::Method& method = graph_.method();
    return StrCat("graph ", is_loadable_ ? speller_.Name(method) : Quoted(method.name), "(",
                  absl::StrJoin(parameters, ", "), ")",
                  method.result != JavaKind::kVoid ? StrCat(" -> ", NameOf(KindOf(method.result))) : "",
                  " {\n");
  }

  std::string Operand(const Node* node) {
    if (node == nullptr) return "_";
    if (node->is_constant()) return speller_.TypeText(node->type());
    return names_[node->id()].empty() ? StrCat("n", node->id()) : names_[node->id()];
  }

  static bool NeedsName(const Node* node) {
    return !node->Has(kFixed) || node->has_uses() || !node->anchored().empty() ||
           (node->next() != nullptr && node->next()->Has(kBlockStart));
  }

  // Whether the node's name says all that its type would.
  bool HasPlainType(const Node* node) {
    // The reader would give it the type of its bound.
    if (node->Is(Op::kCast) &&
        speller_.TypeText(node->type()) != speller_.TypeText(node->attribute().As<const Type*>())) {
      return false;
    }
    const NameSuffix suffix = node->info().suffix;
    const bool has_named_kind =
        suffix != NameSuffix::kNone && (suffix != NameSuffix::kAccess || node->Is(Op::kLoad));
    return node->kind() == Kind::kVoid ||
           (has_named_kind && speller_.TypeText(node->type()) == NameOf(node->kind()));
  }

  // The control of a node within a block is the fixed node before it, and is left out.
  std::string Statement(const Node* node, const Node* current) {
    std::vector<std::string> operands;
    const bool omits_control = node->Has(kFixed) && !node->Has(kBlockStart) && node->control() == current;
    for (const Edge& edge : node->inputs().subspan(omits_control)) operands.push_back(Operand(edge.input));
    const bool may_trim = !node->info().is_variadic && !node->is_floating_read();
    while (may_trim && !operands.empty() && operands.back() == "_") operands.pop_back();

    std::string text = StrCat(NeedsName(node) ? Operand(node) + " = " : "", NameOf(*node));
    if (!operands.empty()) StrAppend(&text, " ", absl::StrJoin(operands, ", "));
    if (const std::string attribute = speller_.AttributeText(graph_, *node); !attribute.empty()) {
      StrAppend(&text, " [", attribute, "]");
    }
    if (!HasPlainType(node)) StrAppend(&text, " : ", speller_.TypeText(node->type()));
    if (is_loadable_ && node->position() != 0) StrAppend(&text, " @", PositionName(node->position()));
    return text;
  }

  // Recurs as deeply as calls are inlined.
  std::string PositionName(int32_t index) {
    if (position_names_[index].empty()) {
      const host::Position& position = graph_.positions()[index];
      const std::string caller =
          position.caller != host::kNoIndex ? StrCat(" in ", PositionName(position.caller)) : "";
      position_names_[index] = StrCat("b", position_count_++);
      StrAppend(&positions_, "  position ", position_names_[index], " ", speller_.Name(*position.method),
                " at ", position.bci, caller, "\n");
    }
    return position_names_[index];
  }

  const Graph& graph_;
  Speller& speller_;
  const bool is_loadable_;
  const Listing listing_;
  std::vector<std::string> names_;
  std::vector<std::string> position_names_;
  std::string positions_;
  int position_count_ = 0;
};

std::string HostDeclaration(const Graph& graph) {
  const host::Capabilities capabilities = graph.capabilities();
  std::string text = StrCat("host", capabilities.deoptimization ? " deoptimization" : "",
                            capabilities.safepoints ? " safepoints" : "",
                            capabilities.implicit_null_checks ? " implicit_null_checks" : "");
  for (const auto& [name, member] : kLayoutMembers) StrAppend(&text, " ", name, " ", graph.layout().*member);
  return text + "\n";
}

}  // namespace

std::string PrintGraph(const Graph& graph, std::span<const std::string> names) {
  Speller speller;
  return Printer(graph, speller, false).Print(names);
}

std::string WriteTextIr(const Graph& graph) {
  Speller speller(&graph.host());
  const std::string text = Printer(graph, speller, true).Print({});
  return StrCat("fathom-ir ", kTextIrVersion, "\n", HostDeclaration(graph), speller.declarations(), "\n",
                text);
}

std::string TypeText(const Type* type) {
  return type->is_empty ? StrCat(NameOf(type->kind), "(empty)") : Speller().TypeText(type);
}

std::string AttributeText(const Graph& graph, const Node& node) {
  return Speller().AttributeText(graph, node);
}

}  // namespace fathom::ir
