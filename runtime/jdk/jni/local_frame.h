// The JNI local references of one native call, or of an attached thread. They are the thread's local handles
// from the frame's start on. None of them is null, so a null slot there is one that was deleted.
#pragma once

#include <utility>

#include "runtime/threads/thread.h"

namespace fathom::vm {

class LocalFrame {
 public:
  explicit LocalFrame(Thread* thread)
      : thread_(thread), outer_(std::exchange(thread->jdk_data, this)), start_(thread->handles.top()) {}
  LocalFrame(const LocalFrame&) = delete;
  LocalFrame& operator=(const LocalFrame&) = delete;
  ~LocalFrame() {
    if (bookkeeping_ != nullptr) DropBookkeeping();
    thread_->handles.PopTo(start_);
    thread_->jdk_data = outer_;
  }

  static LocalFrame* Innermost(Thread* thread) { return static_cast<LocalFrame*>(thread->jdk_data); }

  // Null, with an OutOfMemoryError pending, if the thread has too many.
  Handle New(Ref object);
  void Delete(Handle handle);

  // PushLocalFrame and PopLocalFrame.
  void Push();
  void Pop();

 private:
  // It makes and ends frames in machine code.
  friend class NativeStubGenerator;
  struct Bookkeeping;

  Bookkeeping& bookkeeping();
  void DropBookkeeping();
  // Where the last Push found the top.
  Ref* floor() const;

  Thread* const thread_;
  void* const outer_;
  Ref* const start_;
  // Few calls need any, so it is made on demand.
  Bookkeeping* bookkeeping_ = nullptr;
};

}  // namespace fathom::vm
