#include "compiler/opt/escape/aliases.h"

#include <utility>

namespace fathom::opt::escape {

Aliases::Aliases(Graph& graph, const ControlFlow& flow, EarlyPoints& points)
    : graph_(graph),
      flow_(flow),
      points_(points),
      original_limit_(graph.id_limit()),
      objects_(graph),
      marked_for_(graph),
      waiting_loads_(graph),
      waiting_others_(graph),
      pending_nodes_(graph.arena()),
      pending_blocks_(graph.arena()) {}

Object* Aliases::NewObject(Node* name, const Node* source, const Node* model) {
  Arena& arena = graph_.arena();
  const auto* identity = arena.New<ir::VirtualInfo>(ir::VirtualInfo{model->type()->klass});
  return arena.New<Object>(Object{name, source, model, identity, BitSet(arena, flow_.blocks().size())});
}

void Aliases::Add(Node* node, Object* object) {
  objects_[node] = object;
  if (!IsOriginal(node)) return;
  const Block* home = flow_.BlockOf(points_.Of(node));
  pending_nodes_.push_back(node);
  while (!pending_nodes_.empty()) {
    for (const Edge& use : pending_nodes_.pop_back()->uses()) {
      if (IsOriginal(use.user)) NoteUse(use, object, home);
    }
  }
}

void Aliases::NoteUse(const Edge& use, Object* object, const Block* home) {
  Node* user = use.user;
  if (user->Is(Op::kCast)) {
    objects_[user] = object;
    pending_nodes_.push_back(user);
  } else if (user->Has(ir::kState)) {
    if (std::exchange(marked_for_[user], object) != object) pending_nodes_.push_back(user);
  } else if (const Node* point = PointOfUse(use)) {
    MarkLive(object, flow_.BlockOf(point), home);
  } else {
    point = points_.Of(user);
    Waiting*& first = user->Is(Op::kLoad) ? waiting_loads_[point] : waiting_others_[point];
    first = graph_.arena().New<Waiting>(Waiting{user, first});
    MarkLive(object, flow_.BlockOf(point), home);
  }
}

// Aliases are added in the order of the blocks, so what an earlier one has marked reaches at least as far up.
void Aliases::MarkLive(Object* object, const Block* used_in, const Block* home) {
  pending_blocks_.push_back(used_in);
  while (!pending_blocks_.empty()) {
    const Block* block = pending_blocks_.pop_back();
    if (block == home || object->live_in.Contains(block->index)) continue;
    object->live_in.Add(block->index);
    for (const Block* predecessor : block->predecessors) pending_blocks_.push_back(predecessor);
  }
}

Node* Aliases::TakeUserAt(const Node* point) {
  Waiting*& first = waiting_loads_[point] != nullptr ? waiting_loads_[point] : waiting_others_[point];
  return first != nullptr ? std::exchange(first, first->next)->user : nullptr;
}

}  // namespace fathom::opt::escape
