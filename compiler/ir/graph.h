// The Ideal graph of one compilation: it owns the nodes and keeps their edges consistent. It never folds:
// Builder does. A node is live if it is in the control chain from Start, or an input of a live node.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "compiler/host/compiled_code.h"
#include "compiler/host/host.h"
#include "compiler/host/target.h"
#include "compiler/host/tier.h"
#include "compiler/ir/node.h"
#include "compiler/ir/type.h"
#include "compiler/support/arena.h"

namespace fathom::host {
struct Options;
}  // namespace fathom::host

namespace fathom::ir {

class Observer;

// The inputs of a new node, as a braced list or any contiguous range.
struct Inputs : std::span<Node* const> {
  using std::span<Node* const>::span;
  Inputs(std::initializer_list<Node*> nodes) : std::span<Node* const>(nodes.begin(), nodes.size()) {}
};

// What a compilation depends on beside its method. All of it outlives the graph.
struct Context {
  Arena& arena;
  host::Host& host;
  const host::Options& options;
  host::Target target;
  host::Tier tier = host::Tier::kOptimizing;
  Observer* observer = nullptr;
};

class Graph {
 public:
  // `parameters` are the kinds of the incoming arguments: the method's, or one kLong for on-stack
  // replacement.
  Graph(const Context& context, const host::Method& method, std::span<const JavaKind> parameters);
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  Arena& arena() const { return context_.arena; }
  host::Host& host() const { return context_.host; }
  const host::Layout& layout() const { return layout_; }
  host::Capabilities capabilities() const { return capabilities_; }
  const host::Options& options() const { return context_.options; }
  host::Target target() const { return context_.target; }
  host::Tier tier() const { return context_.tier; }
  Observer* observer() const { return context_.observer; }
  Types& types() { return types_; }

  const host::Method& method() const { return method_; }
  std::span<const JavaKind> parameters() const { return parameters_; }
  Node* start() const { return nodes_[0]; }

  // Every node by id, dead ones included. Adding a node invalidates the span.
  std::span<Node* const> nodes() const { return {nodes_.data(), nodes_.size()}; }
  uint32_t id_limit() const { return static_cast<uint32_t>(nodes_.size()); }
  uint32_t live_count() const { return live_count_; }

  // Adds exactly this node. Its kind is its type's.
  Node* Add(Op op, const Type* type, Inputs inputs, Attribute attribute, int32_t position);
  // A copy with the same inputs.
  Node* Clone(const Node* node);
  // The one Con of a constant type.
  Node* Constant(const Type* type);

  // A node that lives in `edges` and is not part of the graph, on which rules can be tried before it is
  // built.
  static Node Candidate(Op op, const Type* type, std::span<Edge> edges, Attribute attribute,
                        int32_t position);

  // Value numbering: a live pure node with the opcode, kind, inputs and attribute of `node`, other than
  // itself. Only nodes that were numbered since their last change are found.
  Node* FindEqual(const Node* node) const;
  void Number(Node* node);

  void SetInput(Node* node, uint32_t slot, Node* input);
  // For a Region or Phi.
  void AppendInput(Node* node, Node* input);
  // Removes one path from a merge and from its phis. The last path takes its slot.
  void RemovePath(Node* merge, uint32_t path);
  void SetType(Node* node, const Type* type) { node->type_ = type; }
  void SetAttribute(Node* node, Attribute attribute) { node->attribute_ = attribute; }
  // The new opcode must have the same edges.
  void SetOp(Node* node, Op op) { node->op_ = op; }

  // Each moves one of the node's three lists of users to another node.
  void MoveUses(Node* from, Node* to);
  void MoveSuccessors(Node* from, Node* to);
  void MoveAnchored(Node* from, Node* to);

  // Gives a floating node's uses to another, and kills it.
  void Replace(Node* node, Node* replacement);
  // Puts a fixed node that is in no chain directly after `point`, which is no branch.
  void InsertAfter(Node* point, Node* node);
  // Takes a fixed node whose value is unused out of the chain. What it anchored moves to its predecessor.
  void Unlink(Node* node);
  // Drops the inputs of a node that has no users. Inputs that become unused are queued, not killed.
  void Kill(Node* node);
  // Kills every node that is not live. What is unreachable leaves the merges that it led to.
  void RemoveDeadNodes();

  // The worklist of iterative GVN. While it is on, every new node and every node whose input changes is
  // queued, as is one that loses its last use: a pass just edits the graph, and the next Canonicalize cleans
  // up.
  void set_queues_changes(bool on) { queues_changes_ = on; }
  bool queues_changes() const { return queues_changes_; }
  bool has_queued() const { return worklist_head_ < worklist_.size(); }
  void Queue(Node* node) {
    if (!node->is_queued_) {
      node->is_queued_ = true;
      worklist_.push_back(node);
    }
  }
  // Null when there is none. It never yields a dead node.
  Node* TakeQueued();

  int32_t AddPosition(const host::Position& position);
  std::span<const host::Position> positions() const { return {positions_.data(), positions_.size()}; }

  Slice SliceOf(const host::Field& field);
  // Null unless the slice is a field's.
  const host::Field* FieldOf(Slice slice) const;

  void Assume(const host::Assumption& assumption) { assumptions_.push_back(assumption); }
  std::span<const host::Assumption> assumptions() const { return {assumptions_.data(), assumptions_.size()}; }

  // The bytes of bytecode that were parsed, inlined ones included.
  uint32_t bytecode_bytes() const { return bytecode_bytes_; }
  void AddBytecodeBytes(uint32_t bytes) { bytecode_bytes_ += bytes; }

  // For the stress modes: a number below `bound`, which depends only on StressSeed and the compilation so
  // far.
  uint32_t Random(uint32_t bound) const;

 private:
  static void Link(Edge& edge, Node* input, EdgeKind kind);
  void Detach(Edge& edge);
  void MoveUsers(Node* from, Node* to, Node::UserList list);
  void RemoveInput(Node* node, uint32_t slot);
  void Changed(Node* node) {
    if (queues_changes_) Queue(node);
  }
  void GrowValueTable();

  const Context context_;
  const host::Layout& layout_;
  const host::Capabilities capabilities_;
  const host::Method& method_;
  const std::span<const JavaKind> parameters_;
  Types types_;
  ArenaVector<Node*> nodes_;
  uint32_t live_count_ = 0;
  // Open addressing. An entry goes stale when its node changes or dies, and is then skipped.
  std::span<Node*> values_;
  uint32_t value_count_ = 0;
  ArenaVector<Node*> worklist_;
  uint32_t worklist_head_ = 0;
  bool queues_changes_ = false;
  ArenaVector<host::Position> positions_;
  ArenaVector<const host::Field*> fields_;
  ArenaVector<host::Assumption> assumptions_;
  uint32_t bytecode_bytes_ = 0;
  mutable uint64_t random_state_ = 0;
};

// A value for each node. It grows as the graph does.
template <typename T>
class NodeMap {
 public:
  explicit NodeMap(const Graph& graph, T absent = T())
      : values_(graph.arena(), graph.id_limit(), absent), absent_(absent) {}

  T& operator[](const Node* node) {
    if (node->id() >= values_.size()) [[unlikely]]
      values_.resize(node->id() + 1, absent_);
    return values_[node->id()];
  }
  T Get(const Node* node) const { return node->id() < values_.size() ? values_[node->id()] : absent_; }

 private:
  ArenaVector<T> values_;
  T absent_;
};

}  // namespace fathom::ir
