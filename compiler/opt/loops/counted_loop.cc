#include "compiler/opt/loops/counted_loop.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "compiler/ir/division.h"

namespace fathom::opt::loops {
namespace {

constexpr int kMaxDepth = 8;
constexpr float kLeastScanTrips = 16;
constexpr int64_t kMaxConstantStride = 1 << 24;
constexpr int64_t kMaxVariableStride = 1 << 30;
// A long counter stays this small, so that its multiples and differences fit a long too.
constexpr int64_t kMaxLongCounter = int64_t{1} << 48;

struct Displaced {
  Node* phi;
  Linear offset;
};

// Reads `value` as a phi of the head plus an invariant.
std::optional<Displaced> AsDisplacedPhi(const LoopBody& body, Node* value) {
  Linear offset;
  for (int depth = 0; depth < kMaxDepth && offset.is_valid(); ++depth) {
    value = value->Uncast();
    if (body.IsHeadPhi(value)) return Displaced{value, offset};
    if (!value->Is(Op::kAdd) && !value->Is(Op::kSub)) break;
    if (!body.IsVariant(value->rhs())) {
      offset = offset + Linear::Of(value->rhs()) * (value->Is(Op::kAdd) ? 1 : -1);
      value = value->lhs();
    } else if (value->Is(Op::kAdd) && !body.IsVariant(value->lhs())) {
      offset = offset + Linear::Of(value->lhs());
      value = value->rhs();
    } else {
      break;
    }
  }
  return std::nullopt;
}

bool IsWidening(const Node* node) { return node->Is(Op::kConv) && node->value()->kind() == Kind::kInt; }

std::optional<CounterTest> AsCounterTest(const LoopBody& body, const Test& test) {
  using Form = CounterTest::Form;
  Node* compare = test.stays.test;
  if (!compare->Is(Op::kCmp) || !ir::IsInteger(compare->lhs()->kind())) return std::nullopt;
  const bool is_on_left = body.IsVariant(compare->lhs());
  if (is_on_left == body.IsVariant(compare->rhs())) return std::nullopt;
  Node* tested = compare->input(!is_on_left);
  const bool is_widened = IsWidening(tested);
  if (is_widened) tested = tested->value();

  const std::optional<Displaced> displaced = AsDisplacedPhi(body, tested);
  if (!displaced || !displaced->offset.is_constant()) return std::nullopt;
  const std::optional<Linear> stride = StepOf(body, displaced->phi);
  if (!stride) return std::nullopt;

  int direction = is_on_left != test.stays.is_negated ? 1 : -1;
  Form form = test.stays.is_negated ? Form::kInclusive : Form::kExclusive;
  if (compare->relation() == ir::Relation::kEqual) {
    if (!test.stays.is_negated || !(stride->Is(1) || stride->Is(-1))) return std::nullopt;
    direction = static_cast<int>(stride->constant());
    form = Form::kNotEqual;
  } else if (compare->relation() == ir::Relation::kBelow) {
    if (!is_on_left || test.stays.is_negated) return std::nullopt;
    form = Form::kBelow;
  }
  if (is_widened && form != Form::kExclusive) return std::nullopt;

  const Interval magnitude = (*stride * direction).range();
  const Wide lead = Wide{displaced->offset.constant()} * direction;
  if (magnitude.max < 1 || magnitude.min > kMaxConstantStride || lead < 0 || lead > kMaxConstantStride) {
    return std::nullopt;
  }
  return CounterTest{test,
                     displaced->phi,
                     tested,
                     compare->input(is_on_left),
                     displaced->offset.constant(),
                     *stride,
                     direction,
                     is_widened ? Form::kWidened : form};
}

float MeritOf(const CounterTest& found) { return found.IsCheck() ? -1 : found.test.leaving_probability(); }

class EvolutionFinder {
 public:
  EvolutionFinder(const LoopBody& body, const CountedLoop& counted, Builder& builder)
      : body_(body), counted_(counted), builder_(builder) {}

