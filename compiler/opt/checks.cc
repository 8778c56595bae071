#include "compiler/opt/checks.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "compiler/host/options.h"
#include "compiler/ir/conditions.h"
#include "compiler/opt/canonicalize.h"
#include "compiler/opt/edits.h"
#include "compiler/opt/facts.h"

namespace fathom::opt {
namespace {

bool GuardsThat(const Node* node, Relation relation, bool expected) {
  return node->Is(Op::kGuard) && node->check().expected == expected && node->condition()->Is(Op::kCmp) &&
         node->condition()->relation() == relation;
}

class CheckElimination {
 public:
  CheckElimination(Graph& graph, bool widens)
      : graph_(graph),
        widens_(widens),
        flow_(graph),
        facts_(graph),
        canonicalizer_(graph),
        needless_(graph.arena()),
        polled_(graph.arena().NewArray<bool>(flow_.blocks().size())) {}

  void Run() {
    const std::span<Block*> preorder = graph_.arena().NewArray<Block*>(flow_.blocks().size());
    for (Block* block : flow_.blocks()) preorder[block->preorder] = block;
    for (const Block* block : preorder) {
      block_ = block;
      facts_.Enter(block);
      const Block* above = block->dominator;
      polled_[block->index] = block->loop == nullptr || (above->loop == block->loop && polled_[above->index]);
      ForEachFixed(block, [&](Node* node) { Visit(node); });
    }
    for (Node* check : needless_) {
      if (!check->is_dead()) RemoveThrower(graph_, check);
    }
  }

 private:
  void Visit(Node* node) {
    RaiseCasts(node);
    switch (node->op()) {
      case Op::kIf: VisitIf(node); break;
      case Op::kGuard:
      case Op::kCheck: VisitCheck(node); break;
      case Op::kSafePoint:
        if (std::exchange(polled_[block_->index], true)) graph_.Unlink(node);
        break;
      case Op::kAnchor:
        if (flow_.loops().empty()) graph_.Unlink(node);
        break;
      case Op::kInitCheck:
        if (node->input(slot::kClass)->is_constant() && facts_.IsInitialized(node->input(slot::kClass))) {
          Note(graph_, node, Applied(Topic::kCheck), "the class has been initialized above");
          needless_.push_back(node);
        }
        break;
      default: break;
    }
    if (!node->is_dead()) facts_.Learn(node);
    if (graph_.has_queued()) canonicalizer_.Drain();
  }

  void RaiseCasts(const Node* point) {
    for (const Edge& edge : point->anchored()) {
      if (Node* pin = edge.user->Is(Op::kCast) ? facts_.HigherPinFor(edge.user) : nullptr) {
        graph_.SetInput(edge.user, slot::kPin, pin);
      }
    }
  }

  // Yields the value of the node's condition, if it is decided. `passed` gives the point for each value.
  template <typename PointFor>
  std::optional<bool> Decide(const Node* node, PointFor passed) {
    const Condition condition = Builder::Test(node->condition());
    const std::optional<Facts::Verdict> verdict =
        condition.test->is_constant() ? std::nullopt : facts_.Decide(condition.test);
    if (!verdict.has_value()) return std::nullopt;
    const bool value = verdict->value != condition.is_negated;
    if (verdict->same_test != nullptr && passed(value) != nullptr) {
      MoveJustified(graph_, passed(value), verdict->same_test, {condition.test, !verdict->value});
    }
    return value;
  }

  void VisitIf(Node* branch) {
    const std::optional<bool> value = Decide(branch, [&](bool way) { return branch->Projection(way); });
    if (!value.has_value()) return;
    Note(graph_, branch, Applied(Topic::kCheck), "an earlier test decides this branch");
    graph_.SetInput(branch, slot::kIfCondition, Builder(graph_).Int(*value));
  }

