#include "compiler/ir/rewrite.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "compiler/host/options.h"
#include "compiler/ir/evaluator.h"
#include "compiler/ir/observer.h"
#include "compiler/ir/rule.h"
#include "compiler/ir/rule_names.h"
#include "compiler/support/coverage.h"

namespace fathom::ir {
namespace {

using rules::Atom;
using rules::Rule;
using Tag = Atom::Tag;

// A summary of a node's operands, which turns most rules away with one test: a bit for the opcode of each,
// and bits for two equal operands and for a boolean one.
using Features = uint64_t;

constexpr Features kEqualOperands = Features{1} << 62;
constexpr Features kBooleanOperand = Features{1} << 63;
constexpr Features FeatureOf(Op op) { return Features{1} << (static_cast<int>(op) % 62); }

Features FeaturesOf(const Node& node) {
  if (!IsArithmetic(node.op())) return 0;
  const uint32_t count = OperandCount(node);
  Features features = count > 1 && node.input(count - 1) == node.input(count - 2) ? kEqualOperands : 0;
  for (uint32_t slot = 0; slot < count; ++slot) {
    const Node* operand = node.input(slot);
    features |= FeatureOf(operand->op()) | (operand->type()->is_boolean() ? kBooleanOperand : 0);
  }
  return features;
}

const Atom* Skip(const Atom* atom) {
  for (int pending = 1; pending > 0; ++atom) pending += atom->arity - 1;
  return atom;
}

Features FeaturesNeededBy(const Rule& rule, Op root) {
  Features features = 0;
  const Atom* previous = nullptr;
  const Atom* atom = rule.pattern.atoms + 1;
  for (int slot = 0; slot < rule.pattern.atoms[0].arity; ++slot, previous = atom, atom = Skip(atom)) {
    if (atom->tag != Tag::kVariable) {
      features |= FeatureOf(atom->tag == Tag::kSame ? root : atom->op);
    } else if (rules::IsConstantVariable(atom->number)) {
      features |= FeatureOf(Op::kCon);
    } else if (atom->number == rules::kB) {
      features |= kBooleanOperand;
    } else if (previous != nullptr && previous->tag == Tag::kVariable && previous->number == atom->number) {
      features |= kEqualOperands;
    }
  }
  return features;
}

struct IndexEntry {
  Features needed;
  const Rule* rule;
};

// By opcode. It never changes once it is built.
const std::array<std::vector<IndexEntry>, kOpCount>& RuleIndex() {
  static const auto* const index = [] {
    auto* built = new std::array<std::vector<IndexEntry>, kOpCount>;
    for (std::span<const Rule> table : rules::AllTables()) {
      for (const Rule& rule : table) {
        for (Op op : rule.roots()) {
          (*built)[static_cast<int>(op)].push_back({FeaturesNeededBy(rule, op), &rule});
        }
      }
    }
    if (LogsCoverage()) {
      for (const std::string& name : RuleNames()) LogCoverage(Coverage::kExists, absl::StrCat("rule ", name));
    }
    return built;
  }();
  return *index;
}

// One rule against one node.
class Match {
 public:
  Match(const Rule& rule, const Node& root) : rule_(rule), root_(root) {}

  // Tries each order of the commutative operands that the pattern comes to.
  bool Find() {
    int most_choices = 0;
    for (swaps_ = 0; swaps_ < 1U << most_choices; ++swaps_) {
      bound_ = {};
      choices_ = 0;
      next_ = rule_.pattern.atoms;
      if (MatchOperation(*next_++, root_) && MeetsConditions()) return true;
      most_choices = std::max(most_choices, choices_);
    }
    return false;
  }

  Node* BuildResult(Builder& builder) {
    next_ = rule_.result.atoms;
    return Build(builder, root_.kind());
  }

 private:
  Op OpOf(const Atom& atom) const { return atom.tag == Tag::kSame ? root_.op() : atom.op; }
  Attribute AttributeOf(const Atom& atom) const {
    return atom.tag == Tag::kSame ? root_.attribute() : Attribute(atom.number);
  }

  bool MatchOperation(const Atom& atom, const Node& node) {
    if (node.op() != OpOf(atom) || node.attribute() != AttributeOf(atom)) return false;
    if (atom.kind != Kind::kVoid && node.kind() != atom.kind) return false;
    const uint32_t swap =
        atom.arity == 2 && IsCommutative(node) && !WantsConstant(*Skip(next_)) ? swaps_ >> choices_++ & 1 : 0;
    for (uint32_t slot = 0; slot < atom.arity; ++slot) {
      if (!MatchOperand(node.input(slot ^ swap))) return false;
    }
    return true;
  }

  static bool WantsConstant(const Atom& atom) {
    return atom.tag == Tag::kLiteral ||
           (atom.tag == Tag::kVariable && rules::IsConstantVariable(atom.number));
  }

