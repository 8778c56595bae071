// Predication: a test ahead of the loop stands for a check in every iteration.
//
// An invariant check is simply made early. A check of a value that moves in equal steps is made for the first
// and the last iteration. The test may fail where the loop would not have, so its failure never throws: it
// deoptimizes, or it leads to an untouched copy of the loop.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "compiler/host/options.h"
#include "compiler/opt/loops/loop_copier.h"
#include "compiler/opt/loops/transformations.h"

namespace fathom::opt::loops {
namespace {

using host::Failure;

// A check that fewer iterations reach is not worth a test that may fail needlessly.
constexpr float kLeastShare = 0.05F;
// A table that is indexed by a byte is most likely large enough for any.
constexpr int64_t kMaxByteIndex = 255;
// The expected trips and the size of a loop that counts as short, and the trips at which that bet is lost.
constexpr float kMostShortTrips = 100;
constexpr int kMostShortSize = 60;
constexpr int64_t kMostTripsWithoutPoll = 1 << 17;
constexpr int kMaxAnchorDistance = 64;

// The loop's Anchor, if the interpreter can repeat all that lies between the two.
Node* AnchorOf(const LoopBody& body) {
  Node* node = body.entry();
  for (int steps = 0; steps < kMaxAnchorDistance; ++steps, node = node->control()) {
    if (node->Is(Op::kAnchor)) return node;
    if (!node->Is(Op::kGuard) && !node->Is(Op::kIf) && !node->Is(Op::kIfTrue) && !node->Is(Op::kIfFalse)) {
      break;
    }
  }
  return nullptr;
}

bool HasLostBet(const ir::Graph& graph, const Node* at) {
  const host::Position& position = graph.positions()[at->position()];
  return graph.host().HasFailed(*position.method, position.bci, Failure::kLoopPredicate);
}

// The values for which a test lets the loop go on.
struct AllowedRange {
  Node* value;
  Linear min;
  Linear max;
};

class Predicator {
 public:
  Predicator(LoopBody& body, Fallback fallback)
      : body_(body),
        fallback_(fallback),
        anchor_(fallback == Fallback::kDeoptimize ? AnchorOf(body) : nullptr),
        is_cautious_(HasLostBet(body.graph(), body.head())),
        builder_(body.BuilderAtEntry()),
        failures_(builder_),
        checks_(body.arena()) {
    if (anchor_ != nullptr) builder_.set_position(anchor_->position());
    for (Node* node : body.fixed()) {
      if (const std::optional<Test> test = body.AsTest(node); test && IsCheck(*test)) checks_.push_back(node);
    }
  }

  bool Run() {
    const host::Options& options = body_.graph().options();
    if (options.loop_predication && fallback_ != Fallback::kNone) HoistInvariantChecks();
    if (options.range_check_elimination) {
      if (fallback_ != Fallback::kNone) ProveCounted();
      // Other checks need not hold as far as a range check lets the counter go.
      if (const std::optional<CountedLoop> counted = CountedLoop::Find(body_);
          counted && !counted->IsCheck()) {
        HoistRangeChecks(*counted);
        BetOnShortTrips(*counted);
      }
    }
    if (slow_entry_ == nullptr) return false;
    body_.graph().SetInput(slow_entry_, 0, failures_.Merge().control);
    body_.ReportDone(Topic::kLoop,
                     "versioned: a copy keeps the checks, in case a test ahead of the loop fails");
    return true;
  }

 private:
  bool IsCheck(const Test& test) const {
    const ir::Block* block = body_.nest().BlockOf(test.node);
    if (block->loop != &body_.loop() || test.leaving_probability() > kRareProbability) return false;
    if (body_.RunsEveryIteration(test.node)) return true;
    return !is_cautious_ && block->frequency >= kLeastShare * body_.loop().head()->frequency;
  }

  // Tests a condition ahead of the loop, and returns the point below which it holds.
  Node* Require(Condition condition) {
    if (condition.test->IsInteger(!condition.is_negated)) return body_.entry();
    if (fallback_ == Fallback::kSlowCopy && slow_entry_ == nullptr) MakeSlowCopy();
    builder_.set_control(body_.entry());
    // What always fails is still built as a test, so that the loop stays reachable until Canonicalize.
    Node* holds = builder_.ToValue(condition);
    if (fallback_ == Fallback::kDeoptimize) {
      builder_.Append(Op::kGuard, {anchor_->state(), holds}, ir::CheckInfo{Failure::kLoopPredicate, true});
    } else {
      Node* branch = builder_.Append(Op::kIf, {holds}, 1 - kRareProbability);
      builder_.set_control(branch);
      failures_.Add({builder_.Append(Op::kIfFalse), {}});
      builder_.set_control(branch);
      builder_.Append(Op::kIfTrue);
    }
    body_.graph().SetInput(body_.head(), ir::slot::kEntry, builder_.control());
    return body_.entry();
  }

