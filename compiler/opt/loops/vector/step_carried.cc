// What a step does to the values that pass between iterations.
#include "compiler/opt/loops/vector/stage.h"

namespace fathom::opt::loops {

using Role = Carried::Role;

// A recurrence keeps the previous iteration's value in its last lane, and a scan in all of them.
Node* Step::Current(const Carried& variable) {
  Node* accumulator = at_.values[variable.current->index];
  if (variable.role == Role::kSelected) return accumulator;
  Node* next = variable.role == Role::kScan ? ScanOf(variable).inclusive : Value(variable.term);
  return vectors_.Window(accumulator, next, plan_.lanes - 1);
}

// Each round doubles the number of lanes that a lane has combined. The carry stays out of that chain.
Step::Scan Step::ScanOf(const Carried& variable) {
  Node* partial = ActiveTerm(variable);
  for (int distance = 1; distance < plan_.lanes; distance *= 2) {
    partial = vectors_.Binary(variable.op, partial,
                              vectors_.Window(stage_.Identity(variable), partial, plan_.lanes - distance));
  }
  Node* carry = at_.values[variable.current->index];
  Node* total =
      vectors_.Rearrange(partial, vectors_.Splat(stage_.ShapeOf(variable).AsInteger(), plan_.lanes - 1));
  return {vectors_.Binary(variable.op, carry, partial), vectors_.Binary(variable.op, carry, total)};
}

Node* Step::ActiveTerm(const Carried& variable) {
  Node* term = Value(variable.term);
  return vectors_.Blend(Active(Shape::Of(term).lane), term, stage_.Identity(variable));
}

Node* Step::CountLanes(Node* mask) {
  return builder_.Pure(Op::kPopCount, Kind::kInt, {vectors_.MaskBits(mask)});
}

Node* Step::LastActive(Node* vector) {
  return vectors_.Rearrange(
      vector, vectors_.Replicate(Shape::Of(vector).AsInteger(), builder_.Add(count_, builder_.Int(-1))));
}

Node* Step::Update(const Carried& variable, Node* accumulator) {
  switch (variable.role) {
    case Role::kInduction: return accumulator;
    case Role::kReduction: return vectors_.Binary(variable.op, accumulator, ActiveTerm(variable));
    case Role::kCount: {
      Node* count =
          CountLanes(vectors_.And(Mask(variable.term), Active(Shape::IntegerLane(plan_.widest_bytes))));
      return builder_.Add(accumulator, builder_.Mul(builder_.Convert(count, variable.kind),
                                                    builder_.Constant(variable.kind, variable.factor)));
    }
    case Role::kOrderedSum: return vectors_.AddInOrder(accumulator, ActiveTerm(variable));
    case Role::kPolynomial: return UpdatePolynomial(variable, accumulator);
    case Role::kScan: return ScanOf(variable).carry;
    case Role::kRecurrence:
      return count_ != nullptr ? LastActive(Value(variable.term)) : Value(variable.term);
    case Role::kSelected: return UpdateSelected(variable, accumulator);
  }
  return nullptr;
}

Node* Step::UpdatePolynomial(const Carried& variable, Node* accumulator) {
  if (count_ == nullptr) {
    return vectors_.Add(vectors_.Mul(accumulator, stage_.Power(variable, copies_ * plan_.lanes)),
                        Value(variable.term));
  }
  // The terms are rotated up to the last lanes, whose weights are the least.
  const Shape shape = stage_.ShapeOf(variable);
  Node* terms = vectors_.Rearrange(ActiveTerm(variable),
                                   vectors_.Add(vectors_.Sequence(shape), vectors_.Replicate(shape, count_)));
  return vectors_.Add(vectors_.Mul(accumulator, LastActive(stage_.Powers(variable, 1, 1))), terms);
}

Node* Step::UpdateSelected(const Carried& variable, Node* accumulator) {
  const Selection& selection = plan_.selections[variable.selection];
  Node* term = Value(variable.term);
  // A strict comparison and its blend are one instruction, and the chain through the key is that much
  // shorter.
  const bool is_plain_key = selection.key == &variable && selection.update->form == Recipe::Form::kCompare &&
                            !selection.prefers_last;
  if (is_plain_key && count_ == nullptr && ir::IsFloating(variable.kind)) {
    return vectors_.Instruction(selection.best == Op::kMax ? Op::kMaxV : Op::kMinV, {term, accumulator});
  }
  if (is_plain_key && count_ == nullptr) return vectors_.Binary(selection.best, term, accumulator);
  return vectors_.Blend(vectors_.And(Mask(selection.update), Active(Shape::Of(term).lane)), term,
                        accumulator);
}

}  // namespace fathom::opt::loops