  void VisitCheck(Node* check) {
    const bool expected = check->check().expected;
    const std::optional<bool> value =
        Decide(check, [&](bool way) { return way == expected ? check : nullptr; });
    if (value == !expected) return graph_.SetInput(check, slot::kCheckCondition, Builder(graph_).Int(*value));
    const char* how = nullptr;
    if (value.has_value() || check->condition()->IsInteger(expected)) {
      how = "is implied by an earlier test";
    } else if (FuseWithSignTest(check)) {
      how = "and the sign test before it become one unsigned test";
    } else if (widens_ && WidenEarlierGuard(check)) {
      how = "is folded into an earlier one";
    } else {
      return;
    }
    Note(graph_, check, Applied(Topic::kCheck), host::NameOf(check->check().failure), " ", how);
    graph_.Unlink(check);
  }

  // A guard may fail sooner than it must, since the interpreter then goes on from before it.
  bool FuseWithSignTest(const Node* guard) {
    Node* earlier = guard->control();
    if (!GuardsThat(guard, Relation::kLess, true) || !GuardsThat(earlier, Relation::kLess, false) ||
        !earlier->anchored().empty()) {
      return false;
    }
    Node* index = guard->condition()->lhs();
    Node* limit = guard->condition()->rhs();
    const Node* sign = earlier->condition();
    if (sign->lhs() != index || !sign->rhs()->IsInteger(0) || !limit->type()->is_non_negative()) return false;
    Strengthen(earlier, index, limit);
    facts_.Learn(earlier);
    return true;
  }

  // The guard at one end of the bracket moves out to this index. Its own access is safe only if the other end
  // has been checked by then. Constant indices have zero for their other end.
  bool WidenEarlierGuard(const Node* guard) {
    const Node* test = guard->condition();
    if (!GuardsThat(guard, Relation::kBelow, true) || !test->rhs()->type()->is_non_negative()) return false;
    const Facts::Bracket bracket = facts_.BracketOf(test);
    const bool is_above = bracket.high < 0;
    Node* end = is_above ? bracket.highest : bracket.lowest;
    const Node* other_end = is_above ? bracket.lowest : bracket.highest;
    if (end == nullptr || !GuardsThat(end, Relation::kBelow, true) || flow_.BlockOf(end) != block_) {
      return false;
    }
    if (!(is_above && test->lhs()->is_constant()) && !IsShortlyAbove(other_end, end)) return false;

    Builder builder(graph_, nullptr, end->position());
    Node* distance = builder.Constant(test->lhs()->kind(), is_above ? bracket.high : bracket.low);
    Strengthen(end, builder.Sub(end->condition()->lhs(), distance), end->condition()->rhs());
    return true;
  }

  // Both dominate the current point, and `point` is in its block.
  bool IsShortlyAbove(const Node* earlier, const Node* point) const {
    constexpr int kLookBack = 32;
    if (flow_.BlockOf(earlier) != block_) return true;
    for (int steps = 0; steps < kLookBack && point != block_->first; ++steps) {
      point = point->control();
      if (point == earlier) return true;
    }
    return false;
  }

  void Strengthen(Node* guard, Node* index, Node* limit) {
    const Condition condition = Builder(graph_, nullptr, guard->position()).Below(index, limit);
    graph_.SetInput(guard, slot::kCheckCondition, condition.test);
    graph_.SetAttribute(guard, ir::CheckInfo{guard->check().failure, !condition.is_negated});
  }

  Graph& graph_;
  const bool widens_;
  const ControlFlow flow_;
  Facts facts_;
  ValueCanonicalizer canonicalizer_;
  // InitChecks. Removing one may change the control flow, so that waits.
  ArenaVector<Node*> needless_;
  // By block: whether this iteration of its loop has passed a SafePoint, or there is no loop.
  const std::span<bool> polled_;
  const Block* block_ = nullptr;
};

}  // namespace

void EliminateChecks(Graph& graph) {
  if (graph.options().eliminate_checks) CheckElimination(graph, false).Run();
}

void EliminateAndWidenChecks(Graph& graph) {
  const auto is_range_guard = [](const Node* node) {
    return !node->is_dead() && GuardsThat(node, Relation::kBelow, true);
  };
  if (graph.options().eliminate_checks && std::ranges::count_if(graph.nodes(), is_range_guard) > 1) {
    CheckElimination(graph, true).Run();
  }
}

}  // namespace fathom::opt
