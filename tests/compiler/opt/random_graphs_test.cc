// Builds random programs as the parser would, runs the passes over them in random orders, and holds each
// result against the graph interpreter. FATHOM_RANDOM_GRAPHS sets how many. FATHOM_FIRST_GRAPH sets the first
// seed, and makes a failure show the graph before the pass too.
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>

#include "compiler/host/options.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/text/module.h"
#include "compiler/ir/text/printer.h"
#include "compiler/ir/verifier.h"
#include "compiler/opt/canonicalize.h"
#include "compiler/opt/passes.h"
#include "tests/support/graph_interpreter.h"
#include "tests/support/sample_values.h"

namespace fathom::ir {
namespace {

using host::Failure;

constexpr absl::string_view kSkeleton = R"ir(
  class Link
  field Link.a I
  field Link.b B
  field Link.next "LLink;"
  method Link.sink "(LLink;)I" static
  graph program(i: i32, j: i32, k: i32, p: ref(of Link), q: ref(of Link), r: ref(nonnull, of Link), )ir"
                                        R"ir(a: ref(nonnull, of "[I"), b: ref(nonnull, of "[I")) -> i32 {
    state = FrameState _, i, j, k, p, q, r, a, b
    Deoptimize state
  })ir";

// Three ints, three links and two arrays.
using Locals = std::array<Node*, 8>;

enum Statement {
  kCompute,
  kCopy,
  kAllocate,
  kField,
  kElement,
  kDivide,
  kCall,
  kSynchronize,
  kLoop,
  kBranch,
  kStatementCount
};

class Generator {
 public:
  Generator(Graph& graph, uint64_t seed) : graph_(graph), builder_(graph, graph.start()), sampler_(seed) {
    std::copy_n(graph.nodes().begin() + 1, locals_.size(), locals_.begin());
    graph.Kill(graph.start()->next());
  }

  void Generate() {
    constexpr int kMostWeight[kStatementCount] = {3, 3, 6, 8, 3, 1, 1, 1, 3, 5};
    for (int statement = 0; statement < kStatementCount; ++statement) {
      repertoire_.insert(repertoire_.end(), sampler_.Below(kMostWeight[statement] + 1),
                         static_cast<Statement>(statement));
    }
    for (int i = sampler_.Below(5); i > 0; --i) Allocate();
    Statements(2 + sampler_.Below(2), 3 + sampler_.Below(8));
    // A trap shows all that the objects hold, and lets none escape.
    if (!builder_.is_dead() && sampler_.OneIn(2)) builder_.Append(Op::kDeoptimize, {State()}, CheckInfo());
    if (!builder_.is_dead()) builder_.Append(Op::kReturn, {builder_.Add(IntLocal(), Expression())});
    graph_.RemoveDeadNodes();
  }

 private:
  Node*& IntLocal() { return locals_[sampler_.Below(3)]; }
  Node*& LinkLocal() { return locals_[3 + sampler_.Below(3)]; }
  Node*& ArrayLocal() { return locals_[6 + sampler_.Below(2)]; }
  Node* Small() { return builder_.Int(sampler_.Below(4) - sampler_.OneIn(4)); }

  Node* Expression() {
    constexpr Op kOps[] = {Op::kAdd, Op::kAdd, Op::kSub, Op::kMul, Op::kAnd, Op::kXor, Op::kMin};
    if (sampler_.OneIn(2)) return sampler_.OneIn(3) ? Small() : IntLocal();
    Node* lhs = IntLocal();
    Node* rhs = sampler_.OneIn(2) ? Small() : IntLocal();
    return builder_.Binary(kOps[sampler_.Below(std::size(kOps))], lhs, rhs);
  }

  Condition AnyCondition() {
    if (sampler_.OneIn(4)) {
      Node* lhs = LinkLocal();
      return builder_.Equal(lhs, sampler_.OneIn(2) ? builder_.Null() : LinkLocal());
    }
    Node* lhs = IntLocal();
    Node* rhs = sampler_.OneIn(2) ? Small() : IntLocal();
    return builder_.Compare(static_cast<Relation>(sampler_.Below(3)), lhs, rhs);
  }

