#include "runtime/jdk/jni/local_frame.h"

#include <vector>

#include "runtime/heap/heap.h"
#include "runtime/jdk/native_table.h"

namespace fathom::vm {
namespace {

// Native code leaves this many handles to the VM itself.
constexpr size_t kReservedHandles = 1 << 16;

}  // namespace

struct LocalFrame::Bookkeeping {
  // Where each Push found the top.
  std::vector<Ref*> floors;
  // Deleted slots above the last floor.
  std::vector<Ref*> holes;
};

LocalFrame::Bookkeeping& LocalFrame::bookkeeping() {
  if (bookkeeping_ == nullptr) bookkeeping_ = new Bookkeeping;
  return *bookkeeping_;
}

void LocalFrame::DropBookkeeping() { delete std::exchange(bookkeeping_, nullptr); }

Ref* LocalFrame::floor() const {
  return bookkeeping_ == nullptr || bookkeeping_->floors.empty() ? start_ : bookkeeping_->floors.back();
}

Handle LocalFrame::New(Ref object) {
  if (bookkeeping_ != nullptr && !bookkeeping_->holes.empty()) {
    const Handle handle(bookkeeping_->holes.back());
    bookkeeping_->holes.pop_back();
    handle.set(object);
    return handle;
  }
  // Native code must still be able to take hold of the error itself.
  if (thread_->handles.Contains(thread_->handles.top() + kReservedHandles) ||
      (object == thread_->pending_exception &&
       thread_->handles.Contains(thread_->handles.top() + kReservedHandles / 2))) [[likely]] {
    return thread_->NewHandle(object);
  }
  if (!thread_->has_exception()) ThrowOutOfMemoryError(thread_, "too many JNI local references");
  return {};
}

void LocalFrame::Delete(Handle handle) {
  // An argument's slot belongs to the method's frame.
  if (handle.is_null() || handle.slot() < start_ || handle.slot() >= thread_->handles.top()) return;
  handle.set(nullptr);
  if (handle.slot() < floor()) return;
  if (handle.slot() + 1 == thread_->handles.top()) {
    thread_->handles.PopTo(handle.slot());
  } else {
    bookkeeping().holes.push_back(handle.slot());
  }
}

void LocalFrame::Push() {
  bookkeeping().holes.clear();
  bookkeeping_->floors.push_back(thread_->handles.top());
}

void LocalFrame::Pop() {
  if (bookkeeping().floors.empty()) return;
  bookkeeping_->holes.clear();
  thread_->handles.PopTo(floor());
  bookkeeping_->floors.pop_back();
}

jobject NewLocalReference(Thread* thread, Ref object) {
  return object ? JniObject(LocalFrame::Innermost(thread)->New(object)) : nullptr;
}

}  // namespace fathom::vm
