// Class and reflection: queries that fold on a constant class, and allocation by a mirror.
#include "absl/strings/match.h"
#include "intrinsics/families/families.h"
#include "intrinsics/families/mirrors.h"

namespace fathom::intrinsics {
namespace {

constexpr int kInterfaceFlag = 0x200;
// Public, final and abstract.
constexpr int kPrimitiveModifiers = 0x411;

Node* Query(LibraryCallKit& kit, Node* mirror, Node* for_primitive,
            absl::FunctionRef<Node*(Node* klass)> query) {
  return kit.If(
      !IsPrimitive(kit, mirror), kLikely, [&] { return query(MirroredClass(kit, mirror)); },
      [&] { return for_primitive; });
}

Node* ReadFlags(LibraryCallKit& kit, Node* klass, int32_t offset) {
  return kit.Read(LibraryCallKit::Immutable(klass, offset, JavaKind::kChar));
}

Condition IsInterfaceClass(LibraryCallKit& kit, Node* klass) {
  if (const host::Class* constant = ConstantClass(klass)) return {kit.Int(constant->is_interface ? 1 : 0)};
  Node* flags = ReadFlags(kit, klass, kit.layout().class_access_flags);
  return !kit.Equal(kit.And(flags, kit.Int(kInterfaceFlag)), kit.Int(0));
}

Node* IsPrimitiveType(LibraryCallKit& kit, Node* mirror) { return kit.ToValue(IsPrimitive(kit, mirror)); }

Node* IsInterface(LibraryCallKit& kit, Node* mirror) {
  return Query(kit, mirror, kit.Int(0),
               [&](Node* klass) { return kit.ToValue(IsInterfaceClass(kit, klass)); });
}

Node* IsArray(LibraryCallKit& kit, Node* mirror) {
  return Query(kit, mirror, kit.Int(0), [&](Node* klass) {
    return kit.ToValue(!IsKind(kit, ElementKindOf(kit, klass), JavaKind::kVoid));
  });
}

Node* IsHidden(LibraryCallKit& kit, Node* mirror) {
  return Query(kit, mirror, kit.Int(0), [&](Node* klass) {
    return kit.Read(LibraryCallKit::Immutable(klass, kit.layout().class_is_hidden, JavaKind::kBoolean));
  });
}

template <int32_t host::Layout::* kOffset>
Node* GetFlags(LibraryCallKit& kit, Node* mirror) {
  return Query(kit, kit.NotNull(mirror), kit.Int(kPrimitiveModifiers),
               [&](Node* klass) { return ReadFlags(kit, klass, kit.layout().*kOffset); });
}

Node* GetSuperclass(LibraryCallKit& kit, Node* mirror) {
  const auto none = [&] { return kit.Null(); };
  return Query(kit, mirror, none(), [&](Node* klass) {
    if (const host::Class* constant = ConstantClass(klass)) {
      return constant->is_interface || constant->is_object() ? none()
                                                             : MirrorOf(kit, kit.Class(*constant->super));
    }
    const int32_t super = kit.layout().class_super;
    Node* has_one =
        kit.And(kit.ToValue(!IsInterfaceClass(kit, klass)), kit.ToValue(HasLink(kit, klass, super)));
    return kit.If(
        !kit.Equal(has_one, kit.Int(0)), kLikely, [&] { return MirrorOf(kit, ReadLink(kit, klass, super)); },
        none);
  });
}

Node* IsInstance(LibraryCallKit& kit, Node* mirror, Node* object) {
  return kit.UnlessNull(object, kit.Int(0), [&](Node* instance) {
    return Query(kit, mirror, kit.Int(0),
                 [&](Node* klass) { return kit.ToValue(kit.IsSubtype(kit.LoadKlass(instance), klass)); });
  });
}

// A primitive type is assignable only from itself.
Node* IsAssignableFrom(LibraryCallKit& kit, Node* mirror, Node* other) {
  other = kit.NotNull(other);
  return Query(kit, mirror, kit.ToValue(kit.Equal(mirror, other)), [&](Node* klass) {
    return Query(kit, other, kit.Int(0),
                 [&](Node* subclass) { return kit.ToValue(kit.IsSubtype(subclass, klass)); });
  });
}

Node* CastTo(LibraryCallKit& kit, Node* mirror, Node* object) {
  return kit.UnlessNull(object, kit.Null(), [&](Node* instance) {
    kit.Expect(!IsPrimitive(kit, mirror));
    if (kit.is_dead()) return instance;
    Node* klass = MirroredClass(kit, mirror);
    if (const host::Class* constant = ConstantClass(klass)) return kit.ExpectInstance(instance, *constant);
    kit.Expect(kit.IsSubtype(kit.LoadKlass(instance), klass));
    return instance;
  });
}

Node* GetLength(LibraryCallKit& kit, Node* array) {
  array = kit.NotNull(array);
  if (kit.is_dead()) return nullptr;
  kit.Expect(!IsKind(kit, ElementKindOf(kit, kit.LoadKlass(array)), JavaKind::kVoid));
  return AnyArrayLength(kit, array);
}

Node* NewArray(LibraryCallKit& kit, Node* component, Node* length) {
  kit.Expect(!kit.Less(length, kit.Int(0)));
  if (const auto primitive = ConstantPrimitive(kit, component)) return kit.NewArray(*primitive, length);
  component = kit.NotNull(component);
  kit.Prefer(!IsPrimitive(kit, component));
  if (kit.is_dead()) return nullptr;
  Node* klass = MirroredClass(kit, component);
  const host::Class* constant = ConstantClass(klass);
  if (const host::Class* array = constant != nullptr ? kit.host().ArrayOf(*constant) : nullptr) {
    return kit.NewArray(kit.Class(*array), JavaKind::kReference, length);
  }
  // The real method creates the array class.
  const int32_t link = kit.layout().class_array_class;
  kit.Prefer(HasLink(kit, klass, link), kAlmostAlways);
  return kit.NewArray(ReadLink(kit, klass, link), JavaKind::kReference, length);
}

Node* AllocateUninitializedArray(LibraryCallKit& kit, Node* /*unsafe*/, Node* component, Node* length) {
  const std::optional<JavaKind> primitive = ConstantPrimitive(kit, component);
  if (!primitive.has_value()) return kit.Decline("the component type is not a constant");
  kit.Expect(!kit.Less(length, kit.Int(0)));
  // A boolean must be 0 or 1.
  return primitive == JavaKind::kBoolean ? kit.NewArray(*primitive, length)
                                         : kit.NewUnzeroedArray(*primitive, length);
}

Node* AllocateInstance(LibraryCallKit& kit, Node* /*unsafe*/, Node* mirror) {
  mirror = kit.NotNull(mirror);
  kit.Expect(!IsPrimitive(kit, mirror));
  if (kit.is_dead()) return nullptr;
  Node* klass = MirroredClass(kit, mirror);
  const host::Class* constant = ConstantClass(klass);
  if (constant != nullptr && !constant->is_abstract && !constant->is_interface && !constant->is_array() &&
      !constant->has_finalizer && constant != mirror->type()->klass && kit.host().IsInitialized(*constant)) {
    return kit.NewInstance(*constant);
  }
  Place is_initialized = LibraryCallKit::Immutable(klass, kit.layout().class_is_initialized, JavaKind::kByte);
  is_initialized.access.slice = ir::Slice::kAny;
  kit.Prefer(!kit.Equal(kit.Read(is_initialized), kit.Int(0)), kAlmostAlways);
  kit.Prefer(HasLink(kit, klass, kit.layout().class_instance_size), kAlmostAlways);
  return kit.NewInstance(klass);
}

// The current position is in the method that asks; the one that it is inlined into is the answer.
Node* GetCallerClass(LibraryCallKit& kit) {
  const auto positions = kit.graph().positions();
  const int32_t caller = positions[kit.position()].caller;
  if (caller == host::kNoIndex) return kit.Decline("the caller is not part of this compilation");
  const host::Class& holder = *positions[caller].method->holder;
  for (const absl::string_view package :
       {"java/lang/invoke/", "java/lang/reflect/", "jdk/internal/reflect/"}) {
    if (absl::StartsWith(holder.name, package)) return kit.Decline("the caller may be a frame of reflection");
  }
  return MirrorOf(kit, kit.Class(holder));
}

constexpr Holder kClass = {"java/lang/Class", "class"};
constexpr Holder kReflection = {"jdk/internal/reflect/Reflection", "class"};
constexpr Holder kArray = {"java/lang/reflect/Array", "arrays"};

constexpr Intrinsic kRows[] = {
    kClass.Expand<IsPrimitiveType>("_isPrimitive", "isPrimitive", "()Z", "Load"),
    kClass.Expand<IsInterface>("_isInterface", "isInterface", "()Z", "Load"),
    kClass.Expand<IsArray>("_isArray", "isArray", "()Z", "Load"),
    kClass.Expand<IsHidden>("_isHidden", "isHidden", "()Z", "Load"),
    kClass.Expand<GetFlags<&host::Layout::class_modifiers>>("_getModifiers", "getModifiers", "()I", "Load"),
    kClass.Expand<GetSuperclass>("_getSuperclass", "getSuperclass", "()" FATHOM_CLASS, "Load"),
    kClass.Expand<IsInstance>("_isInstance", "isInstance", "(" FATHOM_OBJECT ")Z", "SubTypeCheck"),
    kClass.Expand<IsAssignableFrom>("_isAssignableFrom", "isAssignableFrom", "(" FATHOM_CLASS ")Z",
                                    "SubTypeCheck"),
    kClass
        .Expand<CastTo>("_Class_cast", "cast", "(" FATHOM_OBJECT ")" FATHOM_OBJECT,
                        "SubTypeCheck CheckCastPP")
        .FallsBackOn("_isInstance"),
    kReflection.Expand<GetFlags<&host::Layout::class_access_flags>>(
        "_getClassAccessFlags", "getClassAccessFlags", "(" FATHOM_CLASS ")I", "Load"),
    kReflection.Expand<GetCallerClass>("_getCallerClass", "getCallerClass", "()" FATHOM_CLASS, "ConP"),
    kArray.Expand<GetLength>("_getLength", "getLength", "(" FATHOM_OBJECT ")I", "LoadRange"),
    kArray.Expand<NewArray>("_newArray", "newArray", "(" FATHOM_CLASS "I)" FATHOM_OBJECT, "AllocateArray"),
    Holder{"jdk/internal/misc/Unsafe", "arrays"}.Expand<AllocateUninitializedArray>(
        "_allocateUninitializedArray", "allocateUninitializedArray0", "(" FATHOM_CLASS "I)" FATHOM_OBJECT,
        "AllocateArray"),
    Holder{"jdk/internal/misc/Unsafe", "object"}.Expand<AllocateInstance>(
        "_allocateInstance", "allocateInstance", "(" FATHOM_CLASS ")" FATHOM_OBJECT, "Allocate"),
};

}  // namespace

Rows ClassRows() { return kRows; }

}  // namespace fathom::intrinsics
