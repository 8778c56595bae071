#include "runtime/heap/roots.h"

#include "runtime/heap/handle_table.h"
#include "runtime/heap/metadata_spaces.h"
#include "runtime/heap/reference_processor.h"
#include "runtime/threads/inflated_monitor.h"
#include "runtime/threads/stack_walk.h"
#include "runtime/threads/threads.h"
#include "runtime/tiering/code_cache.h"

namespace fathom::vm {

void VisitRoots(RootVisitor& visitor) {
  ForEachThread([&](Thread& thread) {
    visitor.Visit(thread.object);
    visitor.Visit(thread.pending_exception);
    visitor.Visit(thread.blocked_on);
    thread.handles.VisitReferences(visitor);
    VisitStackRoots(thread, visitor);
  });
  Monitor::VisitObjects(visitor);
  VisitPendingReferences(visitor);
}

void VisitAllOutsideReferences(RootVisitor& visitor) {
  VisitRoots(visitor);
  for (HandleTable* table : {&HandleTable::Global(), &HandleTable::Weak()}) {
    table->ForEach([&](Ref& slot) { visitor.Visit(slot); });
  }
  MetadataSpaces::VisitAllRoots(visitor);
  CodeCache::Get().VisitAllReferences(visitor);
}

}  // namespace fathom::vm