  // It is copied before the loop comes to rely on any test, and is connected once all of them are known.
  void MakeSlowCopy() {
    slow_entry_ = body_.graph().Add(Op::kRegion, body_.head()->type(), {nullptr}, {}, builder_.position());
    LoopCopier(body_).CopyLoop(Point::AtEntry(body_).With(slow_entry_), ir::LoopInfo::kSlowVersion);
  }

  // In order, because a null check's cast makes further checks invariant.
  void HoistInvariantChecks() {
    int count = 0;
    for (Node* node : checks_) {
      const std::optional<Test> test = body_.AsTest(node);
      if (!test || body_.IsVariant(test->stays.test)) continue;
      body_.HoistDependants(test->passed, test->stays, Require(test->stays));
      test->Decide(builder_, true);
      ++count;
    }
    if (count != 0) body_.ReportDone(Topic::kCheck, "invariant checks moved ahead of the loop", count);
  }

  // `value`, cast to the range that a test ahead of the loop finds it in.
  Node* RequireWithin(Node* value, Interval range) {
    const Interval known = Interval::Of(value);
    if (known.IsWithin(range)) return value;
    const auto min = static_cast<int64_t>(std::max(range.min, known.min));
    const auto max = static_cast<int64_t>(std::min(range.max, known.max));
    if (min > known.min) Require(!builder_.Less(value, builder_.Constant(value->kind(), min)));
    if (max < known.max) Require(!builder_.Less(builder_.Constant(value->kind(), max), value));
    return builder_.Cast(body_.entry(), value, builder_.types().Range(value->kind(), min, max));
  }

  // Makes the loop a counted one, if that takes only tests that are all but certain to pass.
  void ProveCounted() {
    using Form = CounterTest::Form;
    const std::optional<CounterTest> found = CounterTest::Find(body_);
    if (!found || found->IsProved() || body_.IsCold() || !WouldGainFromCounting()) return;
    const CounterTest::SafeRanges safe = found->safe_ranges();
    Node* initial = LoopBody::InitialValue(found->counter);
    Node* increment = LoopBody::NextValue(found->counter);
    const auto meets = [](Node* value, Interval range) {
      return value->type()->min <= range.max && value->type()->max >= range.min;
    };
    if (!meets(initial, safe.initial) || !meets(found->limit, safe.limit)) return;
    if (!found->stride.is_constant()) {
      if (increment->Is(Op::kCast) ||
          (increment->lhs() != found->counter && increment->rhs() != found->counter)) {
        return;
      }
      const uint32_t slot = increment->lhs() == found->counter;
      const bool is_positive = (found->direction > 0) == increment->Is(Op::kAdd);
      const Interval range = is_positive ? safe.stride : Interval{-safe.stride.max, -safe.stride.min};
      if (!meets(increment->input(slot), range)) return;
      body_.graph().SetInput(increment, slot, RequireWithin(increment->input(slot), range));
    }
    initial = RequireWithin(initial, safe.initial);
    body_.graph().SetInput(found->counter, ir::slot::kFirstPhiValue + ir::slot::kEntry, initial);
    Node* limit = builder_.Convert(RequireWithin(found->limit, safe.limit), found->counter->kind());

    const auto before = [&](Node* a, Node* b) {
      if (found->form == Form::kBelow) return builder_.Below(a, b);
      return found->direction > 0 ? builder_.Less(a, b) : builder_.Less(b, a);
    };
    if (found->form == Form::kNotEqual) {
      Require(!before(limit, builder_.Add(initial, builder_.Constant(initial->kind(), found->offset))));
    }
    found->test.SetStays(builder_, found->form == Form::kInclusive ? !before(limit, found->tested)
                                                                   : before(found->tested, limit));
    body_.Rescan();
    body_.ReportDone(Topic::kLoop, "counted, after a test that the counter cannot overflow");
  }

  bool WouldGainFromCounting() const {
    if (fallback_ == Fallback::kDeoptimize && body_.loop().is_innermost && !body_.HasCall()) return true;
    return std::ranges::any_of(checks_, [&](Node* node) { return AllowedRangeOf(node).has_value(); }) ||
           slow_entry_ != nullptr;
  }

