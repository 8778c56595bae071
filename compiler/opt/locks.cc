#include "compiler/opt/locks.h"

#include "compiler/host/options.h"
#include "compiler/opt/vocabulary.h"

namespace fathom::opt {

// Only stores may lie between the two: a node with a state would describe a frame that does not hold the
// lock.
void CoarsenLocks(Graph& graph) {
  if (!graph.options().eliminate_locks) return;
  ForEachNode(graph, Op::kUnlock, [&](Node* unlock) {
    Node* lock = unlock->next();
    while (lock->Is(Op::kStore) && lock->access().order == ir::MemoryOrder::kPlain) lock = lock->next();
    if (!lock->Is(Op::kLock) ||
        lock->input(slot::kLocked)->Uncast() != unlock->input(slot::kUnlocked)->Uncast())
      return;
    Note(graph, lock, Applied(Topic::kLock), "the lock is kept from the block before");
    graph.Unlink(lock);
    graph.Unlink(unlock);
  });
}

}  // namespace fathom::opt
