#include "runtime/jdk/jni/local_frame.h"

#include <utility>

#include "runtime/jdk/native_table.h"

namespace fathom::vm {

Handle LocalFrame::New(Ref object) {
  if (holes_.empty()) return thread_->NewHandle(object);
  const Handle handle(holes_.back());
  holes_.pop_back();
  handle.set(object);
  return handle;
}

void LocalFrame::Delete(Handle handle) {
  // An argument's slot belongs to the method's frame.
  if (handle.is_null() || handle.slot() < start_ || handle.slot() >= thread_->handles.top()) return;
  handle.set(nullptr);
  if (handle.slot() < floor_) return;
  if (handle.slot() + 1 == thread_->handles.top()) {
    thread_->handles.PopTo(handle.slot());
  } else {
    holes_.push_back(handle.slot());
  }
}

void LocalFrame::Push() {
  holes_.clear();
  lower_floors_.push_back(std::exchange(floor_, thread_->handles.top()));
}

void LocalFrame::Pop() {
  if (lower_floors_.empty()) return;
  holes_.clear();
  thread_->handles.PopTo(std::exchange(floor_, lower_floors_.back()));
  lower_floors_.pop_back();
}

jobject NewLocalReference(Thread* thread, Ref object) {
  return object ? JniObject(LocalFrame::Innermost(thread)->New(object)) : nullptr;
}

}  // namespace fathom::vm
