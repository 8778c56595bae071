#include "compiler/opt/fences.h"

#include "compiler/host/options.h"
#include "compiler/opt/vocabulary.h"

namespace fathom::opt {
namespace {

constexpr int kLookAlong = 64;

bool IsVolatile(const Node* store) { return store->access().order == ir::MemoryOrder::kVolatile; }

// Of a node that the object's allocation leads to with no merge between.
bool MayPublish(const Node* node, const Node* object) {
  switch (node->op()) {
    case Op::kStore: {
      const Node* value = node->stored()->Uncast();
      return value == object || (value->Is(Op::kCMove) && value->kind() == Kind::kRef);
    }
    case Op::kGuard:
    case Op::kCheck:
    case Op::kIf:
    case Op::kIfTrue:
    case Op::kIfFalse:
    case Op::kAllocate:
    case Op::kAllocateArray: return false;
    default: return true;
  }
}

bool IsIntoUnpublishedObject(const Node* store) {
  const Node* object = store->base()->Uncast();
  if (!object->Is(Op::kAllocate)) return false;
  const Node* node = store->control();
  for (int steps = 0; steps < kLookAlong && node != object && !MayPublish(node, object); ++steps) {
    node = node->control();
  }
  return node == object;
}

bool IsFollowedByFence(const Node* store) {
  const Node* node = store->next();
  for (int steps = 0; steps < kLookAlong && node->Is(Op::kStore); ++steps, node = node->next()) {
    if (IsVolatile(node)) return true;
  }
  return node->Is(Op::kMemBarVolatile) || node->Is(Op::kCompareAndSwap) ||
         node->Is(Op::kCompareAndExchange) || node->Is(Op::kGetAndAdd) || node->Is(Op::kGetAndSet);
}

void DropFences(Graph& graph, bool (*is_needless)(const Node*), const char* why) {
  ForEachNode(graph, Op::kStore, [&](Node* store) {
    if (!IsVolatile(store) || !is_needless(store)) return;
    Note(graph, store, Applied(Topic::kOther), "a volatile store needs no fence: ", why);
    ir::Access access = store->access();
    access.order = ir::MemoryOrder::kAcquireRelease;
    graph.SetAttribute(store, access);
  });
}

}  // namespace

void EliminateFences(Graph& graph) {
  if (!graph.options().eliminate_stores) return;
  // In this order, so that no store relies on a fence that then goes.
  DropFences(graph, IsIntoUnpublishedObject, "no other thread can see the object yet");
  DropFences(graph, IsFollowedByFence, "another follows");
}

}  // namespace fathom::opt
