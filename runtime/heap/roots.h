// The references outside the heap that every collection treats alike: those of threads, monitors and the
// pending list. Handle tables, metadata and compiled code know which of theirs are young, so the two
// collectors visit those themselves.
#pragma once

#include "runtime/heap/object.h"

namespace fathom::vm {

class CompiledMethod;
class MetadataSpace;

class RootVisitor : public ReferenceVisitor {
 public:
  // A frame runs a method of this space, or this code.
  virtual void VisitRunning(MetadataSpace&) {}
  virtual void VisitRunning(CompiledMethod&) {}

 protected:
  ~RootVisitor() = default;
};

void VisitRoots(RootVisitor& visitor);
// Every reference outside the heap: those, and all of the tables, metadata and code, weak ones included.
void VisitAllOutsideReferences(RootVisitor& visitor);

}  // namespace fathom::vm
