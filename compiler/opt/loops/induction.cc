// What follows from knowing a loop's counter: its type, the other induction variables, and how long it can
// run.
#include <algorithm>

#include "compiler/host/options.h"
#include "compiler/opt/loops/front.h"
#include "compiler/opt/loops/transformations.h"

namespace fathom::opt::loops {
namespace {

// In instructions: a few microseconds.
constexpr int64_t kMaxWorkWithoutPoll = 1 << 15;

bool IsUsedOnlyToStep(const LoopBody& body, Node* phi) {
  Node* next = LoopBody::NextValue(phi);
  return std::ranges::none_of(body.Computed(), [&](const Node* user) {
    return user != phi && user != next && std::ranges::any_of(user->inputs(), [&](const ir::Edge& edge) {
             return edge.input == phi || edge.input == next;
           });
  });
}

// The phi as a function of the counter, if that saves work or a register.
Node* FromCounter(const LoopBody& body, const CountedLoop& counted, Builder& builder, Node* phi) {
  const std::optional<Linear> step = StepOf(body, phi);
  if (!step || !counted.stride.is_constant()) return nullptr;
  const Linear initial = Linear::Of(LoopBody::InitialValue(phi));
  const Linear first = Linear::Of(LoopBody::InitialValue(counted.counter));
  const Linear travel = Linear::Leaf(counted.counter) - first;
  Linear value;
  if ((*step - counted.stride).Is(0) && (initial - first).is_constant() &&
      phi->kind() == counted.counter->kind()) {
    value = initial + travel;
  } else if (step->is_constant() && Wide{step->constant()} % counted.stride.constant() == 0 &&
             IsUsedOnlyToStep(body, phi)) {
    // In 64 bits, dividing the least long by -1 would trap.
    value = initial + travel * static_cast<int64_t>(Wide{step->constant()} / counted.stride.constant());
  } else {
    return nullptr;
  }
  return value.is_valid() ? value.Build(builder, phi->kind()) : nullptr;
}

bool HasNoEffect(const CountedLoop& counted, Node* node) {
  if (node == counted.test.node || node->Has(ir::kBlockStart) || node->Is(Op::kSafePoint) ||
      node->Is(Op::kAnchor)) {
    return true;
  }
  const bool is_check = node->Is(Op::kGuard) || node->Is(Op::kCheck);
  return is_check && node->condition()->IsInteger(node->check().expected);
}

}  // namespace

void SimplifyInductionVariables(LoopBody& body, const CountedLoop& counted) {
  ir::Graph& graph = body.graph();
  Node* counter = counted.counter;
  const Interval range = counted.CounterRange();
  const ir::Type* type = graph.types().Join(
      counter->type(),
      graph.types().Range(counter->kind(), static_cast<int64_t>(range.min), static_cast<int64_t>(range.max)));
  graph.SetOp(body.head(), Op::kCountedLoop);
  if (type != counter->type()) {
    graph.SetType(counter, type);
    for (ir::Edge& edge : counter->uses()) graph.Queue(edge.user);
  }

  if (!graph.options().simplify_induction) return;
  Builder builder = body.BuilderAtEntry();
  for (size_t i = 0; i < body.phis().size(); ++i) {
    Node* phi = body.phis()[i];
    Node* value = phi != counter ? FromCounter(body, counted, builder, phi) : nullptr;
    if (value == nullptr) continue;
    graph.Replace(phi, value);
    body.Rescan();
    body.ReportDone(Topic::kLoop, "an induction variable is computed from the counter");
    --i;
  }
}

bool RemoveEmptyLoop(LoopBody& body, const CountedLoop& counted) {
  if (!body.graph().options().simplify_induction || !counted.stride.is_constant()) return false;
  if (!std::ranges::all_of(body.fixed(), [&](Node* node) { return HasNoEffect(counted, node); }) ||
      !std::ranges::all_of(body.phis(), [&](Node* phi) { return StepOf(body, phi).has_value(); })) {
    return false;
  }
  Builder builder = body.BuilderAtEntry();
  Node* trips = builder.Max(counted.Trips(builder).Build(builder, Kind::kLong), builder.Long(0));
  AdvanceInductions(body, builder, Point::AtEntry(body), trips).Enter(body);
  counted.test.Decide(builder, false);
  body.ReportDone(Topic::kLoop, "removed: it only counts");
  return true;
}

void RemoveShortLoopSafepoint(LoopBody& body, const CountedLoop& counted) {
  if (body.safepoint() == nullptr || body.HasCall()) return;
  const Wide distance = counted.Distance(LoopBody::InitialValue(counted.counter)).range().max;
  const Wide trips = distance / (counted.stride * counted.direction).range().min;
  if (trips > kMaxWorkWithoutPoll || trips * body.Size() > kMaxWorkWithoutPoll) return;
  body.graph().Unlink(body.safepoint());
  body.Rescan();
  body.ReportDone(Topic::kLoop, "too short to need a safepoint", static_cast<int64_t>(trips));
}

}  // namespace fathom::opt::loops
