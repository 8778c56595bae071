// Which nodes stand for which virtual objects, and what follows from that: where each object is live, which
// frame states mention one, and which floating nodes the walk must look at.
#pragma once

#include "compiler/opt/escape/virtual_heap.h"

namespace fathom::opt::escape {

class Aliases {
 public:
  Aliases(Graph& graph, const ControlFlow& flow, EarlyPoints& points);

  // Whether the node was there before the walk began.
  bool IsOriginal(const Node* node) const { return node->id() < original_limit_; }
  Object* ObjectOf(const Node* node) const { return node != nullptr ? objects_.Get(node) : nullptr; }
  bool MentionsObject(const Node* state) const { return marked_for_.Get(state) != nullptr; }

  // Nothing stands for it yet.
  Object* NewObject(Node* name, const Node* source, const Node* model);
  // From its earliest point on, the node and its casts stand for the object.
  void Add(Node* node, Object* object);

  // A floating user of an object whose earliest point is `point`; loads first. Null when there are no more.
  Node* TakeUserAt(const Node* point);

 private:
  struct Waiting {
    Node* user;
    Waiting* next;
  };

  void NoteUse(const Edge& use, Object* object, const Block* home);
  void MarkLive(Object* object, const Block* used_in, const Block* home);

  Graph& graph_;
  const ControlFlow& flow_;
  EarlyPoints& points_;
  const uint32_t original_limit_;
  NodeMap<Object*> objects_;
  // For a state, the last object whose uses were followed through it.
  NodeMap<const Object*> marked_for_;
  NodeMap<Waiting*> waiting_loads_;
  NodeMap<Waiting*> waiting_others_;
  ArenaVector<const Node*> pending_nodes_;
  ArenaVector<const Block*> pending_blocks_;
};

}  // namespace fathom::opt::escape
