#include "runtime/threads/threads.h"

#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "compiler/host/layout.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/flags.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/virtual_memory.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/async_requests.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/faults.h"
#include "runtime/threads/inflated_monitor.h"
#include "runtime/threads/mark_word.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/thread_list.h"
#include "runtime/tiering/stubs.h"

namespace fathom::vm {
namespace {

// Below the limit lie a compiled frame that is yet to be checked, and native code, which checks nothing.
constexpr size_t kStackReserve = host::kStackReserve + 192 * kKilobyte;
// A reserve, for deoptimization and for the handling of the overflow, and then the stack for signals.
constexpr size_t kBeyondSlotStack = kStackReserve + kSignalStackSize;
// Frames here are larger than HotSpot's, and a program must be able to recurse as deeply.
constexpr size_t kStackFactor = 2;
constexpr size_t kMinJavaStack = 64 * kKilobyte;
constexpr size_t kMaxJavaStack = kGigabyte;

struct Registry {
  const void* jni_functions = nullptr;
  std::mutex mutex;
  // Records of ended threads. None is ever freed, so a late wake-up does no harm.
  std::vector<Thread*> spare;
  uint32_t records = 0;

  SafeMutex count_mutex;
  ThreadCounts counts;
};

Registry& registry = *new Registry;

size_t ScaledStackSize(size_t java_bytes) {
  return AlignUp(std::clamp(java_bytes, kMinJavaStack, kMaxJavaStack) * kStackFactor, kPageSize);
}

// Null if memory has run out.
Thread* NewThread(size_t java_stack_size) {
  const size_t slot_stack_size = ScaledStackSize(java_stack_size);
  char* const slot_stack = Reserve(slot_stack_size + kBeyondSlotStack);
  if (slot_stack == nullptr) return nullptr;

  const std::lock_guard lock(registry.mutex);
  Thread* thread;
  if (registry.spare.empty()) {
    thread = new Thread;
    thread->lock_id = ++registry.records << MarkWord::kOwnerShift;
    thread->hash_seed = registry.records * 0x9e3779b9U;
    thread->jni_functions = registry.jni_functions;
    std::copy(std::begin(stubs.runtime_calls), std::end(stubs.runtime_calls), thread->runtime_stubs);
  } else {
    thread = registry.spare.back();
    registry.spare.pop_back();
  }
  thread->slot_stack_base = thread->slot_stack_top = slot_stack;
  thread->slot_stack_end = slot_stack + slot_stack_size;
  thread->park_permit = 0;
  thread->spin_debt = 0;
  thread->allocated_bytes = 0;
  return thread;
}

void Recycle(Thread* thread) {
  Unreserve(thread->slot_stack_base, thread->slot_stack_end - thread->slot_stack_base + kBeyondSlotStack);
  thread->object = thread->pending_exception = nullptr;
  thread->buffer_top = thread->buffer_end = thread->buffer_limit = nullptr;
  thread->buffer_refills = 0;
  thread->jdk_data = nullptr;
  thread->handles.Clear();
  const std::lock_guard lock(registry.mutex);
  registry.spare.push_back(thread);
}

std::span<char> SignalStackOf(const Thread* thread) {
  return {thread->slot_stack_end + kStackReserve, kSignalStackSize};
}

void Adopt(Thread* thread) {
  thread->native_thread = pthread_self();
  pthread_attr_t attributes;
  void* low = nullptr;
  size_t size = 0;
  if (pthread_getattr_np(thread->native_thread, &attributes) != 0) Fatal("cannot find the bounds of a stack");
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  thread->stack_high = reinterpret_cast<uintptr_t>(low) + size;
  // The first thread of a process may have no limit at all.
  size = std::min(size, NativeStackSize(kMaxJavaStack));
  thread->stack_low = thread->stack_high - size;
  thread->true_stack_limit = thread->stack_low + std::min(kStackReserve, size * 3 / 4);
  SetCurrentThread(thread);
  RefreshStackLimit(thread);
  UseSignalStack(SignalStackOf(thread));
  AddThread(thread);
  EnterJavaState(thread);
}

void CountStart(bool is_daemon) {
  const std::lock_guard lock(registry.count_mutex);
  ThreadCounts& counts = registry.counts;
  ++counts.started;
  counts.peak = std::max(counts.peak, ++counts.live);
  counts.daemons += is_daemon;
}

void CountEnd(bool is_daemon) {
  const std::lock_guard lock(registry.count_mutex);
  --registry.counts.live;
  registry.counts.daemons -= is_daemon;
  registry.count_mutex.NotifyAll();
}

void MarkAlive(Ref object, Thread* thread) {
  object.Set<ThreadStatus>(known_fields.thread_status, ThreadStatus::kRunnable);
  object.SetVolatile<Thread*>(known_fields.thread_eetop, thread);
}

// Thread.join waits on the object's monitor.
void MarkEnded(Thread* thread, Handle object, ThreadStatus status) {
  MonitorEnter(thread, *object);
  object->Set<ThreadStatus>(known_fields.thread_status, status);
  object->SetVolatile<Thread*>(known_fields.thread_eetop, nullptr);
  MonitorNotifyAll(thread, *object);
  MonitorExit(thread, *object);
}

void ReportUncaughtException(Thread* thread) {
  const Ref exception = thread->TakeException();
  CallVirtual(thread, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V", {thread->object, exception});
  if (!thread->has_exception()) return;
  std::fprintf(stderr, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
               thread->TakeException().klass()->ExternalName().c_str(),
               TextOf(thread->object.GetRef(known_fields.thread_name)).c_str());
}

struct Launch {
  Thread* thread;
  Handle object;
};

void* RunThread(void* argument) {
  const Launch launch = *std::unique_ptr<Launch>(static_cast<Launch*>(argument));
  Thread* thread = launch.thread;
  Adopt(thread);
  thread->object = *launch.object;
  DeleteGlobalHandle(launch.object);
  constexpr size_t kLongestName = 15;
  const std::string name = TextOf(thread->object.GetRef(known_fields.thread_name)).substr(0, kLongestName);
  pthread_setname_np(pthread_self(), name.c_str());
  const Value receiver[] = {thread->object};
  CallVirtual(thread, known_classes.thread->DeclaredMethod("run", "()V"), receiver);
  DetachCurrentThread(thread);
  return nullptr;
}

bool Spawn(Thread* thread, Handle object, size_t java_stack_size) {
  auto launch = std::make_unique<Launch>(thread, NewGlobalHandle(*object));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, NativeStackSize(java_stack_size));
  pthread_t native_thread;
  const bool has_started = pthread_create(&native_thread, &attributes, RunThread, launch.get()) == 0;
  pthread_attr_destroy(&attributes);
  if (has_started) {
    launch.release();  // NOLINT(bugprone-unused-return-value): RunThread owns it.
  } else {
    DeleteGlobalHandle(launch->object);
  }
  return has_started;
}

}  // namespace

constinit thread_local Thread* Thread::current_ = nullptr;

void SetCurrentThread(Thread* thread) { Thread::current_ = thread; }

size_t NativeStackSize(size_t java_bytes) { return ScaledStackSize(java_bytes) + kStackReserve; }

void InitializeThreads(const void* jni_functions) {
  registry.jni_functions = jni_functions;
  InstallFaultHandlers();
}

Thread* AttachCurrentThread(bool is_daemon) {
  Thread* thread = NewThread(flags.thread_stack_size);
  if (thread == nullptr) Fatal("there is no address space left for a thread");
  thread->is_daemon = is_daemon;
  Adopt(thread);
  return thread;
}

void BindThreadObject(Thread* thread, Ref object) {
  thread->object = object;
  MarkAlive(object, thread);
  CountStart(thread->is_daemon);
}

void DetachCurrentThread(Thread* thread) {
  if (std::exchange(thread->has_native_locks, false)) Monitor::ExitAll(thread);
  if (thread->object) {
    if (!thread->has_exception()) ServeRequests(thread);
    if (thread->has_exception()) ReportUncaughtException(thread);
    CallJava(thread, known_classes.thread->DeclaredMethod("exit", "()V"), {thread->object});
    thread->TakeException();
    MarkEnded(thread, Handle(&thread->object), ThreadStatus::kTerminated);
    thread->object = nullptr;
    CountEnd(thread->is_daemon);
  }
  DropRequests(thread);
  EnterSafeState(thread);
  RemoveThread(thread);
  LeaveSignalStack(SignalStackOf(thread));
  SetCurrentThread(nullptr);
  Recycle(thread);
}

void StartThread(Thread* thread, Handle object) {
  const int64_t requested = object->Get<int64_t>(known_fields.thread_stack_size);
  const size_t stack_size = requested > 0 ? requested : flags.thread_stack_size;
  if (Thread* child = NewThread(stack_size)) {
    const bool is_daemon = child->is_daemon = object->Get<uint8_t>(known_fields.thread_daemon) != 0;
    MarkAlive(*object, child);
    CountStart(is_daemon);
    if (Spawn(child, object, stack_size)) return;
    CountEnd(is_daemon);
    MarkEnded(thread, object, ThreadStatus::kNew);
    DropRequests(child);
    Recycle(child);
  }
  ThrowOutOfMemoryError(
      thread, "unable to create native thread: possibly out of memory or process/resource limits reached");
}

void WaitForNonDaemonThreads(Thread* thread) {
  const int32_t self = thread->object && !thread->is_daemon ? 1 : 0;
  const std::lock_guard lock(registry.count_mutex);
  while (registry.counts.live - registry.counts.daemons > self) registry.count_mutex.Wait();
}

Thread* ThreadOf(Ref thread_object) { return thread_object.GetVolatile<Thread*>(known_fields.thread_eetop); }

void ResetPeakThreadCount() {
  const std::lock_guard lock(registry.count_mutex);
  registry.counts.peak = registry.counts.live;
}

ThreadCounts CountThreads() {
  const std::lock_guard lock(registry.count_mutex);
  return registry.counts;
}

}  // namespace fathom::vm
