// A thread that the VM knows of. Compiled code keeps it in r15, and JNI sees it as a JNIEnv.
//
// In the Java state a thread may hold raw references, and the collector waits for it. In the safe state it
// may block or run native code, and must not touch the heap or its handles. safepoint.h changes the state.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>

#include "compiler/host/runtime_call.h"
#include "runtime/heap/handles.h"
#include "runtime/heap/object.h"

namespace fathom::vm {

struct FrameLink;
struct PatchedReturn;
struct Replacement;

class Thread {
 public:
  // kCritical is the safe state within a critical section: the collector waits for it to end.
  enum class State : uint32_t { kSafe, kJava, kCritical };

  // What `stack_limit` is raised to, to make the thread look at `stop_requested`.
  static constexpr uintptr_t kPollRequested = ~uintptr_t{0};

  // Null on a thread that is not attached.
  static Thread* Current() { return current_; }

  Handle NewHandle(Ref value) { return handles.New(value); }

  bool has_exception() const { return !pending_exception.is_null(); }
  Ref TakeException() {
    const Ref exception = pending_exception;
    pending_exception = nullptr;
    return exception;
  }

  // At the entry of a method. Stops for the collector if asked, or returns false with a StackOverflowError
  // pending.
  bool CheckStack() { return !IsAtLimit() || HandleStackLimit(); }
  // In a loop. Stops for the collector if asked.
  void Poll() {
    if (is_poll_requested()) [[unlikely]]
      StopIfRequested();
  }

  // The two halves of each, for a caller that has state to save between them.
  bool IsAtLimit() const {
    uintptr_t stack_pointer;
    asm("mov %%rsp, %0" : "=r"(stack_pointer));
    return __builtin_expect(stack_pointer <= stack_limit.load(std::memory_order_relaxed), 0);
  }
  bool HandleStackLimit();
  bool is_poll_requested() const { return stop_requested.load(std::memory_order_relaxed) != 0; }
  void StopIfRequested();

  // Makes a StackOverflowError pending, with no call of Java code.
  void ThrowStackOverflowError();

  // The JNI function table. It comes first, so that a JNIEnv* is a Thread*.
  const void* jni_functions = nullptr;

  // What compiled code and the stubs use. See host::Layout.
  std::atomic<uintptr_t> stack_limit = 0;
  char* buffer_top = nullptr;
  char* buffer_end = nullptr;
  Ref pending_exception;
  // Its java.lang.Thread. Null early in booting, and on a compiler thread.
  Ref object;
  // The thread's number, placed as a thin lock has it.
  uint32_t lock_id = 0;
  std::atomic<State> state = State::kSafe;
  // The state that it takes on leaving the Java state.
  State away_state = State::kSafe;
  std::atomic<uint32_t> stop_requested = 0;
  uint32_t hash_seed = 0;
  uint64_t runtime_arguments[host::kMaxRuntimeArguments] = {};
  const void* runtime_stubs[host::kRuntimeCallCount] = {};
  uint8_t* const card_table = vm::card_table;
  // The innermost record of the stack. See frames.h.
  FrameLink* top_frame = nullptr;
  LocalHandles handles;

  // For the interpreter, if it keeps slots off the machine stack: as much memory again as that has.
  char* slot_stack_top = nullptr;
  char* slot_stack_end = nullptr;

  // For the JDK layer's own state.
  void* jdk_data = nullptr;

  // The rest is private to runtime/heap, runtime/threads and runtime/tiering.
  // The allocation buffer goes on to here, but is zeroed only up to `buffer_end`.
  char* buffer_limit = nullptr;
  uint32_t buffer_refills = 0;
  int32_t critical_depth = 0;
  // Bytes of all the buffers and large objects that it has taken.
  int64_t allocated_bytes = 0;
  // What `stack_limit` is when no poll is requested.
  uintptr_t true_stack_limit = 0;
  uintptr_t stack_low = 0;
  uintptr_t stack_high = 0;
  char* slot_stack_base = nullptr;
  pthread_t native_thread = {};
  bool is_daemon = false;
  bool is_making_error = false;
  // The object whose monitor it waits on, or waits to enter.
  Ref blocked_on;
  // Futex words: one for park, and one for sleep and wait.
  std::atomic<uint32_t> park_permit = 0;
  std::atomic<uint32_t> wake_permit = 0;
  // Rises when it spins in vain before it sleeps, and falls with every other wait.
  uint32_t spin_debt = 0;
  // What it must do at its next poll in Java code, as bits, and a global handle of what it must throw there.
  std::atomic<uint32_t> async_requests = 0;
  Handle async_exception;
  // It has entered a monitor through JNI, and may still hold it when it detaches.
  bool has_native_locks = false;
  // In a monitor's wait set.
  Thread* next_waiter = nullptr;
  std::atomic<bool> is_notified = false;
  // The return addresses that were replaced in order to deoptimize, and the innermost on-stack replacement.
  PatchedReturn* patched_returns = nullptr;
  Replacement* replacement = nullptr;

 private:
  friend void SetCurrentThread(Thread* thread);

  [[gnu::tls_model("initial-exec")]] static constinit thread_local Thread* current_;
};

// Frees the local handles that were made during its life.
class HandleScope {
 public:
  explicit HandleScope(Thread* thread) : handles_(thread->handles), top_(handles_.top()) {}
  HandleScope(const HandleScope&) = delete;
  HandleScope& operator=(const HandleScope&) = delete;
  ~HandleScope() { handles_.PopTo(top_); }

 private:
  LocalHandles& handles_;
  Ref* const top_;
};

}  // namespace fathom::vm
