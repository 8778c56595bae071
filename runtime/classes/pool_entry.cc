#include "runtime/classes/pool_entry.h"

#include <mutex>
#include <string>

#include "runtime/classes/class_loader.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

bool PoolEntry::Settle(Thread* thread, Class* context, const void* resolved_target, Ref resolved_object) {
  const bool threw = thread != nullptr && thread->has_exception();
  if (threw && !IsPending(thread, known_classes.linkage_error)) return false;
  {
    const std::lock_guard lock(MetadataLock());
    if (state.load(std::memory_order_relaxed) == State::kUnresolved) {
      const Ref kept = threw ? thread->pending_exception : resolved_object;
      if (kept) context->space().SetRoot(object, kept);
      target = LowAddress(resolved_target);
      state.store(threw ? State::kFailed : State::kResolved, std::memory_order_release);
      return !threw;
    }
  }
  if (threw) thread->TakeException();
  return !RepeatFailure(thread);
}

bool PoolEntry::RepeatFailure(Thread* thread) const {
  if (!has_failed()) return false;
  if (thread == nullptr) return true;
  // A new error has the stack trace of this attempt. One of the program's own classes may lack the
  // constructor.
  Class* error_class = object.klass();
  constexpr absl::string_view kFromMessage = "(Ljava/lang/String;)V";
  if (error_class->DeclaredMethod("<init>", kFromMessage) == nullptr) {
    thread->pending_exception = object;
    return true;
  }
  const Ref error =
      Construct(thread, error_class, kFromMessage, {object.GetRef(known_fields.throwable_message)});
  if (!error) return true;
  const Ref cause = object.GetRef(known_fields.throwable_cause);
  if (cause != object) error.SetRef(known_fields.throwable_cause, cause);
  thread->pending_exception = error;
  return true;
}

PoolEntry& DynamicSiteEntry(Method* method, int32_t bci) {
  const std::lock_guard lock(MetadataLock());
  for (DynamicSite* site = method->dynamic_sites; site != nullptr; site = site->next) {
    if (site->bci == bci) return site->entry;
  }
  auto* site = method->owner()->space().New<DynamicSite>();
  site->bci = bci;
  site->next = method->dynamic_sites;
  method->dynamic_sites = site;
  return site->entry;
}

}  // namespace fathom::vm
