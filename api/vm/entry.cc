#include "api/vm/entry.h"

#include <string>

#include "compiler/bytecode/modified_utf8.h"
#include "fathom/errors.h"
#include "runtime/classes/class.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/jdk/vm_state.h"

namespace fathom::internal {
namespace {

void DetachAtThreadExit() {
  static thread_local const struct Detacher {
    ~Detacher() {
      vm::Thread* thread = vm::Thread::Current();
      // With frames on its stack, the thread is ending the process from within a call.
      if (thread == nullptr || thread->top_frame != nullptr || !vm::IsVmRunning()) return;
      vm::EnterJavaState(thread);
      vm::DetachJavaThread(thread);
    }
  } detacher;
}

}  // namespace

vm::Thread* AttachedThread() {
  if (!vm::IsVmRunning()) return nullptr;
  if (vm::Thread* thread = vm::Thread::Current()) return thread;
  vm::Thread* thread = vm::AttachJavaThread({}, {}, /*is_daemon=*/true);
  if (thread == nullptr) return nullptr;
  vm::EnterSafeState(thread);
  DetachAtThreadExit();
  return thread;
}

absl::Status TakeError(vm::Thread* thread) {
  const vm::Ref exception = thread->TakeException();
  const std::string class_name = bytecode::ModifiedUtf8ToUtf8(exception.klass()->ExternalName());
  const vm::Ref message = vm::CallVirtual(thread, "getMessage", "()Ljava/lang/String;", {exception}).AsRef();
  const bool has_message = !thread->TakeException() && message;
  return ThrownError(class_name, has_message ? bytecode::EncodeUtf8(vm::CharsOf(message)) : "");
}

Object ObjectAccess::Wrap(vm::Ref reference) {
  Object object;
  if (!reference) return object;
  object.slot_ = std::shared_ptr<vm::Ref>(vm::NewGlobalHandle(reference).slot(), [](vm::Ref* slot) {
    InVm([&](vm::Thread*) {
      vm::DeleteGlobalHandle(vm::Handle(slot));
      return absl::OkStatus();
    }).IgnoreError();
  });
  return object;
}

}  // namespace fathom::internal
