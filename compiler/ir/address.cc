#include "compiler/ir/address.h"

#include <utility>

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
  if (value->Is(Op::kAdd) && IsSmallConstant(value->rhs())) {
    return {value->lhs()->Uncast(), value->rhs()->bits()};
  }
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

Node* ValueStoredBy(Builder& builder, const Node* store, Kind kind, JavaKind type) {
  const JavaKind held = store->access().type;
  if (held != type && (held == JavaKind::kBoolean || type == JavaKind::kBoolean)) return nullptr;
  Node* value = store->stored();
  if (value->kind() == kind) return builder.Narrow(value, type);
  const bool is_same_width =
      IsNumeric(value->kind()) && IsNumeric(kind) && BitWidth(value->kind()) == BitWidth(kind);
  return is_same_width ? builder.Pure(Op::kMove, kind, {value}) : nullptr;
}

}  // namespace fathom::ir
