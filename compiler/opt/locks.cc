#include "compiler/opt/locks.h"

#include "compiler/host/options.h"
#include "compiler/opt/vocabulary.h"

namespace fathom::opt {

namespace {

// How often the frames of a state hold the object's monitor.
int CountHolds(const Node* state, const Node* object) {
  int holds = 0;
  for (; state != nullptr; state = state->input(slot::kCallerState)) {
    const ir::FrameInfo& frame = state->frame();
    const uint32_t first = slot::kFirstStateSlot + frame.locals + frame.stack;
    for (uint32_t i = first; i < first + frame.locks; ++i) holds += state->input(i)->Uncast() == object;
  }
  return holds;
}

// A node with a state would describe a frame whose locks are not those that the thread holds. So only plain
// stores may lie between two nodes that cancel.
Node* NextBeyondStores(Node* node) {
  do {
    node = node->next();
  } while (node->Is(Op::kStore) && node->access().order == ir::MemoryOrder::kPlain);
  return node;
}

bool IsSameMonitor(const Node* lock, const Node* unlock) {
  return lock->Is(Op::kLock) && unlock->Is(Op::kUnlock) &&
         lock->input(slot::kLocked)->Uncast() == unlock->input(slot::kUnlocked)->Uncast();
}

void Cancel(Graph& graph, Node* lock, Node* unlock, absl::string_view reason) {
  Note(graph, lock, Applied(Topic::kLock), reason);
  graph.Unlink(lock);
  graph.Unlink(unlock);
}

}  // namespace

void CoarsenLocks(Graph& graph) {
  if (!graph.options().eliminate_locks) return;
  ForEachNode(graph, Op::kLock, [&](Node* lock) {
    Node* unlock = NextBeyondStores(lock);
    if (IsSameMonitor(lock, unlock) && CountHolds(lock->state(), lock->input(slot::kLocked)->Uncast()) > 1) {
      Cancel(graph, lock, unlock, "the thread already holds the lock");
    }
  });
  ForEachNode(graph, Op::kUnlock, [&](Node* unlock) {
    Node* lock = NextBeyondStores(unlock);
    if (IsSameMonitor(lock, unlock)) Cancel(graph, lock, unlock, "the lock is kept from the block before");
  });
}

}  // namespace fathom::opt
