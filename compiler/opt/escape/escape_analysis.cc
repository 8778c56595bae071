#include "compiler/opt/escape/escape_analysis.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "compiler/host/options.h"
#include "compiler/opt/escape/merges.h"

namespace fathom::opt::escape {
namespace {

constexpr int kMostWalks = 8;
// Each change copies the heap, so it must stay small.
constexpr size_t kMostObjects = 64;

// Whether the interpreter would, from the node's state, do everything from just before the node on.
bool OffersResumeState(const Node* node) {
  return node->Is(Op::kGuard) || node->Is(Op::kAnchor) || node->Is(Op::kSafePoint) || MakesObject(node);
}

bool HasSideEffect(const Node* node) {
  return !OffersResumeState(node) && !node->Is(Op::kCheck) && !node->Is(Op::kIf) && !node->Is(Op::kJump) &&
         !node->Is(Op::kKeepAlive);
}

class Walk {
 public:
  Walk(Graph& graph, const ControlFlow& flow, EarlyPoints& points, Decisions& decisions)
      : graph_(graph),
        flow_(flow),
        points_(points),
        decisions_(decisions),
        aliases_(graph, flow, points),
        plan_(graph, aliases_, decisions),
        merger_(graph, aliases_, decisions, plan_),
        builder_(graph),
        ends_(graph.arena().NewArray<Path>(flow.blocks().size())),
        heads_(graph.arena().NewArray<Heap>(flow.blocks().size())),
        allocated_(graph.arena()),
        elided_locks_(graph.arena()) {}

  // Yields whether it changed the graph. If not, it has added to the decisions.
  bool Run() {
    decisions_.StartWalk();
    const uint32_t decided = decisions_.count();
    for (const Block* block : flow_.blocks()) VisitBlock(block);
    if (decisions_.count() == decided) KeepAllUnlessItGains();
    if (decisions_.count() != decided) {
      plan_.Drop();
      return false;
    }
    for (const Object* object : allocated_) {
      Note(graph_, object->name, Applied(Topic::kAllocation), "the ", object->klass().name,
           " is kept in registers", object->materializations > 0 ? " until it escapes" : "");
    }
    for (const Node* lock : elided_locks_) {
      Note(graph_, lock, Applied(Topic::kLock), "no other thread can see the object");
    }
    plan_.CarryOut(points_);
    return true;
  }

 private:
  // A plan may only move allocations to places that are reached as often.
  void KeepAllUnlessItGains() {
    constexpr float kLeastShare = 0.1F;
    float saved = -plan_.MaterializationFrequency(flow_);
    float rarest = std::numeric_limits<float>::infinity();
    for (const Object* object : allocated_) {
      saved += flow_.BlockOf(object->name)->frequency;
      rarest = std::min(rarest, flow_.BlockOf(object->name)->frequency);
    }
    if (saved >= kLeastShare * rarest || !elided_locks_.empty()) return;
    for (const Object* object : allocated_) decisions_.Keep(object->source, nullptr, kEscapesTooOften);
  }

  void VisitBlock(const Block* block) {
    Enter(block);
    ForEachFixed(block, [&](Node* node) {
      builder_.set_position(node->position());
      if (node != block->first) VisitFixed(node);
      if (path_.heap.states().empty()) return;
      while (Node* user = aliases_.TakeUserAt(node)) VisitFloating(user, node);
    });
    if (block->loop != nullptr && block == block->loop->latch()) {
      merger_.CloseLoop(block->loop->head(), heads_[block->loop->head()->index], path_);
    }
    ends_[block->index] = path_;
  }

  void Enter(const Block* block) {
    if (block->first->is_loop()) {
      path_ = {};
      path_.heap = heads_[block->index] = merger_.OpenLoop(block, ends_[block->loop->entry()->index]);
      path_.last_effect = block->first;
    } else if (block->first->Is(Op::kRegion)) {
      EnterRegion(block);
    } else if (block->dominator != nullptr) {
      path_ = ends_[block->dominator->index];
    }
  }

