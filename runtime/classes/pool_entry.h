// What a constant pool entry, or one invokedynamic instruction, has resolved to.
//
// An entry is settled once, by the first thread to finish (JVMS 5.4.3), and is then read without a lock.
#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/classes/class.h"
#include "runtime/heap/object.h"

namespace fathom::vm {

struct PoolEntry {
  enum class State : uint32_t { kUnresolved, kResolved, kFailed };

  bool is_resolved() const { return state.load(std::memory_order_acquire) == State::kResolved; }
  bool has_failed() const { return state.load(std::memory_order_acquire) == State::kFailed; }

  Class* klass() const { return Class::At(target); }
  Field* field() const { return FromLowAddress<Field>(target); }
  Method* method() const { return Method::At(target); }

  // Ends an attempt to resolve the entry: with the given results, or with the exception that is pending.
  // Returns whether the entry is now resolved, perhaps by another thread; if not, an exception is pending.
  // Only a LinkageError is remembered. `thread` is null for a quiet attempt that succeeded.
  bool Settle(Thread* thread, Class* context, const void* resolved_target, Ref resolved_object = nullptr);
  // Whether it has failed; if so, and there is a thread, throws the error again.
  bool RepeatFailure(Thread* thread) const;

  std::atomic<State> state = State::kUnresolved;
  // A Class, Field or Method.
  uint32_t target = 0;
  // A constant, boxed if it is primitive; an adapter's appendix; or the error.
  Ref object;
  // The interpreter's: the Method that an invokespecial selects.
  uint32_t special_target = 0;
};

struct DynamicSite {
  PoolEntry entry;
  int32_t bci = 0;
  DynamicSite* next = nullptr;
};

// The entry of the invokedynamic at `bci`, which is made on first use.
PoolEntry& DynamicSiteEntry(Method* method, int32_t bci);

}  // namespace fathom::vm
