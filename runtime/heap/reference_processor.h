// Soft, weak, final and phantom references, for one collection of either kind.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/heap/object.h"
#include "runtime/heap/shape.h"

namespace fathom::vm {

// What the processor asks of a collector that has traced all that is strongly reachable.
class Tracer {
 public:
  // `slot` is in an object, and is not null. If its referent has moved, this updates it.
  virtual bool Survives(Ref& slot) = 0;
  // Keeps the referent alive, with all that it reaches.
  virtual void Resurrect(Ref& slot) = 0;

 protected:
  ~Tracer() = default;
};

class ReferenceProcessor {
 public:
  static constexpr int64_t kKeepSoftReferences = INT64_MAX;
  static constexpr int64_t kClearSoftReferences = -1;

  // A soft reference counts as strong if it was used within `soft_lifetime` milliseconds of the last
  // collection.
  explicit ReferenceProcessor(int64_t soft_lifetime);

  // Returns the slot of the referent if the collector must not trace it, else null.
  Ref* Discover(Ref reference, Shape::Kind kind);

  // Clears the references whose referents died, or for final ones revives those, and makes them pending.
  void Process(Tracer& tracer);

 private:
  bool is_discovering_;
  const int64_t soft_lifetime_;
  int64_t soft_clock_ = 0;
  std::vector<Ref> weak_;
  std::vector<Ref> final_;
  std::vector<Ref> phantom_;
};

void EnableReferenceProcessing();
void VisitPendingReferences(ReferenceVisitor& visitor);
// After a collection: advances the clock of soft references, and wakes the Reference Handler if it has work.
void PublishReferences();

}  // namespace fathom::vm