  std::optional<Evolution> Find(Node* node, int depth) {
    if (!body_.IsVariant(node)) return Evolution{Linear::Of(node), 0};
    if (depth == kMaxDepth) return std::nullopt;
    const std::optional<Evolution> result = OfVariant(node->Uncast(), depth + 1);
    return result && result->first.is_valid() && result->step.is_valid() ? result : std::nullopt;
  }

 private:
  std::optional<Evolution> OfVariant(Node* node, int depth) {
    if (!body_.IsVariant(node)) return Find(node, depth - 1);
    switch (node->op()) {
      case Op::kPhi: {
        const std::optional<Linear> step = body_.IsHeadPhi(node) ? StepOf(body_, node) : std::nullopt;
        if (!step) return std::nullopt;
        return Evolution{Linear::Of(LoopBody::InitialValue(node)), *step};
      }
      case Op::kAdd:
      case Op::kSub: {
        const std::optional<Evolution> lhs = Find(node->lhs(), depth);
        const std::optional<Evolution> rhs =
            lhs ? Scaled(node->rhs(), node->Is(Op::kAdd) ? 1 : -1, depth) : lhs;
        if (!rhs) return std::nullopt;
        return Evolution{lhs->first + rhs->first, lhs->step + rhs->step};
      }
      case Op::kNeg: return Scaled(node->value(), -1, depth);
      case Op::kLShift:
        if (!node->rhs()->is_constant() || static_cast<uint64_t>(node->rhs()->bits()) > 30) {
          return std::nullopt;
        }
        return Scaled(node->lhs(), int64_t{1} << node->rhs()->bits(), depth);
      case Op::kMul:
        if (!body_.IsVariant(node->rhs())) return Multiplied(node->lhs(), node->rhs(), depth);
        return body_.IsVariant(node->lhs()) ? std::nullopt : Multiplied(node->rhs(), node->lhs(), depth);
      case Op::kConv:
        // Cutting keeps a congruence, but extending needs a value that never wraps.
        if (node->value()->kind() == Kind::kLong || node->value()->Uncast() == counted_.counter) {
          return Find(node->value(), depth);
        }
        return std::nullopt;
      default: return std::nullopt;
    }
  }

  std::optional<Evolution> Scaled(Node* node, int64_t factor, int depth) {
    const std::optional<Evolution> value = Find(node, depth);
    if (!value) return std::nullopt;
    return Evolution{value->first * factor, value->step * factor};
  }

  std::optional<Evolution> Multiplied(Node* node, Node* invariant, int depth) {
    if (invariant->is_constant()) return Scaled(node, invariant->bits(), depth);
    const std::optional<Evolution> value = Find(node, depth);
    if (!value) return std::nullopt;
    const auto times = [&](const Linear& part) {
      return Linear::Of(builder_.Mul(part.Build(builder_, node->kind()), invariant));
    };
    return Evolution{times(value->first), times(value->step)};
  }

