#include "compiler/opt/escape/merges.h"

#include <algorithm>

namespace fathom::opt::escape {
namespace {

bool AreAllSame(std::span<Node* const> values) {
  return std::all_of(values.begin(), values.end(), [&](const Node* value) { return value == values[0]; });
}

}  // namespace

Heap Merger::MergeRegion(const Block* block, std::span<Path> paths) {
  Settle(block, paths, {});
  return Adopt();
}

void Merger::PrepareForLoop(const Block* head, Path& entry, Place place) { Settle(head, {&entry, 1}, place); }

Heap Merger::OpenLoop(const Block* head, Path& entry) {
  PrepareForLoop(head, entry, {head->first, slot::kEntry});
  return Adopt();
}

// Materializing one object may undo what was concluded of another, so an attempt counts only if it needed
// none.
void Merger::Settle(const Block* block, std::span<Path> paths, Place loop_entry) {
  block_ = block;
  merge_ = block->first;
  paths_ = paths;
  loop_entry_ = loop_entry;
  builder_.set_position(merge_->position());
  uint32_t before;
  do {
    before = plan_.materializations();
    Attempt();
  } while (plan_.materializations() != before);
}

void Merger::Attempt() {
  merged_.clear();
  claims_.clear();
  phis_.clear();
  for (const ObjectState& state : paths_[0].heap.states()) {
    if (state.object->live_in.Contains(block_->index)) Carry(state.object);
  }
  ForEachPhi(merge_, [&](Node* phi) {
    if (phi->kind() != Kind::kRef || !aliases_.IsOriginal(phi)) return;
    const std::span<Node*> values =
        Gather([&](uint32_t path) { return plan_.Resolve(phi->phi_value(path)); });
    Object* object = is_loop() || !AreAllSame(values) ? nullptr : aliases_.ObjectOf(values[0]);
    if (object != nullptr) {
      Carry(object);
    } else {
      object = TryClaim(values, phi);
    }
    if (object == nullptr) MaterializeAll(values);
    phis_.push_back({phi, object, values});
  });
}

Heap Merger::Adopt() {
  for (const auto& [phi, object, values] : phis_) {
    if (object != nullptr) aliases_.Add(phi, object);
    for (uint32_t path = 0; object == nullptr && path < values.size(); ++path) {
      if (aliases_.ObjectOf(phi->phi_value(path)) != nullptr) {
        plan_.SetInput(phi, slot::kFirstPhiValue + path, values[path]);
      }
    }
  }
  return merged_.empty() ? Heap() : Heap(graph_.arena().Copy(merged_));
}

bool Merger::IsClaimed(const Object* object, uint32_t path) const {
  return std::any_of(claims_.begin(), claims_.end(),
                     [&](const Claim& claim) { return claim.object == object && claim.path == path; });
}

template <typename ValueOn>
std::span<Node*> Merger::Gather(ValueOn value_on) {
  const std::span<Node*> values = graph_.arena().NewArray<Node*>(paths_.size());
  for (uint32_t path = 0; path < values.size(); ++path) values[path] = value_on(path);
  return values;
}

void Merger::MaterializeAll(std::span<Node*> values) {
  for (uint32_t path = 0; path < values.size(); ++path) {
    values[path] = plan_.Materialize(paths_[path], PlaceOn(path), values[path]);
  }
}

void Merger::Carry(Object* object) {
  if (IsCarried(object)) return;
  bool stays_virtual = !is_loop() || !decisions_.WasNeededBefore(merge_, object->source);
  const int locks = paths_[0].heap.Find(object)->locks;
  for (uint32_t path = 0; path < paths_.size(); ++path) {
    const ObjectState* state = paths_[path].heap.Find(object);
    stays_virtual &= state->is_virtual() && state->locks == locks && !IsClaimed(object, path);
  }
  const std::span<Node*> values = Gather([&](uint32_t) { return object->name; });
  if (stays_virtual) return MergeFields(object, values);
  MaterializeAll(values);
  merged_.push_back({object, builder_.Phi(merge_, values)});
}

// `names` gives, for each path, the virtual object that becomes `object`.
void Merger::MergeFields(Object* object, std::span<Node* const> names) {
  const std::span<const ObjectState*> states = graph_.arena().NewArray<const ObjectState*>(names.size());
  for (size_t path = 0; path < names.size(); ++path) {
    states[path] = paths_[path].heap.Find(aliases_.ObjectOf(names[path]));
  }
  const std::span<Node*> fields = graph_.arena().NewArray<Node*>(object->field_count());
  merged_.push_back({object, nullptr, fields, states[0]->locks});
  for (uint32_t field = 0; field < fields.size(); ++field) {
    fields[field] = MergeField(Gather([&](uint32_t path) { return states[path]->fields[field]; }));
  }
}

Node* Merger::MergeField(std::span<Node*> values) {
  Object* object = AreAllSame(values) ? aliases_.ObjectOf(values[0]) : nullptr;
  if (object != nullptr) Carry(object);
  if (is_loop()) {
    // The guess is that a field keeps a virtual object, and that any other field changes.
    if (paths_[0].heap.FindVirtual(object) != nullptr) return values[0];
    MaterializeAll(values);
    return graph_.Add(Op::kPhi, graph_.types().All(values[0]->kind()), {merge_, values[0], values[0]}, {},
                      merge_->position());
  }
  if (object == nullptr && values[0]->kind() == Kind::kRef) object = TryClaim(values, nullptr);
  if (object != nullptr) return object->name;
  MaterializeAll(values);
  return builder_.Phi(merge_, values);
}

// `phi` is null for a field.
Object* Merger::TryClaim(std::span<Node*> values, Node* phi) {
  const Object* first = aliases_.ObjectOf(values[0]);
  const Node* source = phi != nullptr ? phi : merge_;
  if (first == nullptr || decisions_.IsKept(source)) return nullptr;
  for (uint32_t path = 0; path < values.size(); ++path) {
    const ObjectState* state = paths_[path].heap.FindVirtual(aliases_.ObjectOf(values[path]));
    if (state == nullptr || state->locks > 0 || !state->object->IsLike(*first) || IsCarried(state->object) ||
        IsClaimed(state->object, path)) {
      return nullptr;
    }
  }
  for (uint32_t path = 0; path < values.size(); ++path) {
    claims_.push_back({aliases_.ObjectOf(values[path]), path});
  }
  Object* object =
      aliases_.NewObject(phi != nullptr ? phi : builder_.Phi(merge_, values), source, first->model);
  if (phi == nullptr) aliases_.Add(object->name, object);
  MergeFields(object, values);
  return object;
}

void Merger::CloseLoop(const Block* head, Heap opened, Path& latch) {
  merge_ = head->first;
  loop_entry_ = {merge_, slot::kBackEdge};
  ForEachPhi(merge_, [&](Node* phi) {
    Node* value = phi->phi_value(slot::kBackEdge);
    if (aliases_.IsOriginal(phi) && aliases_.ObjectOf(phi) == nullptr &&
        aliases_.ObjectOf(value) != nullptr) {
      plan_.SetInput(phi, slot::kFirstPhiValue + slot::kBackEdge,
                     plan_.Materialize(latch, loop_entry_, value));
    }
  });
  uint32_t before;
  do {
    before = plan_.materializations();
    claims_.clear();
    for (const ObjectState& state : opened.states()) {
      if (!state.is_virtual()) continue;
      if (const ObjectState* arriving = ArrivingAs(state, latch)) CloseFields(state, *arriving, latch);
    }
  } while (plan_.materializations() != before);
}

// The virtual object that comes round the loop as one of those at its head. Null if the guess was wrong.
const ObjectState* Merger::ArrivingAs(const ObjectState& opened, const Path& latch) {
  Node* name = opened.object->name;
  const bool is_phi = name->Is(Op::kPhi) && name->merge() == merge_;
  const ObjectState* arriving =
      latch.heap.FindVirtual(is_phi ? aliases_.ObjectOf(name->phi_value(slot::kBackEdge)) : opened.object);
  if (arriving != nullptr && arriving->locks == opened.locks && arriving->object->IsLike(*opened.object) &&
      !IsClaimed(arriving->object, 0)) {
    claims_.push_back({arriving->object, 0});
    return arriving;
  }
  if (is_phi) {
    decisions_.Keep(name, nullptr, nullptr);
  } else {
    decisions_.NeedBefore(merge_, opened.object->source);
  }
  return nullptr;
}

void Merger::CloseFields(const ObjectState& opened, const ObjectState& arriving, Path& latch) {
  for (uint32_t field = 0; field < opened.fields.size(); ++field) {
    Node* at_head = opened.fields[field];
    if (const Object* held = aliases_.ObjectOf(at_head)) {
      if (arriving.fields[field] != at_head) decisions_.NeedBefore(merge_, held->source);
    } else {
      graph_.SetInput(at_head, slot::kFirstPhiValue + slot::kBackEdge,
                      plan_.Materialize(latch, loop_entry_, arriving.fields[field]));
    }
  }
}

}  // namespace fathom::opt::escape
