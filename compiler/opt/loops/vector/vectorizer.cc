// The vectorizer. It puts this ahead of the loop:
//
//   tests of bounds and aliasing, which skip the rest if they fail
//   while many iterations are left, in strips:   a masked step to align, then an interleaved loop
//   a loop of single vectors, then a masked step for the last iterations
//
// A vector in which some lane would leave the loop or throw is not committed: the scalar loop runs it.
#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/host/options.h"
#include "compiler/opt/loops/front.h"
#include "compiler/opt/loops/loop_copier.h"
#include "compiler/opt/loops/transformations.h"
#include "compiler/opt/loops/vector/stage.h"

namespace fathom::opt::loops {
namespace {

constexpr int kMaxVectorizedSize = 250;
constexpr int kLeastVectorsToAlign = 6;
constexpr float kUsually = 0.99F;

class VectorLoops {
 public:
  VectorLoops(Plan& plan, Strips& strips)
      : plan_(plan),
        body_(plan.body),
        counted_(plan.counted),
        builder_(plan.builder),
        strips_(strips),
        to_scalar_(builder_) {}

  void Run() {
    Point at = RunTests(Point::AtEntry(body_));
    const bool may_skip = !to_scalar_.empty() || plan_.leaves != nullptr;
    const bool keeps_scalar_loop = may_skip || !plan_.masks_tail;

    if (plan_.aligned != nullptr && !plan_.masks_tail) at = AlignByScalars(at);
    Junction to_rest(builder_);
    to_rest.Add(strips_.Run(at, LeastForStrip(),
                            [&](Point start, Node* count) { return RunStrip(start, count, to_rest); }));
    at = RunRest(to_rest.Merge(), keeps_scalar_loop ? plan_.least_trips : 1);
    to_scalar_.Add(plan_.has_half_step ? RunHalfStep(at) : at);
    to_scalar_.Merge().Enter(body_);
    if (keeps_scalar_loop) {
      MakeTail(body_, counted_, plan_.masks_tail ? 1 : plan_.lanes >> plan_.has_half_step,
               /*is_bounded=*/!may_skip);
    } else {
      counted_.test.Decide(builder_, false);
    }
  }

 private:
  int Unit() const { return plan_.interleave * plan_.lanes; }
  // A stage has a price, so a strip should have a few iterations.
  int LeastForStrip() const { return std::max(2 * Unit(), 8 * plan_.lanes); }

  Point RunTests(Point at) {
    for (const Linear& bound : plan_.bounds) {
      at = to_scalar_.Unless(at, bound.IsNotNegative(builder_), kUsually);
    }
    if (plan_.alias_tests.size() > 2) {
      at = to_scalar_.Unless(at, (counted_.Trips(builder_) - plan_.least_trips).IsNotNegative(builder_),
                             ChanceOfTrips(body_, plan_.least_trips));
    }
    for (const AliasTest& test : plan_.alias_tests) {
      Junction safe(builder_);
      if (test.first_base != nullptr) {
        at = safe.Unless(at, builder_.Equal(test.first_base->Uncast(), test.second_base->Uncast()),
                         1 - kUsually);
      }
      for (const std::optional<Linear>& way : test.ways_out) {
        if (way) at = safe.Unless(at, !way->IsNotNegative(builder_), 0.3F);
      }
      to_scalar_.Add(at);
      at = safe.Merge();
    }
    return at;
  }

  // Adds the path on which one of the lanes leaves to `left`, at that lane if `finds_lane`, and else at `at`.
  Point CheckLanes(Stage& stage, Point at, Node* lanes, Junction& left, bool finds_lane) {
    if (lanes == nullptr) return at;
    Node* bits = stage.vectors().MaskBits(lanes);
    const float chance = std::min(static_cast<float>(plan_.lanes) / body_.ExpectedTrips(), 0.3F);
    const ir::Fork fork = builder_.Branch(builder_.Equal(bits, builder_.Long(0)), 1 - chance);
    const Point found =
        finds_lane ? stage.Advance(at, builder_.Pure(Op::kCountTrailingZeros, Kind::kInt, {bits})) : at;
    left.Add(found.With(fork.if_false));
    return at.With(fork.if_true);
  }