  // Some locals are dead in it, as they would be in a real method.
  Node* State() {
    std::vector<Node*> inputs = {nullptr};
    for (Node* local : locals_) inputs.push_back(sampler_.OneIn(2) ? local : nullptr);
    inputs.insert(inputs.end(), locks_.begin(), locks_.end());
    const FrameInfo frame = {.method = &graph_.method(),
                             .bci = ++bci_,
                             .locals = std::tuple_size_v<Locals>,
                             .locks = static_cast<uint32_t>(locks_.size())};
    return graph_.Add(Op::kFrameState, graph_.start()->type(), inputs, graph_.arena().New<FrameInfo>(frame),
                      0);
  }

  Node* Require(Condition condition, Failure failure) {
    return locks_.empty() && sampler_.OneIn(4) ? builder_.Check(condition, failure)
                                               : builder_.Guard(condition, failure, State());
  }

  Node* CheckedLink() {
    Node* link = LinkLocal();
    Node* pin = Require(!builder_.IsNull(link), Failure::kNullPointer);
    return pin != nullptr ? builder_.Cast(pin, link, graph_.types().NotNull()) : nullptr;
  }

  void AccessField() {
    Node* link = CheckedLink();
    if (link == nullptr) return;
    const host::Field& field = *link_.instance_fields[sampler_.Below(3)];
    const bool is_link = field.kind == JavaKind::kReference;
    if (sampler_.OneIn(2)) {
      builder_.Store(link, nullptr, is_link ? LinkLocal() : Expression(), builder_.FieldAccess(field));
    } else {
      Node* value = builder_.Load(graph_.types().Declared(field.kind, is_link ? &link_ : nullptr), nullptr,
                                  link, nullptr, builder_.FieldAccess(field));
      (is_link ? LinkLocal() : IntLocal()) = value;
    }
  }

  void AccessElement() {
    Node* array = ArrayLocal();
    Node* index = sampler_.OneIn(2) ? builder_.Int(sampler_.Below(3))
                                    : builder_.And(IntLocal(), builder_.Int(sampler_.OneIn(4) ? -1 : 1));
    index = builder_.Add(index, builder_.Int(sampler_.Below(2)));
    Node* pin = Require(builder_.Below(index, builder_.LoadRange(array)), Failure::kIndexOutOfBounds);
    if (pin == nullptr) return;
    if (sampler_.OneIn(2)) {
      builder_.Store(array, index, Expression(), builder_.ElementAccess(JavaKind::kInt));
    } else {
      IntLocal() = builder_.Load(graph_.types().All(Kind::kInt), pin, array, index,
                                 builder_.ElementAccess(JavaKind::kInt));
    }
  }

  void Divide() {
    Node* divisor =
        sampler_.OneIn(2) ? builder_.Int(7) : builder_.Add(IntLocal(), builder_.Int(sampler_.Below(5)));
    Node* pin = Require(!builder_.Equal(divisor, builder_.Int(0)), Failure::kDivisionByZero);
    if (pin == nullptr) return;
    Node* quotient = builder_.Divide(sampler_.OneIn(2) ? Op::kDiv : Op::kMod, IntLocal(), divisor, pin);
    IntLocal() = quotient;
  }

  void Allocate() {
    const host::Class& klass = sampler_.OneIn(4) ? *graph_.host().PrimitiveArrayOf(JavaKind::kInt) : link_;
    const Type* type = graph_.types().Instance(&klass, Nullness::kNotNull, true);
    if (klass.is_array()) {
      ArrayLocal() = builder_.Append(Op::kAllocateArray, type,
                                     {State(), builder_.Class(klass), builder_.Int(4)}, JavaKind::kInt);
    } else {
      Node* link = builder_.Append(Op::kAllocate, type, {State(), builder_.Class(klass)});
      if (!sampler_.OneIn(8)) {
        builder_.Store(link, nullptr, LinkLocal(), builder_.FieldAccess(*link_.instance_fields[2]));
      }
      LinkLocal() = link;
    }
  }

