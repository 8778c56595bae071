#include "compiler/opt/fold_control.h"

#include "compiler/ir/evaluator.h"
#include "compiler/ir/inference.h"
#include "compiler/opt/edits.h"
#include "compiler/opt/phis.h"

namespace fathom::opt {
namespace {

// A program may allocate a huge array only to see it fail.
constexpr int64_t kLongestDroppedArray = 1 << 16;

void FoldIf(Graph& graph, Node* branch) {
  const Condition condition = Builder::Test(branch->condition());
  if (branch->condition()->is_constant()) {
    KeepOnly(graph, branch->Projection(branch->condition()->bits() != 0));
  } else if (condition.is_negated) {
    graph.SetInput(branch, slot::kIfCondition, condition.test);
    graph.SetAttribute(branch, 1 - branch->probability());
    for (const Edge& edge : branch->successors()) {
      graph.SetOp(edge.user, edge.user->Is(Op::kIfTrue) ? Op::kIfFalse : Op::kIfTrue);
    }
  }
}

void FoldJump(Graph& graph, Node* jump) {
  const Node* index = jump->input(1);
  const std::span<const uint32_t> cases = jump->attribute().As<const ir::JumpTable*>()->cases;
  // An index outside the table is on a path that is about to be removed.
  if (index->is_constant() && static_cast<uint64_t>(index->bits()) < cases.size()) {
    KeepOnly(graph, ProjectionFor(jump, cases[index->bits()]));
  }
}

// The path ends at a Guard or Check that always fails.
void EndAt(Graph& graph, Node* check) {
  Builder builder(graph, check->control(), check->position());
  if (check->Is(Op::kGuard)) {
    builder.Append(Op::kDeoptimize, {check->state()}, ir::CheckInfo{check->check().failure});
  } else {
    if (check->next()->Is(Op::kHalt)) return;
    builder.set_control(graph.Clone(check));
    builder.Append(Op::kHalt);
  }
  KillFrom(graph, check);
}

void FoldCheck(Graph& graph, Node* check) {
  const ir::CheckInfo info = check->check();
  const Condition condition = Builder::Test(check->condition());
  if (condition.is_negated) {
    graph.SetInput(check, slot::kCheckCondition, condition.test);
    graph.SetAttribute(check, ir::CheckInfo{info.failure, !info.expected});
  } else if (condition.test->IsInteger(info.expected)) {
    graph.Unlink(check);
  } else if (condition.test->is_constant()) {
    EndAt(graph, check);
  }
}

// Flattening is free if each phi ignores the condition, or is the condition.
bool NeedsNoChoice(const Diamond& diamond) {
  bool is_free = true;
  ForEachPhi(diamond.merge, [&](const Node* phi) {
    const Node* a = phi->phi_value(diamond.true_path);
    const Node* b = phi->phi_value(diamond.false_path);
    is_free &= a == b || (a->IsInteger(1) && b->IsInteger(0)) || (a->IsInteger(0) && b->IsInteger(1));
  });
  return is_free;
}

void FoldRegion(Graph& graph, Node* region) {
  // Removing a path moves the last one, which has been looked at.
  for (uint32_t path = region->input_count(); path-- > 0;) {
    const std::optional<Diamond> diamond =
        path < region->input_count() ? Diamond::At(region, path) : std::nullopt;
    if (diamond.has_value() && NeedsNoChoice(*diamond)) diamond->Flatten(graph);
  }
  if (region->input_count() > 1) return;
  Builder builder(graph, nullptr, region->position());
  ForEachPhi(region, [&](Node* phi) { ReplaceValue(graph, phi, OnlyValueOf(builder, phi)); });
  graph.Unlink(region);
}

// A narrow store ignores the high bits anyway.
void FoldStore(Graph& graph, Node* store) {
  const JavaKind type = store->access().type;
  if (type == JavaKind::kBoolean || type >= JavaKind::kInt) return;
  const Node* value = store->stored();
  const bool is_needless =
      (value->Is(Op::kNarrow) &&
       PrimitiveSizeLog2(value->attribute().As<JavaKind>()) >= PrimitiveSizeLog2(type)) ||
      (value->Is(Op::kAnd) && value->rhs()->is_constant() && ir::NarrowTo(type, ~value->rhs()->bits()) == 0);
  if (is_needless) graph.SetInput(store, slot::kStored, value->value());
}

void FoldNewArray(Graph& graph, Node* array) {
  const Type* type = ir::InferType(graph, *array);
  if (!array->has_uses() && type->max <= kLongestDroppedArray) {
    graph.Unlink(array);
  } else if (type != array->type()) {
    graph.SetType(array, type);
    QueueUsers(graph, array);
  }
}

void FoldInitCheck(Graph& graph, Node* check) {
  const Type* klass = check->input(slot::kClass)->type();
  if (klass->is_exact && graph.host().IsInitialized(*klass->klass)) RemoveThrower(graph, check);
}

}  // namespace

void FoldControl(Graph& graph, Node* node) {
  switch (node->op()) {
    case Op::kIf: return FoldIf(graph, node);
    case Op::kJump: return FoldJump(graph, node);
    case Op::kGuard:
    case Op::kCheck: return FoldCheck(graph, node);
    case Op::kRegion: return FoldRegion(graph, node);
    case Op::kStore: return FoldStore(graph, node);
    case Op::kAllocateArray: return FoldNewArray(graph, node);
    case Op::kInitCheck: return FoldInitCheck(graph, node);
    case Op::kAllocate:
    case Op::kBox:
      if (!node->has_uses()) graph.Unlink(node);
      return;
    default: return;
  }
}

}  // namespace fathom::opt
