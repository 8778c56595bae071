#include "runtime/heap/roots.h"

#include "runtime/heap/reference_processor.h"
#include "runtime/threads/inflated_monitor.h"
#include "runtime/threads/stack_walk.h"
#include "runtime/threads/threads.h"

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

}  // namespace fathom::vm
