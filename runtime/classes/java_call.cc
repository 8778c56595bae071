#include "runtime/classes/java_call.h"

#include <algorithm>
#include <atomic>

#include "absl/container/inlined_vector.h"
#include "compiler/support/check.h"
#include "runtime/classes/dispatch.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/classes/resolution.h"
#include "runtime/heap/heap.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/well_known.h"
#include "runtime/tiering/tiering.h"

namespace fathom::vm {
namespace {

// Holds the arguments of a call while something else runs first.
class RootedArguments {
 public:
  // `leading` places are left for the caller to fill.
  RootedArguments(Thread* thread, const Method* method, size_t leading, std::initializer_list<Value> given)
      : scope_(thread), values_(leading), handles_(leading + given.size()) {
    values_.insert(values_.end(), given);
    FATHOM_CHECK(values_.size() == method->parameters.size());
    for (size_t i = leading; i < values_.size(); ++i) {
      if (method->parameters[i] == JavaKind::kReference) handles_[i] = thread->NewHandle(values_[i].AsRef());
    }
  }

  std::span<Value> Current() {
    for (size_t i = 0; i < values_.size(); ++i) {
      if (handles_[i].slot() != nullptr) values_[i] = handles_[i];
    }
    return values_;
  }

 private:
  HandleScope scope_;
  absl::InlinedVector<Value, 8> values_;
  absl::InlinedVector<Handle, 8> handles_;
};

Method* RequiredMethod(Class* klass, absl::string_view name, absl::string_view descriptor) {
  Method* method = LookUpMethod(klass, name, descriptor);
  FATHOM_CHECK(method != nullptr);
  return method;
}

Ref NewDimensions(Thread* thread, Class* array_class, std::span<const int32_t> lengths) {
  const Ref outer = AllocateArray(thread, array_class, lengths[0]);
  if (!outer || lengths.size() == 1) return outer;
  const HandleScope scope(thread);
  const Handle array = thread->NewHandle(outer);
  for (int32_t i = 0; i < lengths[0]; ++i) {
    const Ref row = NewDimensions(thread, array_class->component_class(), lengths.subspan(1));
    if (!row) return nullptr;
    array->SetElement<Ref>(i, row);
  }
  return *array;
}

// By JavaKind. Each has one instance field, its value.
constexpr absl::string_view kBoxNames[] = {"java/lang/Boolean", "java/lang/Byte",    "java/lang/Character",
                                           "java/lang/Short",   "java/lang/Integer", "java/lang/Long",
                                           "java/lang/Float",   "java/lang/Double"};

}  // namespace

Value CallJava(Thread* thread, Method* method, std::span<const Value> arguments) {
  if (method->kind == MethodKind::kBytecode && method->tiering.has_code()) {
    return CallCompiled(thread, method, arguments.data());
  }
  return Interpret(thread, method, arguments.data());
}

Value CallVirtual(Thread* thread, Method* resolved, std::span<const Value> arguments) {
  const Ref receiver = arguments[0].AsRef();
  if (receiver) return CallJava(thread, SelectMethod(receiver.klass(), resolved), arguments);
  ThrowNullPointer(thread);
  return {};
}

Value CallStatic(Thread* thread, Class* klass, absl::string_view name, absl::string_view descriptor,
                 std::initializer_list<Value> arguments) {
  Method* method = RequiredMethod(klass, name, descriptor);
  RootedArguments rooted(thread, method, 0, arguments);
  return Initialize(thread, method->owner()) ? CallJava(thread, method, rooted.Current()) : Value();
}

Value CallVirtual(Thread* thread, absl::string_view name, absl::string_view descriptor,
                  std::initializer_list<Value> arguments) {
  const Ref receiver = arguments.begin()->AsRef();
  if (!receiver) {
    ThrowNullPointer(thread);
    return {};
  }
  // A private or static look-alike in a subclass overrides nothing.
  Method* method = RequiredMethod(receiver.klass(), name, descriptor);
  while (method->is_static || method->Is(bytecode::kAccPrivate)) {
    Method* inherited =
        method->holder->is_object() ? nullptr : LookUpMethod(method->owner()->superclass(), name, descriptor);
    if (inherited == nullptr) break;
    method = inherited;
  }
  return CallVirtual(thread, method, std::span(arguments.begin(), arguments.size()));
}

Ref Construct(Thread* thread, Class* klass, absl::string_view descriptor,
              std::initializer_list<Value> arguments) {
  Method* constructor = klass->DeclaredMethod("<init>", descriptor);
  FATHOM_CHECK(constructor != nullptr);
  RootedArguments rooted(thread, constructor, 1, arguments);
  const Handle object = thread->NewHandle(Instantiate(thread, klass));
  if (object.is_null()) return nullptr;
  const std::span<Value> values = rooted.Current();
  values[0] = object;
  CallJava(thread, constructor, values);
  return thread->has_exception() ? Ref() : *object;
}

Ref Instantiate(Thread* thread, Class* klass) {
  if (klass->is_abstract || klass->is_interface || klass->is_array()) {
    return Throw(thread, kInstantiationError, klass->ExternalName());
  }
  if (klass == known_classes.mirror) return Throw(thread, kIllegalAccessError, klass->ExternalName());
  if (!Initialize(thread, klass)) return nullptr;
  const Ref object = AllocateInstance(thread, klass);
  if (!object || !klass->has_finalizer) return object;
  const HandleScope scope(thread);
  const Handle finalizable = thread->NewHandle(object);
  CallStatic(thread, known_classes.finalizer, "register", "(Ljava/lang/Object;)V", {finalizable});
  return thread->has_exception() ? Ref() : *finalizable;
}

Ref NewMultiArray(Thread* thread, Class* array_class, std::span<const int32_t> lengths) {
  for (const int32_t length : lengths) {
    if (length < 0) return ThrowNegativeArraySize(thread, length);
  }
  return NewDimensions(thread, array_class, lengths);
}

Ref Box(Thread* thread, JavaKind kind, Value value) {
  static std::atomic<Class*> box_classes[std::size(kBoxNames)];
  const int index = static_cast<int>(kind);
  Class* klass = box_classes[index].load(std::memory_order_acquire);
  if (klass == nullptr) box_classes[index] = klass = LoadBootClass(thread, kBoxNames[index]);
  const Ref box = klass == nullptr ? Ref() : Instantiate(thread, klass);
  if (box) StoreValue(box, klass->instance_fields[0]->offset, kind, value);
  return box;
}

JavaKind BoxedKind(Ref object) {
  const Class* klass = object.klass();
  if (klass->instance_fields.size() != 1) return JavaKind::kVoid;
  const JavaKind kind = klass->instance_fields[0]->kind;
  return kind != JavaKind::kReference && klass->name == kBoxNames[static_cast<int>(kind)] ? kind
                                                                                          : JavaKind::kVoid;
}

Value Unbox(Ref box) {
  const host::Field* value = box.klass()->instance_fields[0];
  return LoadValue(box, value->offset, value->kind);
}

}  // namespace fathom::vm
