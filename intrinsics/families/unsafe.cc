// Unsafe: accesses in every memory order, atomics, fences, and copying and filling memory.
//
// On x86-64 every atomic instruction is a full fence and never fails spuriously, so the weak, acquiring and
// releasing forms all share the strong form's node.
#include "intrinsics/families/elements.h"
#include "intrinsics/families/families.h"
#include "intrinsics/families/unsafe_place.h"

namespace fathom::intrinsics {
namespace {

using ir::MemoryOrder;

template <MemoryOrder kOrder>
Node* Get(LibraryCallKit& kit, Node* /*unsafe*/, Node* base, Node* offset) {
  const JavaKind kind = kit.target().result;
  UnsafePlace place = LocateUnsafe(kit, base, offset, kind, false);
  place.access.order = kOrder;
  if (kind != JavaKind::kBoolean || place.type != nullptr) return kit.Read(place, place.type);
  // Any byte but zero is true.
  place.access.type = JavaKind::kByte;
  return kit.ToValue(!kit.Equal(kit.Read(place), kit.Int(0)));
}

UnsafePlace LocateWritten(LibraryCallKit& kit, Node* base, Node* offset, MemoryOrder order) {
  UnsafePlace place = LocateUnsafe(kit, base, offset, kit.target().parameters.back(), true);
  place.access.order = order;
  if (place.type == nullptr) place.type = kit.types().Declared(place.access.type);
  return place;
}

template <MemoryOrder kOrder>
Node* Put(LibraryCallKit& kit, Node* /*unsafe*/, Node* base, Node* offset, Node* value) {
  const UnsafePlace place = LocateWritten(kit, base, offset, kOrder);
  kit.Write(place, place.access.type == JavaKind::kBoolean ? kit.And(value, kit.Int(1)) : value);
  return nullptr;
}

template <Op kOp>
Node* CompareAnd(LibraryCallKit& kit, Node* /*unsafe*/, Node* base, Node* offset, Node* expected,
                 Node* value) {
  const UnsafePlace place = LocateWritten(kit, base, offset, MemoryOrder::kVolatile);
  const ir::Type* result = kOp == Op::kCompareAndSwap ? kit.types().Boolean() : place.type;
  return kit.Effect(kOp, result, {place.base, place.index, value, expected}, place.access);
}

template <Op kOp>
Node* GetAnd(LibraryCallKit& kit, Node* /*unsafe*/, Node* base, Node* offset, Node* value) {
  const UnsafePlace place = LocateWritten(kit, base, offset, MemoryOrder::kVolatile);
  return kit.Effect(kOp, place.type, {place.base, place.index, value}, place.access);
}

template <Op kBarrier>
Node* Fence(LibraryCallKit& kit, Node* /*unsafe*/) {
  return kit.Effect(kBarrier);
}

// Its callers admit only primitive arrays and memory outside the heap.
Node* CopyMemory(LibraryCallKit& kit, Node* /*unsafe*/, Node* source, Node* source_offset, Node* target,
                 Node* target_offset, Node* bytes) {
  const Place from = LocateUnsafe(kit, source, source_offset, JavaKind::kByte, false);
  const Place to = LocateUnsafe(kit, target, target_offset, JavaKind::kByte, true);
  return kit.Call(kit.bulk().CopyBytes, from, Written{to}, bytes);
}

Node* SetMemory(LibraryCallKit& kit, Node* /*unsafe*/, Node* base, Node* offset, Node* bytes, Node* value) {
  const Place place = LocateUnsafe(kit, base, offset, JavaKind::kByte, true);
  return kit.Call(kit.bulk().Fill, Written{place}, bytes, RepeatedBits(kit, value, JavaKind::kByte));
}

constexpr Holder kAccess = {"jdk/internal/misc/Unsafe", "unsafe-access"};
constexpr Holder kAtomics = {"jdk/internal/misc/Unsafe", "atomics"};
constexpr Holder kFences = {"jdk/internal/misc/Unsafe", "fences"};

// clang-format off
#define FATHOM_GET(name, type, order, node) kAccess.Expand<Get<MemoryOrder::order>>("_" name, name, "(" FATHOM_OBJECT "J)" type, node)
#define FATHOM_PUT(name, type, order) kAccess.Expand<Put<MemoryOrder::order>>("_" name, name, "(" FATHOM_OBJECT "J" type ")V", "Store")
#define FATHOM_ACCESSES(Name, type)                                                                            \
  FATHOM_GET("get" Name, type, kPlain, "Load"),                                                                \
  FATHOM_GET("get" Name "Opaque", type, kOpaque, "LoadOrdered").FallsBackOn("_get" Name "Volatile"),           \
  FATHOM_GET("get" Name "Acquire", type, kAcquireRelease, "LoadOrdered").FallsBackOn("_get" Name "Volatile"),  \
  FATHOM_GET("get" Name "Volatile", type, kVolatile, "LoadOrdered"),                                           \
  FATHOM_PUT("put" Name, type, kPlain),                                                                        \
  FATHOM_PUT("put" Name "Opaque", type, kOpaque).FallsBackOn("_put" Name "Volatile"),                          \
  FATHOM_PUT("put" Name "Release", type, kAcquireRelease).FallsBackOn("_put" Name "Volatile"),                 \
  FATHOM_PUT("put" Name "Volatile", type, kVolatile)
#define FATHOM_UNALIGNED(Name, type)                                                                           \
  FATHOM_GET("get" Name "Unaligned", type, kPlain, "Load").FallsBackOn("_get" Name ",_getByte"),               \
  FATHOM_PUT("put" Name "Unaligned", type, kPlain).FallsBackOn("_put" Name ",_putByte")

#define FATHOM_SET(name, type) kAtomics.Expand<CompareAnd<Op::kCompareAndSwap>>("_" name, name, "(" FATHOM_OBJECT "J" type type ")Z", "CompareAndSwap")
#define FATHOM_EXCHANGE(name, type) kAtomics.Expand<CompareAnd<Op::kCompareAndExchange>>("_" name, name, "(" FATHOM_OBJECT "J" type type ")" type, "CompareAndExchange")
#define FATHOM_GET_AND(Verb, Name, type) \
  kAtomics.Expand<GetAnd<Op::kGetAnd##Verb>>("_getAnd" #Verb Name, "getAnd" #Verb Name, "(" FATHOM_OBJECT "J" type ")" type, "GetAnd" #Verb).FallsBackOn("_weakCompareAndSet" Name)
// The JDK builds the atomics of bytes and shorts from those of ints: `set` and `exchange` name those.
#define FATHOM_ATOMICS(Name, type, set, exchange)                                                       \
  FATHOM_SET("compareAndSet" Name, type).FallsBackOn(set),                                              \
  FATHOM_SET("weakCompareAndSet" Name, type).FallsBackOn("_compareAndSet" Name),                        \
  FATHOM_SET("weakCompareAndSet" Name "Plain", type).FallsBackOn("_compareAndSet" Name),                \
  FATHOM_SET("weakCompareAndSet" Name "Acquire", type).FallsBackOn("_compareAndSet" Name),              \
  FATHOM_SET("weakCompareAndSet" Name "Release", type).FallsBackOn("_compareAndSet" Name),              \
  FATHOM_EXCHANGE("compareAndExchange" Name, type).FallsBackOn(exchange),                               \
  FATHOM_EXCHANGE("compareAndExchange" Name "Acquire", type).FallsBackOn("_compareAndExchange" Name),   \
  FATHOM_EXCHANGE("compareAndExchange" Name "Release", type).FallsBackOn("_compareAndExchange" Name),   \
  FATHOM_GET_AND(Set, Name, type)
// clang-format on

constexpr Intrinsic kRows[] = {
    FATHOM_ACCESSES("Boolean", "Z"),
    FATHOM_ACCESSES("Byte", "B"),
    FATHOM_ACCESSES("Char", "C"),
    FATHOM_ACCESSES("Short", "S"),
    FATHOM_ACCESSES("Int", "I"),
    FATHOM_ACCESSES("Long", "J"),
    FATHOM_ACCESSES("Float", "F"),
    FATHOM_ACCESSES("Double", "D"),
    FATHOM_ACCESSES("Reference", FATHOM_OBJECT),
    FATHOM_UNALIGNED("Char", "C"),
    FATHOM_UNALIGNED("Short", "S"),
    FATHOM_UNALIGNED("Int", "I"),
    FATHOM_UNALIGNED("Long", "J"),
    FATHOM_ATOMICS("Byte", "B", "_compareAndExchangeByte", "_weakCompareAndSetInt"),
    FATHOM_ATOMICS("Short", "S", "_compareAndExchangeShort", "_weakCompareAndSetInt"),
    FATHOM_ATOMICS("Int", "I", "", ""),
    FATHOM_ATOMICS("Long", "J", "", ""),
    FATHOM_ATOMICS("Reference", FATHOM_OBJECT, "", ""),
    FATHOM_GET_AND(Add, "Byte", "B"),
    FATHOM_GET_AND(Add, "Short", "S"),
    FATHOM_GET_AND(Add, "Int", "I"),
    FATHOM_GET_AND(Add, "Long", "J"),
    kFences.Expand<Fence<Op::kMemBarAcquire>>("_loadFence", "loadFence", "()V", "MemBarAcquire"),
    kFences.Expand<Fence<Op::kMemBarRelease>>("_storeFence", "storeFence", "()V", "MemBarRelease"),
    kFences.Expand<Fence<Op::kMemBarRelease>>("_storeStoreFence", "storeStoreFence", "()V", "MemBarRelease")
        .FallsBackOn("_storeFence"),
    kFences.Expand<Fence<Op::kMemBarVolatile>>("_fullFence", "fullFence", "()V", "MemBarVolatile"),
    kAccess.Expand<CopyMemory>("_copyMemory", "copyMemory0", "(" FATHOM_OBJECT "J" FATHOM_OBJECT "JJ)V",
                               "CallLeaf"),
    kAccess.Expand<SetMemory>("_setMemory", "setMemory0", "(" FATHOM_OBJECT "JJB)V", "CallLeaf"),
};

}  // namespace

Rows UnsafeRows() { return kRows; }

}  // namespace fathom::intrinsics