  void Call() {
    const host::Method& sink = *graph_.host().FindMethod(link_, "sink", "(LLink;)I");
    IntLocal() = builder_.Append(Op::kCallJava, graph_.types().All(Kind::kInt),
                                 {State(), builder_.Method(sink), LinkLocal()}, &sink);
  }

  void Synchronize(int depth) {
    Node* link = CheckedLink();
    if (link == nullptr) return;
    locks_.push_back(link);
    builder_.Append(Op::kLock, {State(), link});
    Statements(depth - 1, sampler_.Below(3));
    if (!builder_.is_dead()) builder_.Append(Op::kUnlock, {link});
    locks_.pop_back();
  }

  void Branch(int depth, Condition condition) {
    const Fork fork = builder_.Branch(condition, sampler_.OneIn(2) ? 0.5F : 0.05F);
    const Locals before = locals_;
    std::vector<Node*> ends;
    std::vector<Locals> outcomes;
    for (Node* way : {fork.if_true, fork.if_false}) {
      locals_ = before;
      builder_.set_control(way);
      Statements(depth - 1, sampler_.Below(4));
      if (!builder_.is_dead() && locks_.empty() && sampler_.OneIn(24)) {
        builder_.Append(Op::kReturn, {Expression()});
      }
      if (builder_.is_dead()) continue;
      ends.push_back(builder_.control());
      outcomes.push_back(locals_);
    }
    if (ends.empty()) return;
    Node* merge = builder_.Region(ends);
    for (size_t local = 0; local < locals_.size(); ++local) {
      locals_[local] = builder_.Phi(merge, {outcomes.front()[local], outcomes.back()[local]});
    }
    if (ends.size() == 2 && sampler_.OneIn(3)) {
      // A test that the merge decides, with a load between the two.
      const Condition decided =
          builder_.Less(builder_.Phi(merge, {builder_.Int(0), outcomes[1][0]}), builder_.Int(1));
      const Access access = builder_.FieldAccess(*link_.instance_fields[0]);
      IntLocal() = builder_.Load(graph_.types().All(Kind::kInt), nullptr, graph_.nodes()[6], nullptr, access);
      Branch(depth, decided);
    }
  }

  void Loop(int depth) {
    builder_.Append(Op::kAnchor, {State()});
    Node* head = builder_.Append(Op::kLoop, {nullptr});
    const auto make_phi = [&](const Type* type, Node* entry) {
      return graph_.Add(Op::kPhi, type, {head, entry, entry}, {}, 0);
    };
    Node* counter = make_phi(graph_.types().All(Kind::kInt), builder_.Int(0));
    for (size_t i = 0; i < locals_.size(); ++i) {
      locals_[i] =
          make_phi(i < 6 ? graph_.types().All(locals_[i]->kind()) : graph_.types().NotNull(), locals_[i]);
    }
    const Locals phis = locals_;
    const Fork fork =
        builder_.Branch(builder_.Less(counter, builder_.And(graph_.nodes()[1], builder_.Int(3))), 0.9F);
    builder_.set_control(fork.if_true);
    if (sampler_.OneIn(2)) IntLocal() = counter;
    Statements(depth - 1, 1 + sampler_.Below(5));
    if (!builder_.is_dead()) {
      graph_.SetInput(head, slot::kBackEdge, builder_.Append(Op::kSafePoint, {State()}));
      graph_.SetInput(counter, slot::kFirstPhiValue + slot::kBackEdge,
                      builder_.Add(counter, builder_.Int(1)));
      for (size_t i = 0; i < phis.size(); ++i) {
        graph_.SetInput(phis[i], slot::kFirstPhiValue + slot::kBackEdge, locals_[i]);
      }
    }
    locals_ = phis;
    builder_.set_control(fork.if_false);
  }

