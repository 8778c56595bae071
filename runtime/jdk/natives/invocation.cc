// Method.invoke and Constructor.newInstance, until the JDK generates an accessor class.
#include "absl/container/inlined_vector.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/linking.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/natives/classes.h"
#include "runtime/jdk/reflection.h"

namespace fathom::vm {
namespace {

constinit const JdkField<Ref> kMethodParameterTypes("java/lang/reflect/Method", "parameterTypes");
constinit const JdkField<Ref> kConstructorParameterTypes("java/lang/reflect/Constructor", "parameterTypes");

using Arguments = absl::InlinedVector<Value, 8>;

// Checks and unboxes `boxed`, which may be null. Nothing moves unless it throws.
bool AppendArguments(Thread* thread, Ref types, Ref boxed, Arguments& arguments) {
  if ((boxed ? boxed.length() : 0) != types.length()) {
    return Throw(thread, kIllegalArgumentException, "wrong number of arguments");
  }
  for (int32_t i = 0; i < types.length(); ++i) {
    const Ref type = types.GetElement<Ref>(i);
    const Ref argument = boxed.GetElement<Ref>(i);
    if (const Class* klass = MirroredClass(type)) {
      if (argument && !argument.klass()->IsSubtypeOf(klass)) {
        return Throw(thread, kIllegalArgumentException, "argument type mismatch");
      }
      arguments.push_back(argument);
    } else {
      const std::optional<Value> value = UnboxAndWiden(thread, argument, MirroredKind(type));
      if (!value) return false;
      arguments.push_back(*value);
    }
  }
  return true;
}

Ref WrapPendingException(Thread* thread) {
  const Handle target = thread->NewHandle(thread->TakeException());
  if (Class* wrapper = InitializedClass(thread, "java/lang/reflect/InvocationTargetException")) {
    const Ref wrapped = Construct(thread, wrapper, "(Ljava/lang/Throwable;)V", {target});
    if (wrapped) thread->pending_exception = wrapped;
  }
  return nullptr;
}

Ref InvokeMethod(Thread* thread, Handle reflected, Handle receiver, Handle boxed) {
  Method* method = MethodOfReflected(*reflected);
  if (!Initialize(thread, method->owner())) return nullptr;
  Arguments arguments;
  if (!method->is_static) {
    if (receiver.is_null()) return ThrowNullPointer(thread);
    if (!receiver->klass()->IsSubtypeOf(method->owner())) {
      return Throw(thread, kIllegalArgumentException, "object is not an instance of declaring class");
    }
    arguments.push_back(receiver);
  }
  if (!AppendArguments(thread, kMethodParameterTypes.Get(*reflected), *boxed, arguments)) return nullptr;

  const Value result =
      method->is_static ? CallJava(thread, method, arguments) : CallVirtual(thread, method, arguments);
  if (thread->has_exception()) return WrapPendingException(thread);
  if (method->result == JavaKind::kVoid) return nullptr;
  return method->result == JavaKind::kReference ? result.AsRef() : Box(thread, method->result, result);
}

Ref NewInstance(Thread* thread, Handle reflected, Handle boxed) {
  Method* constructor = MethodOfReflected(*reflected);
  const Handle object = thread->NewHandle(AllocateUnconstructed(thread, constructor->owner()->mirror));
  if (object.is_null()) return nullptr;
  Arguments arguments = {object};
  if (!AppendArguments(thread, kConstructorParameterTypes.Get(*reflected), *boxed, arguments)) return nullptr;
  CallJava(thread, constructor, arguments);
  return thread->has_exception() ? WrapPendingException(thread) : *object;
}

}  // namespace

std::span<const Native> InvocationNatives() {
  static const Native kNatives[] = {
      Bind<InvokeMethod>("jdk/internal/reflect/NativeMethodAccessorImpl.invoke0", "JVM_InvokeMethod"),
      Bind<NewInstance>("jdk/internal/reflect/NativeConstructorAccessorImpl.newInstance0",
                        "JVM_NewInstanceFromConstructor"),
  };
  return kNatives;
}

}  // namespace fathom::vm
