// How the embedding program's threads, objects and errors pass into and out of the VM.
#pragma once

#include <type_traits>

#include "absl/status/status.h"
#include "fathom/object.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/thread.h"

namespace fathom::internal {

// The calling thread, which is attached if need be, and is detached when it ends. Null if the VM is not
// running.
vm::Thread* AttachedThread();

// Returns what `body` does, which runs in the Java state and may make handles.
template <typename Body>
std::invoke_result_t<Body, vm::Thread*> InVm(Body body) {
  vm::Thread* thread = AttachedThread();
  if (thread == nullptr) return absl::FailedPreconditionError("the VM is not running");
  const vm::JavaRegion in_java(thread);
  const vm::HandleScope scope(thread);
  return body(thread);
}

// Clears the pending exception, and returns its status.
absl::Status TakeError(vm::Thread* thread);

// Both need the Java state.
struct ObjectAccess {
  static Object Wrap(vm::Ref reference);
  static vm::Ref Unwrap(const Object& object) {
    return *vm::Handle(static_cast<vm::Ref*>(object.slot_.get()));
  }
};

}  // namespace fathom::internal
