// OutOfMemoryError and StackOverflowError, which must be made with neither heap nor stack to spare. So they
// overdraw the heap, and no constructor runs.
#include "absl/strings/str_cat.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/stack_trace.h"
#include "runtime/heap/allocation.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/generations.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/reference_processor.h"
#include "runtime/heap/virtual_memory.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/faults.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {
namespace {

// A program that keeps every error would overdraw the heap without end. Past this it gets a shared one.
constexpr size_t kMaxOverdraft = 16 * kMegabyte;

Handle shared_error;
Handle shared_overflow_error;

Ref MakeError(Thread* thread, Class* klass, const char* message) {
  const HandleScope scope(thread);
  thread->pending_exception = nullptr;
  thread->is_making_error = true;
  const Handle error = thread->NewHandle(AllocateInstance(thread, klass));
  if (message != nullptr) error->SetRef(known_fields.throwable_message, NewString(thread, message));
  error->SetRef(known_fields.throwable_stack_trace,
                known_classes.throwable->mirror.GetRef(known_fields.throwable_unassigned_stack));
  FillInStackTrace(thread, error);
  thread->is_making_error = false;
  return *error;
}

}  // namespace

void FinishHeapInitialization(Thread* thread) {
  for (Class* klass : {known_classes.out_of_memory_error, known_classes.stack_overflow_error,
                       known_classes.soft_reference}) {
    if (!Initialize(thread, klass)) Fatal(absl::StrCat("cannot initialize ", klass->name));
  }
  shared_overflow_error = NewGlobalHandle(MakeError(thread, known_classes.stack_overflow_error, nullptr));
  shared_error = NewGlobalHandle(MakeError(thread, known_classes.out_of_memory_error, "Java heap space"));
  EnableReferenceProcessing();
}

void ThrowOutOfMemoryError(Thread* thread, const char* message) {
  if (shared_error.is_null()) Fatal(absl::StrCat("out of memory while starting: ", message));
  const bool is_overdrawn = generations.old.used() > collector.Usage().max + kMaxOverdraft;
  thread->pending_exception =
      is_overdrawn ? *shared_error : MakeError(thread, known_classes.out_of_memory_error, message);
}

void Thread::ThrowStackOverflowError() {
  if (shared_error.is_null()) Fatal("the stack overflowed while starting: raise -Xss");
  // A program may overflow again and again, keep the errors, and allocate nothing else.
  const bool has_room = is_making_error || CollectIfEdenIsSpent(this);
  pending_exception =
      has_room ? MakeError(this, known_classes.stack_overflow_error, nullptr) : *shared_overflow_error;
}

}  // namespace fathom::vm
