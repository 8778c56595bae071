// Alias analysis: what an access touches, and how two accesses relate.
//
// Nodes stand for values here, so the answers hold only while no back edge lies between the two accesses, or
// while the base and index are the same in every iteration.
#pragma once

#include <cstdint>

#include "compiler/ir/builder.h"

namespace fathom::ir {

// An integer as a value beneath its casts, plus a small constant. `root` is null if it is just the constant.
struct Offset {
  Node* root = nullptr;
  int64_t constant = 0;

  static Offset Of(Node* integer);
};

// base + (index << scale) + offset, with casts removed and a constant part of the index moved to the offset.
struct Address {
  Node* base;
  Node* index;
  int64_t offset;
  Access access;
  int size;

  static Address Of(const Graph& graph, Node* base, Node* index, Access access);
  static Address Of(const Graph& graph, const Node* access) {
    return Of(graph, access->base(), access->index(), access->access());
  }

  // Whether the two differ, if at all, only in their base and their offset.
  bool HasSameIndex(const Address& other) const {
    return index == other.index && (index == nullptr || access.scale == other.access.scale) &&
           access.is_element == other.access.is_element;
  }
};

enum class Alias : uint8_t { kNever, kMaybe, kExactly };

Alias AliasOf(const Address& a, const Address& b);

inline bool IsAllocation(const Node* node) { return node->Is(Op::kAllocate) || node->Is(Op::kAllocateArray); }

// Whether two references that are no casts differ because one is newer than the other.
bool AreDistinctByOrigin(const Node* a, const Node* b);

// What a load of this kind and type yields at exactly the address of a Store. Null if that cannot be said.
Node* ValueStoredBy(Builder& builder, const Node* store, Kind kind, JavaKind type);

}  // namespace fathom::ir