  Point RunStep(Stage& stage, Point at, Junction& left, Node* count = nullptr) {
    Step step(stage, at, 0, 1, count);
    at = step.Commit(CheckLanes(stage, at, step.LeavingLanes(), left, plan_.OnlySearches()).control);
    return stage.Advance(at, count != nullptr ? count : builder_.Int(plan_.lanes));
  }

  // A loop that can be left is interleaved only if it just searches, and so has nothing to commit.
  Point RunInterleaved(Stage& stage, Point at, Junction& left) {
    if (plan_.interleave == 1) return RunStep(stage, at, left);
    Node* leaving = nullptr;
    for (int copy = 0; copy < plan_.interleave; ++copy) {
      Step step(stage, at, copy, plan_.interleave);
      Node* lanes = step.LeavingLanes();
      leaving = leaving != nullptr ? stage.vectors().Or(leaving, lanes) : lanes;
      at = step.Commit(builder_.control());
    }
    return stage.Advance(CheckLanes(stage, at, leaving, left, /*finds_lane=*/false), builder_.Int(Unit()));
  }

  // How many iterations, from 1 to a vector's, take the access to a multiple of its vector's size.
  Node* LanesToAlign(Point at) {
    const Node* node = plan_.aligned->node;
    Node* index = ValueAt(body_, builder_, at, node->index());
    Node* address =
        builder_.Pure(Op::kAddressBits, Kind::kInt, {at.control, node->base(), index}, node->access());
    Node* element = builder_.URShift(builder_.Xor(address, builder_.Int(-1)),
                                     std::countr_zero<unsigned>(plan_.aligned->size()));
    return builder_.Add(builder_.And(element, builder_.Int(plan_.lanes - 1)), builder_.Int(1));
  }

  Point AlignByScalars(Point at) {
    if (at.control == nullptr) return at;
    Junction aligned(builder_);
    const int least = kLeastVectorsToAlign * plan_.lanes;
    at = aligned.Unless(at, (TripsLeft(body_, counted_, builder_, at) - least).IsNotNegative(builder_),
                        ChanceOfTrips(body_, least));
    if (at.control == nullptr) return aligned.Merge();
    Node* count = builder_.And(LanesToAlign(at), builder_.Int(plan_.lanes - 1));
    at = aligned.Unless(at, !builder_.Equal(count, builder_.Int(0)), 0.8F);
    LoopCopier copier(body_, &counted_.test);
    aligned.Add(
        RepeatUnits(body_, counted_, builder_, at, count, 1, ir::LoopInfo::kTail, [&](Point iteration) {
          return copier.CopyIteration(iteration, {.test = &counted_.test, .safepoint = true});
        }));
    return aligned.Merge();
  }

  Point RunStrip(Point start, Node* count, Junction& to_rest) {
    Stage stage(plan_, start);
    Junction left(builder_);
    Point at = stage.start();
    if (plan_.aligned != nullptr && plan_.masks_tail) {
      Node* head = LanesToAlign(at);
      at = RunStep(stage, at, left, head);
      count = builder_.Sub(count, head);
    }
    at = RepeatUnits(body_, counted_, builder_, stage.Split(at), count, Unit(), ir::LoopInfo::kVectorized,
                     [&](Point iteration) { return RunInterleaved(stage, iteration, left); });
    to_rest.Add(stage.Finish(left.Merge()));
    return at.control != nullptr ? stage.Finish(stage.Join(at)) : at;
  }

