#include "compiler/ir/address.h"

#include <cstdlib>

namespace fathom::ir {
namespace {

// Two valid indices that differ by less than this cannot have wrapped apart.
constexpr int64_t kLargestOffset = 1 << 24;

bool IsSmallConstant(const Node* node) {
  return node->is_constant() && node->bits() >= -kLargestOffset && node->bits() <= kLargestOffset;
}

bool AreDistinctObjects(const Node* a, const Node* b) {
  const Type* first = a->type();
  const Type* second = b->type();
  if (first->object != nullptr && second->object != nullptr) return first->object != second->object;
  return AreDistinctByOrigin(a, b) || Types::HaveDisjointClasses(first, second);
}

}  // namespace

Offset Offset::Of(Node* integer) {
  Node* value = integer->Uncast();
  if (IsSmallConstant(value)) return {nullptr, value->bits()};
  if (value->Is(Op::kAdd) && IsSmallConstant(value->rhs()))
    return {value->lhs()->Uncast(), value->rhs()->bits()};
  return {value, 0};
}

Address Address::Of(const Graph& graph, Node* base, Node* index, Access access) {
  const Offset parts = index != nullptr ? Offset::Of(index) : Offset();
  return {.base = base->Uncast(),
          .index = parts.root,
          .offset = access.offset + parts.constant * (1 << access.scale),
          .access = access,
          .size = 1 << graph.layout().SizeLog2(access.type)};
}

Alias AliasOf(const Address& a, const Address& b) {
  if (!MayAlias(a.access.slice, b.access.slice)) return Alias::kNever;
  const bool has_same_index = a.HasSameIndex(b);
  const bool are_apart = has_same_index && (a.offset + a.size <= b.offset || b.offset + b.size <= a.offset);
  if (a.base == b.base) {
    if (are_apart) return Alias::kNever;
    return has_same_index && a.offset == b.offset && a.size == b.size ? Alias::kExactly : Alias::kMaybe;
  }
  // Raw addresses may overlap in any way, but two objects are the same or apart.
  if (a.access.slice != b.access.slice || a.access.slice == Slice::kAny || a.base->kind() != Kind::kRef ||
      b.base->kind() != Kind::kRef) {
    return Alias::kMaybe;
  }
  return are_apart || AreDistinctObjects(a.base, b.base) ? Alias::kNever : Alias::kMaybe;
}

bool AreDistinctByOrigin(const Node* a, const Node* b) {
  if (!IsAllocation(a)) std::swap(a, b);
  return a != b && IsAllocation(a) && (IsAllocation(b) || b->Is(Op::kParm) || b->is_constant());
}

Node* ValueFrom(Builder& builder, Node* source, const Type* type, Access access) {
  const bool is_store = source->Is(Op::kStore);
  Node* value = is_store ? source->stored() : source;
  const JavaKind held = source->access().type;
  if (held != access.type && (held == JavaKind::kBoolean || access.type == JavaKind::kBoolean))
    return nullptr;
  if (value->kind() != type->kind) {
    const bool is_same_width =
        IsNumeric(value->kind()) && IsNumeric(type->kind) && BitWidth(value->kind()) == BitWidth(type->kind);
    if (!is_same_width) return nullptr;
    value = builder.Pure(Op::kMove, type->kind, {value});
  }
  value = builder.Narrow(value, access.type);
  if (Types::IsSubtype(value->type(), type)) return value;
  // The load's users may rely on its type, which a stored value has only because it got as far as the store.
  return is_store ? builder.Cast(source, value, type) : nullptr;
}

}  // namespace fathom::ir
