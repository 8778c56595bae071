// References that the collector knows of, and keeps current.
#pragma once

#include <cstddef>

#include "runtime/heap/object.h"

namespace fathom::vm {

// The address of a slot that holds a Ref. A jobject is the same thing. A Handle with no slot is null.
class Handle {
 public:
  Handle() = default;
  explicit Handle(Ref* slot) : slot_(slot) {}

  Ref get() const { return slot_ == nullptr ? Ref() : *slot_; }
  Ref operator*() const { return get(); }
  const Ref* operator->() const { return slot_; }
  bool is_null() const { return get().is_null(); }
  // For a local handle only: global and weak ones never change their object.
  void set(Ref value) const { *slot_ = value; }
  Ref* slot() const { return slot_; }

 private:
  Ref* slot_ = nullptr;
};

// A thread's local handles: a stack of slots that never move. Thread::NewHandle and HandleScope use it.
class LocalHandles {
 public:
  LocalHandles();
  LocalHandles(const LocalHandles&) = delete;
  LocalHandles& operator=(const LocalHandles&) = delete;
  ~LocalHandles();

  Handle New(Ref value) {
    if (top_ == end_) [[unlikely]]
      FailExhausted();
    *top_ = value;
    return Handle(top_++);
  }
  // Clears the slot, and reuses it if it was the last one made.
  void Delete(Handle handle) {
    handle.set(nullptr);
    if (handle.slot() + 1 == top_) --top_;
  }

  Ref* top() const { return top_; }
  void PopTo(Ref* top) { top_ = top; }
  void Clear() { top_ = base_; }
  bool Contains(const Ref* slot) const { return slot >= base_ && slot < end_; }

  void VisitReferences(ReferenceVisitor& visitor);

 private:
  friend struct ThreadOffsets;

  [[noreturn]] static void FailExhausted();

  Ref* top_;
  Ref* end_;
  Ref* base_;
};

// These live until they are deleted. Any thread may call them, in the Java state.
Handle NewGlobalHandle(Ref value);
void DeleteGlobalHandle(Handle handle);
bool IsGlobalHandle(const Ref* slot);

// A weak handle turns null when its object dies, as a phantom reference does.
Handle NewWeakHandle(Ref value);
void DeleteWeakHandle(Handle handle);
bool IsWeakHandle(const Ref* slot);

}  // namespace fathom::vm
