// Unswitching and peeling: two ways to be rid of an invariant test by copying the loop, neither of them a
// bet.
#include <algorithm>

#include "compiler/host/options.h"
#include "compiler/opt/loops/loop_copier.h"
#include "compiler/opt/loops/transformations.h"

namespace fathom::opt::loops {
namespace {

constexpr int kMaxUnswitchedSize = 120;
constexpr int kMaxPeeledSize = 150;
constexpr float kLeastTrips = 4;

bool IsWorthCopying(const LoopBody& body, const char* too_large, const Node* reason, int limit) {
  if (body.IsCold() || body.ExpectedTrips() < kLeastTrips) return false;
  const int size = body.Size();
  if (size > limit) body.ReportDeclined(Topic::kLoop, {too_large, reason, size, limit});
  return size <= limit;
}

Node* MostFrequentInvariantBranch(const LoopBody& body) {
  Node* best = nullptr;
  for (Node* node : body.fixed()) {
    if (!node->Is(Op::kIf) || node->condition()->is_constant() || body.IsVariant(node->condition())) continue;
    if (best == nullptr || body.nest().BlockOf(node)->frequency > body.nest().BlockOf(best)->frequency) {
      best = node;
    }
  }
  return best;
}

// Whether the first iteration settles it for all the others.
bool IsSettledOnce(const LoopBody& body, Node* node) {
  if (node->Is(Op::kInitCheck)) {
    return !body.IsVariant(node->input(ir::slot::kClass)) && !node->next()->Is(Op::kCatch) &&
           body.RunsEveryIteration(node);
  }
  const std::optional<Test> test = body.AsTest(node);
  return test && !body.IsVariant(test->stays.test) && body.RunsEveryIteration(node);
}

}  // namespace

bool Unswitch(LoopBody& body, int round) {
  if (!body.graph().options().loop_unswitching || body.HasCall()) return false;
  Node* branch = MostFrequentInvariantBranch(body);
  if (branch == nullptr) return false;
  if (!IsWorthCopying(body, "not unswitched: the loop is too large", branch, kMaxUnswitchedSize >> round)) {
    return false;
  }

  const Condition condition = Builder::Test(branch->condition());
  LoopCopier copier(body);
  Builder builder = body.BuilderAtEntry();
  Node* test = builder.Append(Op::kIf, {branch->condition()}, branch->probability());
  const Point entry = Point::AtEntry(body);
  for (const bool way : {false, true}) {
    builder.set_control(test);
    const Point path = entry.With(builder.Append(way ? Op::kIfTrue : Op::kIfFalse));
    Node* decided = branch;
    if (way) {
      path.Enter(body);
      body.HoistDependants(branch->Projection(true), condition, path.control);
    } else {
      copier.CopyLoop(path, 0);
      decided = copier.CopyOf(branch);
      body.HoistDependants(decided->Projection(false), !condition, path.control);
    }
    body.graph().SetInput(decided, ir::slot::kIfCondition, builder.Int(way));
  }
  body.ReportDone(Topic::kLoop, "unswitched on an invariant test");
  return true;
}

bool Peel(LoopBody& body) {
  if (!body.graph().options().loop_peeling || body.Has(ir::LoopInfo::kPeeled)) return false;
  const auto settled =
      std::ranges::find_if(body.fixed(), [&](Node* node) { return IsSettledOnce(body, node); });
  if (settled == body.fixed().end() || (body.HasCall() && !(*settled)->Is(Op::kInitCheck))) return false;
  if (!IsWorthCopying(body, "not peeled: the loop is too large", *settled, kMaxPeeledSize)) return false;

  LoopCopier(body).CopyIteration(Point::AtEntry(body), {.safepoint = true}).Enter(body);
  body.Set(ir::LoopInfo::kPeeled);
  Builder builder = body.BuilderAtEntry();
  for (Node* node : body.fixed()) {
    if (!IsSettledOnce(body, node)) continue;
    if (const std::optional<Test> test = body.AsTest(node)) {
      body.HoistDependants(test->passed, test->stays, body.entry());
      test->Decide(builder, true);
    } else {
      body.graph().Unlink(node);
    }
  }
  body.ReportDone(Topic::kLoop, "peeled, so that invariant checks run once");
  return true;
}

}  // namespace fathom::opt::loops
