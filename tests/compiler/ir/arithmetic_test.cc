// Holds every rewrite rule, every type transfer function and the expansion of divisions against the
// evaluator. A rule's cases are generated from its own pattern, so a new rule is tested by being written.
#include <gtest/gtest.h>

#include <map>

#include "compiler/host/options.h"
#include "compiler/ir/conditions.h"
#include "compiler/ir/division.h"
#include "compiler/ir/evaluator.h"
#include "compiler/ir/inference.h"
#include "compiler/ir/names.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/rule.h"
#include "compiler/ir/rule_names.h"
#include "compiler/ir/text/module.h"
#include "compiler/ir/text/printer.h"
#include "compiler/ir/verifier.h"
#include "tests/support/sample_values.h"

namespace fathom::ir {
namespace {

using rules::Atom;

class ArithmeticTest : public testing::Test {
 protected:
  ArithmeticTest() : module_(*Module::Load("empty.ir", "graph f() {\n Return\n }", options_)) {}

  Kind NumericKind() {
    return static_cast<Kind>(static_cast<int>(Kind::kInt) + sampler_.Below(sampler_.OneIn(2) ? 2 : 4));
  }

  // Built as it is, with the type that inference gives. Null if the operands do not fit.
  Node* Make(Op op, Kind kind, std::vector<Node*> operands, Attribute attribute) {
    if (IsDivision(op)) operands.push_back(nullptr);
    Node* node = graph_.Add(op, types_.All(kind), operands, attribute, 0);
    if (!HasFittingOperands(*node)) return nullptr;
    graph_.SetType(node, InferType(graph_, *node));
    return node;
  }

  Node* Unknown(const Type* type) {
    if (type->is_constant()) return graph_.Constant(type);
    if (sampler_.OneIn(3)) return graph_.Add(Op::kPhi, type, {loop_}, {}, 0);
    return graph_.Add(Op::kParm, type, {graph_.start()}, {}, 0);
  }
  Node* Constant(Kind kind) { return builder_.Constant(kind, sampler_.Value(kind)); }

  Attribute AnyAttribute(Op op) {
    switch (InfoOf(op).attribute) {
      case AttributeKind::kRelation: return sampler_.Below(4);
      case AttributeKind::kRounding: return sampler_.Below(3);
      case AttributeKind::kJavaKind: return 1 + sampler_.Below(op == Op::kNarrow ? 3 : 5);
      case AttributeKind::kInteger: return sampler_.OneIn(2) ? 1 : -1;
      default: return {};
    }
  }

  // Leaves draw their values as they are first met.
  std::optional<int64_t> ValueOf(const Node* node) {
    if (node->Is(Op::kCast)) return ValueOf(node->input(slot::kCastValue));
    if (!IsArithmetic(node->op())) {
      return leaves_.try_emplace(node, sampler_.ValueOf(node->type())).first->second;
    }
    std::vector<int64_t> operands;
    for (uint32_t slot = 0; slot < OperandCount(*node); ++slot) {
      const std::optional<int64_t> operand = ValueOf(node->input(slot));
      if (!operand.has_value()) return std::nullopt;
      operands.push_back(*operand);
    }
    return Evaluate(*node, operands);
  }

  std::string Show(const Node* node) {
    if (!IsArithmetic(node->op())) return absl::StrCat(TypeText(node->type()), "=", *ValueOf(node));
    std::string text = absl::StrCat(NameOf(*node), "[", AttributeText(graph_, *node), "](");
    for (uint32_t slot = 0; slot < OperandCount(*node); ++slot) {
      absl::StrAppend(&text, slot > 0 ? ", " : "", Show(node->input(slot)));
    }
    return text + ")";
  }