  Point RunRest(Point start, int least_trips) {
    if (start.control == nullptr) return start;
    const Linear trips = TripsLeft(body_, counted_, builder_, start);
    const int least = plan_.masks_tail ? least_trips : std::max(least_trips, plan_.lanes);
    Junction done(builder_);
    start = done.Unless(start, (trips - least).IsNotNegative(builder_),
                        std::max(ChanceOfTrips(body_, least), 0.5F));
    if (start.control == nullptr) return done.Merge();
    // After a lane has left, any number may remain. The scalar loop takes them, should that lane not leave
    // again.
    Node* count = plan_.leaves == nullptr ? trips.Build(builder_, Kind::kInt)
                                          : AtMost(builder_, trips, LeastForStrip());

    Stage stage(plan_, start);
    Junction left(builder_);
    Junction whole(builder_);
    Point at = stage.start();
    if (plan_.aligns_rest) {
      Node* head = builder_.Min(LanesToAlign(at), count);
      at = RunStep(stage, at, left, head);
      count = builder_.Sub(count, head);
    }
    if (least < plan_.lanes || plan_.aligns_rest) {
      at = whole.Unless(at, !builder_.Less(count, builder_.Int(plan_.lanes)),
                        ChanceOfTrips(body_, plan_.lanes));
    }
    if (at.control != nullptr) {
      whole.Add(RepeatUnits(body_, counted_, builder_, at, count, plan_.lanes,
                            ir::LoopInfo::kVectorized | ir::LoopInfo::kTail,
                            [&](Point iteration) { return RunStep(stage, iteration, left); }));
    }
    at = whole.Merge();
    if (plan_.masks_tail) {
      Node* rest = builder_.And(count, builder_.Int(plan_.lanes - 1));
      at = left.Unless(at, !builder_.Equal(rest, builder_.Int(0)), 0.8F);
      if (at.control != nullptr) at = RunStep(stage, at, left, rest);
    }
    left.Add(at);
    done.Add(stage.Finish(left.Merge()));
    return done.Merge();
  }

  Point RunHalfStep(Point at) {
    if (at.control == nullptr) return at;
    const int lanes = std::exchange(plan_.lanes, plan_.lanes / 2);
    Junction done(builder_);
    at = done.Unless(at, (TripsLeft(body_, counted_, builder_, at) - plan_.lanes).IsNotNegative(builder_),
                     0.5F);
    if (at.control != nullptr) {
      Stage stage(plan_, at);
      done.Add(stage.Finish(RunStep(stage, stage.start(), done)));
    }
    plan_.lanes = lanes;
    return done.Merge();
  }

  Plan& plan_;
  LoopBody& body_;
  const CountedLoop& counted_;
  Builder& builder_;
  Strips& strips_;
  Junction to_scalar_;
};

bool MakePlan(Plan& plan, const Strips& strips) {
  const LoopBody& body = plan.body;
  if (!plan.counted.stride.is_constant()) {
    return plan.Refuse({"the counter's stride is not constant", plan.counted.counter});
  }
  if (const int size = body.Size(); size > kMaxVectorizedSize) {
    return plan.Refuse({"the loop is too large", nullptr, size, kMaxVectorizedSize});
  }
  if (!TranslateBody(plan) || !ExposeHiddenValues(plan) || !ClassifyCarried(plan) || !GroupAccesses(plan)) {
    return false;
  }
  const host::Options& options = body.graph().options();
  if (plan.OnlyFillsOrCopies() ? !options.loop_idioms : !options.vectorize) {
    return plan.Refuse({.message = "it is turned off",
                        .option = plan.OnlyFillsOrCopies() ? "OptimizeFill" : "UseSuperWord"});
  }
  if (const Node* value = strips.FindObstacle()) {
    return plan.Refuse({"the safepoint needs a value from within an iteration", value});
  }
  ChooseLanes(plan);
  const int most_lanes = MostLanes(plan);
  return !plan.obstacle && Price(plan, most_lanes) && PlanTests(plan);
}

}  // namespace

bool Vectorize(LoopBody& body, const CountedLoop& counted) {
  const host::Options& options = body.graph().options();
  if (!options.vectorize && !options.loop_idioms) return false;
  Builder builder = body.BuilderAtEntry();
  Plan plan(body, counted, builder);
  Strips strips(body, counted, builder);
  if (!MakePlan(plan, strips)) {
    body.ReportDeclined(Topic::kVectorization, *plan.obstacle);
    return false;
  }
  VectorLoops(plan, strips).Run();
  body.ReportDone(Topic::kVectorization, plan.masks_tail ? "vectorized, with a masked tail" : "vectorized",
                  plan.lanes);
  return true;
}

}  // namespace fathom::opt::loops
