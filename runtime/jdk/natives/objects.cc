// Object, String.intern, the bits of floating-point numbers, and java.lang.ref.
#include <bit>

#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/monitor.h"

namespace fathom::vm {
namespace {

Class* GetClass(Thread*, Ref object) { return object.klass(); }

int32_t HashCode(Thread* thread, Ref object) { return object ? IdentityHash(thread, object) : 0; }

Ref Clone(Thread* thread, Handle object) {
  const Class* klass = object->klass();
  // The collector knows of a Reference by its identity.
  if (!klass->IsSubtypeOf(known_classes.cloneable) || klass->is_reference_object) {
    return Throw(thread, kCloneNotSupportedException, klass->ExternalName());
  }
  const Handle copy = thread->NewHandle(CloneObject(thread, object));
  if (klass->has_finalizer && !copy.is_null()) {
    CallStatic(thread, known_classes.finalizer, "register", "(Ljava/lang/Object;)V", {copy});
  }
  return *copy;
}

Ref Intern(Thread*, Ref string) { return string ? InternString(string) : nullptr; }

template <typename To, typename From>
To Reinterpret(Thread*, From value) {
  return std::bit_cast<To>(value);
}

bool RefersTo(Thread*, Ref reference, Ref object) {
  return reference.GetRef(known_fields.reference_referent) == object;
}
void ClearReference(Thread*, Ref reference) { reference.SetRef(known_fields.reference_referent, nullptr); }
bool HasPending(Thread*) { return HasPendingReferences(); }
Ref TakePending(Thread*) { return TakePendingReferences(); }

}  // namespace

std::span<const Native> ObjectNatives() {
  static const Native kNatives[] = {
      Bind<GetClass>("java/lang/Object.getClass"),
      Bind<HashCode>("java/lang/Object.hashCode"),
      Bind<Clone>("java/lang/Object.clone"),
      Bind<MonitorWait>("java/lang/Object.wait"),
      Bind<MonitorNotify>("java/lang/Object.notify"),
      Bind<MonitorNotifyAll>("java/lang/Object.notifyAll"),
      Bind<HashCode>("java/lang/System.identityHashCode", "JVM_IHashCode"),
      Bind<Intern>("java/lang/String.intern", "JVM_InternString"),

      Bind<Reinterpret<int32_t, float>>("java/lang/Float.floatToRawIntBits"),
      Bind<Reinterpret<float, int32_t>>("java/lang/Float.intBitsToFloat"),
      Bind<Reinterpret<int64_t, double>>("java/lang/Double.doubleToRawLongBits"),
      Bind<Reinterpret<double, int64_t>>("java/lang/Double.longBitsToDouble"),

      Bind<RefersTo>("java/lang/ref/Reference.refersTo0", "JVM_ReferenceRefersTo"),
      Bind<RefersTo>("java/lang/ref/PhantomReference.refersTo0", "JVM_PhantomReferenceRefersTo"),
      Bind<ClearReference>("java/lang/ref/Reference.clear0", "JVM_ReferenceClear"),
      Bind<HasPending>("java/lang/ref/Reference.hasReferencePendingList", "JVM_HasReferencePendingList"),
      Bind<TakePending>("java/lang/ref/Reference.getAndClearReferencePendingList",
                        "JVM_GetAndClearReferencePendingList"),
      Bind<WaitForPendingReferences>("java/lang/ref/Reference.waitForReferencePendingList",
                                     "JVM_WaitForReferencePendingList"),
  };
  return kNatives;
}

}  // namespace fathom::vm
