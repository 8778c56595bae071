// Class initialization, by the procedure of JVMS 5.5. One mutex stands for every class's initialization lock.
#include <algorithm>
#include <mutex>
#include <string>

#include "absl/strings/str_cat.h"
#include "runtime/classes/constant_resolution.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/safepoint.h"

namespace fathom::vm {
namespace {

SafeMutex& InitializationLock() {
  static auto* const mutex = new SafeMutex;
  return *mutex;
}

// Waits for any other thread, and returns the state that it then found. If that is kLinked, the class is now
// this thread's to initialize.
ClassState Claim(Thread* thread, Class* klass) {
  const std::lock_guard lock(InitializationLock());
  while (klass->state == ClassState::kBeingInitialized) InitializationLock().Wait();
  const ClassState found = klass->state;
  if (found == ClassState::kLinked) {
    klass->state = ClassState::kBeingInitialized;
    klass->initializing_thread = thread;
  }
  return found;
}

void Finish(Class* klass, ClassState outcome) {
  const std::lock_guard lock(InitializationLock());
  klass->initializing_thread = nullptr;
  klass->state = outcome;
  klass->is_initialized = outcome == ClassState::kInitialized;
  InitializationLock().NotifyAll();
}

bool AssignConstantValues(Thread* thread, Class* klass) {
  for (const Field& field : klass->fields) {
    if (field.is_injected() || field.info->constant_value_index == 0) continue;
    const std::optional<Value> value = ResolveConstantAt(thread, klass, field.info->constant_value_index);
    if (!value) return false;
    StoreValue(klass->mirror, field.offset, field.kind, *value);
  }
  return true;
}

bool DeclaresDefaultMethod(const Class* interface) {
  return std::any_of(interface->methods.begin(), interface->methods.end(),
                     [](const Method& method) { return !method.is_abstract && !method.is_static; });
}

bool InitializeSuperinterfaces(Thread* thread, const Class* klass) {
  for (Class* interface : klass->direct_interfaces) {
    if (!InitializeSuperinterfaces(thread, interface)) return false;
    if (!interface->is_initialized && DeclaresDefaultMethod(interface) && !Initialize(thread, interface)) {
      return false;
    }
  }
  return true;
}

bool InitializeSupertypes(Thread* thread, Class* klass) {
  if (klass->is_interface || klass->super == nullptr) return true;
  return Initialize(thread, klass->superclass()) && InitializeSuperinterfaces(thread, klass);
}

bool RunInitializer(Thread* thread, Class* klass) {
  Method* initializer = klass->DeclaredMethod("<clinit>", "()V");
  if (initializer != nullptr && initializer->is_static) CallJava(thread, initializer, {});
  return !thread->has_exception();
}

// Keeps the text and the trace of the pending exception, but not the exception, which might hold on to much.
void RememberFailure(Thread* thread, Class* klass) {
  const HandleScope scope(thread);
  const Handle failure = thread->NewHandle(thread->TakeException());
  std::string text = "Exception " + failure->klass()->ExternalName();
  if (const Ref message = failure->GetRef(known_fields.throwable_message)) {
    absl::StrAppend(&text, ": ", TextOf(message));
  }
  if (const Ref name = thread->object ? thread->object.GetRef(known_fields.thread_name) : Ref()) {
    absl::StrAppend(&text, " [in thread \"", TextOf(name), "\"]");
  }
  Throw(thread, kExceptionInInitializerError, text);
  const Ref record = thread->TakeException();
  if (record.klass()->name == kExceptionInInitializerError) {
    record.SetRef(known_fields.throwable_backtrace, failure->GetRef(known_fields.throwable_backtrace));
    record.Set<int32_t>(known_fields.throwable_depth, failure->Get<int32_t>(known_fields.throwable_depth));
    klass->space().SetRoot(klass->initialization_error, record);
  }
  thread->pending_exception = *failure;
}

void WrapInInitializerError(Thread* thread) {
  if (IsPending(thread, known_classes.error)) return;
  const HandleScope scope(thread);
  const Handle cause = thread->NewHandle(thread->TakeException());
  Class* wrapper = LoadBootClass(thread, kExceptionInInitializerError);
  const Ref error =
      wrapper == nullptr ? Ref() : Construct(thread, wrapper, "(Ljava/lang/Throwable;)V", {cause});
  if (error) thread->pending_exception = error;
}

Thrown ThrowErroneous(Thread* thread, Class* klass) {
  thread->pending_exception = klass->initialization_error;
  return ThrowWithPendingCause(thread, kNoClassDefFoundError,
                               "Could not initialize class " + klass->ExternalName());
}

}  // namespace

bool InitializeSlowly(Thread* thread, Class* klass) {
  if (klass->initializing_thread.load(std::memory_order_relaxed) == thread) return true;
  if (!LinkClass(thread, klass)) return false;
  const ClassState found = Claim(thread, klass);
  if (found == ClassState::kInitialized) return true;
  if (found == ClassState::kErroneous) return ThrowErroneous(thread, klass);

  if (AssignConstantValues(thread, klass) && InitializeSupertypes(thread, klass) &&
      RunInitializer(thread, klass)) {
    Finish(klass, ClassState::kInitialized);
    return true;
  }
  RememberFailure(thread, klass);
  Finish(klass, ClassState::kErroneous);
  WrapInInitializerError(thread);
  return false;
}

}  // namespace fathom::vm
