// The JNI local references of one native call, or of an attached thread. They are the thread's local handles
// from the frame's start on. None of them is null, so a null slot there is one that was deleted.
#pragma once

#include <vector>

#include "runtime/threads/thread.h"

namespace fathom::vm {

class LocalFrame {
 public:
  explicit LocalFrame(Thread* thread)
      : thread_(thread), outer_(thread->jdk_data), start_(thread->handles.top()), floor_(start_) {
    thread->jdk_data = this;
  }
  LocalFrame(const LocalFrame&) = delete;
  LocalFrame& operator=(const LocalFrame&) = delete;
  ~LocalFrame() {
    thread_->handles.PopTo(start_);
    thread_->jdk_data = outer_;
  }

  static LocalFrame* Innermost(Thread* thread) { return static_cast<LocalFrame*>(thread->jdk_data); }

  Handle New(Ref object);
  void Delete(Handle handle);

  // PushLocalFrame and PopLocalFrame.
  void Push();
  void Pop();

 private:
  Thread* const thread_;
  void* const outer_;
  Ref* const start_;
  // Where the last Push found the top, and where those before it did.
  Ref* floor_;
  std::vector<Ref*> lower_floors_;
  // Deleted slots above the floor.
  std::vector<Ref*> holes_;
};

}  // namespace fathom::vm
