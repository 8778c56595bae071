#include "compiler/opt/loops/vector/stage.h"

#include <algorithm>
#include <array>

#include "compiler/opt/loops/front.h"

namespace fathom::opt::loops {
namespace {

using Role = Carried::Role;

int64_t PowerOf(int64_t factor, int exponent) {
  uint64_t power = 1;
  while (exponent-- > 0) power *= static_cast<uint64_t>(factor);
  return static_cast<int64_t>(power);
}

Builder& At(Builder& builder, Node* control) {
  builder.set_control(control);
  return builder;
}

bool IsSplit(const Carried& variable) {
  return variable.role == Role::kReduction || variable.role == Role::kPolynomial;
}

}  // namespace

Stage::Stage(const Plan& plan, Point entry)
    : plan_(plan),
      builder_(plan.builder),
      vectors_(At(builder_, entry.control)),
      initial_(plan.body.arena().NewArray<Node*>(plan.carried.size())),
      loaded_(plan.body.arena().NewArray<std::span<Node*>>(plan.accesses.size())) {
  for (const MemoryAccess* load : plan.accesses) {
    if (load->is_store() || load->value->form != Recipe::Form::kLoad || !load->value->is_live()) continue;
    if (load->pattern == MemoryAccess::Pattern::kUniform) {
      loaded_[load->value->index] =
          plan.body.arena().NewArray<Node*>(1, LoadScalar(*load, load->node->type(), entry));
    } else if (load->pattern == MemoryAccess::Pattern::kTable) {
      loaded_[load->value->index] = LoadTable(*load);
    }
  }
  const std::span<Node*> values = plan.body.arena().NewArray<Node*>(DoneSlot() + 1, builder_.Int(0));
  for (size_t i = 0; i < initial_.size(); ++i) {
    const Carried& variable = *plan.carried[i];
    initial_[i] = variable.phi != nullptr ? entry.values[i]
                                          : LoadScalar(*variable.source, variable.current->type, entry);
    values[i] = Begin(variable, initial_[i]);
  }
  for (uint32_t i = 0; i < plan.selections.size(); ++i) {
    values[PickedSlot(i)] = vectors_.Splat(ShapeOf(JavaKind::kInt), -1);
  }
  start_ = {entry.control, values};
}

Node* Stage::LoadScalar(const MemoryAccess& access, const ir::Type* type, Point entry) {
  Node* index = ValueAt(plan_.body, builder_, entry, access.node->index());
  return builder_.Load(type, builder_.control(), access.node->base(), index, access.node->access());
}

// Another thread could tell if a value were written back although no iteration had stored it.
void Stage::StoreScalar(uint32_t index, Node* value) {
  const Carried& variable = *plan_.carried[index];
  Junction stored(builder_);
  Point at = {builder_.control(), {}};
  if (variable.stores_only_changes) at = stored.Unless(at, !builder_.Equal(value, initial_[index]), 0.9F);
  if (at.control != nullptr) {
    const Node* store = variable.store->node;
    builder_.set_control(at.control);
    stored.Add(at.With(builder_.Store(store->base(), store->index(), value, store->access())));
  }
  builder_.set_control(stored.Merge().control);
}

std::span<Node*> Stage::LoadTable(const MemoryAccess& access) {
  const Shape shape = {access.lane(), ir::kMaxVectorBytes / access.size()};
  const std::span<Node*> table =
      plan_.body.arena().NewArray<Node*>((access.table_length() + shape.lanes - 1) / shape.lanes);
  for (int i = 0; i < static_cast<int>(table.size()); ++i) {
    const int rest = access.table_length() - i * shape.lanes;
    Node* mask = rest < shape.lanes ? vectors_.FirstLanes(shape, builder_.Int(rest)) : nullptr;
    table[i] =
        vectors_.Load(shape, access.node->base(), builder_.Int(i * shape.lanes), access.node->access(), mask);
  }
  return table;
}

Node* Stage::Identity(const Carried& variable) {
  return vectors_.Splat(ShapeOf(variable), IdentityOf(variable.op, variable.kind));
}

Node* Stage::Power(const Carried& variable, int exponent) { return Powers(variable, exponent, 0); }

Node* Stage::Powers(const Carried& variable, int first, int step) {
  std::array<int64_t, ir::kMaxVectorBytes> powers;
  for (int lane = 0; lane < plan_.lanes; ++lane) powers[lane] = PowerOf(variable.factor, first + lane * step);
  return vectors_.Constant(ShapeOf(variable), powers);
}

Node* Stage::Begin(const Carried& variable, Node* scalar) {
  const Shape shape = ShapeOf(variable);
  switch (variable.role) {
    case Role::kInduction:
    case Role::kCount:
    case Role::kOrderedSum: return scalar;
    case Role::kReduction: return Identity(variable);
    // Each lane is a polynomial of its own, and the last has the weight 1.
    case Role::kPolynomial:
      return vectors_.Window(vectors_.Zero(shape), vectors_.Replicate(shape, scalar), 1);
    default: return vectors_.Replicate(shape, scalar);
  }
}

Point Stage::Advance(Point at, Node* count) const {
  const std::span<Node*> values =
      Duplicate(plan_.body.arena(), AdvanceInductions(plan_.body, builder_, at, count).values);
  values[DoneSlot()] = builder_.Add(values[DoneSlot()], count);
  return {at.control, values};
}

// The last copy has the variable's own slot.
size_t Stage::SlotOf(uint32_t variable, int copy) const {
  if (copy == plan_.interleave - 1 || !IsSplit(*plan_.carried[variable])) return variable;
  const auto earlier = std::count_if(plan_.carried.begin(), plan_.carried.begin() + variable,
                                     [](const Carried* other) { return IsSplit(*other); });
  return DoneSlot() + 1 + earlier * (plan_.interleave - 1) + copy;
}

Point Stage::Split(Point at) {
  ArenaVector<Node*> values(plan_.body.arena());
  for (Node* value : at.values) values.push_back(value);
  for (const Carried* variable : plan_.carried) {
    if (IsSplit(*variable)) values.resize(values.size() + plan_.interleave - 1, Identity(*variable));
  }
  return {at.control, {values.data(), values.size()}};
}

Point Stage::Join(Point at) {
  const std::span<Node*> values = Duplicate(plan_.body.arena(), at.values.first(DoneSlot() + 1));
  for (uint32_t i = 0; i < plan_.carried.size(); ++i) {
    const Carried& variable = *plan_.carried[i];
    if (!IsSplit(variable)) continue;
    Node* joined = at.values[SlotOf(i, 0)];
    for (int copy = 1; copy < plan_.interleave; ++copy) {
      if (variable.role == Role::kPolynomial) joined = vectors_.Mul(joined, Power(variable, plan_.lanes));
      joined = vectors_.Binary(variable.op, joined, at.values[SlotOf(i, copy)]);
    }
    values[i] = joined;
  }
  return {at.control, values};
}

Point Stage::Finish(Point at) {
  if (at.control == nullptr) return at;
  builder_.set_control(at.control);
  const std::span<Node*> results = plan_.body.arena().NewArray<Node*>(plan_.carried.size());
  for (uint32_t i = 0; i < results.size(); ++i) results[i] = Finish(i, at);
  for (uint32_t i = 0; i < plan_.selections.size(); ++i) {
    if (plan_.selections[i].update != nullptr) FinishSelection(i, at, results);
  }
  for (uint32_t i = 0; i < results.size(); ++i) {
    if (plan_.carried[i]->store != nullptr) StoreScalar(i, results[i]);
  }
  return {builder_.control(), results.first(plan_.body.phis().size())};
}

Node* Stage::Finish(uint32_t index, Point at) {
  const Carried& variable = *plan_.carried[index];
  Node* value = at.values[index];
  switch (variable.role) {
    case Role::kReduction:
      return builder_.Binary(variable.op, initial_[index], vectors_.Reduce(variable.op, value));
    case Role::kPolynomial:
      return vectors_.Reduce(Op::kAdd, vectors_.Mul(value, Powers(variable, plan_.lanes - 1, -1)));
    case Role::kScan: return vectors_.FirstLane(value);
    case Role::kRecurrence: return vectors_.FirstLane(vectors_.Window(value, value, plan_.lanes - 1));
    default: return value;
  }
}

// Each lane has made its own choice. Of those with the best key, the first or last iteration wins.
void Stage::FinishSelection(uint32_t index, Point at, std::span<Node*> results) {
  const Selection& selection = plan_.selections[index];
  const Shape ints = ShapeOf(JavaKind::kInt);
  const Op earliest = selection.prefers_last ? Op::kMax : Op::kMin;
  Node* picked = at.values[PickedSlot(index)];
  if (selection.key != nullptr) {
    Node* keys = at.values[selection.key->current->index];
    // Either all keys are NaN or none is, so the processor's own minimum and maximum will do.
    const Op best = !ir::IsFloating(selection.key->kind) ? selection.best
                    : selection.best == Op::kMax         ? Op::kMaxV
                                                         : Op::kMinV;
    Node* best_keys = vectors_.Spread(best, keys);
    Node* is_worse = selection.best == Op::kMax ? vectors_.Compare(ir::Relation::kLess, keys, best_keys)
                                                : vectors_.Compare(ir::Relation::kLess, best_keys, keys);
    picked = vectors_.Blend(is_worse, vectors_.Splat(ints, IdentityOf(earliest, Kind::kInt)), picked);
  }
  Node* iteration = vectors_.Reduce(earliest, picked);
  Node* winners =
      vectors_.MaskBits(vectors_.Compare(ir::Relation::kEqual, picked, vectors_.Replicate(ints, iteration)));
  Node* lane = builder_.Pure(Op::kCountTrailingZeros, Kind::kInt, {winners});

  for (uint32_t i = 0; i < results.size(); ++i) {
    const Carried& variable = *plan_.carried[i];
    if (variable.role != Role::kSelected || variable.selection != index) continue;
    if (variable.term->form == Recipe::Form::kInduction) {
      Node* counted = AdvanceInductions(plan_.body, builder_, start_, iteration).values[variable.term->index];
      results[i] = builder_.Select(builder_.Less(iteration, builder_.Int(0)), initial_[i], counted);
    } else {
      results[i] = vectors_.FirstLane(
          vectors_.Rearrange(at.values[i], vectors_.Replicate(ShapeOf(variable).AsInteger(), lane)));
    }
  }
}

}  // namespace fathom::opt::loops
