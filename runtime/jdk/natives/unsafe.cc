// jdk.internal.misc.Unsafe. A null base is address zero, so a base and an offset always add up to an address.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/linking.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/natives/classes.h"
#include "runtime/jdk/reflection.h"
#include "runtime/threads/faults.h"
#include "runtime/threads/threads.h"

namespace fathom::vm {
namespace {

// With a null base the offset is an address, which C++ does not let one add to a null pointer.
char* AddressOf(Ref base, int64_t offset) {
  return base ? base.At<char>(offset) : reinterpret_cast<char*>(offset);
}

// The receiver, which nothing needs.
using Self = Ref;

// Accesses.

// A plain access may be unaligned. A boolean is any byte, and is true unless that is zero.
template <typename T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

// Outside the heap, the memory may be that of a file.
template <typename Body>
void Access(Thread* thread, bool is_in_heap, Body body) {
  is_in_heap ? body() : AccessMappedMemory(thread, body);
}

template <typename T>
T Get(Thread* thread, Self, Ref base, int64_t offset) {
  Stored<T> value = {};
  Access(thread, !base.is_null(), [&] { std::memcpy(&value, AddressOf(base, offset), sizeof(value)); });
  return static_cast<T>(value);
}

template <typename T>
void Put(Thread* thread, Self, Ref base, int64_t offset, T value) {
  Access(thread, !base.is_null(), [&] { std::memcpy(AddressOf(base, offset), &value, sizeof(value)); });
}

template <>
void Put<Ref>(Thread*, Self, Ref base, int64_t offset, Ref value) {
  base.SetRef(offset, value);
}

template <typename T>
T GetVolatile(Thread* thread, Self, Ref base, int64_t offset) {
  Stored<T> value = {};
  Access(thread, !base.is_null(), [&] { value = base.GetVolatile<Stored<T>>(offset); });
  return static_cast<T>(value);
}

template <typename T>
void PutVolatile(Thread* thread, Self, Ref base, int64_t offset, T value) {
  Access(thread, !base.is_null(), [&] { base.SetVolatile<Stored<T>>(offset, value); });
}

template <typename T>
T CompareAndExchange(Thread* thread, Self, Ref base, int64_t offset, T expected, T value) {
  T found = {};
  Access(thread, !base.is_null(), [&] { found = base.CompareAndExchange<T>(offset, expected, value); });
  return found;
}

template <typename T>
bool CompareAndSet(Thread* thread, Self self, Ref base, int64_t offset, T expected, T value) {
  return CompareAndExchange(thread, self, base, offset, expected, value) == expected;
}

template <std::memory_order kOrder>
void Fence(Thread*, Self) {
  std::atomic_thread_fence(kOrder);
}

// Memory.

int64_t Allocate(Thread*, Self, int64_t bytes) { return reinterpret_cast<int64_t>(std::malloc(bytes)); }

int64_t Reallocate(Thread*, Self, int64_t address, int64_t bytes) {
  return reinterpret_cast<int64_t>(std::realloc(reinterpret_cast<void*>(address), bytes));
}

void Free(Thread*, Self, int64_t address) { std::free(reinterpret_cast<void*>(address)); }

void SetMemory(Thread* thread, Self, Ref base, int64_t offset, int64_t bytes, int8_t value) {
  Access(thread, !base.is_null(), [&] { std::memset(AddressOf(base, offset), value, bytes); });
}

void CopyMemory(Thread* thread, Self, Ref from, int64_t from_offset, Ref to, int64_t to_offset,
                int64_t bytes) {
  Access(thread, from && to,
         [&] { std::memmove(AddressOf(to, to_offset), AddressOf(from, from_offset), bytes); });
}

template <int kSize>
void ReverseEach(char* elements, int64_t bytes) {
  for (int64_t at = 0; at < bytes; at += kSize) std::reverse(elements + at, elements + at + kSize);
}

void CopySwapMemory(Thread* thread, Self self, Ref from, int64_t from_offset, Ref to, int64_t to_offset,
                    int64_t bytes, int64_t element_size) {
  CopyMemory(thread, self, from, from_offset, to, to_offset, bytes);
  if (thread->has_exception()) return;
  const auto reverse = element_size == 2   ? ReverseEach<2>
                       : element_size == 4 ? ReverseEach<4>
                                           : ReverseEach<8>;
  Access(thread, !to.is_null(), [&] { reverse(AddressOf(to, to_offset), bytes); });
}

// Fields and arrays.

template <bool kIsStatic>
int64_t FieldOffset(Thread* thread, Self, Ref reflected) {
  const Field* field = FieldOfReflected(reflected);
  if (field->is_static != kIsStatic) return Throw(thread, kIllegalArgumentException);
  return field->offset;
}

int64_t NamedFieldOffset(Thread* thread, Self, Class* klass, Ref name) {
  const Field* field = klass == nullptr ? nullptr : klass->DeclaredField(TextOf(name));
  if (field == nullptr || field->is_injected()) return Throw(thread, kInternalError, TextOf(name));
  return field->offset;
}

Class* StaticFieldBase(Thread* thread, Self, Ref reflected) {
  const Field* field = FieldOfReflected(reflected);
  if (!field->is_static) return Throw(thread, kIllegalArgumentException);
  return field->owner();
}

int32_t ArrayIndexScale(Thread* thread, Self, Class* klass) {
  if (klass == nullptr || !klass->is_array()) {
    return Throw(thread, kIllegalArgumentException, "not an array class");
  }
  return 1 << SizeLog2(klass->element_kind);
}

int32_t ArrayBaseOffset(Thread* thread, Self self, Class* klass) {
  return ArrayIndexScale(thread, self, klass) == 0 ? 0 : kArrayDataOffset;
}

// Classes.

bool ShouldBeInitialized(Thread*, Self, Class* klass) {
  return klass != nullptr && !klass->is_array() && !klass->is_initialized;
}

void EnsureInitialized(Thread* thread, Self, Class* klass) {
  if (klass != nullptr) Initialize(thread, klass);
}

Ref AllocateInstance(Thread* thread, Self, Ref mirror) { return AllocateUnconstructed(thread, mirror); }

Class* Define(Thread* thread, Self, Ref name, Ref bytes, int32_t offset, int32_t length, Ref loader,
              Handle domain) {
  if (offset < 0 || offset > bytes.length() - length) return Throw(thread, kArrayIndexOutOfBoundsException);
  const std::string internal_name = name ? bytecode::InternalName(TextOf(name)) : "";
  return DefineClassWithSource(thread, internal_name.c_str(), loader, bytes.data<jbyte>() + offset, length,
                               domain, nullptr);
}

// The rest.

void ThrowException(Thread* thread, Self, Ref throwable) {
  thread->pending_exception = throwable;
  if (!throwable) ThrowNullPointer(thread);
}

void ParkThread(Thread* thread, Self, bool is_absolute, int64_t time) { Park(thread, is_absolute, time); }

void UnparkThread(Thread*, Self, Ref thread_object) {
  if (thread_object) Unpark(thread_object);
}

int32_t GetLoadAverage(Thread*, Self, Ref averages, int32_t count) {
  return getloadavg(averages.data<double>(), count);
}

}  // namespace

std::span<const Native> UnsafeNatives() {
#define UNSAFE(name) "jdk/internal/misc/Unsafe." name
#define ACCESSES(Name, Type)                                                \
  Bind<Get<Type>>(UNSAFE("get" Name)), Bind<Put<Type>>(UNSAFE("put" Name)), \
      Bind<GetVolatile<Type>>(UNSAFE("get" Name "Volatile")),               \
      Bind<PutVolatile<Type>>(UNSAFE("put" Name "Volatile"))
#define ATOMICS(Name, Type)                                \
  Bind<CompareAndSet<Type>>(UNSAFE("compareAndSet" Name)), \
      Bind<CompareAndExchange<Type>>(UNSAFE("compareAndExchange" Name))
  static const Native kNatives[] = {
      Bind<DoNothing>(UNSAFE("registerNatives")),
      ACCESSES("Boolean", bool),
      ACCESSES("Byte", int8_t),
      ACCESSES("Char", uint16_t),
      ACCESSES("Short", int16_t),
      ACCESSES("Int", int32_t),
      ACCESSES("Long", int64_t),
      ACCESSES("Float", float),
      ACCESSES("Double", double),
      ACCESSES("Reference", Ref),
      ATOMICS("Int", int32_t),
      ATOMICS("Long", int64_t),
      ATOMICS("Reference", Ref),
      Bind<Fence<std::memory_order_acquire>>(UNSAFE("loadFence")),
      Bind<Fence<std::memory_order_release>>(UNSAFE("storeFence")),
      Bind<Fence<std::memory_order_seq_cst>>(UNSAFE("fullFence")),
      Bind<Allocate>(UNSAFE("allocateMemory0")),
      Bind<Reallocate>(UNSAFE("reallocateMemory0")),
      Bind<Free>(UNSAFE("freeMemory0")),
      Bind<SetMemory>(UNSAFE("setMemory0")),
      Bind<CopyMemory>(UNSAFE("copyMemory0")),
      Bind<CopySwapMemory>(UNSAFE("copySwapMemory0")),
      Bind<FieldOffset<false>>(UNSAFE("objectFieldOffset0")),
      Bind<NamedFieldOffset>(UNSAFE("objectFieldOffset1")),
      Bind<FieldOffset<true>>(UNSAFE("staticFieldOffset0")),
      Bind<StaticFieldBase>(UNSAFE("staticFieldBase0")),
      Bind<ArrayBaseOffset>(UNSAFE("arrayBaseOffset0")),
      Bind<ArrayIndexScale>(UNSAFE("arrayIndexScale0")),
      Bind<ShouldBeInitialized>(UNSAFE("shouldBeInitialized0")),
      Bind<EnsureInitialized>(UNSAFE("ensureClassInitialized0")),
      Bind<AllocateInstance>(UNSAFE("allocateInstance")),
      Bind<Define>(UNSAFE("defineClass0")),
      Bind<ThrowException>(UNSAFE("throwException")),
      Bind<ParkThread>(UNSAFE("park")),
      Bind<UnparkThread>(UNSAFE("unpark")),
      Bind<GetLoadAverage>(UNSAFE("getLoadAverage0")),
  };
#undef ATOMICS
#undef ACCESSES
#undef UNSAFE
  return kNatives;
}

}  // namespace fathom::vm