  const LoopBody& body_;
  const CountedLoop& counted_;
  Builder& builder_;
};

}  // namespace

std::optional<Linear> StepOf(const LoopBody& body, Node* phi) {
  if (!ir::IsInteger(phi->kind())) return std::nullopt;
  const std::optional<Displaced> next = AsDisplacedPhi(body, LoopBody::NextValue(phi));
  if (!next || next->phi != phi) return std::nullopt;
  return next->offset;
}

std::optional<CounterTest> CounterTest::Find(const LoopBody& body) {
  std::optional<CounterTest> best;
  for (Node* node : body.fixed()) {
    const std::optional<Test> test = body.AsTest(node);
    if (!test || body.nest().BlockOf(node)->loop != &body.loop() || !body.RunsEveryIteration(node)) continue;
    const std::optional<CounterTest> candidate = AsCounterTest(body, *test);
    if (!candidate || (best && MeritOf(*best) >= MeritOf(*candidate))) continue;
    // A scan for a sentinel has no limit but its array's length. Counting it pays only if it is long.
    if (!candidate->IsCheck() ||
        (candidate->form == Form::kBelow && body.ExpectedTrips() >= kLeastScanTrips)) {
      best = candidate;
    }
  }
  return best;
}

// A guard can be the loop's own test, if the loop has not ended yet.
bool CounterTest::IsCheck() const {
  if (!test.node->Is(Op::kIf) && test.node->check().failure != host::Failure::kUnreached) return true;
  return form == Form::kBelow && test.leaving_probability() <= kRareProbability;
}

CounterTest::SafeRanges CounterTest::safe_ranges() const {
  const bool is_long = counter->kind() == Kind::kLong;
  const Interval all = is_long ? Interval{-kMaxLongCounter, kMaxLongCounter} : Interval::Of(Kind::kInt);
  const Wide most_stride = std::min<Wide>((stride * direction).range().max, kMaxVariableStride);
  SafeRanges safe = {.initial = all, .limit = all, .stride = {1, most_stride}};
  // The last value that is tested lies this far beyond the limit.
  const Wide overshoot = most_stride - (form != Form::kInclusive);
  if (direction > 0) {
    safe.initial.max -= offset;
    safe.limit.max -= overshoot;
  } else {
    safe.initial.min -= offset;
    safe.limit.min += overshoot;
  }
  if (form == Form::kBelow) safe.initial.min = safe.limit.min = 0;
  return safe;
}

bool CounterTest::IsProved() const {
  const SafeRanges safe = safe_ranges();
  const Interval initial = Interval::Of(LoopBody::InitialValue(counter));
  if (form == Form::kNotEqual) {
    const Interval end = Interval::Of(limit);
    if (direction > 0 ? initial.max + offset > end.min : initial.min + offset < end.max) return false;
  }
  return initial.IsWithin(safe.initial) && Interval::Of(limit).IsWithin(safe.limit) &&
         (stride * direction).range().IsWithin(safe.stride);
}

std::optional<CountedLoop> CountedLoop::Find(const LoopBody& body) {
  const std::optional<CounterTest> test = CounterTest::Find(body);
  if (!test || !test->IsProved()) return std::nullopt;
  const CountedLoop counted(*test);
  if (!counted.Distance(LoopBody::InitialValue(counted.counter)).Fits(Kind::kLong)) return std::nullopt;
  return counted;
}

Linear CountedLoop::Distance(Node* value) const {
  const auto from = [&](const Linear& start, const Linear& end) {
    return (end - start - offset) * direction + (form == Form::kInclusive);
  };
  // A later value is not taken apart, which would keep the one before it alive.
  const bool is_initial = value == LoopBody::InitialValue(counter);
  const Linear distance = from(is_initial ? Linear::Of(value) : Linear::Leaf(value), Linear::Of(limit));
  return distance.Fits(Kind::kLong) ? distance : from(Linear::Leaf(value), Linear::Leaf(limit));
}

Linear CountedLoop::TripsFrom(Builder& builder, Node* value) const {
  const int64_t magnitude = std::abs(stride.constant());
  if (magnitude == 1) return Distance(value);
  Node* padded = (Distance(value) + (magnitude - 1)).Build(builder, Kind::kLong);
  if (std::has_single_bit(static_cast<uint64_t>(magnitude))) {
    return Linear::Leaf(builder.RShift(padded, std::countr_zero(static_cast<uint64_t>(magnitude))));
  }
  Node* quotient = builder.Divide(Op::kDiv, padded, builder.Long(magnitude), nullptr);
  Node* expanded = ir::ExpandDivision(builder, *quotient);
  return Linear::Leaf(expanded != nullptr ? expanded : quotient);
}

Interval CountedLoop::CounterRange() const {
  Interval range = Interval::Of(LoopBody::InitialValue(counter));
  const Wide overshoot = (stride * direction).range().max - (form != Form::kInclusive);
  if (direction > 0) {
    range.max = std::max(range.max, Interval::Of(limit).max + overshoot - offset);
  } else {
    range.min = std::min(range.min, Interval::Of(limit).min - overshoot - offset);
  }
  return range;
}

std::optional<Evolution> Evolution::Of(const LoopBody& body, const CountedLoop& counted, Builder& builder,
                                       Node* value) {
  return EvolutionFinder(body, counted, builder).Find(value, 0);
}

}  // namespace fathom::opt::loops
