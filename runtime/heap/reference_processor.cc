#include "runtime/heap/reference_processor.h"

#include <atomic>

#include "runtime/classes/class.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/safepoint.h"

namespace fathom::vm {
namespace {

bool is_enabled = false;
// Linked through Reference.discovered.
Ref pending_head;
std::atomic<uint32_t> publications = 0;

Ref& ReferentOf(Ref reference) { return *reference.At<Ref>(known_fields.reference_referent); }
int64_t& SoftClock() {
  return *known_classes.soft_reference->mirror.At<int64_t>(known_fields.soft_reference_clock);
}

void MakePending(Ref reference) {
  reference.SetRef(known_fields.reference_discovered, pending_head);
  pending_head = reference;
}

void ClearDead(const std::vector<Ref>& references, Tracer& tracer) {
  for (const Ref reference : references) {
    if (tracer.Survives(ReferentOf(reference))) continue;
    ReferentOf(reference) = nullptr;
    MakePending(reference);
  }
}

}  // namespace

ReferenceProcessor::ReferenceProcessor(int64_t soft_lifetime)
    : is_discovering_(is_enabled), soft_lifetime_(soft_lifetime) {
  if (is_enabled) soft_clock_ = SoftClock();
}

Ref* ReferenceProcessor::Discover(Ref reference, Shape::Kind kind) {
  if (!is_discovering_ || ReferentOf(reference).is_null()) return nullptr;
  switch (kind) {
    case Shape::Kind::kSoftReference:
      if (soft_lifetime_ != kClearSoftReferences &&
          soft_clock_ - reference.Get<int64_t>(known_fields.soft_reference_timestamp) <= soft_lifetime_) {
        return nullptr;
      }
      [[fallthrough]];
    case Shape::Kind::kWeakReference: weak_.push_back(reference); break;
    case Shape::Kind::kFinalReference:
      // One that was found before keeps its referent, for the finalizer.
      if (reference.GetRef(known_fields.reference_next)) return nullptr;
      final_.push_back(reference);
      break;
    default: phantom_.push_back(reference);
  }
  return &ReferentOf(reference);
}

void ReferenceProcessor::Process(Tracer& tracer) {
  is_discovering_ = false;
  ClearDead(weak_, tracer);
  // All are judged before any is revived, so that objects which refer to each other are finalized together.
  std::erase_if(final_, [&](Ref reference) { return tracer.Survives(ReferentOf(reference)); });
  for (const Ref reference : final_) {
    tracer.Resurrect(ReferentOf(reference));
    reference.SetRef(known_fields.reference_next, reference);
    MakePending(reference);
  }
  ClearDead(phantom_, tracer);
}

void EnableReferenceProcessing() {
  SoftClock() = MonotonicNanoseconds() / kNanosecondsPerMillisecond;
  is_enabled = true;
}

void VisitPendingReferences(ReferenceVisitor& visitor) { visitor.Visit(pending_head); }

void PublishReferences() {
  if (!is_enabled) return;
  SoftClock() = MonotonicNanoseconds() / kNanosecondsPerMillisecond;
  if (pending_head.is_null()) return;
  ++publications;
  FutexWakeAll(publications);
}

bool HasPendingReferences() { return !std::atomic_ref(pending_head).load().is_null(); }

Ref TakePendingReferences() { return std::atomic_ref(pending_head).exchange(nullptr); }

void WaitForPendingReferences(Thread* thread) {
  while (!HasPendingReferences()) {
    const uint32_t seen = publications;
    const SafeRegion safe(thread);
    FutexWait(publications, seen);
  }
}

}  // namespace fathom::vm
