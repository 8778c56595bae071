#include "compiler/opt/loops/front.h"

#include <algorithm>

namespace fathom::opt::loops {
namespace {

// Iterations between polls: well under a millisecond for the small loops that are worth it.
constexpr int kStripLength = 1 << 14;
constexpr int kMaxStateDepth = 24;

bool IsArithmetic(const Node* node) {
  return node->Has(ir::kPure) && std::ranges::none_of(node->inputs(), [](const ir::Edge& edge) {
           return edge.kind() != ir::EdgeKind::kValue;
         });
}

template <typename Function>
std::span<Node*> MapInputs(Arena& arena, const Node* node, Function function) {
  const std::span<Node*> inputs = arena.NewArray<Node*>(node->input_count());
  for (uint32_t slot = 0; slot < inputs.size(); ++slot) inputs[slot] = function(node->input(slot));
  return inputs;
}

// The index of the phi that takes the value on the back edge, or one past the last.
size_t IndexOfNext(const LoopBody& body, Node* value) {
  const auto takes = [&](const Node* phi) { return LoopBody::NextValue(phi)->Uncast() == value->Uncast(); };
  return std::ranges::find_if(body.phis(), takes) - body.phis().begin();
}

}  // namespace

Point AdvanceInductions(const LoopBody& body, Builder& builder, Point at, Node* trips) {
  const std::span<Node*> values = Duplicate(body.arena(), at.values);
  for (size_t i = 0; i < body.phis().size(); ++i) {
    const std::optional<Linear> step = StepOf(body, body.phis()[i]);
    if (!step) continue;
    const Kind kind = values[i]->kind();
    values[i] = builder.Add(values[i], builder.Mul(builder.Convert(trips, kind), step->Build(builder, kind)));
  }
  return {at.control, values};
}

Node* ValueAt(const LoopBody& body, Builder& builder, Point at, Node* value) {
  if (!body.IsVariant(value)) return value;
  if (value->Is(Op::kCast)) return ValueAt(body, builder, at, value->input(ir::slot::kCastValue));
  if (body.IsHeadPhi(value)) return at.values[body.IndexOfPhi(value)];
  const auto inputs =
      MapInputs(body.arena(), value, [&](Node* input) { return ValueAt(body, builder, at, input); });
  return builder.Pure(value->op(), value->kind(), inputs, value->attribute());
}

Linear TripsLeft(const LoopBody& body, const CountedLoop& counted, Builder& builder, Point at) {
  Node* value = at.values[body.IndexOfPhi(counted.counter)];
  if (value != LoopBody::InitialValue(counted.counter)) {
    value = builder.Cast(at.control, value, counted.counter->type());
  }
  return counted.TripsFrom(builder, value);
}

Node* AtMost(Builder& builder, const Linear& trips, int limit) {
  const Kind kind = trips.Fits(Kind::kInt) ? Kind::kInt : Kind::kLong;
  return builder.Convert(builder.Min(trips.Build(builder, kind), builder.Constant(kind, limit)), Kind::kInt);
}

void MakeTail(LoopBody& body, const CountedLoop& counted, int most_trips, bool is_bounded) {
  body.Set(ir::LoopInfo::kTail);
  if (counted.test.node->Is(Op::kIf)) {
    const float leaves = 1 / (1 + std::min(body.ExpectedTrips(), static_cast<float>(most_trips) / 2));
    body.graph().SetAttribute(counted.test.node, counted.test.passed->Is(Op::kIfTrue) ? 1 - leaves : leaves);
  }
  if (is_bounded && body.safepoint() != nullptr) body.graph().Unlink(body.safepoint());
  body.Rescan();
}

float ChanceOfTrips(const LoopBody& body, int least) {
  const float ratio = body.ExpectedTrips() / static_cast<float>(least);
  return std::clamp(ratio * ratio / (1 + ratio * ratio), 0.02F, 0.98F);
}

const Node* Strips::FindObstacle() const {
  return body_.safepoint() != nullptr ? FindObstacle(body_.safepoint()->state(), 0) : nullptr;
}

const Node* Strips::FindObstacle(Node* value, int depth) const {
  if (!body_.IsVariant(value) || IndexOfNext(body_, value) < body_.phis().size()) return nullptr;
  if (body_.IsHeadPhi(value) && StepOf(body_, value)) return nullptr;
  if (depth == kMaxStateDepth || !(value->Has(ir::kState) || IsArithmetic(value))) return value;
  // Arithmetic may be shared, and is not worth remembering, so little of it is followed.
  const int deeper = value->Has(ir::kState) ? depth + 1 : std::max(depth + 1, kMaxStateDepth - 4);
  for (const ir::Edge& edge : value->inputs()) {
    if (const Node* obstacle = FindObstacle(edge.input, deeper)) return obstacle;
  }
  return nullptr;
}

// What a value was at the end of the iteration that led to `at`.
Node* Strips::AfterIteration(Point at, Node* value) {
  if (!body_.IsVariant(value)) return value;
  if (const size_t index = IndexOfNext(body_, value); index < body_.phis().size()) return at.values[index];
  if (body_.IsHeadPhi(value)) {
    return builder_.Sub(at.values[body_.IndexOfPhi(value)],
                        StepOf(body_, value)->Build(builder_, value->kind()));
  }
  const auto inputs = MapInputs(body_.arena(), value, [&](Node* input) { return AfterIteration(at, input); });
  if (!value->Has(ir::kState)) return builder_.Pure(value->op(), value->kind(), inputs, value->attribute());
  return body_.graph().Add(value->op(), value->type(), inputs, value->attribute(), value->position());
}

Point Strips::Run(Point at, int least, Strip strip) {
  const auto left = [&](Point point) { return TripsLeft(body_, counted_, builder_, point); };
  if (at.control == nullptr) return at;
  const Linear trips = left(at);
  Junction done(builder_);
  at = done.Unless(at, (trips - least).IsNotNegative(builder_), ChanceOfTrips(body_, least));
  if (at.control == nullptr) return done.Merge();
  const int length = body_.safepoint() != nullptr ? kStripLength : INT32_MAX;
  if (trips.range().max <= length) {
    done.Add(strip(at, trips.Build(builder_, Kind::kInt)));
    return done.Merge();
  }

  NewLoop strips(body_, at, ir::LoopInfo::kStripMined);
  at = strip(strips.head(), AtMost(builder_, left(strips.head()), length));
  const float chance = std::min(ChanceOfTrips(body_, kStripLength), 0.5F);
  if (at.control != nullptr) at = done.Unless(at, (left(at) - least).IsNotNegative(builder_), chance);
  if (at.control != nullptr && body_.safepoint() != nullptr) {
    builder_.set_control(at.control);
    at.control = builder_.Append(Op::kSafePoint, {AfterIteration(at, body_.safepoint()->state())});
  }
  strips.Close(at);
  return done.Merge();
}

Point RepeatUnits(const LoopBody& body, const CountedLoop& counted, Builder& builder, Point start,
                  Node* count, int unit, uint32_t flags, absl::FunctionRef<Point(Point)> iteration) {
  const size_t counter = body.IndexOfPhi(counted.counter);
  // The counter has this value in an iteration that is run, so it does not wrap.
  Node* last_start =
      AdvanceInductions(body, builder, start, builder.Add(count, builder.Int(-unit))).values[counter];
  NewLoop loop(body, start, flags);
  const Point end = iteration(loop.head());
  Node* next = end.values[counter];
  const Condition is_past =
      counted.direction > 0 ? builder.Less(last_start, next) : builder.Less(next, last_start);
  return loop.RepeatWhile(builder, end, !is_past,
                          (flags & ir::LoopInfo::kTail) != 0
                              ? 3
                              : std::max(body.ExpectedTrips() / static_cast<float>(unit), 4.0F));
}

}  // namespace fathom::opt::loops