  void Statements(int depth, int count) {
    while (count > 0 && !builder_.is_dead()) {
      const Statement statement = repertoire_[sampler_.Below(static_cast<int>(repertoire_.size()))];
      if (depth == 0 && statement >= kSynchronize) continue;
      --count;
      switch (statement) {
        case kCompute: IntLocal() = Expression(); break;
        case kCopy: LinkLocal() = sampler_.OneIn(16) ? builder_.Null() : LinkLocal(); break;
        case kAllocate: Allocate(); break;
        case kField: AccessField(); break;
        case kElement: AccessElement(); break;
        case kDivide: Divide(); break;
        case kCall: Call(); break;
        case kSynchronize: Synchronize(depth); break;
        case kLoop: Loop(depth); break;
        default: Branch(depth, AnyCondition());
      }
    }
  }

  Graph& graph_;
  Builder builder_;
  test::Sampler sampler_;
  const host::Class& link_ = *graph_.host().FindClass("Link", nullptr);
  // Each program has a mix of its own, so that some are dense in what others lack.
  std::vector<Statement> repertoire_ = {kField};
  Locals locals_;
  std::vector<Node*> locks_;
  int bci_ = 0;
};

void CheckProgram(uint64_t seed) {
  constexpr int kRuns = 6;
  constexpr int kPasses = 8;
  SCOPED_TRACE(absl::StrCat("program ", seed));
  // Half the programs leave all loads to the passes.
  host::Options options;
  options.eliminate_loads = seed % 2 == 0;
  const auto module = Module::Load("skeleton.ir", kSkeleton, options);
  Graph& graph = *(*module)->graphs()[0].graph;
  Generator(graph, seed).Generate();
  options.eliminate_loads = true;
  ASSERT_EQ(Verify(graph), absl::OkStatus()) << PrintGraph(graph);

  std::vector<test::Outcome> wanted;
  for (int run = 0; run < kRuns; ++run) {
    wanted.push_back(test::Interpret(graph, run));
    ASSERT_EQ(wanted.back().fault, "") << PrintGraph(graph);
  }
  test::Sampler sampler(seed);
  for (int step = 0; step < kPasses; ++step) {
    constexpr const char* kFavoured[] = {"escape", "escape", "loads", "checks", "split-if"};
    const opt::Pass& pass =
        sampler.OneIn(2) ? *FindPass(opt::ScalarPasses(), kFavoured[sampler.Below(std::size(kFavoured))])
                         : opt::ScalarPasses()[sampler.Below(static_cast<int>(opt::ScalarPasses().size()))];
    if (pass.name == absl::string_view("guard-states") && step + 1 < kPasses) {
      continue;  // It must be the last.
    }
    const std::string before = std::getenv("FATHOM_FIRST_GRAPH") != nullptr ? PrintGraph(graph) : "";
    const auto context = [&] { return absl::StrCat(before, "after ", pass.name, "\n", PrintGraph(graph)); };
    if (step > 0 && sampler.OneIn(2)) {
      // As in the pipeline, dead cycles stay.
      pass.run(graph);
      opt::CanonicalizeLocally(graph);
    } else {
      RunPass(pass, graph);
    }
    ASSERT_EQ(Verify(graph), absl::OkStatus()) << context();
    for (int run = 0; run < kRuns; ++run) {
      const test::Outcome got = test::Interpret(graph, run);
      ASSERT_EQ(got.fault, "") << context();
      // A widened guard fails sooner, and also where a Check would have thrown first.
      if (pass.name == absl::string_view("widen-checks") && got.deoptimizes() &&
          wanted[run].result.find(' ') != std::string::npos) {
        wanted[run] = got;
      }
      ASSERT_EQ(got.result, wanted[run].result) << context();
      ASSERT_EQ(got.effects, wanted[run].effects) << context();
    }
  }
}

int Setting(const char* name, int otherwise) {
  return std::getenv(name) != nullptr ? std::atoi(std::getenv(name)) : otherwise;
}

TEST(RandomGraphsTest, PassesKeepTheBehaviour) {
  const int first = Setting("FATHOM_FIRST_GRAPH", 0);
  for (int seed = first; seed < first + Setting("FATHOM_RANDOM_GRAPHS", 800) && !HasFailure(); ++seed) {
    CheckProgram(seed);
  }
}

}  // namespace
}  // namespace fathom::ir
