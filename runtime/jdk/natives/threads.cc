// java.lang.Thread, and the closing of a shared memory scope.
#include "runtime/threads/threads.h"

#include <pthread.h>
#include <sched.h>

#include <string>

#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_string.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/thread_dump.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/async_requests.h"
#include "runtime/threads/frames.h"
#include "runtime/threads/monitor.h"
#include "runtime/tiering/deoptimization.h"

namespace fathom::vm {
namespace {

constinit const JdkField<bool> kStillborn("java/lang/Thread", "stillborn");

Ref CurrentThread(Thread* thread, Static) { return thread->object; }

void Yield(Thread* thread, Static) {
  const SafeRegion blocking(thread);
  sched_yield();
}

void SleepFor(Thread* thread, Static, int64_t milliseconds) { Sleep(thread, milliseconds); }

bool HoldsLock(Thread* thread, Static, Ref object) {
  if (!object) return ThrowNullPointer(thread);
  return HoldsMonitor(thread, object);
}

void InterruptThread(Thread*, Ref object) { Interrupt(object); }

// Linux lets no ordinary process raise a thread's priority, so it is only a number.
void SetPriority(Thread*, Ref object, int32_t priority) {
  object.Set<int32_t>(known_fields.thread_priority, priority);
}

void SetNativeName(Thread* thread, Ref object, Ref name) {
  constexpr size_t kLongestName = 15;
  if (object == thread->object) {
    pthread_setname_np(pthread_self(), TextOf(name).substr(0, kLongestName).c_str());
  }
}

void Stop(Thread* thread, Handle object, Handle throwable) {
  if (*object == thread->object) {
    thread->pending_exception = *throwable;
  } else if (ThreadOf(*object) == nullptr) {
    kStillborn.Set(*object, true);
  } else {
    RequestThrow(thread, object, throwable);
  }
}

void ResumeThread(Thread*, Ref object) { Resume(object); }

Ref GetAllThreads(Thread* thread, Static) {
  return MakeArray(thread, "java/lang/Thread", LiveThreads(thread));
}

Ref DumpThreads(Thread* thread, Static, Ref array) {
  std::vector<Handle> objects;
  for (int32_t i = 0; i < array.length(); ++i) objects.push_back(thread->NewHandle(array.GetElement<Ref>(i)));
  const std::vector<ThreadSnapshot> snapshots = TakeSnapshots(thread, objects);
  return MakeArray(thread, "[Ljava/lang/StackTraceElement;", snapshots.size(), [&](size_t i) {
    return snapshots[i].is_alive ? MakeStackTrace(thread, snapshots[i]) : nullptr;
  });
}

bool IsAnyThreadInScopedAccess(Thread* thread) {
  const HandleScope scope(thread);
  constexpr int kDeepestAccess = 10;
  for (const ThreadSnapshot& snapshot :
       TakeSnapshots(thread, LiveThreads(thread), {.max_depth = kDeepestAccess})) {
    for (const TraceFrame& frame : snapshot.frames) {
      if (frame.method->Has(bytecode::kScoped)) return true;
    }
  }
  return false;
}

// The scope already refuses new accesses. Those under way, to whichever scope, get a while to finish.
bool CloseScope(Thread* thread, Ref /*receiver*/, Ref /*scope*/, Ref /*error*/) {
  constexpr int kAttempts = 1000;
  {
    // A compiled loop may have tested the scope once and for all.
    const StoppedWorld world(thread);
    DeoptimizeStoppedFrames();
  }
  for (int i = 0; i < kAttempts; ++i) {
    if (!IsAnyThreadInScopedAccess(thread)) return true;
    Yield(thread, {});
  }
  return false;
}

}  // namespace

std::span<const Native> ThreadNatives() {
  static const Native kNatives[] = {
      Bind<DoNothing>("java/lang/Thread.registerNatives"),
      Bind<DoNothing>("java/lang/Thread.clearInterruptEvent"),
      Bind<CurrentThread>("java/lang/Thread.currentThread", "JVM_CurrentThread"),
      Bind<StartThread>("java/lang/Thread.start0", "JVM_StartThread"),
      Bind<Yield>("java/lang/Thread.yield", "JVM_Yield"),
      Bind<SleepFor>("java/lang/Thread.sleep", "JVM_Sleep"),
      Bind<HoldsLock>("java/lang/Thread.holdsLock", "JVM_HoldsLock"),
      Bind<InterruptThread>("java/lang/Thread.interrupt0", "JVM_Interrupt"),
      Bind<SetPriority>("java/lang/Thread.setPriority0", "JVM_SetThreadPriority"),
      Bind<SetNativeName>("java/lang/Thread.setNativeName", "JVM_SetNativeThreadName"),
      Bind<Stop>("java/lang/Thread.stop0", "JVM_StopThread"),
      Bind<RequestSuspension>("java/lang/Thread.suspend0", "JVM_SuspendThread"),
      Bind<ResumeThread>("java/lang/Thread.resume0", "JVM_ResumeThread"),
      Bind<GetAllThreads>("java/lang/Thread.getThreads", "JVM_GetAllThreads"),
      Bind<DumpThreads>("java/lang/Thread.dumpThreads", "JVM_DumpThreads"),
      Bind<DoNothing>("jdk/internal/misc/ScopedMemoryAccess.registerNatives"),
      Bind<CloseScope>("jdk/internal/misc/ScopedMemoryAccess.closeScope0"),
  };
  return kNatives;
}

}  // namespace fathom::vm