  bool MatchOperand(Node* node) {
    const Atom& atom = *next_++;
    if (WantsConstant(atom) && !node->is_constant()) return false;
    if (atom.tag == Tag::kLiteral) {
      return IsFloating(node->kind()) ? node->bits() == BitsOf(node->kind(), atom.number)
                                      : node->IsInteger(atom.number);
    }
    if (atom.tag != Tag::kVariable) return MatchOperation(atom, *node);
    if (atom.number == rules::kX && (rule_.kinds >> static_cast<int>(node->kind()) & 1) == 0) return false;
    if (atom.number == rules::kB && !node->type()->is_boolean()) return false;
    Node*& bound = bound_[atom.number];
    if (bound == nullptr) bound = node;
    return bound == node;
  }

  bool MeetsConditions() const {
    return std::all_of(rule_.predicates.begin(), rule_.predicates.end(),
                       [&](const rules::Predicate& predicate) {
                         return predicate.test == nullptr ||
                                predicate.test(root_, *bound_[predicate.first], *bound_[predicate.second]);
                       });
  }

  Node* Build(Builder& builder, Kind literal_kind) {
    const Atom& atom = *next_++;
    switch (atom.tag) {
      case Tag::kVariable: return bound_[atom.number];
      case Tag::kLiteral: return builder.Constant(literal_kind, BitsOf(literal_kind, atom.number));
      case Tag::kWidth: return builder.Int(BitWidth(root_.kind()));
      default: return BuildOperation(builder, atom);
    }
  }

  Node* BuildOperation(Builder& builder, const Atom& atom) {
    const Op op = OpOf(atom);
    // Literals wait for the other operands, whose kind they take.
    std::array<Node*, kMaxOperands> inputs = {};
    std::array<const Atom*, kMaxOperands> literals = {};
    Kind kind = root_.kind();
    const auto is_always_int = [&](int slot) {
      return op == Op::kCMove ? slot == 0 : IsShift(op) && slot == 1;
    };
    for (int slot = 0; slot < atom.arity; ++slot) {
      if (next_->tag == Tag::kLiteral) {
        literals[slot] = next_++;
      } else {
        inputs[slot] = Build(builder, kind);
        if (!is_always_int(slot)) kind = inputs[slot]->kind();
      }
    }
    for (int slot = 0; slot < atom.arity; ++slot) {
      const Kind own = is_always_int(slot) ? Kind::kInt : kind;
      if (literals[slot] != nullptr) {
        inputs[slot] = builder.Constant(own, BitsOf(own, literals[slot]->number));
      }
    }

    if (op == Op::kConv) {
      return builder.Convert(inputs[0], atom.kind != Kind::kVoid ? atom.kind : root_.kind());
    }
    if (op == Op::kCmp || atom.kind == Kind::kInt) kind = Kind::kInt;
    return builder.Pure(op, kind, Inputs(inputs.data(), IsDivision(op) ? 3 : atom.arity), AttributeOf(atom));
  }

  const Rule& rule_;
  const Node& root_;
  const Atom* next_ = nullptr;
  std::array<Node*, rules::kVariableCount> bound_;
  // A bit for each commutative operation that is met, in order.
  uint32_t swaps_ = 0;
  int choices_ = 0;
};

}  // namespace

Node* Rewrite(Builder& builder, const Node& node) {
  const std::vector<IndexEntry>& entries = RuleIndex()[static_cast<int>(node.op())];
  if (entries.empty()) return nullptr;
  const Features missing = ~FeaturesOf(node);
  for (const IndexEntry& entry : entries) {
    if ((entry.needed & missing) != 0) continue;
    if (Node* result = ApplyRule(builder, *entry.rule, node)) return result;
  }
  return nullptr;
}

Node* ApplyRule(Builder& builder, const Rule& rule, const Node& node) {
  const Graph& graph = builder.graph();
  Node* result = nullptr;
  if (rule.function != nullptr) {
    if (IsRuleEnabled(graph, rule.name)) result = rule.function(builder, node);
  } else if (Match match(rule, node); match.Find() && IsRuleEnabled(graph, rule.name)) {
    result = match.BuildResult(builder);
  }
  if (result != nullptr) TraceRule(graph, rule.name, node, result);
  return result;
}

bool IsRuleEnabled(const Graph& graph, const char* name) {
  const std::string& disabled = graph.options().disable_rules;
  if (disabled.empty()) [[likely]]
    return true;
  const auto names = absl::StrSplit(disabled, ',');
  return std::find(names.begin(), names.end(), name) == names.end();
}

void TraceRule(const Graph& graph, const char* name, const Node& node, const Node* replacement) {
  if (LogsCoverage()) [[unlikely]]
    LogCoverage(Coverage::kFired, absl::StrCat("rule ", name));
  if (graph.observer() != nullptr) graph.observer()->OnRule(name, node, replacement);
}

}  // namespace fathom::ir
