// System, Runtime, the clocks, performance counters, and the C helpers that the JDK's libraries share.
#include <sched.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_string.h"
#include "runtime/flags.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/vm_state.h"

namespace fathom::vm {
namespace {

constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;

int64_t Nanoseconds(clockid_t clock) {
  timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * kNanosecondsPerSecond + now.tv_nsec;
}

int64_t CurrentTimeMillis(Thread*) { return WallMilliseconds(); }
int64_t NanoTime(Thread*) { return MonotonicNanoseconds(); }

// The time since `origin_seconds`, or -1 if the origin is too far off.
int64_t GetNanoTimeAdjustment(Thread*, Static, int64_t origin_seconds) {
  constexpr int64_t kFarthest = int64_t{1} << 32;
  const int64_t now = Nanoseconds(CLOCK_REALTIME);
  const int64_t seconds = now / kNanosecondsPerSecond;
  if (origin_seconds <= seconds - kFarthest || origin_seconds >= seconds + kFarthest) return -1;
  return (seconds - origin_seconds) * kNanosecondsPerSecond + now % kNanosecondsPerSecond;
}

// Keys and values in turn.
Ref GetProperties(Thread* thread) {
  std::vector<std::string> texts;
  for (const auto& [key, value] : vm_state().options.properties) texts.insert(texts.end(), {key, value});
  return MakePlatformStringArray(thread, texts);
}

Ref GetVmArguments(Thread* thread) {
  return MakePlatformStringArray(thread, vm_state().options.input_arguments);
}
Ref GetTemporaryDirectory(Thread* thread) { return NewString(thread, "/tmp"); }
Ref InitAgentProperties(Thread*, Ref properties) { return properties; }

// Zero lets Set.of and Map.of choose another order in each run.
int64_t GetHashSalt() { return vm_state().is_for_tool ? 0x5eed : 0; }

// Memory and processors.

void Collect() {
  if (flags.disable_explicit_gc) return;
  const JavaRegion in_java(Thread::Current());
  CollectGarbage(Thread::Current());
}

HeapUsage Usage() {
  const JavaRegion in_java(Thread::Current());
  return GetHeapUsage();
}

int64_t MaxMemory() { return Usage().max; }
int64_t TotalMemory() { return Usage().committed; }

int64_t FreeMemory() {
  const HeapUsage usage = Usage();
  return usage.committed - usage.used;
}

int64_t MillisecondsSinceFullCollection() {
  const JavaRegion in_java(Thread::Current());
  const int64_t last =
      std::max(FullCollectionStatistics().last_end_nanoseconds, vm_state().start_nanoseconds);
  return (MonotonicNanoseconds() - last) / 1'000'000;
}

int32_t ProcessorCount() {
  if (flags.active_processor_count > 0) return flags.active_processor_count;
  cpu_set_t allowed;
  const int count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  // A container's share of the machine; "max" if it has no limit.
  static const int kShare = [] {
    int64_t quota = 0;
    int64_t period = 0;
    const bool is_limited =
        std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && quota > 0 && period > 0;
    return is_limited ? static_cast<int>((quota + period - 1) / period) : CPU_SETSIZE;
  }();
  return std::min(count, kShare);
}

bool AnswerYes() { return true; }

// jdk.internal.perf.Perf. The counters are private to the process, and last as long as it does.

Ref CreateLongCounter(Thread* thread, Ref, Ref /*name*/, int32_t /*variability*/, int32_t /*units*/,
                      int64_t value) {
  return NewDirectBuffer(thread, new int64_t(value), sizeof(value));
}

Ref CreateBytesCounter(Thread* thread, Ref, Ref /*name*/, int32_t /*variability*/, int32_t /*units*/,
                       Ref value, int32_t capacity) {
  if (!value) return ThrowNullPointer(thread);
  if (capacity < 0) return Throw(thread, kIllegalArgumentException);
  auto* bytes = new char[capacity + size_t{1}]();
  std::memcpy(bytes, value.data<char>(), std::min(capacity, value.length()));
  return NewDirectBuffer(thread, bytes, int64_t{capacity} + 1);
}

Ref AttachToCounters(Thread* thread, Ref, Ref /*user*/, int32_t /*process*/, int32_t /*mode*/) {
  return Throw(thread, kIllegalArgumentException, "Fathom shares no performance counters");
}

int64_t HighResolutionCounter(Thread*, Ref) { return MonotonicNanoseconds() - vm_state().start_nanoseconds; }
int64_t HighResolutionFrequency(Thread*, Ref) { return kNanosecondsPerSecond; }

// The Vector API runs on its own Java code. These say that the compiler has no lanes for it.

int32_t RegisterVectorNatives(Thread*) { return 0; }
int32_t GetMaxLaneCount(Thread*, Ref /*element_type*/) { return -1; }

void RefuseForeignLinker(Thread* thread) {
  Throw(thread, kUnsupportedOperationException, "the foreign linker");
}

// Helpers for C.

std::mutex* CreateRawMonitor() { return new std::mutex; }
void DestroyRawMonitor(std::mutex* mutex) { delete mutex; }
void ExitRawMonitor(std::mutex* mutex) { mutex->unlock(); }

int32_t EnterRawMonitor(std::mutex* mutex) {
  mutex->lock();
  return 0;
}

char* NativePath(char* path) { return path; }

// As vsnprintf, but -1 if the text was cut short.
int FormatList(char* buffer, size_t size, const char* format, va_list arguments) {
  if (static_cast<ptrdiff_t>(size) <= 0) return -1;
  const int length = std::vsnprintf(buffer, size, format, arguments);
  return static_cast<size_t>(length) < size ? length : -1;
}

int Format(char* buffer, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = FormatList(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

}  // namespace

int64_t WallMilliseconds() { return Nanoseconds(CLOCK_REALTIME) / 1'000'000; }
std::span<const Native> SystemNatives() {
  static const Native kNatives[] = {
      Bind<DoNothing>("java/lang/System.registerNatives"),
      Bind<CurrentTimeMillis>("java/lang/System.currentTimeMillis"),
      Bind<NanoTime>("java/lang/System.nanoTime"),
      ExportPlain("JVM_CurrentTimeMillis", WallMilliseconds),
      ExportPlain("JVM_NanoTime", MonotonicNanoseconds),
      Bind<DoNothing>("jdk/internal/misc/VM.initialize"),
      Bind<GetNanoTimeAdjustment>("jdk/internal/misc/VM.getNanoTimeAdjustment", "JVM_GetNanoTimeAdjustment"),
      Export<GetProperties>("JVM_GetProperties"),
      Export<GetVmArguments>("JVM_GetVmArguments"),
      Export<GetTemporaryDirectory>("JVM_GetTemporaryDirectory"),
      Export<InitAgentProperties>("JVM_InitAgentProperties"),
      ExportPlain("JVM_GetRandomSeedForDumping", GetHashSalt),
      ExportPlain(
          "JVM_BeforeHalt", +[] {}),
      ExportPlain("JVM_Halt", HaltVm),

      ExportPlain("JVM_GC", Collect),
      ExportPlain("JVM_MaxMemory", MaxMemory),
      ExportPlain("JVM_TotalMemory", TotalMemory),
      ExportPlain("JVM_FreeMemory", FreeMemory),
      ExportPlain("JVM_MaxObjectInspectionAge", MillisecondsSinceFullCollection),
      ExportPlain("JVM_ActiveProcessorCount", ProcessorCount),
      ExportPlain("JVM_IsUseContainerSupport", AnswerYes),
      ExportPlain("JVM_SupportsCX8", AnswerYes),

      Bind<DoNothing>("jdk/internal/perf/Perf.registerNatives"),
      Bind<CreateLongCounter>("jdk/internal/perf/Perf.createLong"),
      Bind<CreateBytesCounter>("jdk/internal/perf/Perf.createByteArray"),
      Bind<AttachToCounters>("jdk/internal/perf/Perf.attach"),
      Bind<HighResolutionCounter>("jdk/internal/perf/Perf.highResCounter"),
      Bind<HighResolutionFrequency>("jdk/internal/perf/Perf.highResFrequency"),

      Bind<RegisterVectorNatives>("jdk/internal/vm/vector/VectorSupport.registerNatives"),
      Bind<GetMaxLaneCount>("jdk/internal/vm/vector/VectorSupport.getMaxLaneCount"),
      Bind<RefuseForeignLinker>("jdk/internal/invoke/NativeEntryPoint.registerNatives"),

      ExportPlain("JVM_RawMonitorCreate", CreateRawMonitor),
      ExportPlain("JVM_RawMonitorDestroy", DestroyRawMonitor),
      ExportPlain("JVM_RawMonitorEnter", EnterRawMonitor),
      ExportPlain("JVM_RawMonitorExit", ExitRawMonitor),
      ExportPlain("JVM_NativePath", NativePath),
      ExportPlain("jio_vsnprintf", FormatList),
      ExportPlain("jio_snprintf", Format),
      ExportPlain("jio_vfprintf", std::vfprintf),
      ExportPlain("jio_fprintf", std::fprintf),
  };
  return kNatives;
}

}  // namespace fathom::vm
