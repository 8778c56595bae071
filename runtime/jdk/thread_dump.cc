#include "runtime/jdk/thread_dump.h"

#include <algorithm>
#include <cstdio>
#include <string>

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/class_file.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/java_string.h"
#include "runtime/heap/heap.h"
#include "runtime/interpreter/frame.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/frames.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walk.h"
#include "runtime/threads/threads.h"
#include "runtime/tiering/compiled_method.h"

namespace fathom::vm {
namespace {

constexpr char kSynchronizerClass[] = "java/util/concurrent/locks/AbstractOwnableSynchronizer";
constinit const JdkField<Ref> kSynchronizerOwner(kSynchronizerClass, "exclusiveOwnerThread");

Ref OwnerOfSynchronizer(Ref blocker) {
  const Class* synchronizer = ClassLoader::Boot()->FindLoaded(kSynchronizerClass);
  return synchronizer != nullptr && blocker.klass()->IsSubtypeOf(synchronizer)
             ? kSynchronizerOwner.Get(blocker)
             : nullptr;
}

void RecordLock(Thread* thread, const Thread& subject, ThreadSnapshot& snapshot) {
  const auto status = static_cast<ThreadStatus>(snapshot.status);
  const bool is_parked = status == ThreadStatus::kParked || status == ThreadStatus::kParkedTimed;
  const Ref lock = is_parked ? subject.object.GetRef(known_fields.thread_park_blocker) : subject.blocked_on;
  if (!lock) return;
  snapshot.lock = thread->NewHandle(lock);
  if (is_parked) {
    snapshot.lock_owner = thread->NewHandle(OwnerOfSynchronizer(lock));
  } else if (const Thread* owner = MonitorOwner(lock); owner != nullptr && owner != &subject) {
    snapshot.lock_owner = thread->NewHandle(owner->object);
  }
}

// Compiled code keeps no list of its locks, but it does keep a reference to each object that it has locked.
void RecordMonitors(Thread* thread, const Thread& subject, ThreadSnapshot& snapshot) {
  const auto record = [&](Ref object, int32_t depth) {
    if (!object || MonitorOwner(object) != &subject ||
        std::ranges::count(snapshot.monitors, object, &Handle::get) != 0) {
      return;
    }
    snapshot.monitors.push_back(thread->NewHandle(object));
    snapshot.monitor_depths.push_back(static_cast<size_t>(depth) < snapshot.frames.size() ? depth : -1);
  };
  int32_t depth = 0;
  std::vector<Ref> in_compiled_frames;
  WalkFrames(
      subject,
      [&](InterpreterFrame& frame) {
        for (uint32_t i = 0; i < frame.lock_count; ++i) record(frame.lock(i), depth);
        ++depth;
        return true;
      },
      [&](const CompiledFrame& frame) {
        const auto& tables = frame.code->tables();
        for (const host::Location& location : tables.Get(frame.site->references)) {
          in_compiled_frames.push_back(*static_cast<Ref*>(frame.AddressOf(location)));
        }
        for (int32_t i = frame.site->position; i != host::kNoIndex; i = tables.positions[i].caller) ++depth;
        return true;
      });
  for (const Ref object : in_compiled_frames) record(object, -1);
}

void RecordSynchronizers(Thread* thread, std::vector<ThreadSnapshot>& snapshots) {
  const Class* synchronizer = ClassLoader::Boot()->FindLoaded(kSynchronizerClass);
  if (synchronizer == nullptr) return;
  ForEachLiveObject(thread, [&](Ref object) {
    if (!object.klass()->IsSubtypeOf(synchronizer) || !kSynchronizerOwner.Get(object)) return;
    for (ThreadSnapshot& snapshot : snapshots) {
      if (*snapshot.object == kSynchronizerOwner.Get(object)) {
        snapshot.synchronizers.push_back(thread->NewHandle(object));
      }
    }
  });
}

ThreadSnapshot TakeSnapshot(Thread* thread, Handle object, SnapshotOptions options) {
  ThreadSnapshot snapshot;
  snapshot.object = object;
  Thread* subject = object.is_null() ? nullptr : ThreadOf(*object);
  if (subject == nullptr) return snapshot;
  snapshot.is_alive = true;
  snapshot.status = object->Get<int32_t>(known_fields.thread_status);
  RecordLock(thread, *subject, snapshot);
  WalkJavaFrames(subject, [&](const JavaFrame& frame) {
    if (snapshot.frames.empty()) {
      snapshot.is_in_native =
          frame.method->is_native && snapshot.status == static_cast<int32_t>(ThreadStatus::kRunnable);
    }
    if (snapshot.frames.size() == static_cast<size_t>(options.max_depth)) return false;
    // The frame may return, and its class be unloaded, before the snapshot is read.
    thread->NewHandle(frame.method->owner()->mirror);
    snapshot.frames.push_back({frame.method, frame.bci});
    return true;
  });
  if (options.with_monitors) RecordMonitors(thread, *subject, snapshot);
  return snapshot;
}

const char* StateName(int32_t status) {
  switch (static_cast<ThreadStatus>(status)) {
    case ThreadStatus::kRunnable: return "RUNNABLE";
    case ThreadStatus::kBlocked: return "BLOCKED";
    case ThreadStatus::kWaiting:
    case ThreadStatus::kParked: return "WAITING";
    default: return "TIMED_WAITING";
  }
}

std::string DescribeFrame(const TraceFrame& frame) {
  const Method* method = frame.method;
  std::string place = method->is_native ? "Native Method" : std::string(method->holder->file->source_file);
  if (const int line = method->code == nullptr ? -1 : method->code->LineAt(frame.bci); line >= 0) {
    absl::StrAppend(&place, ":", line);
  }
  return absl::StrCat("\tat ", method->owner()->ExternalName(), ".", method->name, "(", place, ")\n");
}

std::string QuotedName(Handle object) {
  return "\"" + TextOf(object->GetRef(known_fields.thread_name)) + "\"";
}

}  // namespace

std::vector<Handle> LiveThreads(Thread* thread) {
  std::vector<Handle> objects;
  ForEachThread([&](Thread& other) {
    // A thread that is being attached has no id until its constructor ends.
    if (other.object && other.object.Get<int64_t>(known_fields.thread_id) != 0) {
      objects.push_back(thread->NewHandle(other.object));
    }
  });
  std::ranges::sort(objects, {}, [](Handle object) { return object->Get<int64_t>(known_fields.thread_id); });
  return objects;
}

std::vector<ThreadSnapshot> TakeSnapshots(Thread* thread, const std::vector<Handle>& objects,
                                          SnapshotOptions options) {
  const StoppedWorld stopped(thread);
  std::vector<ThreadSnapshot> snapshots;
  for (const Handle object : objects) snapshots.push_back(TakeSnapshot(thread, object, options));
  if (options.with_synchronizers) RecordSynchronizers(thread, snapshots);
  return snapshots;
}

Ref MakeStackTrace(Thread* thread, const ThreadSnapshot& snapshot) {
  constexpr char kElementClass[] = "java/lang/StackTraceElement";
  return MakeArray(thread, kElementClass, snapshot.frames.size(), [&](size_t i) {
    const Handle element = thread->NewHandle(AllocateJdkObject(thread, kElementClass));
    return !element.is_null() && FillStackTraceElement(thread, element, snapshot.frames[i]) ? *element
                                                                                            : nullptr;
  });
}

void PrintThreadDump(Thread* thread) {
  const HandleScope scope(thread);
  std::string text = "Full thread dump Fathom:\n";
  for (const ThreadSnapshot& snapshot : TakeSnapshots(thread, LiveThreads(thread))) {
    if (!snapshot.is_alive) continue;
    absl::StrAppend(&text, "\n", QuotedName(snapshot.object), " #",
                    snapshot.object->Get<int64_t>(known_fields.thread_id),
                    "\n   java.lang.Thread.State: ", StateName(snapshot.status));
    if (!snapshot.lock.is_null()) absl::StrAppend(&text, " on a ", snapshot.lock->klass()->ExternalName());
    if (!snapshot.lock_owner.is_null()) absl::StrAppend(&text, " owned by ", QuotedName(snapshot.lock_owner));
    text += '\n';
    for (const TraceFrame& frame : snapshot.frames) text += DescribeFrame(frame);
  }
  const SafeRegion blocking(thread);
  std::puts(text.c_str());
  std::fflush(stdout);
}

}  // namespace fathom::vm
