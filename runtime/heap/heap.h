// Allocation and collection. docs/internals/runtime.md describes the collector.
//
// Whatever takes a Thread may stop for the collector, and on failure returns null with an OutOfMemoryError
// pending.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "runtime/heap/handles.h"
#include "runtime/heap/object.h"

namespace fathom::vm {

class Thread;

// The first step of booting, once the flags are set. Then come InitializeThreads and InitializeTiering.
absl::Status InitializeHeap();
// Once java.lang.ref.Reference and OutOfMemoryError can be initialized. Until then every reference is strong,
// and running out of memory is fatal.
void FinishHeapInitialization(Thread* thread);

// Zeroed. The class need not be initialized, and no finalizer is registered.
Ref AllocateInstance(Thread* thread, Class* klass);
// `length` is not negative.
Ref AllocateArray(Thread* thread, Class* array_class, int32_t length);
// Of primitives, which may hold anything.
Ref AllocateUnzeroedArray(Thread* thread, Class* array_class, int32_t length);
// A java.lang.Class that is followed by `static_bytes`, which start with `static_references` references.
Ref AllocateMirror(Thread* thread, Class* class_class, uint32_t static_bytes, uint32_t static_references);
// A shallow copy. It checks nothing, and registers no finalizer.
Ref CloneObject(Thread* thread, Handle original);

// Works with a full heap and with a full stack.
void ThrowOutOfMemoryError(Thread* thread, const char* message);

size_t SizeOf(Ref object);
// Copies as memmove does, with the barrier.
void CopyReferences(Ref* to, const Ref* from, size_t count);

// Not zero. It may stop for the collector.
int32_t IdentityHash(Thread* thread, Ref object);

// System.gc(): a full collection.
void CollectGarbage(Thread* thread);
// Collects, and then shows each object that is left. `visit` must not allocate.
void ForEachLiveObject(Thread* thread, absl::FunctionRef<void(Ref)> visit);

// No object moves between these. They nest, and are called in the Java state.
void EnterCriticalSection(Thread* thread);
void ExitCriticalSection(Thread* thread);

// The references that the collector has found, for the Reference Handler thread.
bool HasPendingReferences();
Ref TakePendingReferences();
void WaitForPendingReferences(Thread* thread);

struct HeapUsage {
  size_t initial = 0;
  size_t used = 0;
  size_t committed = 0;
  size_t max = 0;
};

struct CollectorStatistics {
  int64_t collections = 0;
  int64_t nanoseconds = 0;
  // By the monotonic clock.
  int64_t last_end_nanoseconds = 0;
};

HeapUsage GetHeapUsage();
CollectorStatistics YoungCollectionStatistics();
CollectorStatistics FullCollectionStatistics();

}  // namespace fathom::vm
