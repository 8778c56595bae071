#include "compiler/opt/constant_propagation.h"

#include "compiler/host/options.h"
#include "compiler/ir/inference.h"
#include "compiler/opt/edits.h"
#include "compiler/support/bit_set.h"

namespace fathom::opt {
namespace {

// How often a loop's phi may grow exactly, before it grows by leaps.
constexpr uint8_t kExactSteps = 2;

// Each end that moved leaps to zero or to its limit. Of the bits that changed, none above the lowest stays
// known, or a counter would lose them one by one.
const Type* Widen(Types& types, const Type* from, const Type* to) {
  if (!IsInteger(to->kind)) return to;
  Type wide = *to;
  if (to->min < from->min) wide.min = to->min >= 0 ? 0 : MinOf(to->kind);
  if (to->max > from->max) wide.max = to->max < 0 ? -1 : MaxOf(to->kind);
  const uint64_t lost = (from->zeros ^ to->zeros) | (from->ones ^ to->ones);
  const uint64_t kept = lost != 0 ? (lost & -lost) - 1 : uint64_t{UINT8_MAX};
  wide.zeros &= kept;
  wide.ones &= kept;
  return types.Intern(wide);
}

class Propagation {
 public:
  explicit Propagation(Graph& graph)
      : graph_(graph),
        types_(graph.types()),
        doubted_(graph.arena()),
        proved_(graph),
        steps_(graph),
        reached_(graph.arena(), graph.id_limit()),
        queued_(graph.arena(), graph.id_limit()),
        worklist_(graph.arena()) {}

  void Run() {
    DoubtWhatLoopsFeed();
    if (doubted_.empty()) return;
    Reach(graph_.start());
    for (size_t i = 0; i < worklist_.size(); ++i) {
      Node* node = worklist_[i];
      queued_.Remove(node->id());
      if (node->Has(ir::kFixed)) {
        VisitFixed(node);
      } else {
        VisitValue(node);
      }
    }
    for (Node* node : doubted_) Commit(node);
  }

 private:
  // All other values have their best types already.
  void DoubtWhatLoopsFeed() {
    const auto doubt = [&](Node* node) {
      if (node->Has(ir::kFixed) || node->Has(ir::kState) || node->kind() >= Kind::kVector ||
          proved_[node] != nullptr) {
        return;
      }
      proved_[node] = node->type();
      graph_.SetType(node, types_.Empty(node->kind()));
      doubted_.push_back(node);
    };
    for (const Node* node : graph_.nodes()) {
      if (node->is_loop() && !node->is_dead()) ForEachPhi(node, doubt);
    }
    for (size_t i = 0; i < doubted_.size(); ++i) {
      for (const Edge& use : doubted_[i]->uses()) doubt(use.user);
    }
  }

  void Queue(Node* node) {
    if (queued_.Contains(node->id())) return;
    queued_.Add(node->id());
    worklist_.push_back(node);
  }

  void Reach(Node* node) {
    if (node->Has(ir::kMerge)) ForEachPhi(node, [&](Node* phi) { Queue(phi); });
    if (reached_.Contains(node->id())) return;
    reached_.Add(node->id());
    Queue(node);
  }

  static bool MayGoOn(const Node* node, const Node* next) {
    if (!node->Is(Op::kIf) && !node->Is(Op::kGuard) && !node->Is(Op::kCheck)) return true;
    const Type* condition = node->condition()->type();
    return !condition->is_empty &&
           condition->MayBe(node->Is(Op::kIf) ? next->Is(Op::kIfTrue) : node->check().expected);
  }

  void VisitFixed(const Node* node) {
    if (!reached_.Contains(node->id())) return;
    for (const Edge& edge : node->successors()) {
      if (MayGoOn(node, edge.user)) Reach(edge.user);
    }
  }

  const Type* MeetOfReachedValues(const Node* phi) const {
    const Node* merge = phi->merge();
    const Type* met = phi->type();
    for (uint32_t path = 0; path < merge->input_count(); ++path) {
      const Node* from = merge->input(path);
      if (reached_.Contains(from->id()) && MayGoOn(from, merge)) {
        met = types_.Meet(met, phi->phi_value(path)->type());
      }
    }
    return met;
  }

  void VisitValue(Node* node) {
    const Type* bound = proved_.Get(node);
    const Type* old = node->type();
    if (bound == nullptr) return;
    const Type* type;
    if (node->Is(Op::kPhi)) {
      type = MeetOfReachedValues(node);
      if (type != old && node->merge()->is_loop() && ++steps_[node] > kExactSteps) {
        type = steps_[node] > 4 * kExactSteps ? types_.All(node->kind()) : Widen(types_, old, type);
      }
    } else {
      graph_.SetType(node, bound);
      type = types_.Meet(old, ir::InferType(graph_, *node));
    }
    graph_.SetType(node, type);
    if (type == old) return;
    for (const Edge& use : node->uses()) {
      if (!use.user->Has(ir::kState)) Queue(use.user);
    }
  }

  // Only a phi keeps what was learned. From the phis Canonicalize infers the rest, and folds the branches.
  void Commit(Node* node) {
    const Type* bound = proved_.Get(node);
    const Type* type = node->Is(Op::kPhi) ? types_.Join(node->type(), bound) : bound;
    const bool is_better = type != bound && !type->is_empty && Types::IsSubtype(type, bound);
    graph_.SetType(node, is_better ? type : bound);
    if (!is_better) return;
    if (type->is_constant()) {
      Note(graph_, node, Applied(Topic::kOther), "a value that passes through a loop is constant");
    }
    graph_.Queue(node);
    QueueUsers(graph_, node);
  }

  Graph& graph_;
  Types& types_;
  ArenaVector<Node*> doubted_;
  // The type that a doubted node had before.
  NodeMap<const Type*> proved_;
  NodeMap<uint8_t> steps_;
  BitSet reached_;
  BitSet queued_;
  ArenaVector<Node*> worklist_;
};

}  // namespace

void PropagateConstants(Graph& graph) {
  if (graph.options().propagate_constants) Propagation(graph).Run();
}

}  // namespace fathom::opt
