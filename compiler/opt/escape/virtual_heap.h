// The objects that escape analysis follows, and what it knows of them at one point.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "compiler/opt/vocabulary.h"
#include "compiler/support/bit_set.h"

namespace fathom::opt::escape {

struct Object {
  // The node that stands for it in the fields of other virtual objects: an allocation or a phi.
  Node* name;
  // What to keep if it must not be virtual. Unlike a name, it is the same node in every walk.
  const Node* source;
  // An Allocate, AllocateArray or Box that makes one like it.
  const Node* model;
  const ir::VirtualInfo* identity;
  // The blocks at whose start a node that stands for it is live.
  BitSet live_in;
  uint32_t materializations = 0;

  const host::Class& klass() const { return *model->type()->klass; }
  uint32_t field_count() const;
  JavaKind KindOfField(uint32_t field) const;
  bool IsLike(const Object& other) const;
};

struct ObjectState {
  Object* object;
  // Null while it is virtual.
  Node* materialized = nullptr;
  // A field that holds one of these objects holds its name.
  std::span<Node* const> fields = {};
  int locks = 0;

  bool is_virtual() const { return materialized == nullptr; }
};

// It never changes, so a copy is cheap and the same address means the same contents.
class Heap {
 public:
  Heap() = default;
  explicit Heap(std::span<const ObjectState> states) : states_(states) {}

  std::span<const ObjectState> states() const { return states_; }
  bool operator==(const Heap& other) const { return states_.data() == other.states_.data(); }

  // Null if the object is dead here, or null itself.
  const ObjectState* Find(const Object* object) const {
    for (const ObjectState& state : states_) {
      if (state.object == object) return &state;
    }
    return nullptr;
  }
  const ObjectState* FindVirtual(const Object* object) const {
    const ObjectState* state = Find(object);
    return state != nullptr && state->is_virtual() ? state : nullptr;
  }
  Heap With(Arena& arena, const ObjectState& state) const;

 private:
  std::span<const ObjectState> states_;
};

// What is known on one path.
struct Path {
  Heap heap;
  // A state from which the interpreter could get here again, and the heap that went with it. An allocation
  // needs one. It is null after a side effect that anyone could see.
  Node* resume_state = nullptr;
  Heap resume_heap;
  // The side effect that outdated the last such state, if it is the same on all paths to here.
  const Node* outdated_by = nullptr;
  // The last side effect, or the merge at which that differs.
  const Node* last_effect = nullptr;
};

// An edge of the control chain, on which new nodes go.
struct Place {
  Node* user;
  uint32_t slot = slot::kControl;
};

// The index of the field or element that an access names exactly. `index` is what its index is known to be.
std::optional<uint32_t> FieldIndexOf(const Graph& graph, const Object& object, const Node* access,
                                     Node* index);
// Whether the access names a field of some other class, so that it lies behind a class check that will fail.
bool IsForOtherClass(const Graph& graph, const Object& object, const Node* access);

}  // namespace fathom::opt::escape
