// Compiles seeded random graphs that keep more values live than there are registers, and holds what the code
// returns against the graph interpreter.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <vector>

#include "compiler/driver/cpu.h"
#include "compiler/host/options.h"
#include "compiler/ir/builder.h"
#include "compiler/x64/backend.h"
#include "tests/support/bare_runner.h"
#include "tests/support/graph_interpreter.h"
#include "tests/support/sample_values.h"

namespace fathom::x64 {
namespace {

using ir::Kind;
using ir::Node;
using ir::Op;

constexpr Kind kKinds[] = {Kind::kInt, Kind::kLong, Kind::kFloat, Kind::kDouble};
constexpr JavaKind kElements[] = {JavaKind::kByte, JavaKind::kChar, JavaKind::kInt, JavaKind::kLong,
                                  JavaKind::kDouble};
constexpr int kArrayLength = 8;
// A flag that makes the method just hash its numbers, then more numbers than registers carry, then the
// arrays.
constexpr char kDescriptor[] = "(ZIJFDIJFDIJFDIJFDIJFD[B[C[I[J[D)J";
constexpr int kNumbers = 20;

// The interpreter has no arrays to pass and no code to call, so its graph allocates and inlines instead.
enum class Flavor { kCompiled, kInterpreted };

class ProgramWriter {
 public:
  ProgramWriter(ir::Graph& graph, uint64_t seed, Flavor flavor)
      : graph_(graph), b_(graph, graph.start()), random_(seed), flavor_(flavor) {}

  void Write() {
    std::vector<Node*> numbers;
    for (int i = 0; i < kNumbers; ++i) numbers.push_back(Parameter(1 + i, kKinds[i % 4]));
    for (JavaKind element : kElements) arrays_.push_back(Array(element));
    const ir::Fork fork = b_.Branch(b_.Equal(Parameter(0, Kind::kInt), b_.Int(0)), 0.5F);
    b_.set_control(fork.if_false);
    b_.Append(Op::kReturn, {Hash(numbers)});

    b_.set_control(fork.if_true);
    const int count = 4 * (1 + random_.Below(random_.OneIn(2) ? 4 : 20));
    for (int i = 0; i < count; ++i) variables_.push_back(numbers[i % kNumbers]);
    for (int i = 0; i < 6; ++i) Statement(3);
    for (size_t array = 0; array < arrays_.size(); ++array) variables_.push_back(Load(array, b_.Int(3)));
    b_.Append(Op::kReturn, {Hash(variables_)});
    graph_.RemoveDeadNodes();
  }

 private:
  template <typename T, size_t kCount>
  T Pick(const T (&choices)[kCount]) {
    return choices[random_.Below(kCount)];
  }

  Node* Parameter(int index, Kind kind) { return b_.Pure(Op::kParm, kind, {graph_.start()}, index); }

  Node* Array(JavaKind element) {
    const host::Class& klass = *graph_.host().PrimitiveArrayOf(element);
    const ir::Type* type = b_.types().Instance(&klass, ir::Nullness::kNotNull);
    if (flavor_ == Flavor::kCompiled) {
      return b_.Pure(Op::kParm, type, {graph_.start()}, 1 + kNumbers + arrays_.size());
    }
    return b_.Append(Op::kAllocateArray, type, {nullptr, b_.Class(klass), b_.Int(kArrayLength)}, element);
  }

  // Java does not say which NaN an operation yields, so all hash alike.
  Node* Bits(Node* value) {
    if (!ir::IsFloating(value->kind())) return b_.Convert(value, Kind::kLong);
    Node* wide = b_.Convert(value, Kind::kDouble);
    return b_.Select(b_.Equal(wide, wide), b_.Pure(Op::kMove, Kind::kLong, {wide}), b_.Long(1));
  }

  Node* Hash(const std::vector<Node*>& values) {
    Node* hash = b_.Long(0);
    for (Node* value : values) hash = b_.Add(b_.Mul(hash, b_.Long(31)), Bits(value));
    return hash;
  }

  Node* Load(size_t array, Node* index) {
    const JavaKind element = kElements[array];
    return b_.Load(b_.types().Declared(element), nullptr, arrays_[array], index, b_.ElementAccess(element));
  }

  Node* Index() {
    Node* low = b_.And(Expression(Kind::kInt, 1), b_.Int(3));
    return b_.Add(low, b_.Int(random_.Below(kArrayLength - 3)));
  }

