#include "runtime/jdk/reflection.h"

#include <vector>

#include "compiler/bytecode/class_file.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/constant_resolution.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/mirror.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/well_known.h"

namespace fathom::vm {
namespace {

constexpr char kMethodClass[] = "java/lang/reflect/Method";
constexpr char kConstructorClass[] = "java/lang/reflect/Constructor";
constexpr char kFieldClass[] = "java/lang/reflect/Field";
constexpr char kComponentClass[] = "java/lang/reflect/RecordComponent";

// The fields that Field, Method and Constructor each declare under the same names.
struct MemberFields {
  explicit constexpr MemberFields(const char* holder)
      : klass(holder, "clazz"),
        slot(holder, "slot"),
        modifiers(holder, "modifiers"),
        name(holder, "name"),
        signature(holder, "signature"),
        annotations(holder, "annotations"),
        parameter_types(holder, "parameterTypes"),
        exception_types(holder, "exceptionTypes"),
        parameter_annotations(holder, "parameterAnnotations") {}

  JdkField<Ref> klass;
  JdkField<int32_t> slot;
  JdkField<int32_t> modifiers;
  // Not in Constructor.
  JdkField<Ref> name;
  JdkField<Ref> signature;
  JdkField<Ref> annotations;
  // Not in Field.
  JdkField<Ref> parameter_types;
  JdkField<Ref> exception_types;
  JdkField<Ref> parameter_annotations;
};

constinit const MemberFields kMethod(kMethodClass);
constinit const MemberFields kConstructor(kConstructorClass);
constinit const MemberFields kField(kFieldClass);
constinit const MemberFields kComponent(kComponentClass);
constinit const JdkField<Ref> kReturnType(kMethodClass, "returnType");
constinit const JdkField<Ref> kAnnotationDefault(kMethodClass, "annotationDefault");
constinit const JdkField<Ref> kFieldType(kFieldClass, "type");
constinit const JdkField<bool> kTrustedFinal(kFieldClass, "trustedFinal");
constinit const JdkField<Ref> kComponentType(kComponentClass, "type");
constinit const JdkField<Ref> kComponentAccessor(kComponentClass, "accessor");
constinit const JdkField<Ref> kComponentTypeAnnotations(kComponentClass, "typeAnnotations");

const MemberFields& FieldsOfExecutable(Ref executable) {
  return executable.klass() == known_classes.reflect_constructor ? kConstructor : kMethod;
}

bool Describe(Thread* thread, Handle object, const MemberFields& fields, Class* holder,
              const bytecode::Declaration& declaration) {
  if (object.is_null()) return false;
  fields.klass.Set(*object, holder->mirror);
  if (&fields != &kConstructor &&
      !Store(thread, object, fields.name, InternString(thread, declaration.name))) {
    return false;
  }
  return Store(thread, object, fields.signature, NewOptionalString(thread, declaration.generic_signature)) &&
         Store(thread, object, fields.annotations, NewOptionalBytes(thread, declaration.annotations));
}

Ref ExceptionTypes(Thread* thread, Method* method) {
  const auto indexes = method->info->exceptions;
  return MakeArray(thread, "java/lang/Class", indexes.size(), [&](size_t i) {
    const Class* klass = ResolveClassAt(thread, method->owner(), indexes[i]);
    return klass == nullptr ? nullptr : klass->mirror;
  });
}

// The members of a class that `is_wanted`, reflected. Reflecting on members links the class.
template <typename Member, typename Predicate>
Ref ReflectMembers(Thread* thread, Class* klass, std::span<Member> Class::* members,
                   const char* reflected_class, bool only_public, Predicate is_wanted) {
  std::vector<Member*> wanted;
  if (klass != nullptr && !klass->is_array()) {
    if (!LinkClass(thread, klass)) return nullptr;
    for (Member& member : klass->*members) {
      if (member.info != nullptr && is_wanted(member) && (!only_public || member.Is(bytecode::kAccPublic))) {
        wanted.push_back(&member);
      }
    }
  }
  return MakeArray(thread, reflected_class, wanted.size(),
                   [&](size_t i) { return Reflect(thread, wanted[i]); });
}

Ref GetDeclaredFields(Thread* thread, Class* klass, bool only_public) {
  return ReflectMembers(thread, klass, &Class::fields, kFieldClass, only_public,
                        [](const Field&) { return true; });
}

Ref GetDeclaredMethods(Thread* thread, Class* klass, bool only_public) {
  return ReflectMembers(thread, klass, &Class::methods, kMethodClass, only_public, [](const Method& method) {
    return !method.is_constructor() && !method.is_class_initializer();
  });
}

Ref GetDeclaredConstructors(Thread* thread, Class* klass, bool only_public) {
  return ReflectMembers(thread, klass, &Class::methods, kConstructorClass, only_public,
                        [](const Method& method) { return method.is_constructor(); });
}

Ref ReflectComponent(Thread* thread, Class* record, const bytecode::RecordComponent& component) {
  const Handle object = thread->NewHandle(AllocateJdkObject(thread, kComponentClass));
  Method* accessor = record->DeclaredMethod(component.name, "()" + std::string(component.descriptor));
  const bool is_complete =
      Describe(thread, object, kComponent, record, component) &&
      Store(thread, object, kComponentType, LoadMirror(thread, component.descriptor, record)) &&
      Store(thread, object, kComponentAccessor, accessor == nullptr ? nullptr : Reflect(thread, accessor)) &&
      Store(thread, object, kComponentTypeAnnotations, NewOptionalBytes(thread, component.type_annotations));
  return is_complete ? *object : nullptr;
}

Ref GetRecordComponents(Thread* thread, Class* klass) {
  if (klass == nullptr || klass->file == nullptr || !klass->file->has_record_attribute) return nullptr;
  const auto& components = klass->file->record_components;
  return MakeArray(thread, kComponentClass, components.size(),
                   [&](size_t i) { return ReflectComponent(thread, klass, components[i]); });
}

Ref GetParameters(Thread* thread, Handle executable) {
  constexpr char kParameterClass[] = "java/lang/reflect/Parameter";
  const Method* method = MethodOfReflected(*executable);
  const auto parameters = method->info->parameters;
  if (parameters.data() == nullptr) return nullptr;
  const bytecode::ConstantPool& pool = method->holder->file->pool;
  return MakeArray(thread, kParameterClass, parameters.size(), [&](size_t i) -> Ref {
    const int name_index = parameters[i].name;
    if (name_index != 0 && pool.tag(name_index) != bytecode::Tag::kUtf8) {
      return Throw(thread, kIllegalArgumentException, "Wrong type at constant pool index");
    }
    Class* klass = InitializedClass(thread, kParameterClass);
    const Ref name =
        klass == nullptr || name_index == 0 ? nullptr : NewString(thread, pool.Utf8At(name_index));
    if (thread->has_exception()) return nullptr;
    return Construct(thread, klass, "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V",
                     {name, int32_t{parameters[i].access_flags}, executable, static_cast<int32_t>(i)});
  });
}

Ref GetMethodTypeAnnotations(Thread* thread, Ref executable) {
  return NewOptionalBytes(thread, MethodOfReflected(executable)->info->type_annotations);
}

Ref GetFieldTypeAnnotations(Thread* thread, Ref field) {
  return NewOptionalBytes(thread, FieldOfReflected(field)->info->type_annotations);
}

// The place of a numeric kind in the order of widening, or -1.
int WideningRank(JavaKind kind) {
  switch (kind) {
    case JavaKind::kByte: return 0;
    case JavaKind::kShort:
    case JavaKind::kChar: return 1;
    case JavaKind::kInt: return 2;
    case JavaKind::kLong: return 3;
    case JavaKind::kFloat: return 4;
    case JavaKind::kDouble: return 5;
    default: return -1;
  }
}

}  // namespace

Method* MethodOfReflected(Ref executable) {
  const MemberFields& fields = FieldsOfExecutable(executable);
  return &MirroredClass(fields.klass.Get(executable))->methods[fields.slot.Get(executable)];
}

Field* FieldOfReflected(Ref field) {
  return &MirroredClass(kField.klass.Get(field))->fields[kField.slot.Get(field)];
}

Ref Reflect(Thread* thread, Method* method) {
  const HandleScope scope(thread);
  Class* holder = method->owner();
  const bytecode::MethodInfo& info = *method->info;
  const bool is_constructor = method->is_constructor();
  const MemberFields& fields = is_constructor ? kConstructor : kMethod;
  const Handle object =
      thread->NewHandle(AllocateJdkObject(thread, is_constructor ? kConstructorClass : kMethodClass));
  bool is_complete = Describe(thread, object, fields, holder, info) &&
                     Store(thread, object, fields.parameter_types,
                           LoadParameterMirrors(thread, method->descriptor, holder)) &&
                     Store(thread, object, fields.exception_types, ExceptionTypes(thread, method)) &&
                     Store(thread, object, fields.parameter_annotations,
                           NewOptionalBytes(thread, info.parameter_annotations));
  if (is_complete && !is_constructor) {
    is_complete =
        Store(thread, object, kReturnType,
              LoadMirror(thread, bytecode::ReturnType(method->descriptor), holder)) &&
        Store(thread, object, kAnnotationDefault, NewOptionalBytes(thread, info.annotation_default));
  }
  if (!is_complete) return nullptr;
  fields.slot.Set(*object, static_cast<int32_t>(method - holder->methods.data()));
  fields.modifiers.Set(*object, info.access_flags);
  return *object;
}

Ref Reflect(Thread* thread, Field* field) {
  const HandleScope scope(thread);
  Class* holder = field->owner();
  const Handle object = thread->NewHandle(AllocateJdkObject(thread, kFieldClass));
  if (!Describe(thread, object, kField, holder, *field->info) ||
      !Store(thread, object, kFieldType, LoadMirror(thread, field->descriptor, holder))) {
    return nullptr;
  }
  kField.slot.Set(*object, static_cast<int32_t>(field - holder->fields.data()));
  kField.modifiers.Set(*object, field->info->access_flags);
  const bool is_in_record =
      holder->file->has_record_attribute && holder->superclass() == known_classes.record;
  kTrustedFinal.Set(*object, field->is_final && (field->is_static || holder->is_hidden || is_in_record));
  return *object;
}

std::optional<Value> Widen(Thread* thread, Value value, JavaKind from, JavaKind to) {
  if (from == to) return value;
  if (WideningRank(from) < 0 || WideningRank(from) >= WideningRank(to) || to == JavaKind::kChar) {
    Throw(thread, kIllegalArgumentException, "argument type mismatch");
    return std::nullopt;
  }
  if (from == JavaKind::kFloat) return double{value.AsFloat()};
  const int64_t integer = from == JavaKind::kLong ? value.AsLong() : value.AsInt();
  switch (to) {
    case JavaKind::kLong: return integer;
    case JavaKind::kFloat: return static_cast<float>(integer);
    case JavaKind::kDouble: return static_cast<double>(integer);
    default: return value;
  }
}

std::optional<Value> UnboxAndWiden(Thread* thread, Ref box, JavaKind to) {
  if (!box) {
    Throw(thread, kIllegalArgumentException);
    return std::nullopt;
  }
  const JavaKind from = BoxedKind(box);
  return Widen(thread, from == JavaKind::kVoid ? Value() : Unbox(box), from, to);
}

std::span<const Native> ReflectionNatives() {
  static const Native kNatives[] = {
      Bind<GetDeclaredFields>("java/lang/Class.getDeclaredFields0", "JVM_GetClassDeclaredFields"),
      Bind<GetDeclaredMethods>("java/lang/Class.getDeclaredMethods0", "JVM_GetClassDeclaredMethods"),
      Bind<GetDeclaredConstructors>("java/lang/Class.getDeclaredConstructors0",
                                    "JVM_GetClassDeclaredConstructors"),
      Bind<GetRecordComponents>("java/lang/Class.getRecordComponents0", "JVM_GetRecordComponents"),
      Bind<GetParameters>("java/lang/reflect/Executable.getParameters0", "JVM_GetMethodParameters"),
      Bind<GetMethodTypeAnnotations>("java/lang/reflect/Executable.getTypeAnnotationBytes0",
                                     "JVM_GetMethodTypeAnnotations"),
      Bind<GetFieldTypeAnnotations>("java/lang/reflect/Field.getTypeAnnotationBytes0",
                                    "JVM_GetFieldTypeAnnotations"),
  };
  return kNatives;
}

}  // namespace fathom::vm