  void EnterRegion(const Block* block) {
    const std::span<Path> paths = graph_.arena().NewArray<Path>(block->predecessors.size());
    for (size_t path = 0; path < paths.size(); ++path) paths[path] = ends_[block->predecessors[path]->index];
    // Where no path has had a side effect, the interpreter can start again from before they parted.
    path_ = ends_[block->dominator->index];
    if (std::ranges::any_of(paths, [&](const Path& path) { return path.last_effect != path_.last_effect; })) {
      path_ = {};
      path_.last_effect = block->first;
    }
    const bool has_objects =
        std::ranges::any_of(paths, [](const Path& path) { return !path.heap.states().empty(); });
    path_.heap = has_objects ? merger_.MergeRegion(block, paths) : Heap();
  }

  void VisitFixed(Node* node) {
    if (OffersResumeState(node)) {
      path_.resume_state = node->state();
      path_.resume_heap = path_.heap;
    }
    if (MakesObject(node) && !decisions_.IsKept(node) && path_.heap.states().size() < kMostObjects) {
      return Virtualize(node);
    }
    if (!path_.heap.states().empty()) {
      if (TryOnVirtual(node)) return plan_.Remove(node);
      // The loop passes want the Anchor to stay directly ahead of its loop.
      if (node->Is(Op::kAnchor) && node->next()->is_loop() && node->next()->input(slot::kEntry) == node) {
        merger_.PrepareForLoop(flow_.BlockOf(node->next()), path_, {node});
      }
      if (HasSideEffect(node)) MaterializeNeededBefore(node);
      RewireInputs(node);
    }
    if (!HasSideEffect(node)) return;
    if (std::exchange(path_.resume_state, nullptr) != nullptr) path_.outdated_by = node;
    path_.last_effect = node;
  }

  // What escapes after the node, where there is no state, is allocated while there still is one.
  void MaterializeNeededBefore(Node* node) {
    for (const ObjectState& state : path_.heap.states()) {
      if (decisions_.WasNeededBefore(node, state.object->source)) {
        plan_.Materialize(path_, {node}, state.object->name);
      }
    }
  }

  void RewireInputs(Node* node) {
    for (const Edge& edge : node->inputs()) {
      if (edge.kind() == ir::EdgeKind::kValue && aliases_.ObjectOf(edge.input) != nullptr) {
        plan_.SetInput(node, edge.slot(), plan_.Materialize(path_, {node}, edge.input));
      }
    }
    if (node->Has(ir::kHasState)) {
      plan_.SetInput(node, slot::kState, plan_.Describe(node->state(), path_.heap));
    }
  }

  void Virtualize(Node* allocation) {
    Object* object = aliases_.NewObject(allocation, allocation, allocation);
    const std::span<Node*> fields = graph_.arena().NewArray<Node*>(object->field_count());
    for (uint32_t field = 0; field < fields.size(); ++field) {
      fields[field] = allocation->Is(Op::kBox) ? plan_.Resolve(allocation->input(slot::kBoxed))
                                               : builder_.Zero(ir::KindOf(object->KindOfField(field)));
    }
    Update({object, nullptr, fields});
    aliases_.Add(allocation, object);
    allocated_.push_back(object);
    plan_.Remove(allocation);
  }

  void Update(const ObjectState& state) { path_.heap = path_.heap.With(graph_.arena(), state); }
  const ObjectState* VirtualState(const Node* node) const {
    return path_.heap.FindVirtual(aliases_.ObjectOf(node));
  }

  // Yields whether the node acts on a virtual object, and is not needed.
  bool TryOnVirtual(Node* node) {
    switch (node->op()) {
      case Op::kStore: return TryStore(node);
      case Op::kLoadOrdered: return TryLoad(node, node);
      case Op::kLock: return TryLock(node, node->input(slot::kLocked), 1);
      case Op::kUnlock: return TryLock(node, node->input(slot::kUnlocked), -1);
      default: return false;
    }
  }

  // A box may turn out to be one that others share, so it is neither changed nor locked.
  const ObjectState* MutableState(const Node* node) const {
    const ObjectState* state = VirtualState(node);
    return state != nullptr && !state->object->model->Is(Op::kBox) ? state : nullptr;
  }

  bool TryStore(const Node* store) {
    const ObjectState* state = MutableState(store->base());
    if (state == nullptr) return false;
    if (IsForOtherClass(graph_, *state->object, store)) return true;
    const std::optional<uint32_t> field =
        FieldIndexOf(graph_, *state->object, store, plan_.Resolve(store->index()));
    if (!field.has_value() || store->stored()->kind() == Kind::kMeta) return false;
    const std::span<Node*> fields = graph_.arena().Copy(state->fields);
    fields[*field] = plan_.Resolve(builder_.Narrow(plan_.Resolve(store->stored()), store->access().type));
    Update({state->object, nullptr, fields, state->locks});
    return true;
  }

