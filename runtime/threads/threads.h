// The life of threads, and what java.lang.Thread and LockSupport ask of the VM. Unless it says otherwise, a
// function is called in the Java state, with the calling thread first.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

// The values of the field Thread.threadStatus.
enum class ThreadStatus : int32_t {
  kNew = 0,
  kTerminated = 0x2,
  kRunnable = 0x5,
  kSleeping = 0xe1,
  kWaiting = 0x191,
  kWaitingTimed = 0x1a1,
  kParked = 0x291,
  kParkedTimed = 0x2a1,
  kBlocked = 0x401,
};

// After InitializeHeap. Installs the handlers of faults. Every thread gets the table `jni_functions`.
void InitializeThreads(const void* jni_functions);

// Makes the calling OS thread known, and returns in the Java state. It has no java.lang.Thread yet.
Thread* AttachCurrentThread(bool is_daemon);
// Ties a java.lang.Thread, whose constructor may be yet to run, to the thread: sets `eetop` and the status.
void BindThreadObject(Thread* thread, Ref object);
// Reports a pending exception as uncaught, runs Thread.exit, wakes joiners, and deletes `thread`.
void DetachCurrentThread(Thread* thread);

// The machine stack for a thread that is to have `java_bytes` as -Xss counts them.
size_t NativeStackSize(size_t java_bytes);

// Thread.start0. May throw OutOfMemoryError.
void StartThread(Thread* thread, Handle object);
// Returns when every other thread is a daemon.
void WaitForNonDaemonThreads(Thread* thread);

// Thread.sleep. May throw InterruptedException.
void Sleep(Thread* thread, int64_t milliseconds);
// Thread.interrupt0: the field `interrupted` is already set.
void Interrupt(Ref thread_object);
// As Unsafe has them.
void Park(Thread* thread, bool is_absolute, int64_t time);
void Unpark(Ref thread_object);

// Calls `visit` for every attached thread while none can start or end. It must not stop for the collector.
void ForEachThread(absl::FunctionRef<void(Thread&)> visit);
// Null unless it is alive. The result is good while the world is stopped.
Thread* ThreadOf(Ref thread_object);

struct ThreadCounts {
  int64_t started = 0;
  int32_t live = 0;
  int32_t daemons = 0;
  int32_t peak = 0;
};

// Of the threads that have a java.lang.Thread.
ThreadCounts CountThreads();
void ResetPeakThreadCount();

}  // namespace fathom::vm