  Node*& Variable(Kind kind) {
    const int row = random_.Below(static_cast<int>(variables_.size()) / 4);
    return variables_[4 * row + static_cast<int>(kind) - static_cast<int>(Kind::kInt)];
  }

  std::array<Node*, 2> Pair(Kind kind, int depth) {
    return {Expression(kind, depth), Expression(kind, depth)};
  }

  ir::Condition Condition(int depth) {
    const Kind kind = Pick(kKinds);
    const auto [x, y] = Pair(kind, depth);
    ir::Condition condition;
    switch (random_.Below(ir::IsInteger(kind) ? 6 : 3)) {
      case 0: condition = b_.Equal(x, y); break;
      case 1: condition = b_.Less(x, y); break;
      case 2: condition = b_.LessEqual(x, y); break;
      case 3: condition = b_.Below(x, y); break;
      case 4: condition = b_.Equal(b_.And(x, y), b_.Zero(kind)); break;
      default:
        condition = {
            b_.Pure(Pick({Op::kOverflowAdd, Op::kOverflowSub, Op::kOverflowMul}), Kind::kInt, {x, y})};
    }
    return random_.OneIn(2) ? condition : !condition;
  }

  Node* Expression(Kind kind, int depth) {
    if (random_.OneIn(6)) return b_.Constant(kind, random_.Value(kind));
    if (depth-- == 0) return Variable(kind);
    switch (random_.Below(10)) {
      case 0: return b_.Convert(Expression(Pick(kKinds), depth), kind);
      case 1: {
        const size_t array = random_.Below(static_cast<int>(arrays_.size()));
        return b_.Convert(Load(array, Index()), kind);
      }
      case 2: {
        const ir::Condition condition = Condition(depth);
        const auto [x, y] = Pair(kind, depth);
        return b_.Select(condition, x, y);
      }
      case 3: return b_.Convert(b_.ToValue(Condition(depth)), kind);
      default: return ir::IsInteger(kind) ? IntegerExpression(kind, depth) : FloatingExpression(kind, depth);
    }
  }

  Node* IntegerExpression(Kind kind, int depth) {
    const auto [x, y] = Pair(kind, depth);
    switch (random_.Below(12)) {
      case 0: return b_.Unary(Pick({Op::kNeg, Op::kAbs, Op::kReverseBytes, Op::kReverse}), x);
      case 1:
      case 2:
        return b_.Binary(Pick({Op::kLShift, Op::kRShift, Op::kURShift, Op::kRotateLeft}), x,
                         b_.Convert(y, Kind::kInt));
      case 3: {
        const Op op = Pick({Op::kPopCount, Op::kCountLeadingZeros, Op::kCountTrailingZeros});
        return b_.Convert(b_.Pure(op, Kind::kInt, {x}), kind);
      }
      case 4:
        return b_.Divide(Pick({Op::kDiv, Op::kMod, Op::kUDiv, Op::kUMod}), x, b_.Or(y, b_.Constant(kind, 1)),
                         nullptr);
      case 5:
        if (kind == Kind::kLong) return b_.Binary(Pick({Op::kMulHi, Op::kUMulHi}), x, y);
        return b_.Narrow(x, Pick({JavaKind::kByte, JavaKind::kChar, JavaKind::kShort}));
      case 6:
        return b_.Convert(
            b_.Pure(Op::kCmp3, Kind::kInt, {b_.Convert(x, Kind::kLong), b_.Convert(y, Kind::kLong)}), kind);
      default:
        return b_.Binary(
            Pick({Op::kAdd, Op::kAdd, Op::kSub, Op::kMul, Op::kAnd, Op::kOr, Op::kXor, Op::kMin, Op::kMax}),
            x, y);
    }
  }

  Node* FloatingExpression(Kind kind, int depth) {
    const auto [x, y] = Pair(kind, depth);
    switch (random_.Below(16)) {
      case 0: return b_.Unary(Pick({Op::kNeg, Op::kAbs}), x);
      case 1: return b_.Divide(Pick({Op::kDiv, Op::kDiv, Op::kMod}), x, y, nullptr);
      case 2: return b_.Pure(Op::kFma, kind, {x, y, Variable(kind)});
      case 3: return b_.Convert(b_.Pure(Op::kCmp3, Kind::kInt, {x, y}, Pick({-1, 1})), kind);
      case 4: return b_.Convert(b_.Unary(Pick({Op::kSqrt, Op::kSin}), b_.Convert(x, Kind::kDouble)), kind);
      case 5: {
        const auto rounding = Pick({ir::Rounding::kNearestEven, ir::Rounding::kFloor, ir::Rounding::kCeil});
        return b_.Convert(b_.Unary(Op::kRoundDoubleMode, b_.Convert(x, Kind::kDouble), rounding), kind);
      }
      default: return b_.Binary(Pick({Op::kAdd, Op::kSub, Op::kMul, Op::kMin, Op::kMax}), x, y);
    }
  }

