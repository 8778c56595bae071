#include "compiler/ir/builder.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "compiler/host/options.h"
#include "compiler/ir/address.h"
#include "compiler/ir/conditions.h"
#include "compiler/ir/evaluator.h"
#include "compiler/ir/inference.h"
#include "compiler/ir/rewrite.h"

namespace fathom::ir {
namespace {

// How far the builder looks along the control chain, and among a node's users, for work that was already
// done. The passes find what lies farther away.
constexpr int kLookBack = 24;
constexpr int kLookAround = 6;

constexpr size_t kUsualInputs = 6;

// The one node before this one. Null where paths meet.
Node* Previous(const Node* point) {
  if (point->Has(kMerge) || point->Is(Op::kStart)) return nullptr;
  return point->Has(kProjection) ? point->control()->control() : point->control();
}

bool IsShortlyAbove(const Node* earlier, const Node* point) {
  for (int steps = 0; point != nullptr && steps < kLookBack; ++steps, point = Previous(point)) {
    if (point == earlier) return true;
  }
  return earlier == nullptr;
}

// The test's value, if it is constant or the same test was made shortly before.
std::optional<bool> KnownValue(Condition condition, const Node* point) {
  if (condition.test->is_constant()) return (condition.test->bits() != 0) != condition.is_negated;
  if (!condition.test->has_uses()) return std::nullopt;
  for (int steps = 0; point != nullptr && steps < kLookBack; ++steps, point = Previous(point)) {
    const std::optional<Condition> known = ConditionBelow(point);
    if (known.has_value() && known->test == condition.test) return known->is_negated == condition.is_negated;
  }
  return std::nullopt;
}

// A trusted final field of a new object keeps the value that its constructor stored, whatever ran since.
// `end` is the end of the chain, so the allocation's whole block is above it.
Node* FindFinalStore(const Graph& graph, const Address& address, const Node* end) {
  if (!address.base->Is(Op::kAllocate) || end->next() != nullptr) return nullptr;
  const host::Field* field = graph.FieldOf(address.access.slice);
  if (field == nullptr || !field->is_trusted_final) return nullptr;
  Node* found = nullptr;
  Node* node = address.base->next();
  for (int steps = 0; node != nullptr && !node->Has(kBlockEnd) && !node->Has(kMerge) && steps < kLookBack;
       ++steps) {
    if (node->Is(Op::kStore) && node->access().slice == address.access.slice &&
        AliasOf(address, Address::Of(graph, node)) == Alias::kExactly) {
      found = node;
    }
    node = node->next();
  }
  return found;
}

struct Origin {
  // The last point that may write the slice.
  Node* memory = nullptr;
  // The Store or the allocation that gave the address its value, if it is known.
  Node* source = nullptr;
};

Origin FindOrigin(const Graph& graph, const Address& address, Node* point) {
  Origin origin;
  const SliceSet slice = address.access.slice;
  for (int steps = 0; steps < kLookBack; ++steps) {
    if (point == address.base && IsAllocation(point) && !slice.is_all()) origin.source = point;
    if (point == address.base || point->Has(kMerge) || point->Is(Op::kCatchProj)) break;
    if (point->Writes().Overlaps(slice)) {
      if (!point->Is(Op::kStore) || point->access().order != MemoryOrder::kPlain) break;
      if (origin.memory == nullptr) origin.memory = point;
      const Alias alias = AliasOf(address, Address::Of(graph, point));
      if (alias == Alias::kExactly) origin.source = point;
      if (alias != Alias::kNever) break;
    }
    point = Previous(point);
  }
  if (origin.memory == nullptr) origin.memory = point;
  return origin;
}

}  // namespace

Node* Builder::Pure(Op op, const Type* bound, Inputs inputs, Attribute attribute) {
  Edge usual[kUsualInputs];
  const std::span<Edge> edges = inputs.size() <= kUsualInputs ? std::span<Edge>(usual, inputs.size())
                                                              : graph_.arena().NewArray<Edge>(inputs.size());
  for (size_t slot = 0; slot < inputs.size(); ++slot) edges[slot].input = inputs[slot];
  const Node candidate = Graph::Candidate(op, bound, edges, attribute, position_);
  Node* swapped[2];
  if (HasOperandsOutOfOrder(candidate)) {
    swapped[0] = edges[0].input = inputs[1];
    swapped[1] = edges[1].input = inputs[0];
    inputs = Inputs(swapped, 2);
  }

  // A node that exists has been through the rest already, unless its operands have only just become
  // constants. Rules count on those being folded.
  Node* equal = graph_.FindEqual(&candidate);
  if (equal != nullptr && !(IsArithmetic(op) && inputs[0]->is_constant())) return equal;
  const Type* type = InferType(graph_, candidate);
  if (type->is_constant()) return graph_.Constant(type);
  if (equal != nullptr) return equal;
  if (Node* rewritten = Rewrite(*this, candidate)) return rewritten;
  Node* node = graph_.Add(op, type, inputs, attribute, position_);
  graph_.Number(node);
  return node;
}

Node* Builder::Append(Op op, const Type* type, Inputs inputs, Attribute attribute) {
  Node* usual[kUsualInputs];
  const size_t count = inputs.size() + 1;
  const std::span<Node*> all =
      count <= kUsualInputs ? std::span<Node*>(usual, count) : graph_.arena().NewArray<Node*>(count);
  all[slot::kControl] = control_;
  std::copy(inputs.begin(), inputs.end(), all.begin() + 1);
  Node* node = graph_.Add(op, type, all, attribute, position_);
  if (op == Op::kAllocateArray || op == Op::kCompareAndSwap) graph_.SetType(node, InferType(graph_, *node));
  control_ = node->Has(kExit) ? nullptr : node;
  return node;
}

Node* Builder::Narrow(Node* value, JavaKind kind) {
  if (kind >= JavaKind::kInt || Types::IsSubtype(value->type(), types().Declared(kind))) return value;
  return kind == JavaKind::kBoolean ? And(value, Int(1)) : Unary(Op::kNarrow, value, kind);
}

Condition Builder::Test(Node* boolean) {
  if (boolean->Is(Op::kXor) && boolean->rhs()->IsInteger(1)) return {boolean->lhs(), true};
  return {boolean, false};
}

Node* Builder::Select(Condition condition, Node* if_true, Node* if_false) {
  if (condition.is_negated) std::swap(if_true, if_false);
  return Pure(Op::kCMove, if_true->kind(), {condition.test, if_true, if_false});
}

Node* Builder::Cast(Node* pin, Node* value, const Type* type) {
  if (value->type() == type) return value;
  int looked_at = 0;
  for (const Edge& use : value->is_constant() ? EdgeList(nullptr) : value->uses()) {
    if (use.user->Is(Op::kCast) && use.user->attribute() == Attribute(type) &&
        IsShortlyAbove(use.user->pin(), pin)) {
      return use.user;
    }
    if (++looked_at == kLookAround) break;
  }
  return Pure(Op::kCast, value->kind(), {pin, value}, type);
}

Node* Builder::Load(const Type* type, Node* pin, Node* base, Node* index, Access access) {
  Node* memory = access.slice == Slice::kImmutable ? nullptr : control_;
  if (memory == nullptr || !graph_.options().eliminate_loads) {
    return Pure(Op::kLoad, type, {pin, base, index, memory}, access);
  }

  const Address address = Address::Of(graph_, base, index, access);
  Origin origin = FindOrigin(graph_, address, control_);
  if (origin.source == nullptr) origin.source = FindFinalStore(graph_, address, control_);
  if (origin.source != nullptr) {
    if (IsAllocation(origin.source)) return Zero(type->kind);
    // The load's users may rely on its type, which the stored value need not have above this point.
    if (Node* value = ValueStoredBy(*this, origin.source, type->kind, access.type)) {
      return Cast(control_, value, type);
    }
  }
  int looked_at = 0;
  for (const Edge& edge : pin != nullptr ? origin.memory->anchored() : EdgeList(nullptr)) {
    Node* other = edge.user;
    if (other->Is(Op::kLoad) && other->memory() == origin.memory && other->base() == base &&
        other->index() == index && other->attribute() == Attribute(access) && other->kind() == type->kind &&
        IsShortlyAbove(other->pin(), pin)) {
      return other;
    }
    if (++looked_at == kLookAround) break;
  }
  return Pure(Op::kLoad, type, {pin, base, index, origin.memory}, access);
}

Access Builder::FieldAccess(const host::Field& field) const {
  return Access{.offset = field.offset,
                .slice = graph_.SliceOf(field),
                .type = field.kind,
                .order = field.is_volatile ? MemoryOrder::kVolatile : MemoryOrder::kPlain};
}

Access Builder::ElementAccess(JavaKind element) const {
  return Access{.slice = ArraySlice(element),
                .type = element,
                .scale = static_cast<uint8_t>(graph_.layout().SizeLog2(element) & 3),
                .is_element = true};
}

Fork Builder::Branch(Condition condition, float probability) {
  if (const std::optional<bool> known = KnownValue(condition, control_)) {
    Node* only = std::exchange(control_, nullptr);
    return *known ? Fork{only, nullptr} : Fork{nullptr, only};
  }
  Node* branch = Append(Op::kIf, {condition.test}, condition.is_negated ? 1 - probability : probability);
  control_ = nullptr;
  Node* if_true = graph_.Add(Op::kIfTrue, branch->type(), {branch}, {}, position_);
  Node* if_false = graph_.Add(Op::kIfFalse, branch->type(), {branch}, {}, position_);
  return condition.is_negated ? Fork{if_false, if_true} : Fork{if_true, if_false};
}

Node* Builder::Guard(Condition condition, host::Failure failure, Node* state) {
  const std::optional<bool> known = KnownValue(condition, control_);
  if (!known.has_value()) {
    return Append(Op::kGuard, {state, condition.test}, CheckInfo{failure, !condition.is_negated});
  }
  if (!*known) Append(Op::kDeoptimize, {state}, CheckInfo{failure});
  return control_;
}

Node* Builder::Check(Condition condition, host::Failure failure, Node* first, Node* second) {
  const std::optional<bool> known = KnownValue(condition, control_);
  if (known == true) return control_;
  Append(Op::kCheck, {nullptr, condition.test, first, second}, CheckInfo{failure, !condition.is_negated});
  if (known == false) Append(Op::kHalt);
  return control_;
}

Node* Builder::Region(Inputs paths) {
  return control_ = paths.size() == 1
                        ? paths[0]
                        : graph_.Add(Op::kRegion, types().All(Kind::kVoid), paths, {}, position_);
}

Node* Builder::Phi(Node* merge, Inputs values) {
  if (std::all_of(values.begin(), values.end(), [&](const Node* value) { return value == values[0]; })) {
    return values[0];
  }
  const Type* type = values[0]->type();
  const std::span<Node*> inputs = graph_.arena().NewArray<Node*>(values.size() + 1, merge);
  for (size_t path = 0; path < values.size(); ++path) {
    inputs[slot::kFirstPhiValue + path] = values[path];
    type = types().Meet(type, values[path]->type());
  }
  return graph_.Add(Op::kPhi, type, inputs, {}, position_);
}

}  // namespace fathom::ir
