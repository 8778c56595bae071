#include "compiler/opt/escape/plan.h"

#include <algorithm>

#include "compiler/opt/edits.h"

namespace fathom::opt::escape {
namespace {

bool IsZero(const Node* value) {
  return value->is_constant() && (IsNumeric(value->kind()) ? value->bits() == 0 : value->type()->is_null());
}

}  // namespace

Plan::Plan(Graph& graph, Aliases& aliases, Decisions& decisions)
    : graph_(graph),
      aliases_(aliases),
      decisions_(decisions),
      builder_(graph),
      insertions_(graph.arena()),
      rewirings_(graph.arena()),
      replaced_(graph.arena()),
      replacements_(graph),
      removals_(graph.arena()),
      descriptions_(graph) {}

void Plan::Replace(Node* node, Node* value) {
  if (replacements_[node] == nullptr) replaced_.push_back(node);
  replacements_[node] = value;
}

Node* Plan::Resolve(Node* node) const {
  if (node == nullptr) return nullptr;
  if (const Object* object = aliases_.ObjectOf(node)) return object->name;
  Node* replacement = replacements_.Get(node);
  return replacement != nullptr ? replacement : node;
}

Node* Plan::Materialize(Path& path, Place place, Node* value) {
  Object* object = aliases_.ObjectOf(value);
  return object != nullptr ? MaterializeObject(path, place, object) : Resolve(value);
}

Node* Plan::MaterializeObject(Path& path, Place place, Object* object) {
  const ObjectState state = *path.heap.Find(object);
  if (!state.is_virtual()) return state.materialized;
  ++materializations_;
  ++object->materializations;
  if (state.locks > 0) {
    decisions_.Keep(object->source, place.user, "it escapes while it is locked");
  } else if (path.resume_state == nullptr && graph_.capabilities().deoptimization) {
    if (path.outdated_by != nullptr && !decisions_.WasNeededBefore(path.outdated_by, object->source)) {
      decisions_.NeedBefore(path.outdated_by, object->source);
    } else {
      decisions_.Keep(object->source, place.user, "where it escapes, a side effect has outdated every state");
    }
  }

  Node* instance = graph_.Clone(object->model);
  // Its zeros are never stored.
  if (instance->Is(Op::kAllocateArray)) {
    graph_.SetAttribute(instance, ir::ArrayInfo{instance->attribute().As<ir::ArrayInfo>().element});
  }
  graph_.SetInput(instance, slot::kControl, nullptr);
  graph_.SetInput(instance, slot::kState, Describe(path.resume_state, path.resume_heap));
  // Those that it holds come first, so that its own stores directly follow it and need no barrier. In a cycle
  // they find it here, and it must be there before them.
  path.heap = path.heap.With(graph_.arena(), {object, instance});
  const size_t first_insertion = insertions_.size();
  const std::span<Node*> values = graph_.arena().Copy(state.fields);
  for (Node*& value : values) value = Materialize(path, place, value);
  Insert(place, instance);
  if (instance->has_uses()) {
    std::rotate(insertions_.begin() + first_insertion, insertions_.end() - 1, insertions_.end());
  }

  if (instance->Is(Op::kBox)) {
    graph_.SetInput(instance, slot::kBoxed, values[0]);
    return instance;
  }
  for (uint32_t field = 0; field < values.size(); ++field) {
    if (!IsZero(values[field])) InitializeField(place, *object, instance, field, values[field]);
  }
  return instance;
}

float Plan::MaterializationFrequency(const ControlFlow& flow) const {
  float frequency = 0;
  for (const auto& [place, node] : insertions_) {
    if (MakesObject(node)) frequency += flow.BlockOf(place.user->input(place.slot))->frequency;
  }
  return frequency;
}

Node* Plan::Insert(Place place, Node* node) {
  insertions_.push_back({place, node});
  return node;
}

void Plan::InitializeField(Place place, const Object& object, Node* instance, uint32_t field, Node* value) {
  const host::Class& klass = object.klass();
  ir::Access access = klass.is_array() ? builder_.ElementAccess(object.KindOfField(field))
                                       : builder_.FieldAccess(*klass.instance_fields[field]);
  access.order = ir::MemoryOrder::kPlain;
  Node* index = klass.is_array() ? builder_.Int(static_cast<int32_t>(field)) : nullptr;
  Insert(place, graph_.Add(Op::kStore, graph_.types().All(Kind::kVoid), {nullptr, instance, index, value},
                           access, instance->position()));
}

Node* Plan::Describe(Node* state, Heap heap) {
  if (state == nullptr || !aliases_.MentionsObject(state)) return state;
  if (const Description known = descriptions_[state]; known.node != nullptr && known.heap == heap) {
    return known.node;
  }
  Node* copy = graph_.Clone(state);
  descriptions_[state] = {heap, copy};
  for (const Edge& edge : state->inputs()) {
    graph_.SetInput(copy, edge.slot(), DescribeValue(edge.input, heap));
  }
  return copy;
}

Node* Plan::DescribeValue(Node* value, Heap heap) {
  const Object* object = aliases_.ObjectOf(value);
  if (object == nullptr) return value != nullptr && value->Has(ir::kState) ? Describe(value, heap) : value;
  const ObjectState& state = *heap.Find(object);
  return state.is_virtual() ? DescribeObject(state, heap) : state.materialized;
}

Node* Plan::DescribeObject(const ObjectState& state, Heap heap) {
  const Object& object = *state.object;
  if (const Description known = descriptions_[object.name]; known.node != nullptr && known.heap == heap) {
    return known.node;
  }
  const bool is_box = object.model->Is(Op::kBox);
  const std::span<Node*> inputs = graph_.arena().NewArray<Node*>(state.fields.size() + (is_box ? 2 : 0));
  if (is_box) {
    inputs[1] = object.model->input(slot::kBoxCache);
    inputs[2] = builder_.Int(static_cast<int32_t>(object.model->integer()));
  }
  Node* description = graph_.Add(Op::kVirtualObject, graph_.types().All(Kind::kRef), inputs, object.identity,
                                 object.model->position());
  descriptions_[object.name] = {heap, description};
  for (uint32_t field = 0; field < state.fields.size(); ++field) {
    if (is_box || !IsZero(state.fields[field])) {
      graph_.SetInput(description, field, DescribeValue(state.fields[field], heap));
    }
  }
  return description;
}

void Plan::CarryOut(EarlyPoints& points) {
  if (!insertions_.empty()) LowerMemoryInputs(graph_, points);
  for (const auto& [place, node] : insertions_) {
    graph_.SetInput(node, slot::kControl, place.user->input(place.slot));
    graph_.SetInput(place.user, place.slot, node);
  }
  for (const auto& [place, input] : rewirings_) graph_.SetInput(place.user, place.slot, input);
  for (Node* node : replaced_) {
    QueueUsers(graph_, node);
    graph_.MoveUses(node, replacements_[node]);
  }
  for (Node* node : removals_) graph_.Unlink(node);
  graph_.RemoveDeadNodes();
}

void Plan::Drop() {
  for (size_t id = graph_.id_limit(); id-- > 0 && !aliases_.IsOriginal(graph_.nodes()[id]);) {
    graph_.Kill(graph_.nodes()[id]);
  }
}

}  // namespace fathom::opt::escape