  void Statement(int depth) {
    const Kind kind = Pick(kKinds);
    switch (random_.Below(depth == 0 ? 9 : 15)) {
      case 0:
        return std::swap(Variable(kind), variables_[static_cast<int>(kind) - static_cast<int>(Kind::kInt)]);
      case 1:
      case 2: return Store();
      case 3: return random_.OneIn(2) ? Call() : Store();
      case 9:
      case 10:
      case 11: return If(depth - 1);
      case 12:
      case 13: return Loop(depth - 1);
      case 14: return Switch(depth - 1);
      default: Variable(kind) = Expression(kind, 2);
    }
  }

  void Statements(int depth) {
    for (int count = random_.Below(5); count > 0; --count) Statement(depth);
  }

  void Store() {
    const size_t array = random_.Below(static_cast<int>(arrays_.size()));
    Node* index = Index();
    Node* value = Expression(ir::KindOf(kElements[array]), 1);
    if (random_.OneIn(2)) value = b_.Binary(Pick({Op::kAdd, Op::kSub}), Load(array, index), value);
    b_.Store(arrays_[array], index, b_.Narrow(value, kElements[array]), b_.ElementAccess(kElements[array]));
  }

  void Call() {
    std::vector<Node*> numbers;
    for (int i = 0; i < kNumbers; ++i) numbers.push_back(Expression(kKinds[i % 4], 0));
    Node*& result = Variable(Kind::kLong);
    if (flavor_ == Flavor::kInterpreted) {
      result = Hash(numbers);
      return;
    }
    std::vector<Node*> inputs = {nullptr, b_.Method(graph_.method()), b_.Int(1)};
    inputs.insert(inputs.end(), numbers.begin(), numbers.end());
    inputs.insert(inputs.end(), arrays_.begin(), arrays_.end());
    result = b_.Append(Op::kCallJava, b_.types().All(Kind::kLong), inputs, &graph_.method());
  }

  // Runs statements on each path, and merges their variables.
  void Arms(const std::vector<Node*>& starts, int depth) {
    const std::vector<Node*> before = variables_;
    std::vector<Node*> ends;
    std::vector<std::vector<Node*>> results;
    for (Node* start : starts) {
      b_.set_control(start);
      variables_ = before;
      Statements(depth);
      ends.push_back(b_.control());
      results.push_back(variables_);
    }
    Node* merge = b_.Region(ends);
    for (size_t i = 0; i < variables_.size(); ++i) {
      std::vector<Node*> values;
      for (const std::vector<Node*>& result : results) values.push_back(result[i]);
      variables_[i] = b_.Phi(merge, values);
    }
  }

  Node* Projection(Op op, Node* branch, ir::Attribute attribute = {}) {
    return graph_.Add(op, branch->type(), {branch}, attribute, 0);
  }

  // Never folded, so that both flavors have the same branches.
  ir::Fork Branch(ir::Condition condition, float probability) {
    Node* branch = b_.Append(Op::kIf, {b_.ToValue(condition)}, probability);
    return {Projection(Op::kIfTrue, branch), Projection(Op::kIfFalse, branch)};
  }

  void If(int depth) {
    const ir::Condition condition = Condition(1);
    const ir::Fork fork = Branch(condition, Pick({0.0001F, 0.2F, 0.5F, 0.99F}));
    Arms({fork.if_true, fork.if_false}, depth);
  }

  void Switch(int depth) {
    static constexpr uint32_t kCases[] = {0, 1, 2, 1};
    static constexpr ir::JumpTable kTable = {kCases};
    Node* jump = b_.Append(Op::kJump, {b_.And(Expression(Kind::kInt, 1), b_.Int(3))}, &kTable);
    std::vector<Node*> starts;
    for (uint32_t index = 0; index < 3; ++index) {
      starts.push_back(Projection(Op::kJumpProj, jump, ir::Case{index, 0.33F}));
    }
    Arms(starts, depth);
  }