  bool TryLoad(Node* load, Node* point) {
    const ObjectState* state = VirtualState(load->base());
    if (state == nullptr) return false;
    Node* value = nullptr;
    if (IsForOtherClass(graph_, *state->object, load)) {
      value = builder_.Zero(load->kind());
    } else if (const auto field = FieldIndexOf(graph_, *state->object, load, plan_.Resolve(load->index()))) {
      value = state->fields[*field];
    } else {
      return false;
    }
    if (Object* held = aliases_.ObjectOf(value)) {
      aliases_.Add(load, held);
    } else {
      // The load's users may rely on its type, which the value need not have above this point.
      plan_.Replace(load, plan_.Resolve(builder_.Cast(point, value, load->type())));
    }
    return true;
  }

  bool TryLock(const Node* node, const Node* locked, int change) {
    const ObjectState* state = MutableState(locked);
    if (state == nullptr || !graph_.options().eliminate_locks) return false;
    if (change > 0) elided_locks_.push_back(node);
    Update({state->object, nullptr, state->fields, state->locks + change});
    return true;
  }

  void VisitFloating(Node* node, Node* point) {
    if (node->Is(Op::kLoad) && TryLoad(node, point)) return;
    if (Node* constant = TryFold(node)) return plan_.Replace(node, constant);
    for (const Edge& edge : node->inputs()) {
      const Object* object = edge.kind() == ir::EdgeKind::kValue ? aliases_.ObjectOf(edge.input) : nullptr;
      if (object == nullptr) continue;
      const ObjectState* state = path_.heap.Find(object);
      if (state->is_virtual()) {
        decisions_.Keep(object->source, node, "it is used in a way that needs its address");
      } else {
        plan_.SetInput(node, edge.slot(), state->materialized);
      }
    }
  }

  Node* TryFold(const Node* node) {
    if (node->Is(Op::kLoadKlass)) return builder_.Class(aliases_.ObjectOf(node->value())->klass());
    if (node->Is(Op::kLoadRange)) {
      return builder_.Int(static_cast<int32_t>(aliases_.ObjectOf(node->value())->field_count()));
    }
    if (!node->Is(Op::kCmp)) return nullptr;
    const Node* lhs = plan_.Resolve(node->lhs());
    const Node* rhs = plan_.Resolve(node->rhs());
    if (lhs == rhs) return builder_.Int(1);
    // Nothing else can refer to an object that has not escaped.
    const bool differ = MutableState(lhs) != nullptr || MutableState(rhs) != nullptr ||
                        lhs->type()->is_null() || rhs->type()->is_null();
    return differ ? builder_.Int(0) : nullptr;
  }

  Graph& graph_;
  const ControlFlow& flow_;
  EarlyPoints& points_;
  Decisions& decisions_;
  Aliases aliases_;
  Plan plan_;
  Merger merger_;
  Builder builder_;
  // By block: what is known at its end, and for a loop's head at its start.
  const std::span<Path> ends_;
  const std::span<Heap> heads_;
  ArenaVector<const Object*> allocated_;
  ArenaVector<const Node*> elided_locks_;
  Path path_;
};

bool WalkUntilRight(Graph& graph, const ControlFlow& flow, Decisions& decisions) {
  EarlyPoints points(graph, flow);
  for (int walks = 0; decisions.has_candidates(); ++walks) {
    if (walks == kMostWalks) {
      Note(graph, graph.start(), OverLimit(Topic::kAllocation, walks + 1, kMostWalks),
           "escape analysis needs too many walks");
      break;
    }
    if (Walk(graph, flow, points, decisions).Run()) return true;
  }
  return false;
}

}  // namespace
}  // namespace fathom::opt::escape

namespace fathom::opt {

bool EliminateAllocations(Graph& graph) {
  const auto is_allocation = [](const Node* node) { return escape::MakesObject(node) && !node->is_dead(); };
  if (!graph.options().escape_analysis || std::ranges::none_of(graph.nodes(), is_allocation)) return false;
  const ControlFlow flow(graph);
  escape::Decisions decisions(graph, flow);
  if (decisions.has_candidates() && escape::WalkUntilRight(graph, flow, decisions)) return true;
  decisions.Report();
  return false;
}

}  // namespace fathom::opt
