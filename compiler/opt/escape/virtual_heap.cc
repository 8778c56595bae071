#include "compiler/opt/escape/virtual_heap.h"

#include <algorithm>

#include "compiler/ir/address.h"

namespace fathom::opt::escape {

uint32_t Object::field_count() const {
  return static_cast<uint32_t>(klass().is_array() ? model->input(slot::kLength)->bits()
                                                  : klass().instance_fields.size());
}

JavaKind Object::KindOfField(uint32_t field) const {
  return klass().is_array() ? klass().element_kind : klass().instance_fields[field]->kind;
}

bool Object::IsLike(const Object& other) const {
  return model->op() == other.model->op() && &klass() == &other.klass() &&
         field_count() == other.field_count();
}

Heap Heap::With(Arena& arena, const ObjectState& state) const {
  const ObjectState* old = Find(state.object);
  const std::span<ObjectState> copy = arena.NewArray<ObjectState>(states_.size() + (old == nullptr), state);
  std::copy(states_.begin(), states_.end(), copy.begin());
  if (old != nullptr) copy[old - states_.data()] = state;
  return Heap(copy);
}

std::optional<uint32_t> FieldIndexOf(const Graph& graph, const Object& object, const Node* access,
                                     Node* index) {
  const ir::Address address = ir::Address::Of(graph, access->base(), index, access->access());
  const host::Class& klass = object.klass();
  if (address.index != nullptr || address.access.is_element != klass.is_array() ||
      access->kind() == Kind::kMeta) {
    return std::nullopt;
  }
  if (klass.is_array()) {
    const int64_t element = address.offset / address.size;
    const bool is_exact = ir::ArraySlice(address.access.type) == ir::ArraySlice(klass.element_kind) &&
                          address.offset % address.size == 0 && element >= 0 &&
                          element < object.field_count();
    return is_exact ? std::optional(static_cast<uint32_t>(element)) : std::nullopt;
  }
  for (uint32_t field = 0; field < klass.instance_fields.size(); ++field) {
    const host::Field& candidate = *klass.instance_fields[field];
    if (candidate.offset == address.offset && candidate.kind == address.access.type) return field;
  }
  return std::nullopt;
}

bool IsForOtherClass(const Graph& graph, const Object& object, const Node* access) {
  const host::Field* field = graph.FieldOf(access->access().slice);
  return field != nullptr && access->access().is_typed && !object.klass().IsSubtypeOf(*field->holder);
}

}  // namespace fathom::opt::escape
