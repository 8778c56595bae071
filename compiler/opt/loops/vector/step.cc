// A step's values and masks. Each is built when it is first asked for.
#include <algorithm>
#include <array>

#include "compiler/math/math.h"
#include "compiler/opt/loops/vector/stage.h"
#include "compiler/support/check.h"

namespace fathom::opt::loops {
namespace {

using Form = Recipe::Form;
using Pattern = MemoryAccess::Pattern;

std::optional<math::Function> MathFunctionOf(Op op) {
  static_assert(static_cast<int>(Op::kPow) - static_cast<int>(Op::kSin) ==
                static_cast<int>(math::Function::kPow));
  if (op < Op::kSin || op > Op::kPow) return std::nullopt;
  return static_cast<math::Function>(static_cast<int>(op) - static_cast<int>(Op::kSin));
}

const ir::Routine* VectorRoutineOf(math::Function function, int lanes) {
  static const auto kRoutines = [] {
    std::array<std::array<ir::Routine, 2>, math::kFunctionCount> routines;
    for (int i = 0; i < math::kFunctionCount; ++i) {
      for (int is_wide = 0; is_wide < 2; ++is_wide) {
        const math::Routine routine = math::RoutineFor(static_cast<math::Function>(i), is_wide ? 8 : 4);
        routines[i][is_wide] = {{routine.name, routine.address}, Kind::kVector, {}};
      }
    }
    return routines;
  }();
  return &kRoutines[static_cast<int>(function)][lanes == 8];
}

// Whether the operands fit the recipe's lanes only without a sign.
bool IsUnsigned(const Recipe& recipe) {
  if (ir::IsFloating(recipe.inputs[0]->kind())) return false;
  const int bytes = 1 << PrimitiveSizeLog2(recipe.lane);
  return SignedBytes(recipe.inputs[0]->type) > bytes || SignedBytes(recipe.inputs[1]->type) > bytes;
}

}  // namespace

Step::Step(Stage& stage, Point at, int copy, int copies, Node* count)
    : stage_(stage),
      plan_(stage.plan()),
      builder_(stage.builder()),
      vectors_(stage.vectors()),
      at_(at),
      copy_(copy),
      copies_(copies),
      count_(count),
      computed_(plan_.body.arena().NewArray<Node*>(plan_.recipes.size())),
      points_(plan_.body.arena().NewArray<Node*>(plan_.accesses.size() + 1, at.control)) {}

Node* Step::LeavingLanes() {
  builder_.set_control(at_.control);
  if (plan_.leaves == nullptr) return nullptr;
  return vectors_.And(Mask(plan_.leaves), Active(Shape::IntegerLane(plan_.widest_bytes)));
}

Point Step::Commit(Node* control) {
  builder_.set_control(control);
  for (const MemoryAccess* store : plan_.accesses) {
    if (!store->is_store()) continue;
    const bool is_last_of_group = store->slot == store->order && store->pattern != Pattern::kUniform;
    builder_.set_position(store->node->position());
    if (is_last_of_group) Store(*store->leader);
    builder_.set_position(plan_.body.head()->position());
    points_[store->order / 2 + 1] = builder_.control();
  }
  const std::span<Node*> values = Duplicate(plan_.body.arena(), at_.values);
  for (uint32_t i = 0; i < plan_.carried.size(); ++i) {
    const size_t slot = copies_ > 1 ? stage_.SlotOf(i, copy_) : i;
    values[slot] = Update(*plan_.carried[i], values[slot]);
  }
  const Shape ints = stage_.ShapeOf(JavaKind::kInt);
  for (uint32_t i = 0; i < plan_.selections.size(); ++i) {
    if (plan_.selections[i].update == nullptr) continue;
    Node* iterations = vectors_.Add(vectors_.Replicate(ints, values[stage_.DoneSlot()]),
                                    vectors_.Sequence(ints, copy_ * plan_.lanes));
    Node*& picked = values[stage_.PickedSlot(i)];
    picked =
        vectors_.Blend(vectors_.And(Mask(plan_.selections[i].update), Active(ints.lane)), iterations, picked);
  }
  return {builder_.control(), values};
}

Node* Step::Active(JavaKind lane) {
  return count_ != nullptr ? vectors_.FirstLanes(stage_.ShapeOf(lane), count_) : nullptr;
}

Node* Step::Value(const Recipe* recipe, JavaKind lane) {
  if (recipe->form == Form::kUniform) return vectors_.Replicate(stage_.ShapeOf(lane), recipe->node);
  if (recipe->form == Form::kInduction) return Induction(*recipe, lane);
  if (recipe->form == Form::kLoad && plan_.accesses[recipe->index]->pattern == Pattern::kUniform) {
    return vectors_.Replicate(stage_.ShapeOf(lane), stage_.UniformValue(recipe->index));
  }
  Node* value = Computed(*recipe);
  if (ir::IsFloating(recipe->kind())) return value;
  return vectors_.Resize(value, lane, /*is_signed=*/!recipe->type->is_non_negative());
}

Node* Step::Mask(const Recipe* recipe) { return recipe != nullptr ? Computed(*recipe) : nullptr; }

Node* Step::Computed(const Recipe& recipe) {
  if (computed_[recipe.id] != nullptr) return computed_[recipe.id];
  const int32_t position = builder_.position();
  if (recipe.node != nullptr) builder_.set_position(recipe.node->position());
  computed_[recipe.id] = recipe.is_mask() ? ComputeMask(recipe) : Compute(recipe);
  builder_.set_position(position);
  return computed_[recipe.id];
}

Node* Step::Compute(const Recipe& recipe) {
  switch (recipe.form) {
    case Form::kCarried: return Current(*plan_.carried[recipe.index]);
    case Form::kScanned: return ScanOf(*plan_.carried[recipe.index]).inclusive;
    case Form::kLoad: return Load(*plan_.accesses[recipe.index]);
    case Form::kResize: return Value(recipe.inputs[0], recipe.lane);
    case Form::kSelect: {
      Node* mask = Mask(recipe.inputs[0]);
      Node* if_true = Value(recipe.inputs[1], recipe.lane);
      return vectors_.Blend(mask, if_true, Value(recipe.inputs[2], recipe.lane));
    }
    default: return Operation(recipe);
  }
}

Node* Step::ComputeMask(const Recipe& recipe) {
  if (recipe.form == Form::kCompare) {
    auto relation = recipe.attribute.As<ir::Relation>();
    if (relation == ir::Relation::kLess && IsUnsigned(recipe)) relation = ir::Relation::kBelow;
    Node* lhs = Value(recipe.inputs[0], recipe.lane);
    return vectors_.Compare(relation, lhs, Value(recipe.inputs[1], recipe.lane));
  }
  Node* first = Mask(recipe.inputs[0]);
  if (recipe.form == Form::kNot) return vectors_.Not(first);
  return recipe.form == Form::kAnd ? vectors_.And(first, Mask(recipe.inputs[1]))
                                   : vectors_.Or(first, Mask(recipe.inputs[1]));
}

Node* Step::Induction(const Recipe& recipe, JavaKind lane) {
  const Shape own = stage_.ShapeOf(ir::JavaKindOf(recipe.kind()));
  const Linear step = *StepOf(plan_.body, recipe.node);
  // An int may wrap between lanes, unless it is the counter.
  const bool may_wrap = stage_.ShapeOf(lane).bytes() > own.bytes() && recipe.node != plan_.counted.counter;
  const Shape shape = may_wrap ? own : stage_.ShapeOf(lane);
  Node* first = vectors_.Replicate(shape, at_.values[recipe.index]);
  const int64_t ahead = int64_t{copy_} * plan_.lanes;
  Node* offsets;
  if (step.is_constant()) {
    offsets = vectors_.Sequence(shape, static_cast<int64_t>(static_cast<uint64_t>(step.constant()) * ahead),
                                step.constant());
  } else {
    const Shape wide = shape.lane == JavaKind::kByte ? shape.With(JavaKind::kShort) : shape;
    offsets = vectors_.Mul(vectors_.Sequence(wide, ahead),
                           vectors_.Replicate(wide, step.Build(builder_, recipe.kind())));
  }
  return vectors_.Resize(vectors_.Add(first, vectors_.Resize(offsets, shape.lane, true)), lane,
                         /*is_signed=*/true);
}

Node* Step::Operation(const Recipe& recipe) {
  if (MathFunctionOf(recipe.op)) return CallMath(recipe);
  const auto input = [&](int slot) { return Value(recipe.inputs[slot], recipe.lane); };
  switch (recipe.op) {
    case Op::kConv: return vectors_.Convert(Value(recipe.inputs[0]), recipe.lane);
    case Op::kMove: return vectors_.Reinterpret(Value(recipe.inputs[0]), stage_.ShapeOf(recipe.lane));
    case Op::kLShift:
    case Op::kRShift:
    case Op::kURShift:
    case Op::kRotateLeft: return Shift(recipe);
    case Op::kFma: return vectors_.Instruction(Op::kFmaV, {input(0), input(1), input(2)});
    default: break;
  }
  if (recipe.inputs[1] == nullptr) return vectors_.Unary(recipe.op, input(0), recipe.attribute);
  if (recipe.kind() == Kind::kInt && (recipe.op == Op::kDiv || recipe.op == Op::kMod)) {
    return DivideInts(recipe);
  }
  Node* lhs = input(0);
  Node* rhs = input(1);
  if ((recipe.op == Op::kMin || recipe.op == Op::kMax) && IsUnsigned(recipe)) {
    return vectors_.Instruction(recipe.op == Op::kMin ? Op::kUMinV : Op::kUMaxV, {lhs, rhs});
  }
  if (recipe.op == Op::kMul && recipe.lane == JavaKind::kLong) {
    const ir::Type* both = plan_.OperandType(recipe);
    if (FittingBytes(both) <= 4) {
      return vectors_.Instruction(both->is_non_negative() ? Op::kUMulWideV : Op::kMulWideV, {lhs, rhs});
    }
  }
  return vectors_.Binary(recipe.op, lhs, rhs);
}

Node* Step::Shift(const Recipe& recipe) {
  const int count_mask = recipe.kind() == Kind::kInt ? 31 : 63;
  const Shape shape = stage_.ShapeOf(recipe.lane);
  Node* value = Value(recipe.inputs[0], recipe.lane);
  const std::optional<int64_t> count = recipe.inputs[1]->constant();
  if (!count) {
    return vectors_.Shift(
        recipe.op, value,
        vectors_.And(Value(recipe.inputs[1], recipe.lane), vectors_.Splat(shape, count_mask)));
  }
  Op op = recipe.op;
  // In narrow lanes, what comes in at the top is either the value's own extension, or not needed.
  if (op == Op::kRShift || op == Op::kURShift) {
    if (shape.lane_bits() <= count_mask) op = Op::kRShift;
    if (recipe.inputs[0]->type->is_non_negative()) op = Op::kURShift;
  }
  return vectors_.Shift(op, value, static_cast<int>(*count) & count_mask);
}

// A double holds the quotient of two ints closely enough to cut it. MIN / -1 converts to MIN, as Java wants.
Node* Step::DivideInts(const Recipe& recipe) {
  Node* dividend = Value(recipe.inputs[0]);
  Node* divisor = Value(recipe.inputs[1]);
  Node* wide_dividend = vectors_.Convert(dividend, JavaKind::kDouble);
  Node* exact = vectors_.Binary(Op::kDiv, wide_dividend, vectors_.Convert(divisor, JavaKind::kDouble));
  Node* quotient = builder_.Pure(Op::kVectorCast, dividend->type(), {exact});
  return recipe.op == Op::kDiv ? quotient : vectors_.Sub(dividend, vectors_.Mul(quotient, divisor));
}

Node* Step::CallMath(const Recipe& recipe) {
  std::array<Node*, 2> arguments;
  const size_t count = recipe.op == Op::kPow ? 2 : 1;
  for (size_t i = 0; i < count; ++i) {
    // An idle lane must not send the routine down its slow path.
    Node* one = vectors_.Replicate(stage_.ShapeOf(recipe.lane), builder_.Double(1));
    arguments[i] = vectors_.Blend(Active(recipe.lane), Value(recipe.inputs[i]), one);
  }
  return vectors_.Instruction(Op::kCallVector, ir::Inputs(arguments.data(), count),
                              VectorRoutineOf(*MathFunctionOf(recipe.op), plan_.lanes));
}

}  // namespace fathom::opt::loops
