// The java.lang.management beans. Their native methods are bound here, so libmanagement only has to load.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <ctime>
#include <vector>

#include "runtime/classes/exceptions.h"
#include "runtime/classes/hierarchy.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/loading.h"
#include "runtime/flags.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/metadata_limit.h"
#include "runtime/heap/metadata_space.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/thread_dump.h"
#include "runtime/jdk/vm_state.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/threads.h"
#include "runtime/tiering/tiering.h"

namespace fathom::vm {
namespace {

using Self = Ref;

// The VM as a whole.

Ref GetVersion(Thread* thread) { return NewString(thread, "3.0"); }

void InitOptionalSupport(Thread* thread) {
  Class* klass = LoadBootClass(thread, "sun/management/VMManagementImpl");
  for (const char* feature :
       {"compTimeMonitoringSupport", "currentThreadCpuTimeSupport", "otherThreadCpuTimeSupport",
        "threadAllocatedMemorySupport", "objectMonitorUsageSupport", "synchronizerUsageSupport"}) {
    SetStaticField(klass, feature, 1);
  }
}

bool AnswerNo(Thread*, Self) { return false; }

template <auto kRead, auto kMember>
auto MemberOf(Thread*, Self) {
  return kRead().*kMember;
}

int32_t GetProcessId(Thread*, Self) { return getpid(); }
int64_t GetStartupTime(Thread*, Self) { return vm_state().start_milliseconds; }
int64_t GetUptime(Thread*, Self) {
  return (MonotonicNanoseconds() - vm_state().start_nanoseconds) / 1'000'000;
}
int64_t GetCompileTime(Thread*, Self) { return TotalCompilationMilliseconds(); }
bool IsVerboseGc(Thread*, Self) { return flags.print_gc; }
bool IsVerboseClass(Thread*, Self) { return flags.trace_class_loading; }

// Memory. There are two pools, and two collectors that both manage the first.

constexpr char kHeapPool[] = "Java Heap";
constexpr char kMetadataPool[] = "Metaspace";
constexpr char kYoungCollector[] = "Young";
constexpr char kFullCollector[] = "Full";
constexpr char kPoolInterface[] = "java/lang/management/MemoryPoolMXBean";
constexpr char kManagerInterface[] = "java/lang/management/MemoryManagerMXBean";

constinit const JdkField<bool> kPoolIsHeap("sun/management/MemoryPoolImpl", "isHeap");
constinit const JdkField<Ref> kManagerName("sun/management/MemoryManagerImpl", "name");

HeapUsage UsageOf(bool is_heap) {
  if (is_heap) return GetHeapUsage();
  const size_t used = MetadataInUse();
  return {0, used, used, flags.max_metaspace_size == 0 ? SIZE_MAX : std::max(flags.max_metaspace_size, used)};
}

Ref MakeUsage(Thread* thread, HeapUsage usage) {
  Class* klass = InitializedClass(thread, "java/lang/management/MemoryUsage");
  if (klass == nullptr) return nullptr;
  return Construct(thread, klass, "(JJJJ)V",
                   {Value::FromBits(usage.initial), Value::FromBits(usage.used),
                    Value::FromBits(usage.committed), Value::FromBits(usage.max)});
}

Ref GetMemoryUsage(Thread* thread, Self, bool is_heap) { return MakeUsage(thread, UsageOf(is_heap)); }

// The greatest use that a caller has been told of, in the metadata pool and in the heap.
std::atomic<size_t> peak_use[2];

HeapUsage ObservePool(Self pool) {
  const HeapUsage usage = UsageOf(kPoolIsHeap.Get(pool));
  std::atomic<size_t>& peak = peak_use[kPoolIsHeap.Get(pool)];
  peak = std::max(peak.load(), usage.used);
  return usage;
}

Ref GetPoolUsage(Thread* thread, Self pool) { return MakeUsage(thread, ObservePool(pool)); }

Ref GetPeakPoolUsage(Thread* thread, Self pool) {
  HeapUsage usage = ObservePool(pool);
  usage.used = peak_use[kPoolIsHeap.Get(pool)];
  usage.committed = std::max(usage.committed, usage.used);
  return MakeUsage(thread, usage);
}

void ResetPeakPoolUsage(Thread*, Self pool) { peak_use[kPoolIsHeap.Get(pool)] = 0; }
Ref GetCollectionUsage(Thread*, Self) { return nullptr; }

Ref MakePool(Thread* thread, bool is_heap) {
  Class* klass = InitializedClass(thread, "sun/management/MemoryPoolImpl");
  const Ref name = klass == nullptr ? nullptr : NewString(thread, is_heap ? kHeapPool : kMetadataPool);
  constexpr int64_t kNoThreshold = -1;
  return name ? Construct(thread, klass, "(Ljava/lang/String;ZJJ)V",
                          {name, is_heap, kNoThreshold, kNoThreshold})
              : nullptr;
}

Ref MakeCollector(Thread* thread, const char* text) {
  Class* klass = InitializedClass(thread, "sun/management/GarbageCollectorImpl");
  const Ref name = klass == nullptr ? nullptr : NewString(thread, text);
  return name ? Construct(thread, klass, "(Ljava/lang/String;)V", {name}) : nullptr;
}

Ref MakePools(Thread* thread, size_t count) {
  return MakeArray(thread, kPoolInterface, count, [&](size_t i) { return MakePool(thread, i == 0); });
}

Ref MakeCollectors(Thread* thread, size_t count) {
  return MakeArray(thread, kManagerInterface, count, [&](size_t i) {
    return MakeCollector(thread, i == 0 ? kYoungCollector : kFullCollector);
  });
}

Ref GetAllPools(Thread* thread) { return MakePools(thread, 2); }
Ref GetPoolsOfManager(Thread* thread, Self) { return MakePools(thread, 1); }
Ref GetAllManagers(Thread* thread) { return MakeCollectors(thread, 2); }
Ref GetManagersOfPool(Thread* thread, Self pool) {
  return MakeCollectors(thread, kPoolIsHeap.Get(pool) ? 2 : 0);
}

CollectorStatistics StatisticsOf(Ref collector) {
  return TextOf(kManagerName.Get(collector)) == kYoungCollector ? YoungCollectionStatistics()
                                                                : FullCollectionStatistics();
}

int64_t GetCollectionCount(Thread*, Self collector) { return StatisticsOf(collector).collections; }
int64_t GetCollectionTime(Thread*, Self collector) { return StatisticsOf(collector).nanoseconds / 1'000'000; }

// Threads. An id of zero means the caller.

template <bool kOnlyUserTime>
int64_t CpuTimeOf(const Thread& subject) {
  clockid_t clock;
  if (pthread_getcpuclockid(subject.native_thread, &clock) != 0) return -1;
  // Linux keeps the kind of a CPU clock in its low two bits, and 1 is user time alone.
  if (kOnlyUserTime) clock = (clock & ~3) | 1;
  timespec time;
  return clock_gettime(clock, &time) == 0 ? time.tv_sec * 1'000'000'000 + time.tv_nsec : -1;
}

int64_t AllocatedBytesOf(const Thread& subject) {
  return subject.allocated_bytes - (subject.buffer_limit - subject.buffer_top);
}

template <int64_t (*kMeasure)(const Thread&)>
int64_t MeasureOne(Thread* thread, int64_t id) {
  if (id == 0) return kMeasure(*thread);
  int64_t result = -1;
  ForEachThread([&](Thread& other) {
    if (other.object && other.object.Get<int64_t>(known_fields.thread_id) == id) result = kMeasure(other);
  });
  return result;
}

template <int64_t (*kMeasure)(const Thread&)>
void MeasureEach(Thread* thread, Handle ids, Handle results) {
  for (int32_t i = 0; i < ids->length(); ++i) {
    const int64_t result = MeasureOne<kMeasure>(thread, ids->GetElement<int64_t>(i));
    results->SetElement<int64_t>(i, result);
  }
}

// Null for an id that no live thread has. A null array means every thread.
std::vector<Handle> ThreadsWithIds(Thread* thread, Handle ids) {
  const std::vector<Handle> live = LiveThreads(thread);
  if (ids.is_null()) return live;
  std::vector<Handle> found;
  for (const int64_t id : std::span(ids->data<int64_t>(), ids->length())) {
    const auto match = std::ranges::find(
        live, id, [](Handle object) { return object->Get<int64_t>(known_fields.thread_id); });
    found.push_back(match == live.end() ? Handle() : *match);
  }
  return found;
}

constexpr char kInfoClass[] = "java/lang/management/ThreadInfo";

Ref MakeThreadInfo(Thread* thread, const ThreadSnapshot& snapshot) {
  constexpr int32_t kInNative = 0x400000;
  // Contention is not counted.
  constexpr int64_t kCount = 0;
  constexpr int64_t kTime = -1;
  Class* klass = snapshot.is_alive ? InitializedClass(thread, kInfoClass) : nullptr;
  if (klass == nullptr) return nullptr;
  const auto unless_thrown = [&](auto make) {
    return thread->NewHandle(thread->has_exception() ? nullptr : make());
  };
  const Handle trace = thread->NewHandle(MakeStackTrace(thread, snapshot));
  const Handle monitors =
      unless_thrown([&] { return MakeArray(thread, "java/lang/Object", snapshot.monitors); });
  const Handle depths = unless_thrown([&] {
    return MakePrimitiveArray(thread, JavaKind::kInt, snapshot.monitor_depths.size(),
                              snapshot.monitor_depths.data());
  });
  const Handle synchronizers =
      unless_thrown([&] { return MakeArray(thread, "java/lang/Object", snapshot.synchronizers); });
  if (thread->has_exception()) return nullptr;
  return Construct(
      thread, klass,
      "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
      "[Ljava/lang/Object;[I[Ljava/lang/Object;)V",
      {snapshot.object, snapshot.status | (snapshot.is_in_native ? kInNative : 0), snapshot.lock,
       snapshot.lock_owner, kCount, kTime, kCount, kTime, trace, monitors, depths, synchronizers});
}

Ref DumpThreads(Thread* thread, Handle ids, bool with_monitors, bool with_synchronizers, int32_t max_depth) {
  const std::vector<ThreadSnapshot> snapshots =
      TakeSnapshots(thread, ThreadsWithIds(thread, ids), {max_depth, with_monitors, with_synchronizers});
  return MakeArray(thread, kInfoClass, snapshots.size(),
                   [&](size_t i) { return MakeThreadInfo(thread, snapshots[i]); });
}

void GetThreadInfo(Thread* thread, Handle ids, int32_t max_depth, Handle results) {
  const Ref infos = DumpThreads(thread, ids, false, false, max_depth);
  if (infos) CopyReferences(results->data<Ref>(), infos.data<Ref>(), infos.length());
}

// The threads that lie on a cycle of waiting, or null if none does.
template <bool kOnlyMonitors>
Ref FindDeadlocked(Thread* thread) {
  const std::vector<ThreadSnapshot> all = TakeSnapshots(thread, LiveThreads(thread), {.max_depth = 0});
  const auto awaited_by = [&](const ThreadSnapshot* waiter) -> const ThreadSnapshot* {
    const auto status = static_cast<ThreadStatus>(waiter->status);
    const bool is_parked = status == ThreadStatus::kParked || status == ThreadStatus::kParkedTimed;
    if (status != ThreadStatus::kBlocked && (kOnlyMonitors || !is_parked)) return nullptr;
    const auto owner =
        std::ranges::find(all, *waiter->lock_owner, [](const ThreadSnapshot& s) { return *s.object; });
    return owner == all.end() ? nullptr : &*owner;
  };
  std::vector<Handle> deadlocked;
  for (const ThreadSnapshot& start : all) {
    const ThreadSnapshot* at = awaited_by(&start);
    for (size_t steps = 0; at != nullptr && at != &start && steps < all.size(); ++steps) at = awaited_by(at);
    if (at == &start) deadlocked.push_back(start.object);
  }
  return deadlocked.empty() ? nullptr : MakeArray(thread, "java/lang/Thread", deadlocked);
}

void ResetPeakThreads(Thread*) { ResetPeakThreadCount(); }

std::atomic<bool> measures_cpu_time = true;
std::atomic<bool> measures_allocation = true;

template <std::atomic<bool>* kSwitch>
bool GetSwitch(Thread*, Self) {
  return *kSwitch;
}

template <std::atomic<bool>* kSwitch>
void SetSwitch(Thread*, bool is_on) {
  *kSwitch = is_on;
}

// The table through which the JDK's libraries reach what is not bound here.

int64_t Refuse(Thread* thread) {
  if (thread->has_exception()) return 0;
  return Throw(thread, kUnsupportedOperationException,
               "this management operation is not supported by Fathom");
}

const void* GetManagement(int32_t /*version*/) {
  static const auto kTable = [] {
    constexpr size_t kVersionSlot = 2;
    std::array<const void*, 64> table;
    table.fill(reinterpret_cast<const void*>(kCEntry<Refuse>));
    table[kVersionSlot] = reinterpret_cast<const void*>(+[] { return 0x20030000; });
    return table;
  }();
  return kTable.data();
}

// HotSpot's diagnostic commands and flags, of which there are none.
Ref NoNames(Thread* thread) { return MakeStringArray(thread, {}); }
Ref NoCommands(Thread* thread, Self) { return NoNames(thread); }
int32_t NoFlagCount(Thread*) { return 0; }
int32_t NoFlags(Thread*, Ref, Ref, int32_t) { return 0; }

}  // namespace

std::span<const Native> ManagementNatives() {
#define VM(name) "sun/management/VMManagementImpl." name
#define THREADS(name) "sun/management/ThreadImpl." name
  static const Native kNatives[] = {
      ExportPlain("JVM_GetManagement", GetManagement),
      Bind<GetVersion>(VM("getVersion0")),
      Bind<InitOptionalSupport>(VM("initOptionalSupportFields")),
      Bind<GetProcessId>(VM("getProcessId")),
      Bind<GetStartupTime>(VM("getStartupTime")),
      Bind<GetUptime>(VM("getUptime0")),
      Bind<GetCompileTime>(VM("getTotalCompileTime")),
      Bind<IsVerboseGc>(VM("getVerboseGC")),
      Bind<IsVerboseClass>(VM("getVerboseClass")),
      Bind<MemberOf<CountClasses, &ClassCounts::loaded>>(VM("getTotalClassCount")),
      Bind<MemberOf<CountClasses, &ClassCounts::unloaded>>(VM("getUnloadedClassCount")),
      Bind<MemberOf<CountThreads, &ThreadCounts::started>>(VM("getTotalThreadCount")),
      Bind<MemberOf<CountThreads, &ThreadCounts::live>>(VM("getLiveThreadCount")),
      Bind<MemberOf<CountThreads, &ThreadCounts::peak>>(VM("getPeakThreadCount")),
      Bind<MemberOf<CountThreads, &ThreadCounts::daemons>>(VM("getDaemonThreadCount")),
      Bind<AnswerNo>(VM("isThreadContentionMonitoringEnabled")),
      Bind<GetSwitch<&measures_cpu_time>>(VM("isThreadCpuTimeEnabled")),
      Bind<GetSwitch<&measures_allocation>>(VM("isThreadAllocatedMemoryEnabled")),

      Bind<GetMemoryUsage>("sun/management/MemoryImpl.getMemoryUsage0"),
      Bind<GetAllPools>("sun/management/MemoryImpl.getMemoryPools0"),
      Bind<GetAllManagers>("sun/management/MemoryImpl.getMemoryManagers0"),
      Bind<GetPoolUsage>("sun/management/MemoryPoolImpl.getUsage0"),
      Bind<GetPeakPoolUsage>("sun/management/MemoryPoolImpl.getPeakUsage0"),
      Bind<ResetPeakPoolUsage>("sun/management/MemoryPoolImpl.resetPeakUsage0"),
      Bind<GetCollectionUsage>("sun/management/MemoryPoolImpl.getCollectionUsage0"),
      Bind<GetManagersOfPool>("sun/management/MemoryPoolImpl.getMemoryManagers0"),
      Bind<GetPoolsOfManager>("sun/management/MemoryManagerImpl.getMemoryPools0"),
      Bind<GetCollectionCount>("sun/management/GarbageCollectorImpl.getCollectionCount"),
      Bind<GetCollectionTime>("sun/management/GarbageCollectorImpl.getCollectionTime"),

      Bind<SetSwitch<&measures_cpu_time>>(THREADS("setThreadCpuTimeEnabled0")),
      Bind<SetSwitch<&measures_allocation>>(THREADS("setThreadAllocatedMemoryEnabled0")),
      Bind<MeasureOne<CpuTimeOf<false>>>(THREADS("getThreadTotalCpuTime0")),
      Bind<MeasureEach<CpuTimeOf<false>>>(THREADS("getThreadTotalCpuTime1")),
      Bind<MeasureOne<CpuTimeOf<true>>>(THREADS("getThreadUserCpuTime0")),
      Bind<MeasureEach<CpuTimeOf<true>>>(THREADS("getThreadUserCpuTime1")),
      Bind<MeasureOne<AllocatedBytesOf>>(THREADS("getThreadAllocatedMemory0")),
      Bind<MeasureEach<AllocatedBytesOf>>(THREADS("getThreadAllocatedMemory1")),
      Bind<ResetPeakThreads>(THREADS("resetPeakThreadCount0")),
      Bind<GetThreadInfo>(THREADS("getThreadInfo1")),
      Bind<DumpThreads>(THREADS("dumpThreads0")),
      Bind<FindDeadlocked<true>>(THREADS("findMonitorDeadlockedThreads0")),
      Bind<FindDeadlocked<false>>(THREADS("findDeadlockedThreads0")),

      Bind<NoNames>("com/sun/management/internal/Flag.getAllFlagNames"),
      Bind<NoFlagCount>("com/sun/management/internal/Flag.getInternalFlagCount"),
      Bind<NoFlags>("com/sun/management/internal/Flag.getFlags"),
      Bind<NoCommands>("com/sun/management/internal/DiagnosticCommandImpl.getDiagnosticCommands"),
  };
#undef THREADS
#undef VM
  return kNatives;
}

}  // namespace fathom::vm