  std::optional<AllowedRange> AllowedRangeOf(Node* check) const {
    const std::optional<Test> test = body_.AsTest(check);
    if (!test) return std::nullopt;
    const auto [compare, is_negated] = test->stays;
    if (!compare->Is(Op::kCmp) || !ir::IsInteger(compare->lhs()->kind())) return std::nullopt;
    const bool is_on_left = body_.IsVariant(compare->lhs());
    if (is_on_left == body_.IsVariant(compare->rhs())) return std::nullopt;
    Node* value = compare->input(!is_on_left);
    const Linear bound = Linear::Of(compare->input(is_on_left));
    if (compare->relation() == ir::Relation::kBelow && is_on_left != is_negated) {
      return AllowedRange{value, 0, bound - is_on_left};
    }
    // A signed test on which the loop ends normally, however rarely, is bound to fail.
    if (compare->relation() != ir::Relation::kLess || (check->Is(Op::kIf) && !LeadsToThrow(*test))) {
      return std::nullopt;
    }
    // Half of a long's range is as good as all, and leaves room for the arithmetic.
    const int64_t most = value->kind() == Kind::kInt ? INT32_MAX : INT64_MAX / 2;
    if (is_on_left != is_negated) return AllowedRange{value, -most - 1, bound - !is_negated};
    return AllowedRange{value, bound + !is_negated, most};
  }

  bool LeadsToThrow(const Test& test) const {
    const Node* last = body_.nest().BlockOf(test.node->Projection(test.passed->Is(Op::kIfFalse)))->last;
    return last->Is(Op::kRethrow) || last->Is(Op::kHalt) || last->Is(Op::kCatch);
  }

  void HoistRangeChecks(const CountedLoop& counted) {
    Inequalities needed(body_.arena());
    ArenaVector<Node*> hoisted(body_.arena());
    for (Node* node : checks_) {
      const std::optional<AllowedRange> range =
          node != counted.test.node ? AllowedRangeOf(node) : std::nullopt;
      if (!range) continue;
      ArenaVector<Linear> bounds(body_.arena());
      if (!BoundEvolution(counted, node, *range, bounds) && !BoundMasked(*range, bounds)) {
        Decline("a check stays in the loop: its index does not move in equal steps", node);
      } else if (fallback_ == Fallback::kNone && !std::ranges::all_of(bounds, Inequalities::AlwaysHolds)) {
        continue;
      } else if (needed.Add(bounds)) {
        hoisted.push_back(node);
      } else {
        Decline("a check stays in the loop: some iteration would fail it", node);
      }
    }
    for (const Linear& value : needed) Require(value.IsNotNegative(builder_));
    for (Node* node : hoisted) body_.AsTest(node)->Decide(builder_, true);
    KeepLowerBound(counted, needed);
    if (!hoisted.empty()) {
      body_.ReportDone(Topic::kCheck, "range checks removed from the loop", hoisted.size());
    }
  }

  // A counter that is known not to be negative gives simpler addresses and trip counts.
  void KeepLowerBound(const CountedLoop& counted, const Inequalities& established) {
    Node* initial = LoopBody::InitialValue(counted.counter);
    for (const Linear& value : established) {
      const Linear least = Linear::Of(initial) - value;
      if (!least.is_constant() || least.constant() <= initial->type()->min ||
          least.constant() > initial->type()->max) {
        continue;
      }
      const ir::Type* type = builder_.types().Range(initial->kind(), least.constant(), initial->type()->max);
      body_.graph().SetInput(counted.counter, ir::slot::kFirstPhiValue + ir::slot::kEntry,
                             builder_.Cast(body_.entry(), initial, type));
      return;
    }
  }

  // A loop that has always been short is most likely never long enough to need its safepoint.
  void BetOnShortTrips(const CountedLoop& counted) {
    if (fallback_ != Fallback::kDeoptimize || !body_.loop().is_innermost || body_.safepoint() == nullptr ||
        body_.HasCall() || !counted.stride.is_constant() || body_.ExpectedTrips() > kMostShortTrips ||
        body_.Size() > kMostShortSize) {
      return;
    }
    const Linear distance = counted.Distance(LoopBody::InitialValue(counted.counter));
    const Linear slack = Linear(kMostTripsWithoutPoll * std::abs(counted.stride.constant())) - distance;
    if (!Inequalities::MayHold(slack)) return;
    Require(slack.IsNotNegative(builder_));
    body_.graph().Unlink(body_.safepoint());
    body_.Rescan();
    body_.ReportDone(Topic::kLoop, "no safepoint, after a test that the loop is short",
                     kMostTripsWithoutPoll);
  }

