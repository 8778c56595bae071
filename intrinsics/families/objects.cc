// Object, Reference, Thread, the clocks, and the hints of method handles.
#include <ctime>

#include "intrinsics/families/families.h"
#include "intrinsics/families/mirrors.h"

namespace fathom::intrinsics {
namespace {

Node* GetClass(LibraryCallKit& kit, Node* object) { return MirrorOf(kit, kit.LoadKlass(object)); }

// Draws from the thread's generator, as the runtime does. The real method takes an object that has been
// locked, and all objects of a host whose threads have no generator.
Node* AssignHash(LibraryCallKit& kit, Place header, Node* word) {
  const host::Layout& layout = kit.layout();
  kit.Prefer({kit.Int(layout.thread_hash_seed != 0 ? 1 : 0)});
  kit.Prefer(kit.Equal(kit.And(word, kit.Int(static_cast<int32_t>(~layout.hash_spares))), kit.Int(0)));
  Place seed = LibraryCallKit::Raw(kit.Thread(), JavaKind::kInt);
  seed.access.offset = layout.thread_hash_seed;
  Node* state = kit.Read(seed);
  state = kit.Xor(state, kit.LShift(state, 13));
  state = kit.Xor(state, kit.URShift(state, 17));
  state = kit.Xor(state, kit.LShift(state, 5));
  kit.Write(seed, state);
  Node* hash = kit.URShift(state, layout.hash_shift);
  kit.Prefer(!kit.Equal(hash, kit.Int(0)), kAlmostAlways);
  Node* hashed = kit.Or(kit.Or(word, kit.Int(static_cast<int32_t>(layout.hash_tag))),
                        kit.LShift(hash, layout.hash_shift));
  header.access.order = ir::MemoryOrder::kVolatile;
  Node* is_set = kit.Effect(Op::kCompareAndSwap, kit.types().Boolean(), {header.base, nullptr, hashed, word},
                            header.access);
  kit.Prefer(!kit.Equal(is_set, kit.Int(0)), kAlmostAlways);
  return hash;
}

Node* HashCode(LibraryCallKit& kit, Node* object) {
  const host::Layout& layout = kit.layout();
  const Place header = {object, nullptr, ir::Access{.offset = layout.object_hash}};
  Node* word = kit.Read(header);
  return kit.If(
      !kit.Equal(kit.And(word, kit.Int(static_cast<int32_t>(layout.hash_tag))), kit.Int(0)), kLikely,
      [&] { return kit.URShift(word, layout.hash_shift); }, [&] { return AssignHash(kit, header, word); });
}

Node* IdentityHashCode(LibraryCallKit& kit, Node* object) {
  return kit.UnlessNull(object, kit.Int(0), [&](Node* instance) { return HashCode(kit, instance); });
}

// The collector may clear the referent at any safepoint, so each read is a new one.
Node* Referent(LibraryCallKit& kit, Node* reference) {
  const host::Field* field = kit.FindField(kit.target().holder, "referent", FATHOM_OBJECT);
  if (field == nullptr) return kit.Decline("Reference has other fields in this JDK");
  Place place = {reference, nullptr, kit.FieldAccess(*field)};
  place.access.order = ir::MemoryOrder::kOpaque;
  return kit.Read(place);
}

Node* RefersTo(LibraryCallKit& kit, Node* reference, Node* object) {
  Node* referent = Referent(kit, reference);
  return referent != nullptr ? kit.ToValue(kit.Equal(referent, object)) : nullptr;
}

Node* CurrentThread(LibraryCallKit& kit) {
  const Place place =
      LibraryCallKit::Immutable(kit.Thread(), kit.layout().thread_object, JavaKind::kReference);
  const ir::Type* type = kit.types().Instance(kit.target().holder, ir::Nullness::kNotNull);
  return kit.Load(type, nullptr, place.base, nullptr, place.access);
}

Node* OnSpinWait(LibraryCallKit& kit) { return kit.Effect(Op::kOnSpinWait); }

Node* ReachabilityFence(LibraryCallKit& kit, Node* object) {
  return kit.Effect(Op::kKeepAlive, kit.types().All(Kind::kVoid), {object});
}

template <clockid_t kClock, int64_t kTicksPerSecond>
int64_t ReadClock() {
  timespec now = {};
  clock_gettime(kClock, &now);
  return now.tv_sec * kTicksPerSecond + now.tv_nsec / (1'000'000'000 / kTicksPerSecond);
}

Node* NanoTime(LibraryCallKit& kit) {
  return kit.Call(bulk::Routine<int64_t()>{"NanoTime", ReadClock<CLOCK_MONOTONIC, 1'000'000'000>});
}

Node* CurrentTimeMillis(LibraryCallKit& kit) {
  return kit.Call(bulk::Routine<int64_t()>{"CurrentTimeMillis", ReadClock<CLOCK_REALTIME, 1000>});
}

Node* IsCompileConstant(LibraryCallKit& kit, Node* object) { return kit.Int(object->is_constant() ? 1 : 0); }

// guardWithTest counts its outcomes in an array of its own, since its bytecode is shared. The counting ends
// here, and an outcome that was never seen is bet against.
Node* ProfileBoolean(LibraryCallKit& kit, Node* outcome, Node* counters) {
  const host::Object* array = counters->type()->object;
  if (array == nullptr) return kit.Decline("the counters are not a constant");
  const auto was_seen = [&](int value) {
    const std::optional<host::Constant> count = kit.host().ReadElement(*array, value);
    return !count.has_value() || count->bits != 0;
  };
  if (!kit.can_bet() || was_seen(0) == was_seen(1)) return outcome;
  Node* usual = kit.Int(was_seen(1) ? 1 : 0);
  kit.Expect(kit.Equal(outcome, usual));
  return usual;
}

constexpr Holder kObject = {"java/lang/Object", "object"};
constexpr Holder kSystem = {"java/lang/System", "system", kAnyHost};
constexpr Holder kThread = {"java/lang/Thread", "thread"};
constexpr Holder kReference = {"java/lang/ref/Reference", "reference"};
constexpr Holder kHandles = {"java/lang/invoke/MethodHandleImpl", "method-handle"};

constexpr Intrinsic kRows[] = {
    kObject.Expand<GetClass>("_getClass", "getClass", "()" FATHOM_CLASS, "LoadKlass"),
    kObject.Expand<HashCode>("_hashCode", "hashCode", "()I", "Load CompareAndSwap"),
    Holder{"java/lang/System", "object"}.Expand<IdentityHashCode>(
        "_identityHashCode", "identityHashCode", "(" FATHOM_OBJECT ")I", "Load CompareAndSwap"),
    kSystem.Expand<NanoTime>("_nanoTime", "nanoTime", "()J", "CallLeaf"),
    kSystem.Expand<CurrentTimeMillis>("_currentTimeMillis", "currentTimeMillis", "()J", "CallLeaf"),
    kThread.Expand<CurrentThread>("_currentThread", "currentThread", "()Ljava/lang/Thread;",
                                  "ThreadLocal Load"),
    kThread.Expand<OnSpinWait>("_onSpinWait", "onSpinWait", "()V", "OnSpinWait"),
    kReference.Expand<Referent>("_Reference_get", "get", "()" FATHOM_OBJECT, "LoadOrdered"),
    kReference.Expand<RefersTo>("_Reference_refersTo0", "refersTo0", "(" FATHOM_OBJECT ")Z", "LoadOrdered"),
    kReference.Expand<ReachabilityFence>("_reachabilityFence", "reachabilityFence", "(" FATHOM_OBJECT ")V",
                                         "KeepAlive"),
    Holder{"java/lang/ref/PhantomReference", "reference"}.Expand<RefersTo>(
        "_PhantomReference_refersTo0", "refersTo0", "(" FATHOM_OBJECT ")Z", "LoadOrdered"),
    kHandles
        .Expand<IsCompileConstant>("_isCompileConstant", "isCompileConstant", "(" FATHOM_OBJECT ")Z", "ConI")
        .OptimizingOnly(),
    kHandles.Expand<ProfileBoolean>("_profileBoolean", "profileBoolean", "(Z[I)Z", "Guard").OptimizingOnly(),
};

}  // namespace

Rows ObjectRows() { return kRows; }

}  // namespace fathom::intrinsics