  // Its test may be at the top, in the middle or at the bottom.
  void Loop(int depth) {
    Node* head = graph_.Add(Op::kLoop, b_.types().All(Kind::kVoid), {b_.control(), nullptr}, {}, 0);
    const auto phi = [&](Node* first) {
      return graph_.Add(Op::kPhi, b_.types().All(first->kind()), {head, first, nullptr}, {}, 0);
    };
    Node* counter = phi(b_.Int(0));
    for (Node*& variable : variables_) variable = phi(variable);
    const std::vector<Node*> phis = variables_;
    b_.set_control(head);
    Statements(depth);
    const ir::Fork fork = Branch(b_.Less(counter, b_.Int(2)), 0.9F);
    std::vector<Node*> at_exit = variables_;
    b_.set_control(fork.if_true);
    Statements(depth);
    graph_.SetInput(head, ir::slot::kBackEdge, b_.control());
    graph_.SetInput(counter, 2, b_.Add(counter, b_.Int(1)));
    for (size_t i = 0; i < phis.size(); ++i) graph_.SetInput(phis[i], 2, variables_[i]);
    variables_ = at_exit;
    // A variable that the loop leaves alone is an invariant, and no phi.
    for (Node* unchanged : phis) {
      if (unchanged->phi_value(ir::slot::kBackEdge) != unchanged) continue;
      std::replace(variables_.begin(), variables_.end(), unchanged, unchanged->phi_value(ir::slot::kEntry));
      graph_.MoveUses(unchanged, unchanged->phi_value(ir::slot::kEntry));
    }
    b_.set_control(fork.if_false);
  }

  ir::Graph& graph_;
  ir::Builder b_;
  test::Sampler random_;
  const Flavor flavor_;
  std::vector<Node*> variables_;
  std::vector<Node*> arrays_;
};

void CheckProgram(testing::BareRunner& runner, uint64_t seed) {
  host::Options options;
  options.verify_allocation = true;
  Arena arena;
  const ir::Context context = {arena, runner.host(), options, testing::OrDie(DetectTarget(options)),
                               seed % 4 == 0 ? host::Tier::kQuick : host::Tier::kOptimizing};
  bare::Method& method = runner.Declare(kDescriptor);
  ir::Graph reference(context, method, method.parameters);
  ProgramWriter(reference, seed, Flavor::kInterpreted).Write();
  ir::Graph graph(context, method, method.parameters);
  ProgramWriter(graph, seed, Flavor::kCompiled).Write();
  ir::Phases phases(graph, nullptr);
  const absl::StatusOr<host::CompiledCode> code = GenerateCode(graph, phases);
  ASSERT_TRUE(code.ok()) << code.status();
  const bare::Function function = runner.Install(method, *code);

  test::Sampler random(seed);
  std::vector<std::optional<int64_t>> given = {0};
  std::vector<bare::Value> arguments = {false};
  for (int i = 0; i < kNumbers; ++i) {
    const Kind kind = kKinds[i % 4];
    given.push_back(random.Value(kind));
    bare::Value& argument = arguments.emplace_back();
    argument.kind = ir::JavaKindOf(kind);
    argument.bits = kind == Kind::kInt ? static_cast<uint32_t>(*given.back()) : *given.back();
  }
  std::vector<int8_t> bytes(kArrayLength);
  std::vector<uint16_t> chars(kArrayLength);
  std::vector<int32_t> ints(kArrayLength);
  std::vector<int64_t> longs(kArrayLength);
  std::vector<double> doubles(kArrayLength);
  arguments.insert(arguments.end(), {bytes, chars, ints, longs, doubles});

  const test::Outcome expected = test::Interpret(reference, seed, given);
  ASSERT_EQ(expected.fault, "");
  EXPECT_EQ(std::to_string(testing::OrDie(function.Call(arguments)).value.As<int64_t>()), expected.result);
}

// FATHOM_SEEDS asks for a longer run.
TEST(RandomGraphs, AgreeWithTheInterpreter) {
  const char* wanted = std::getenv("FATHOM_SEEDS");
  testing::BareRunner runner;
  for (int seed = 0; seed < (wanted != nullptr ? std::atoi(wanted) : 500) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    CheckProgram(runner, seed);
  }
}

}  // namespace
}  // namespace fathom::x64