  void Decline(const char* message, const Node* check) const {
    if (fallback_ != Fallback::kNone) body_.ReportDeclined(Topic::kCheck, {message, check});
  }

  // The exact values at both ends are in range, so those between are, and so none of them has wrapped.
  bool BoundEvolution(const CountedLoop& counted, Node* check, const AllowedRange& range,
                      ArenaVector<Linear>& bounds) {
    const std::optional<Evolution> evolution = Evolution::Of(body_, counted, builder_, range.value);
    if (!evolution) return false;
    const bool runs_once_more = body_.MayPrecede(check, counted.test.node);
    const std::optional<Linear> last = LastValue(counted, *evolution, runs_once_more, range, bounds);
    if (!last) return false;
    const Interval step = evolution->step.range();
    const bool may_rise = step.max > 0;
    const bool may_fall = step.min < 0;
    // Without an iteration, the first value may lie beyond the last. It matters only if it is checked.
    if (!may_fall || may_rise || runs_once_more) bounds.push_back(evolution->first - range.min);
    if (!may_rise || may_fall || runs_once_more) bounds.push_back(range.max - evolution->first);
    if (may_fall) bounds.push_back(*last - range.min);
    if (may_rise) bounds.push_back(range.max - *last);
    return true;
  }

  // The value in the last iteration that checks it, or one beyond. It may need further `bounds`.
  std::optional<Linear> LastValue(const CountedLoop& counted, const Evolution& evolution, bool runs_once_more,
                                  const AllowedRange& range, ArenaVector<Linear>& bounds) {
    const Linear travel = counted.Distance(LoopBody::InitialValue(counted.counter)) - 1;
    if (!runs_once_more && (evolution.step - counted.stride).Is(0)) {
      // It moves with the counter, so it stops short of the limit. That needs no division, but is not tight.
      const Linear beyond = evolution.first + travel * counted.direction;
      const Linear slack = counted.direction > 0 ? range.max - beyond : beyond - range.min;
      if (!counted.stride.is_constant() || Inequalities::AlwaysHolds(slack)) return beyond;
    }
    if (!counted.stride.is_constant()) return std::nullopt;
    const Linear steps = counted.Trips(builder_) - !runs_once_more;
    if (evolution.step.is_constant()) return evolution.first + steps * evolution.step.constant();
    if (range.value->kind() != Kind::kInt || !evolution.step.Fits(Kind::kInt)) return std::nullopt;
    bounds.push_back(Linear(INT32_MAX) - steps);
    bounds.push_back(steps - INT32_MIN);
    const auto widened = [&](const Linear& factor) {
      return builder_.Convert(factor.Build(builder_, Kind::kInt), Kind::kLong);
    };
    return evolution.first + Linear::Of(builder_.Mul(widened(evolution.step), widened(steps)));
  }

  // An index that is masked is meant to fit, whatever its value.
  bool BoundMasked(const AllowedRange& range, ArenaVector<Linear>& bounds) const {
    if (is_cautious_ || !range.min.Is(0)) return false;
    const Node* index = range.value->Uncast();
    const ir::Type* type = range.value->type();
    Linear most = type->max;
    if (index->Is(Op::kAnd) && body_.IsVariant(index->lhs()) != body_.IsVariant(index->rhs())) {
      most = Linear::Of(index->input(body_.IsVariant(index->lhs())));
    } else if (type->min != 0 || type->max != kMaxByteIndex) {
      return false;
    }
    bounds.push_back(most);
    bounds.push_back(range.max - most);
    return true;
  }

  LoopBody& body_;
  const Fallback fallback_;
  Node* const anchor_;
  // After a test has failed here, only what every iteration checks is tested.
  const bool is_cautious_;
  Builder builder_;
  Junction failures_;
  Node* slow_entry_ = nullptr;
  ArenaVector<Node*> checks_;
};

}  // namespace

bool CanDeoptimizeAhead(const LoopBody& body) {
  const Node* anchor = AnchorOf(body);
  return anchor != nullptr && !HasLostBet(body.graph(), anchor);
}

bool Predicate(LoopBody& body, Fallback fallback) { return Predicator(body, fallback).Run(); }

}  // namespace fathom::opt::loops
