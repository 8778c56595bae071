#include "compiler/ir/graph.h"

#include <algorithm>
#include <bit>

#include "compiler/host/options.h"
#include "compiler/support/bit_set.h"
#include "compiler/support/check.h"

namespace fathom::ir {
namespace {

constexpr size_t kInitialNodes = 256;

// Regions and phis grow, so their edges have room up to the next power of two.
uint32_t EdgeCapacity(Op op, uint32_t count) {
  return op == Op::kRegion || op == Op::kPhi ? std::bit_ceil(std::max(count, 2U)) : count;
}

uint64_t Mix(uint64_t hash, uint64_t value) { return (std::rotl(hash, 23) ^ value) * 0x9E3779B97F4A7C15; }

uint32_t HashOf(const Node* node) {
  uint64_t hash = Mix(static_cast<uint64_t>(node->op()) << 8 | static_cast<uint64_t>(node->kind()),
                      node->attribute().bits());
  if (node->is_constant()) hash = Mix(hash, reinterpret_cast<uintptr_t>(node->type()));
  for (const Edge& edge : node->inputs()) hash = Mix(hash, reinterpret_cast<uintptr_t>(edge.input));
  return static_cast<uint32_t>(hash >> 32);
}

bool AreEqual(const Node* a, const Node* b) {
  if (a->op() != b->op() || a->kind() != b->kind() || a->attribute() != b->attribute() ||
      a->input_count() != b->input_count()) {
    return false;
  }
  // The type of these is not implied by their inputs.
  if ((a->is_constant() || a->kind() >= Kind::kVector) && a->type() != b->type()) return false;
  for (uint32_t slot = 0; slot < a->input_count(); ++slot) {
    if (a->input(slot) != b->input(slot)) return false;
  }
  return true;
}

}  // namespace

Graph::Graph(const Context& context, const host::Method& method, std::span<const JavaKind> parameters)
    : context_(context),
      layout_(context.host.layout()),
      capabilities_(context.host.capabilities()),
      method_(method),
      parameters_(parameters),
      types_(context.arena),
      nodes_(context.arena),
      values_(context.arena.NewArray<Node*>(kInitialNodes)),
      worklist_(context.arena),
      positions_(context.arena),
      fields_(context.arena),
      assumptions_(context.arena) {
  nodes_.reserve(kInitialNodes);
  Add(Op::kStart, types_.All(Kind::kVoid), {}, {}, AddPosition({.method = &method}));
}

Node Graph::Candidate(Op op, const Type* type, std::span<Edge> edges, Attribute attribute, int32_t position) {
  Node node;
  node.op_ = op;
  node.kind_ = type->kind;
  node.is_dead_ = false;
  node.is_queued_ = false;
  node.id_ = UINT32_MAX;
  node.input_count_ = static_cast<uint32_t>(edges.size());
  node.position_ = position;
  node.type_ = type;
  node.attribute_ = attribute;
  node.inputs_ = edges.data();
  std::fill_n(node.users_, 3, nullptr);
  return node;
}

Node* Graph::Add(Op op, const Type* type, Inputs inputs, Attribute attribute, int32_t position) {
  const auto count = static_cast<uint32_t>(inputs.size());
  void* memory = arena().Allocate(sizeof(Node) + EdgeCapacity(op, count) * sizeof(Edge));
  Edge* edges = reinterpret_cast<Edge*>(static_cast<Node*>(memory) + 1);
  Node* node = new (memory) Node(Candidate(op, type, {edges, count}, attribute, position));
  node->id_ = id_limit();
  const OpInfo& info = InfoOf(op);
  for (uint32_t slot = 0; slot < count; ++slot) {
    edges[slot].user = node;
    Link(edges[slot], inputs[slot], info.edge(slot));
  }
  nodes_.push_back(node);
  ++live_count_;
  Changed(node);
  return node;
}

Node* Graph::Clone(const Node* node) {
  const std::span<Node*> inputs = arena().NewArray<Node*>(node->input_count());
  for (uint32_t slot = 0; slot < inputs.size(); ++slot) inputs[slot] = node->input(slot);
  return Add(node->op(), node->type(), inputs, node->attribute(), node->position());
}

Node* Graph::Constant(const Type* type) {
  const Node wanted = Candidate(Op::kCon, type, {}, {}, 0);
  if (Node* known = FindEqual(&wanted)) return known;
  Node* constant = Add(Op::kCon, type, {}, {}, 0);
  Number(constant);
  return constant;
}

Node* Graph::FindEqual(const Node* node) const {
  const size_t mask = values_.size() - 1;
  for (size_t i = HashOf(node) & mask; values_[i] != nullptr; i = (i + 1) & mask) {
    Node* other = values_[i];
    if (other != node && !other->is_dead() && AreEqual(node, other)) return other;
  }
  return nullptr;
}

void Graph::Number(Node* node) {
  const size_t mask = values_.size() - 1;
  size_t i = HashOf(node) & mask;
  for (; values_[i] != nullptr; i = (i + 1) & mask) {
    if (values_[i] == node) return;
  }
  values_[i] = node;
  if (++value_count_ * 2 > values_.size()) GrowValueTable();
}

void Graph::GrowValueTable() {
  const std::span<Node*> old = std::exchange(values_, arena().NewArray<Node*>(values_.size() * 4));
  value_count_ = 0;
  for (Node* node : old) {
    if (node != nullptr && !node->is_dead()) Number(node);
  }
}

void Graph::Link(Edge& edge, Node* input, EdgeKind kind) {
  edge.input = input;
  if (input == nullptr) return;
  constexpr Node::UserList kLists[] = {Node::kUses, Node::kUses, Node::kSuccessors, Node::kAnchored,
                                       Node::kAnchored};
  Edge*& first = input->users_[kLists[static_cast<int>(kind)]];
  edge.next = first;
  edge.previous = &first;
  if (first != nullptr) first->previous = &edge.next;
  first = &edge;
}

void Graph::Detach(Edge& edge) {
  Node* input = std::exchange(edge.input, nullptr);
  if (input == nullptr) return;
  *edge.previous = edge.next;
  if (edge.next != nullptr) edge.next->previous = edge.previous;
  if (queues_changes_ && !input->has_uses()) Queue(input);
}

void Graph::SetInput(Node* node, uint32_t slot, Node* input) {
  Edge& edge = node->inputs_[slot];
  if (edge.input == input) return;
  Detach(edge);
  Link(edge, input, node->info().edge(slot));
  Changed(node);
}

void Graph::AppendInput(Node* node, Node* input) {
  FATHOM_CHECK(node->Is(Op::kRegion) || node->Is(Op::kPhi));
  const uint32_t count = node->input_count_;
  if (count == EdgeCapacity(node->op(), count)) {
    auto* grown = static_cast<Edge*>(arena().Allocate(size_t{2} * count * sizeof(Edge)));
    for (uint32_t slot = 0; slot < count; ++slot) {
      Edge& edge = grown[slot] = node->inputs_[slot];
      if (edge.input == nullptr) continue;
      *edge.previous = &edge;
      if (edge.next != nullptr) edge.next->previous = &edge.next;
    }
    node->inputs_ = grown;
  }
  ++node->input_count_;
  node->inputs_[count].user = node;
  Link(node->inputs_[count], input, node->info().edge(count));
  Changed(node);
}

void Graph::RemoveInput(Node* node, uint32_t slot) {
  const uint32_t last = node->input_count_ - 1;
  SetInput(node, slot, node->input(last));
  Detach(node->inputs_[last]);
  node->input_count_ = last;
  Changed(node);
}

void Graph::RemovePath(Node* merge, uint32_t path) {
  for (Edge& edge : merge->anchored()) {
    if (edge.user->Is(Op::kPhi)) RemoveInput(edge.user, slot::kFirstPhiValue + path);
  }
  RemoveInput(merge, path);
  if (merge->is_loop()) {
    SetOp(merge, Op::kRegion);
    SetAttribute(merge, {});
  }
}

void Graph::MoveUsers(Node* from, Node* to, Node::UserList list) {
  if (from == to) return;
  while (Edge* edge = from->users_[list]) SetInput(edge->user, edge->slot(), to);
}

void Graph::MoveUses(Node* from, Node* to) { MoveUsers(from, to, Node::kUses); }
void Graph::MoveSuccessors(Node* from, Node* to) { MoveUsers(from, to, Node::kSuccessors); }
void Graph::MoveAnchored(Node* from, Node* to) { MoveUsers(from, to, Node::kAnchored); }

void Graph::Replace(Node* node, Node* replacement) {
  MoveUses(node, replacement);
  Kill(node);
}

void Graph::InsertAfter(Node* point, Node* node) {
  MoveSuccessors(point, node);
  SetInput(node, slot::kControl, point);
}

void Graph::Unlink(Node* node) {
  MoveSuccessors(node, node->control());
  MoveAnchored(node, node->control());
  Kill(node);
}

void Graph::Kill(Node* node) {
  if (node->is_dead_) return;
  node->is_dead_ = true;
  --live_count_;
  for (uint32_t slot = 0; slot < node->input_count_; ++slot) Detach(node->inputs_[slot]);
}

void Graph::RemoveDeadNodes() {
  BitSet live(arena(), id_limit());
  ArenaVector<Node*> found(arena());
  found.reserve(live_count_);
  const auto reach = [&](Node* node) {
    if (node == nullptr || live.Contains(node->id())) return;
    live.Add(node->id());
    found.push_back(node);
  };

  reach(start());
  for (size_t i = 0; i < found.size(); ++i) {
    for (Edge& edge : found[i]->successors()) reach(edge.user);
  }
  for (Node* node : found) {
    if (!node->Has(kMerge)) continue;
    for (uint32_t path = node->input_count(); path-- > 0;) {
      if (node->input(path) == nullptr || !live.Contains(node->input(path)->id())) RemovePath(node, path);
    }
  }
  for (size_t i = 0; i < found.size(); ++i) {
    for (const Edge& edge : found[i]->inputs()) reach(edge.input);
  }
  if (found.size() == live_count_) return;
  for (Node* node : nodes_) {
    if (!live.Contains(node->id())) Kill(node);
  }
}

Node* Graph::TakeQueued() {
  while (worklist_head_ < worklist_.size()) {
    if (options().stress_worklist) [[unlikely]] {
      const auto waiting = static_cast<uint32_t>(worklist_.size()) - worklist_head_;
      std::swap(worklist_[worklist_head_], worklist_[worklist_head_ + Random(waiting)]);
    }
    Node* node = worklist_[worklist_head_++];
    node->is_queued_ = false;
    if (!node->is_dead()) return node;
  }
  worklist_.clear();
  worklist_head_ = 0;
  return nullptr;
}

// The graph's size is stirred in, so that methods differ under one seed.
uint32_t Graph::Random(uint32_t bound) const {
  constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;
  random_state_ = (random_state_ + options().stress_seed) * kMultiplier + id_limit();
  const uint64_t mixed = (random_state_ ^ random_state_ >> 32) * kMultiplier;
  return static_cast<uint32_t>((mixed >> 32) * bound >> 32);
}

int32_t Graph::AddPosition(const host::Position& position) {
  positions_.push_back(position);
  return static_cast<int32_t>(positions_.size() - 1);
}

Slice Graph::SliceOf(const host::Field& field) {
  const size_t index = std::find(fields_.begin(), fields_.end(), &field) - fields_.begin();
  const size_t number = static_cast<size_t>(Slice::kFirstField) + index;
  FATHOM_CHECK(number <= UINT16_MAX);
  if (index == fields_.size()) fields_.push_back(&field);
  return static_cast<Slice>(number);
}

const host::Field* Graph::FieldOf(Slice slice) const {
  if (!IsFieldSlice(slice)) return nullptr;
  return fields_[static_cast<size_t>(slice) - static_cast<size_t>(Slice::kFirstField)];
}

}  // namespace fathom::ir
