// The collector's view of all the metadata spaces. The world is stopped for everything but
// the first two functions.
#pragma once

#include "absl/functional/function_ref.h"
#include "runtime/heap/metadata_space.h"

namespace fathom::vm {

bool ReserveLowMemory();
size_t LowMemorySize();

class MetadataSpaces {
 public:
  // The roots that may refer to young objects.
  static void VisitYoungRoots(ReferenceVisitor& visitor);
  static void VisitAllRoots(ReferenceVisitor& visitor);

  static bool IsMarked(const MetadataSpace& space) { return space.is_marked_; }
  // Marks the space and what it depends on, and visits the roots of those that were not marked.
  static void Mark(MetadataSpace& space, ReferenceVisitor& visitor);
  // Likewise for each space that is permanent or has a live anchor. False if there was no new one.
  static bool MarkAnchored(absl::FunctionRef<bool(Ref)> is_alive, ReferenceVisitor& visitor);

  // Flags the spaces that are not marked as dying, and clears the marks. False if none dies.
  static bool Condemn();
  static void UnloadDying();
};

}  // namespace fathom::vm
