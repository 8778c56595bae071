// Unrolls small counted loops. The processor is wide, so the gain is only in the branch and the poll that go.
#include <algorithm>
#include <bit>

#include "compiler/host/options.h"
#include "compiler/opt/loops/front.h"
#include "compiler/opt/loops/loop_copier.h"
#include "compiler/opt/loops/transformations.h"

namespace fathom::opt::loops {
namespace {

constexpr int kMaxFactor = 4;
// From this trip count on, the factor may be twice that.
constexpr int kLongTrips = 128;
// A longer loop is better left to the vectorizer. Without its loop, a body may be larger: the one around it
// gains.
constexpr int kMaxFullTrips = 9;
constexpr int kFullLimitFactor = 3;
// The unrolled loop should repeat this often, or the second loop and its tests cost more than is gained.
constexpr int kLeastRepeats = 4;
// Once will do for a body so small that its branch is the bottleneck, if there are no strips to set up.
constexpr int kTinySize = 8;

}  // namespace

bool UnrollFully(LoopBody& body, const CountedLoop& counted) {
  if (!counted.stride.is_constant() || body.HasCall()) return false;
  Builder builder = body.BuilderAtEntry();
  const Linear trips = counted.Trips(builder);
  if (!trips.is_constant() || trips.constant() > kMaxFullTrips) return false;
  const int limit = kFullLimitFactor * body.graph().options().loop_unroll_limit;
  if (limit <= 0 || trips.constant() * body.Size() > limit) return false;

  LoopCopier copier(body, &counted.test);
  Point at = Point::AtEntry(body);
  for (int64_t i = 0; i < trips.constant(); ++i) {
    at = copier.CopyIteration(at, {.test = &counted.test, .safepoint = true});
  }
  at.Enter(body);
  counted.test.Decide(builder, false);
  body.ReportDone(Topic::kLoop, "unrolled fully", trips.constant());
  return true;
}

bool Unroll(LoopBody& body, const CountedLoop& counted) {
  const int limit = body.graph().options().loop_unroll_limit;
  if (limit <= 0 || !counted.stride.is_constant()) return false;
  const int size = body.Size();
  if (2 * size > limit) {
    body.ReportDeclined(Topic::kLoop,
                        {"not unrolled: the loop is too large", nullptr, 2 * size, limit, "LoopUnrollLimit"});
    return false;
  }
  const auto trips = static_cast<int>(body.ExpectedTrips());
  const int repeats = body.safepoint() == nullptr && size <= kTinySize ? 1 : kLeastRepeats;
  const auto factor = static_cast<int>(std::bit_floor<unsigned>(
      std::min({limit / size, std::max(trips - 2, 0) / repeats, kMaxFactor << (trips >= kLongTrips)})));
  if (factor < 2) {
    body.ReportDeclined(Topic::kLoop, {"not unrolled: too few iterations", nullptr, trips, 2 * repeats + 2});
    return false;
  }
  Builder builder = body.BuilderAtEntry();
  Strips strips(body, counted, builder);
  if (const Node* obstacle = strips.FindObstacle()) {
    body.ReportDeclined(Topic::kLoop,
                        {"not unrolled: the safepoint needs a value from within an iteration", obstacle});
    return false;
  }

  LoopCopier copier(body, &counted.test);
  const auto copies = [&](Point at) {
    for (int i = 0; i < factor; ++i) {
      at = copier.CopyIteration(at, {.test = &counted.test, .safepoint = true});
    }
    return at;
  };
  const auto strip = [&](Point start, Node* count) {
    return RepeatUnits(body, counted, builder, start, count, factor, ir::LoopInfo::kUnrolled, copies);
  };
  strips.Run(Point::AtEntry(body), factor, strip).Enter(body);
  MakeTail(body, counted, factor - 1, /*is_bounded=*/true);
  body.ReportDone(Topic::kLoop, "unrolled", factor);
  return true;
}

}  // namespace fathom::opt::loops
