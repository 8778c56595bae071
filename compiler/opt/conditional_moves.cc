#include "compiler/opt/conditional_moves.h"

#include <algorithm>

#include "compiler/host/options.h"
#include "compiler/ir/evaluator.h"
#include "compiler/opt/canonicalize.h"
#include "compiler/opt/edits.h"

namespace fathom::opt {
namespace {

// Costs are roughly in cycles. At best the rarer side is all that is mispredicted.
constexpr float kMisprediction = 16;
constexpr int kTooCostly = 100;
constexpr int kDeepestArm = 4;

// What computing the value costs on the path that does not need it.
int WastedWork(const Node* value, int depth) {
  if (!value->has_one_use() || !value->Has(ir::kPure) || value->is_constant() || value->Is(Op::kParm)) {
    return 0;
  }
  if (value->Has(ir::kCostly) || value->kind() >= Kind::kVector) return kTooCostly;
  // A load may miss the cache, and its address is most likely at hand.
  if (!ir::IsArithmetic(value->op())) return value->Is(Op::kCast) ? 0 : 3;
  if (depth == kDeepestArm) return 2;
  int cost = value->Is(Op::kMul) || IsFloating(value->kind()) ? 2 : 1;
  for (uint32_t slot = 0; slot < OperandCount(*value); ++slot) {
    cost += WastedWork(value->input(slot), depth + 1);
  }
  return cost;
}

int CostOf(const Diamond& diamond) {
  int cost = 0;
  ForEachPhi(diamond.merge, [&](const Node* phi) {
    const Node* a = phi->phi_value(diamond.true_path);
    const Node* b = phi->phi_value(diamond.false_path);
    if (a == b) return;
    cost += phi->kind() >= Kind::kVector ? kTooCostly : IsFloating(phi->kind()) ? 3 : 2;
    cost += (WastedWork(a, 0) + WastedWork(b, 0) + 1) / 2;
  });
  return cost;
}

// A cast that only goes into a phi is not needed: the phi keeps the type.
const Node* FindPinned(const Diamond& diamond) {
  for (uint32_t path : {diamond.true_path, diamond.false_path}) {
    for (const Edge& edge : diamond.merge->input(path)->anchored()) {
      if (!edge.user->Is(Op::kCast)) return edge.user;
      for (const Edge& use : edge.user->uses()) {
        if (!use.user->Is(Op::kPhi)) return use.user;
      }
    }
  }
  return nullptr;
}

bool TryFlatten(Graph& graph, const Diamond& diamond) {
  const Node* branch = diamond.branch;
  if (const Node* pinned = FindPinned(diamond)) {
    Note(graph, branch, Declined(Topic::kOther, pinned),
         "no conditional move: a value is safe only on its own side");
    return false;
  }
  const int cost = CostOf(diamond);
  const int budget =
      static_cast<int>(kMisprediction * std::min(branch->probability(), 1 - branch->probability()));
  if (cost > budget) {
    Note(graph, branch, OverLimit(Topic::kOther, cost, budget),
         "no conditional move: it would cost more than the mispredictions");
    return false;
  }
  Note(graph, branch, Applied(Topic::kOther), "a branch becomes a conditional move");
  for (uint32_t path : {diamond.true_path, diamond.false_path}) {
    for (const Edge& edge : diamond.merge->input(path)->anchored()) {
      graph.Replace(edge.user, edge.user->input(slot::kCastValue));
    }
  }
  diamond.Flatten(graph);
  return true;
}

// Yields whether the region has lost paths.
bool FlattenDiamonds(Graph& graph, Node* region) {
  const uint32_t paths = region->input_count();
  for (uint32_t path = 0; path < region->input_count();) {
    const std::optional<Diamond> diamond = Diamond::At(region, path);
    // One diamond's end may complete another's side.
    constexpr uint32_t kMostPathsToRescan = 8;
    const bool is_flat = diamond.has_value() && TryFlatten(graph, *diamond);
    path = is_flat && region->input_count() <= kMostPathsToRescan ? 0 : path + 1;
  }
  return region->input_count() != paths;
}

}  // namespace

void MakeConditionalMoves(Graph& graph) {
  if (!graph.options().conditional_moves) return;
  // The second round takes the diamonds around those of the first.
  for (int round = 0; round < 2; ++round) {
    bool has_changed = false;
    ForEachNode(graph, Op::kRegion, [&](Node* region) { has_changed |= FlattenDiamonds(graph, region); });
    if (!has_changed) return;
    CanonicalizeLocally(graph);
  }
}

}  // namespace fathom::opt