  void ExpectEquivalent(const Node* before, const Node* after, int samples) {
    ASSERT_EQ(before->kind(), after->kind());
    ASSERT_TRUE(!IsArithmetic(after->op()) || HasFittingOperands(*after)) << Show(after);
    for (int sample = 0; sample < samples; ++sample) {
      leaves_.clear();
      const std::optional<int64_t> wanted = ValueOf(before);
      if (!wanted.has_value()) continue;
      const std::optional<int64_t> got = ValueOf(after);
      ASSERT_TRUE(got.has_value() && test::AreSameValue(before->kind(), *wanted, *got))
          << Show(before) << " became " << Show(after);
      ASSERT_TRUE(test::IsOfType(*got, after->type())) << Show(after) << " is no " << TypeText(after->type());
    }
  }

  // One attempt at an instance of a pattern, in which most values have the kind `usual`.
  struct Instance {
    Op root;
    Attribute attribute;
    Kind usual;
    const Atom* next;
    Node* variables[rules::kVariableCount] = {};
  };

  Node* MakeVariable(Instance& instance, int variable, Kind kind) {
    if (variable == rules::kB) return Unknown(types_.Boolean());
    if (!rules::IsConstantVariable(variable)) return Unknown(sampler_.TypeOf(types_, kind));
    const Node* other = instance.variables[rules::kJ];
    if (other != nullptr && IsInteger(kind) && sampler_.OneIn(3)) {
      return builder_.Constant(kind,
                               Wrap(kind, BitWidth(instance.usual) - static_cast<uint64_t>(other->bits())));
    }
    return Constant(kind);
  }

  Node* Instantiate(Instance& instance, Kind kind) {
    const Atom& atom = *instance.next++;
    if (atom.tag == Atom::Tag::kLiteral) return builder_.Constant(kind, BitsOf(kind, atom.number));
    if (atom.tag == Atom::Tag::kVariable) {
      Node*& variable = instance.variables[atom.number];
      return variable != nullptr ? variable : variable = MakeVariable(instance, atom.number, kind);
    }
    const bool is_same = atom.tag == Atom::Tag::kSame;
    const Op op = is_same ? instance.root : atom.op;
    const Kind result = atom.kind != Kind::kVoid ? atom.kind : op == Op::kCmp ? Kind::kInt : kind;
    const bool converts = op == Op::kConv || op == Op::kMove;
    const Kind operand_kind = converts || (op == Op::kCmp && sampler_.OneIn(2)) ? NumericKind()
                              : op == Op::kCmp || op == Op::kCmp3               ? instance.usual
                                                                                : result;
    std::vector<Node*> operands;
    for (int slot = 0; slot < atom.arity; ++slot) {
      operands.push_back(Instantiate(
          instance, (op == Op::kCMove ? slot == 0 : IsShift(op) && slot == 1) ? Kind::kInt : operand_kind));
      if (operands.back() == nullptr) return nullptr;
    }
    if (atom.arity == 2 && (InfoOf(op).traits & kCommutative) != 0 && !operands[1]->is_constant() &&
        sampler_.OneIn(2)) {
      std::swap(operands[0], operands[1]);
    }
    return Make(op, result, operands, is_same ? instance.attribute : Attribute(atom.number));
  }

  Node* AnyExpression(int depth, Kind kind) {
    if (depth == 0) return sampler_.OneIn(3) ? Constant(kind) : Unknown(sampler_.TypeOf(types_, kind));
    while (true) {
      const auto op = static_cast<Op>(sampler_.Below(kOpCount));
      if (!IsArithmetic(op)) continue;
      const Kind operand_kind = sampler_.OneIn(2) ? kind : NumericKind();
      std::vector<Node*> operands;
      for (int slot = 0; slot < (IsDivision(op) ? 2 : InfoOf(op).named_inputs); ++slot) {
        const bool is_int = slot == 1 && (IsShift(op) || op == Op::kCrc32c);
        operands.push_back(op == Op::kCMove && slot == 0
                               ? Unknown(types_.Boolean())
                               : AnyExpression(0, is_int ? Kind::kInt : operand_kind));
      }
      if (Node* node = Make(op, kind, operands, AnyAttribute(op))) return node;
    }
  }

