// JNI's functions for fields and methods.
#include <cstdarg>
#include <type_traits>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/resolution.h"
#include "runtime/jdk/jni/functions.h"
#include "runtime/jdk/native_call.h"
#include "runtime/jdk/natives/classes.h"
#include "runtime/jdk/reflection.h"

namespace fathom::vm {
namespace {

// Identifiers.

template <bool kIsStatic>
Method* GetMethodId(Thread* thread, Class* klass, const char* name, const char* descriptor) {
  if (name == nullptr) name = "<init>";
  Method* method = nullptr;
  if (klass != nullptr && descriptor[0] != '\0') {
    if (!Initialize(thread, klass)) return nullptr;
    method = name[0] == '<' ? klass->DeclaredMethod(name, descriptor) : LookUpMethod(klass, name, descriptor);
  }
  if (method == nullptr || method->is_static != kIsStatic) return Throw(thread, kNoSuchMethodError, name);
  return method;
}

template <bool kIsStatic>
Field* GetFieldId(Thread* thread, Class* klass, const char* name, const char* descriptor) {
  Field* field = nullptr;
  if (klass != nullptr && descriptor[0] != '\0') {
    if (!Initialize(thread, klass)) return nullptr;
    field = LookUpField(klass, name, descriptor);
  }
  if (field == nullptr || field->is_static != kIsStatic || field->is_injected()) {
    return Throw(thread, kNoSuchFieldError, name);
  }
  return field;
}

Method* FromReflectedMethod(Thread* thread, Ref executable) {
  Method* method = MethodOfReflected(executable);
  return Initialize(thread, method->owner()) ? method : nullptr;
}

Field* FromReflectedField(Thread* thread, Ref reflected) {
  Field* field = FieldOfReflected(reflected);
  return Initialize(thread, field->owner()) ? field : nullptr;
}

Ref ToReflectedMethod(Thread* thread, Static, Method* method, bool) { return Reflect(thread, method); }
Ref ToReflectedField(Thread* thread, Static, Field* field, bool) { return Reflect(thread, field); }

jint RegisterNatives(Thread* thread, Class* klass, const JNINativeMethod* rows, jint count) {
  for (const JNINativeMethod& row : std::span(rows, count)) {
    Method* method = LookUpMethod(klass, row.name, row.signature);
    if (method == nullptr) {
      Throw(thread, kNoSuchMethodError,
            absl::StrCat("Method ", klass->ExternalName(), ".", row.name, row.signature, " not found"));
      return JNI_ERR;
    }
    if (!method->is_native) {
      Throw(thread, kNoSuchMethodError,
            absl::StrCat("Method '", method->PrettyName(), "' is not declared as native"));
      return JNI_ERR;
    }
    RegisterNative(method, row.fnPtr);
  }
  return JNI_OK;
}

jint UnregisterNatives(Thread*, Class* klass) {
  for (Method& method : klass->methods) {
    if (method.is_native) RegisterNative(&method, nullptr);
  }
  return JNI_OK;
}

// Fields. `object` is the class for a static field, but perhaps a subclass of the one that holds it.

template <typename T>
T GetField(Thread*, Ref object, Field* field) {
  const Ref holder = field->is_static ? field->owner()->mirror : object;
  return field->is_volatile ? holder.GetVolatile<T>(field->offset) : holder.Get<T>(field->offset);
}

template <typename T>
void SetField(Thread*, Ref object, Field* field, T value) {
  if constexpr (std::is_same_v<T, jboolean>) value &= 1;
  const Ref holder = field->is_static ? field->owner()->mirror : object;
  field->is_volatile ? holder.SetVolatile<T>(field->offset, value) : holder.Set<T>(field->offset, value);
}

// Calls.

enum class Dispatch { kVirtual, kExact, kConstruct };

// Each reads the next argument of a call.
Value Read(JavaKind kind, const jvalue*& arguments) {
  const jvalue& argument = *arguments++;
  switch (kind) {
    case JavaKind::kBoolean: return argument.z != 0;
    case JavaKind::kByte: return argument.b;
    case JavaKind::kChar: return argument.c;
    case JavaKind::kShort: return argument.s;
    case JavaKind::kInt: return argument.i;
    case JavaKind::kLong: return argument.j;
    case JavaKind::kFloat: return argument.f;
    case JavaKind::kDouble: return argument.d;
    default: return HandleOf(argument.l);
  }
}

struct VariadicArguments {
  explicit VariadicArguments(va_list source) { va_copy(list, source); }
  ~VariadicArguments() { va_end(list); }
  va_list list;
};

Value Read(JavaKind kind, VariadicArguments& arguments) {
  switch (kind) {
    case JavaKind::kBoolean: return static_cast<jboolean>(va_arg(arguments.list, int)) != 0;
    case JavaKind::kLong: return va_arg(arguments.list, jlong);
    case JavaKind::kFloat: return static_cast<float>(va_arg(arguments.list, double));
    case JavaKind::kDouble: return va_arg(arguments.list, double);
    case JavaKind::kReference: return HandleOf(va_arg(arguments.list, jobject));
    default: return Narrow(kind, va_arg(arguments.list, int));
  }
}

// `target` is the receiver, or the class to construct. A reference in the result has become a jobject.
template <typename Arguments>
[[gnu::noinline]] Value Call(JNIEnv* env, Dispatch dispatch, jobject target, jmethodID id,
                             Arguments arguments) {
  Thread* thread = ThreadOfEnv(env);
  auto* method = reinterpret_cast<Method*>(id);
  const JavaRegion in_java(thread);
  if (thread->has_exception()) return {};
  if (dispatch == Dispatch::kConstruct) {
    target = NewLocalReference(thread, AllocateUnconstructed(thread, *HandleOf(target)));
    if (target == nullptr) return {};
  }

  absl::InlinedVector<Value, 8> values;
  if (!method->is_static) {
    if (HandleOf(target).is_null()) return ThrowNullPointer(thread);
    values.push_back(HandleOf(target));
  }
  for (const JavaKind kind : method->parameters.subspan(values.size())) {
    values.push_back(Read(kind, arguments));
  }
  const Value result = [&] {
    const HandleScope scope(thread);
    return dispatch == Dispatch::kVirtual ? CallVirtual(thread, method, values)
                                          : CallJava(thread, method, values);
  }();

  if (thread->has_exception()) return {};
  if (dispatch == Dispatch::kConstruct) return reinterpret_cast<int64_t>(target);
  if (method->result != JavaKind::kReference) return result;
  return reinterpret_cast<int64_t>(NewLocalReference(thread, result.AsRef()));
}

template <typename Result>
Result ResultAs(Value value) {
  if constexpr (std::is_same_v<Result, jobject>) {
    return reinterpret_cast<jobject>(value.bits);
  } else if constexpr (!std::is_void_v<Result>) {
    return ValueAs<Result>(value);
  }
}

// The three forms of one call. A nonvirtual call has a class between its receiver and its method.
template <typename Result, Dispatch kDispatch, typename Target, typename... Unused>
struct CallForms {
  static Result WithArray(JNIEnv* env, Target target, Unused..., jmethodID id, const jvalue* arguments) {
    return ResultAs<Result>(Call(env, kDispatch, target, id, arguments));
  }
  static Result WithList(JNIEnv* env, Target target, Unused..., jmethodID id, va_list list) {
    return ResultAs<Result>(Call(env, kDispatch, target, id, VariadicArguments(list)));
  }
  static Result Variadic(JNIEnv* env, Target target, Unused..., jmethodID id, ...) {
    va_list list;
    va_start(list, id);
    const Value result = Call(env, kDispatch, target, id, VariadicArguments(list));
    va_end(list);
    return ResultAs<Result>(result);
  }
};

}  // namespace

void AddMemberFunctions(JNINativeInterface_& table) {
  Fill<GetMethodId<false>>(table.GetMethodID);
  Fill<GetMethodId<true>>(table.GetStaticMethodID);
  Fill<GetFieldId<false>>(table.GetFieldID);
  Fill<GetFieldId<true>>(table.GetStaticFieldID);
  Fill<FromReflectedMethod>(table.FromReflectedMethod);
  Fill<FromReflectedField>(table.FromReflectedField);
  Fill<ToReflectedMethod>(table.ToReflectedMethod);
  Fill<ToReflectedField>(table.ToReflectedField);
  Fill<RegisterNatives>(table.RegisterNatives);
  Fill<UnregisterNatives>(table.UnregisterNatives);

#define FIELDS(Name, Type)                            \
  Fill<GetField<Type>>(table.Get##Name##Field);       \
  Fill<SetField<Type>>(table.Set##Name##Field);       \
  Fill<GetField<Type>>(table.GetStatic##Name##Field); \
  Fill<SetField<Type>>(table.SetStatic##Name##Field);
  FATHOM_JNI_PRIMITIVES(FIELDS)
  FIELDS(Object, Ref)
#undef FIELDS

#define FORMS(function, ...)                            \
  table.function = CallForms<__VA_ARGS__>::Variadic;    \
  table.function##V = CallForms<__VA_ARGS__>::WithList; \
  table.function##A = CallForms<__VA_ARGS__>::WithArray;
#define CALLS(Name, Type)                                                      \
  FORMS(Call##Name##Method, Type, Dispatch::kVirtual, jobject)                 \
  FORMS(CallNonvirtual##Name##Method, Type, Dispatch::kExact, jobject, jclass) \
  FORMS(CallStatic##Name##Method, Type, Dispatch::kExact, jclass)
  FATHOM_JNI_PRIMITIVES(CALLS)
  CALLS(Object, jobject)
  CALLS(Void, void)
  FORMS(NewObject, jobject, Dispatch::kConstruct, jclass)
#undef CALLS
#undef FORMS
}

}  // namespace fathom::vm
