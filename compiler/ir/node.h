// A node of the Ideal graph. Only Graph creates nodes and changes their edges.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/ir/attributes.h"
#include "compiler/ir/kind.h"
#include "compiler/ir/opcode.h"
#include "compiler/ir/type.h"

namespace fathom::ir {

class Node;

// One input of `user`, linked among the other uses of `input`.
struct Edge {
  Node* input;
  Node* user;
  Edge* next;
  Edge** previous;

  inline uint32_t slot() const;
  inline EdgeKind kind() const;
};

// The loop body may change or remove the edge that it was given, but no other edge of the list.
class EdgeList {
 public:
  class Iterator {
   public:
    explicit Iterator(Edge* edge) : edge_(edge), next_(edge != nullptr ? edge->next : nullptr) {}
    Edge& operator*() const { return *edge_; }
    void operator++() { *this = Iterator(next_); }
    bool operator!=(const Iterator& other) const { return edge_ != other.edge_; }

   private:
    Edge* edge_;
    Edge* next_;
  };

  explicit EdgeList(Edge* first) : first_(first) {}
  Iterator begin() const { return Iterator(first_); }
  static Iterator end() { return Iterator(nullptr); }
  bool empty() const { return first_ == nullptr; }
  Edge& front() const { return *first_; }

 private:
  Edge* first_;
};

// The slots that opcodes share, by the names that opcodes.inc gives them.
namespace slot {
inline constexpr uint32_t kControl = 0;
inline constexpr uint32_t kPin = 0;  // Except in a division.
inline constexpr uint32_t kDivisionPin = 2;
inline constexpr uint32_t kState = 1;
inline constexpr uint32_t kIfCondition = 1;
inline constexpr uint32_t kCheckCondition = 2;
inline constexpr uint32_t kBase = 1;
inline constexpr uint32_t kIndex = 2;
inline constexpr uint32_t kMemory = 3;
inline constexpr uint32_t kStored = 3;
inline constexpr uint32_t kExpected = 4;
inline constexpr uint32_t kMask = 4;
inline constexpr uint32_t kCastValue = 1;
inline constexpr uint32_t kEntry = 0;
inline constexpr uint32_t kBackEdge = 1;
inline constexpr uint32_t kFirstPhiValue = 1;
inline constexpr uint32_t kCallerState = 0;
inline constexpr uint32_t kFirstStateSlot = 1;
inline constexpr uint32_t kCallee = 2;
inline constexpr uint32_t kFirstJavaArgument = 3;
inline constexpr uint32_t kClass = 2;
inline constexpr uint32_t kLength = 3;
inline constexpr uint32_t kBoxed = 2;
inline constexpr uint32_t kBoxCache = 3;
inline constexpr uint32_t kLocked = 2;
inline constexpr uint32_t kUnlocked = 1;
}  // namespace slot

class Node {
 public:
  Op op() const { return op_; }
  Kind kind() const { return kind_; }
  // Dense, and never reused within a graph.
  uint32_t id() const { return id_; }
  const Type* type() const { return type_; }
  // An index into Graph::positions().
  int32_t position() const { return position_; }
  Attribute attribute() const { return attribute_; }
  bool is_dead() const { return is_dead_; }

  const OpInfo& info() const { return InfoOf(op_); }
  bool Is(Op op) const { return op_ == op; }
  bool Has(Trait trait) const { return (info().traits & trait) == trait; }
  bool is_loop() const { return op_ == Op::kLoop || op_ == Op::kCountedLoop; }

  uint32_t input_count() const { return input_count_; }
  Node* input(uint32_t slot) const { return inputs_[slot].input; }
  std::span<const Edge> inputs() const { return {inputs_, input_count_}; }

  // Those that take it as a value or state.
  EdgeList uses() const { return EdgeList(users_[kUses]); }
  // Those that follow it in the control chain.
  EdgeList successors() const { return EdgeList(users_[kSuccessors]); }
  // The floating nodes that it holds down through their pin or memory input. A merge's phis are among them.
  EdgeList anchored() const { return EdgeList(users_[kAnchored]); }
  bool has_uses() const { return users_[kUses] != nullptr; }
  bool has_one_use() const { return has_uses() && users_[kUses]->next == nullptr; }

  // The control chain.
  Node* control() const { return input(slot::kControl); }
  Node* next() const { return users_[kSuccessors] != nullptr ? users_[kSuccessors]->user : nullptr; }
  // An If's successor.
  Node* Projection(bool value) const {
    Edge* first = users_[kSuccessors];
    return first->user->Is(Op::kIfTrue) == value ? first->user : first->next->user;
  }
  Node* state() const { return input(slot::kState); }
  // Of an If, Guard or Check.
  Node* condition() const { return input(Is(Op::kIf) ? slot::kIfCondition : slot::kCheckCondition); }

  // Arithmetic.
  Node* value() const { return input(0); }
  Node* lhs() const { return input(0); }
  Node* rhs() const { return input(1); }

  // Accesses.
  Node* pin() const { return input(slot::kPin); }
  Node* base() const { return input(slot::kBase); }
  Node* index() const { return input(slot::kIndex); }
  Node* memory() const { return input(slot::kMemory); }
  Node* stored() const { return input(slot::kStored); }

  // Phis. `path` is a slot of the merge.
  Node* merge() const { return input(slot::kPin); }
  Node* phi_value(uint32_t path) const { return input(slot::kFirstPhiValue + path); }

  // Attributes.
  Access access() const { return attribute_.As<Access>(); }
  Relation relation() const { return attribute_.As<Relation>(); }
  CheckInfo check() const { return attribute_.As<CheckInfo>(); }
  float probability() const { return attribute_.As<float>(); }
  int64_t integer() const { return attribute_.As<int64_t>(); }
  const FrameInfo& frame() const { return *attribute_.As<const FrameInfo*>(); }

  bool is_constant() const { return op_ == Op::kCon; }
  // A constant's Type::bits().
  int64_t bits() const { return type_->bits(); }
  bool IsInteger(int64_t value) const { return is_constant() && ir::IsInteger(kind_) && bits() == value; }

  // The value beneath any casts, for questions of identity.
  Node* Uncast() {
    Node* node = this;
    while (node->Is(Op::kCast)) node = node->input(slot::kCastValue);
    return node;
  }

  // Reads its slice as it is after memory().
  bool is_floating_read() const {
    return op_ == Op::kLoad || op_ == Op::kLoadVector || op_ == Op::kLoadVectorGather;
  }

  // The slices that a fixed node may change.
  SliceSet Writes() const {
    if (Has(kWritesAll)) return Slice::kAny;
    if (Is(Op::kStore)) return access().order == MemoryOrder::kPlain ? access().slice : Slice::kAny;
    if (Is(Op::kStoreVector)) return access().slice;
    return Is(Op::kCallLeaf) ? attribute_.As<const Routine*>()->writes : SliceSet();
  }

 private:
  friend class Graph;
  friend struct Edge;

  enum UserList { kUses, kSuccessors, kAnchored };

  Op op_;
  Kind kind_;
  bool is_dead_;
  bool is_queued_;
  uint32_t id_;
  uint32_t input_count_;
  int32_t position_;
  const Type* type_;
  Attribute attribute_;
  Edge* inputs_;
  Edge* users_[3];
};

uint32_t Edge::slot() const { return static_cast<uint32_t>(this - user->inputs_); }
EdgeKind Edge::kind() const { return user->info().edge(slot()); }

// A test with the polarity that its user wants.
struct Condition {
  Node* test;
  bool is_negated = false;

  Condition operator!() const { return {test, !is_negated}; }
};

}  // namespace fathom::ir