  host::Options options_;
  const std::unique_ptr<Module> module_;
  Graph& graph_ = *module_->graphs()[0].graph;
  Types& types_ = graph_.types();
  Builder builder_{graph_};
  Node* const loop_ = graph_.Add(Op::kLoop, types_.All(Kind::kVoid), {nullptr, nullptr}, {}, 0);
  test::Sampler sampler_{
      static_cast<uint64_t>(testing::UnitTest::GetInstance()->random_seed() * GTEST_FLAG_GET(shuffle))};
  std::map<const Node*, int64_t> leaves_;
};

TEST_F(ArithmeticTest, EveryRuleFiresAndKeepsTheValue) {
  constexpr int kFirings = 60;
  constexpr int kAttempts = 20000;
  for (std::span<const rules::Rule> table : rules::AllTables()) {
    for (const rules::Rule& rule : table) {
      for (Op root : rule.function == nullptr ? rule.roots() : std::span<const Op>()) {
        SCOPED_TRACE(absl::StrCat(rule.name, " on ", InfoOf(root).name));
        int firings = 0;
        for (int attempt = 0; attempt < kAttempts && firings < kFirings; ++attempt) {
          Instance instance = {root, AnyAttribute(root), NumericKind(), rule.pattern.atoms};
          const Node* node = Instantiate(instance, instance.usual);
          const Node* result = node != nullptr ? ApplyRule(builder_, rule, *node) : nullptr;
          if (result == nullptr) continue;
          ++firings;
          ASSERT_NO_FATAL_FAILURE(ExpectEquivalent(node, result, 8));
          // The index must lead to this rule, or to one before it.
          ASSERT_NE(Rewrite(builder_, *node), nullptr) << Show(node);
        }
        EXPECT_GE(firings, 5);
      }
    }
  }
}

TEST_F(ArithmeticTest, EveryTypeHoldsItsValues) {
  std::map<Op, int> cases;
  for (int round = 0; round < 20000; ++round) {
    const Node* node = AnyExpression(1, NumericKind());
    ASSERT_NO_FATAL_FAILURE(ExpectEquivalent(node, node, 4));
    ++cases[node->op()];
  }
  for (int index = 0; index < kOpCount; ++index) {
    const auto op = static_cast<Op>(index);
    EXPECT_TRUE(!IsArithmetic(op) || cases[op] >= 50) << InfoOf(op).name << " had " << cases[op] << " cases";
  }
}

// The two rules on numbers that are functions, and so have no pattern to make cases from.
TEST_F(ArithmeticTest, OnlyWhatCannotFailLosesItsPin) {
  int unpinned = 0;
  int uncast = 0;
  for (int round = 0; round < 4000; ++round) {
    const Kind kind = sampler_.OneIn(2) ? Kind::kInt : Kind::kLong;
    Node* value = Unknown(sampler_.TypeOf(types_, kind));
    const auto op = static_cast<Op>(static_cast<int>(Op::kDiv) + sampler_.Below(4));
    const Node* division = builder_.Divide(op, Unknown(types_.All(kind)), value, loop_);
    if (IsDivision(division->op()) && division->input(slot::kDivisionPin) == nullptr) {
      ++unpinned;
      ASSERT_FALSE(test::IsOfType(0, value->type())) << TypeText(value->type());
    }
    const Type* bound = sampler_.TypeOf(types_, kind);
    const Node* cast = builder_.Cast(loop_, value, bound);
    const int64_t sample = sampler_.ValueOf(value->type());
    uncast += cast == value;
    if (cast == value && !value->is_constant()) ASSERT_TRUE(test::IsOfType(sample, bound)) << TypeText(bound);
    if (test::IsOfType(sample, bound)) ASSERT_TRUE(test::IsOfType(sample, cast->type())) << TypeText(bound);
  }
  EXPECT_GT(std::min(unpinned, uncast), 100);
}

TEST_F(ArithmeticTest, OutcomesNarrowOperandsRightly) {
  for (int round = 0; round < 20000; ++round) {
    const Kind kind = sampler_.OneIn(2) ? Kind::kInt : Kind::kLong;
    Node* test =
        Make(Op::kCmp, Kind::kInt, {AnyExpression(0, kind), AnyExpression(0, kind)}, sampler_.Below(3));
    leaves_.clear();
    const Condition condition = {test, *ValueOf(test) == 0};
    for (uint32_t operand = 0; operand < 2; ++operand) {
      const Type* narrowed = NarrowOperand(types_, condition, operand, test->input(operand)->type());
      ASSERT_TRUE(test::IsOfType(*ValueOf(test->input(operand)), narrowed))
          << Show(test) << " " << TypeText(narrowed);
    }
  }
}

TEST_F(ArithmeticTest, MeetAndJoinAreUnionAndIntersection) {
  for (int round = 0; round < 10000; ++round) {
    const Kind kind = sampler_.OneIn(2) ? Kind::kInt : Kind::kLong;
    const Type* a = sampler_.TypeOf(types_, kind);
    const Type* b = sampler_.TypeOf(types_, kind);
    const int64_t value = sampler_.ValueOf(a);
    SCOPED_TRACE(absl::StrCat(TypeText(a), " ", TypeText(b), " ", value));
    ASSERT_TRUE(Types::IsSubtype(a, types_.Meet(a, b)) && Types::IsSubtype(types_.Join(a, b), b));
    ASSERT_TRUE(types_.Meet(b, a)->MayBe(value));
    ASSERT_EQ(test::IsOfType(value, types_.Join(a, b)), b->MayBe(value));
  }
}

TEST_F(ArithmeticTest, DivisionByMultiplyingIsExact) {
  for (int round = 0; round < 6000; ++round) {
    const Kind kind = sampler_.OneIn(2) ? Kind::kInt : Kind::kLong;
    const auto op = static_cast<Op>(static_cast<int>(Op::kDiv) + sampler_.Below(4));
    const Node* division = Make(op, kind, {Unknown(sampler_.TypeOf(types_, kind)), Constant(kind)}, {});
    const Node* expansion = ExpandDivision(builder_, *division);
    if (expansion == nullptr) {
      ASSERT_LT(division->rhs()->bits(), 2);
      continue;
    }
    ASSERT_NO_FATAL_FAILURE(ExpectEquivalent(division, expansion, 8));
  }
}

// While the graph is being canonicalized, it has sums of constants that are not folded yet.
TEST_F(ArithmeticTest, ARuleDoesNotRebuildItsOwnNodeFromUnfoldedOperands) {
  const auto unfolded_sum = [&](Node* lhs, Node* rhs) {
    Node* sum = graph_.Add(Op::kAdd, types_.All(Kind::kInt), {lhs, rhs}, {}, 0);
    graph_.Number(sum);
    return sum;
  };
  Node* seven = builder_.Int(7);
  EXPECT_EQ(Rewrite(builder_, *unfolded_sum(unfolded_sum(seven, seven), seven)), builder_.Int(21));
}

TEST_F(ArithmeticTest, RulesAreSwitchedOffByName) {
  Node* value = Unknown(types_.All(Kind::kInt));
  options_.disable_rules = "add-zero,multiply-by-shifting";
  EXPECT_EQ(builder_.Mul(value, builder_.Int(8))->op(), Op::kMul);
  EXPECT_EQ(builder_.Mul(value, builder_.Int(1)), value);
}

TEST(RuleNamesTest, AnUnknownNameGetsSuggestions) {
  EXPECT_TRUE(CheckRuleNames("add-zero,divide-by-multiplying,unbox").ok());
  EXPECT_EQ(CheckRuleNames("unbox,add-zer").message(), "there is no rule 'add-zer'; did you mean add-zero?");
}

}  // namespace
}  // namespace fathom::ir
