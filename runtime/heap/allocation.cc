// A thread allocates from a buffer of its own in eden. It zeroes the buffer a step ahead of the objects, so
// that they are written while still in the first-level cache.
#include "runtime/heap/allocation.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "runtime/flags.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/generations.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/object_walk.h"
#include "runtime/heap/virtual_memory.h"
#include "runtime/threads/faults.h"
#include "runtime/threads/safepoint.h"

namespace fathom::vm {
namespace {

constexpr size_t kZeroingStep = 32 * kKilobyte;
constexpr size_t kFirstBufferSize = 4 * kKilobyte;
constexpr uint32_t kBufferDoublings = 7;
// As HotSpot has it.
constexpr int32_t kMaxArrayLength = INT32_MAX - 2;

// Guards the tops of eden and of the old generation.
std::mutex region_mutex;

bool TakeBuffer(Thread* thread, size_t bytes) {
  const std::lock_guard lock(region_mutex);
  Region& eden = generations.eden;
  if (bytes > eden.free()) return false;
  // What is left of the last buffer is kept if the new one adjoins it.
  if (thread->buffer_limit != eden.top) {
    thread->allocated_bytes -= thread->buffer_limit - thread->buffer_top;
    thread->buffer_top = thread->buffer_end = eden.top;
  }
  thread->buffer_refills = std::min(thread->buffer_refills + 1, kBufferDoublings);
  const size_t spare =
      std::min(kFirstBufferSize << thread->buffer_refills, AlignDown(eden.capacity() / 16, 64));
  const size_t size = std::min(bytes + spare, eden.free());
  thread->buffer_limit = eden.Take(size) + size;
  thread->allocated_bytes += static_cast<int64_t>(size);
  return true;
}

bool HasRoom(Thread* thread, size_t bytes) {
  return bytes <= static_cast<size_t>(thread->buffer_limit - thread->buffer_top) || TakeBuffer(thread, bytes);
}

char* TryYoung(Thread* thread, size_t bytes) {
  if (!HasRoom(thread, bytes)) return nullptr;
  char* const object = std::exchange(thread->buffer_top, thread->buffer_top + bytes);
  if (thread->buffer_top > thread->buffer_end) {
    // Under stress nothing is left over, so that every allocation comes here.
    char* const end = flags.gc_stress
                          ? thread->buffer_top
                          : std::min(AlignUp(thread->buffer_top + kZeroingStep, 64), thread->buffer_limit);
    std::memset(thread->buffer_end, 0, end - thread->buffer_end);
    thread->buffer_end = end;
  }
  return object;
}

// Null if the old generation is due to be collected, unless `is_forced`.
char* TryOld(Thread* thread, size_t bytes, bool is_forced) {
  std::unique_lock lock(region_mutex);
  if (!is_forced && !collector.OldHasRoomFor(bytes)) return nullptr;
  if (bytes > generations.old.free()) Fatal("the heap is overdrawn");
  collector.NoteLarge(bytes);
  generations.PrepareCards(bytes);
  char* const object = generations.TakeOld(bytes);
  char* const dirty_end = std::min(generations.old_untouched, object + bytes);
  generations.old_untouched = std::max(generations.old_untouched, object + bytes);
  lock.unlock();
  if (dirty_end > object) std::memset(object, 0, dirty_end - object);
  thread->allocated_bytes += static_cast<int64_t>(bytes);
  return object;
}

char* TryAllocate(Thread* thread, size_t bytes) {
  return collector.IsLarge(bytes) ? TryOld(thread, bytes, false) : TryYoung(thread, bytes);
}

char* Overdraw(Thread* thread, size_t bytes) {
  char* const object = TryYoung(thread, bytes);
  return object != nullptr ? object : TryOld(thread, bytes, true);
}

void CollectUnderStress(Thread* thread) {
  constexpr uint64_t kFullInterval = 64;
  static std::atomic<uint64_t> allocations = 0;
  const uint64_t count = ++allocations;
  const uint64_t interval = std::max(flags.gc_stress_interval, 1);
  if (count % interval != 0) return;
  const StoppedWorld world(thread);
  const bool is_full = count / interval % kFullInterval == 0;
  collector.Collect(is_full ? Collector::Effort::kFull : Collector::Effort::kYoung, 0, "GCStress");
}

// Collects with ever more effort. False if the heap is too full for `bytes` all the same.
bool MakeRoom(size_t bytes) {
  constexpr char kCause[] = "Allocation Failure";
  const int64_t full_collections = collector.full_statistics().collections;
  if (!collector.IsLarge(bytes)) {
    collector.Collect(Collector::Effort::kYoung, bytes, kCause);
    if (!collector.IsExhaustedBy(bytes)) return true;
  }
  if (collector.full_statistics().collections == full_collections) {
    collector.Collect(Collector::Effort::kFull, bytes, kCause);
  }
  if (collector.IsExhaustedBy(bytes)) {
    collector.Collect(Collector::Effort::kClearSoftReferences, bytes, kCause);
  }
  return !collector.IsExhaustedBy(bytes);
}

char* CollectAndAllocate(Thread* thread, size_t bytes) {
  const StoppedWorld world(thread);
  // Another thread may have collected while this one waited.
  if (char* object = TryAllocate(thread, bytes)) return object;
  if (!MakeRoom(bytes)) return nullptr;
  return collector.IsLarge(bytes) ? TryOld(thread, bytes, true) : Overdraw(thread, bytes);
}

char* FindRoom(Thread* thread, size_t bytes) {
  if (thread->critical_depth > 0 || thread->is_making_error) return Overdraw(thread, bytes);
  if (flags.gc_stress) CollectUnderStress(thread);
  char* object = TryAllocate(thread, bytes);
  if (object == nullptr) object = CollectAndAllocate(thread, bytes);
  if (object == nullptr) ThrowOutOfMemoryError(thread, "Java heap space");
  return object;
}

[[gnu::noinline]] char* AllocateSlowly(Thread* thread, const Shape& shape, size_t bytes) {
  char* const object = FindRoom(thread, bytes);
  // Compiled code leaves out the barriers of the stores that initialize an object.
  if (object != nullptr && generations.IsInOld(object) && shape.kind != Shape::Kind::kPrimitiveArray) {
    DirtyCards(object, bytes);
  }
  return object;
}

Ref Allocate(Thread* thread, Class* klass, size_t bytes) {
  char* object = thread->buffer_top;
  if (bytes <= static_cast<size_t>(thread->buffer_end - object)) [[likely]] {
    thread->buffer_top += bytes;
  } else if ((object = AllocateSlowly(thread, klass->shape, bytes)) == nullptr) {
    return nullptr;
  }
  const Ref result = Ref::FromAddress(object);
  result.Set<uint32_t>(kClassOffset, klass->address());
  return result;
}

}  // namespace

Ref AllocateInstance(Thread* thread, Class* klass) {
  return Allocate(thread, klass, klass->shape.instance_size);
}

Ref AllocateArray(Thread* thread, Class* array_class, int32_t length) {
  if (length > kMaxArrayLength) [[unlikely]] {
    ThrowOutOfMemoryError(thread, "Requested array size exceeds VM limit");
    return nullptr;
  }
  const Ref array = Allocate(thread, array_class, ArraySize(array_class->shape.element_size_log2, length));
  if (array) array.Set<int32_t>(kArrayLengthOffset, length);
  return array;
}

// The collector and the old generation have no such shortcut: there the array is zeroed after all.
Ref AllocateUnzeroedArray(Thread* thread, Class* array_class, int32_t length) {
  const size_t bytes = ArraySize(array_class->shape.element_size_log2, length);
  if (flags.gc_stress || length > kMaxArrayLength || collector.IsLarge(bytes) || !HasRoom(thread, bytes)) {
    return AllocateArray(thread, array_class, length);
  }
  if (thread->buffer_top + bytes > thread->buffer_end) {
    std::memset(thread->buffer_top, 0, kArrayDataOffset);
    thread->buffer_end = thread->buffer_top + bytes;
  }
  return AllocateArray(thread, array_class, length);
}

Ref AllocateMirror(Thread* thread, Class* class_class, uint32_t static_bytes, uint32_t static_references) {
  const size_t size = AlignUp(class_class->shape.instance_size + static_bytes, kObjectAlignment);
  const Ref mirror = Allocate(thread, class_class, size);
  if (mirror.is_null()) return nullptr;
  mirror.Set<uint32_t>(kMirrorSizeOffset, static_cast<uint32_t>(size));
  mirror.Set<uint32_t>(kMirrorStaticReferencesOffset, static_references);
  return mirror;
}

Ref AllocateWithoutCollecting(Thread* thread, Class* klass, int32_t length) {
  const Shape& shape = klass->shape;
  const size_t size = klass->is_array() ? ArraySize(shape.element_size_log2, length) : shape.instance_size;
  const Ref object = Ref::FromAddress(Overdraw(thread, size));
  object.Set<uint32_t>(kClassOffset, klass->address());
  if (klass->is_array()) object.Set<int32_t>(kArrayLengthOffset, length);
  return object;
}

bool CollectIfEdenIsSpent(Thread* thread) {
  constexpr size_t kWanted = 32 * kKilobyte;
  if (thread->critical_depth > 0 || generations.eden.free() >= kWanted) return true;
  const StoppedWorld world(thread);
  return MakeRoom(kWanted);
}

Ref CloneObject(Thread* thread, Handle original) {
  const size_t size = SizeOf(*original);
  const Ref copy = Allocate(thread, original->klass(), size);
  // A copy in the old generation has dirty cards already.
  if (copy) std::memcpy(copy.At<char>(kHeaderSize), original->At<char>(kHeaderSize), size - kHeaderSize);
  return copy;
}

size_t SizeOf(Ref object) { return SizeOf(object, object.klass()->shape); }

void CopyReferences(Ref* to, const Ref* from, size_t count) {
  std::memmove(static_cast<void*>(to), from, count * sizeof(Ref));
  DirtyCards(to, count * sizeof(Ref));
}

void CollectGarbage(Thread* thread) {
  if (flags.disable_explicit_gc || thread->critical_depth > 0) return;
  const StoppedWorld world(thread);
  collector.Collect(Collector::Effort::kFull, 0, "System.gc()");
}

void ForEachLiveObject(Thread* thread, absl::FunctionRef<void(Ref)> visit) {
  const StoppedWorld world(thread);
  collector.Collect(Collector::Effort::kFull, 0, "Heap Inspection");
  for (char* at = generations.old.start; at < generations.old.top; at += SizeOf(Ref::FromAddress(at))) {
    visit(Ref::FromAddress(at));
  }
}

void EnterCriticalSection(Thread* thread) {
  ++thread->critical_depth;
  thread->away_state = Thread::State::kCritical;
}

void ExitCriticalSection(Thread* thread) {
  if (thread->critical_depth > 0 && --thread->critical_depth == 0) thread->away_state = Thread::State::kSafe;
}

}  // namespace fathom::vm
