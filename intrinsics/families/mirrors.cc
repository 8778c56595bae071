#include "intrinsics/families/mirrors.h"

#include <limits>

#include "intrinsics/families/families.h"

namespace fathom::intrinsics {
namespace {

// Null unless the class is known without a load.
Node* KnownClassOf(LibraryCallKit& kit, Node* mirror) {
  if (const host::Object* object = mirror->type()->object; object != nullptr) {
    return object->mirrored != nullptr ? kit.Class(*object->mirrored) : nullptr;
  }
  Node* source = mirror->Uncast();
  const bool is_from_class = source->Is(Op::kLoad) && source->base()->kind() == Kind::kMeta &&
                             source->access().offset == kit.layout().class_mirror;
  return is_from_class ? source->base() : nullptr;
}

}  // namespace

std::optional<JavaKind> ConstantPrimitive(LibraryCallKit& kit, const Node* mirror) {
  const host::Object* object = mirror->type()->object;
  if (object == nullptr || object->mirrored != nullptr) return std::nullopt;
  // In the order of JavaKind.
  constexpr absl::string_view kBoxes[] = {"java/lang/Boolean", "java/lang/Byte",    "java/lang/Character",
                                          "java/lang/Short",   "java/lang/Integer", "java/lang/Long",
                                          "java/lang/Float",   "java/lang/Double"};
  for (size_t kind = 0; kind < std::size(kBoxes); ++kind) {
    const host::Class* box = kit.BootClass(kBoxes[kind]);
    const host::Field* field = kit.FindField(box, "TYPE", FATHOM_CLASS);
    if (field == nullptr) continue;
    const std::optional<host::Constant> type = kit.host().ReadField(*kit.host().MirrorOf(*box), *field);
    if (type.has_value() && type->object == object) return static_cast<JavaKind>(kind);
  }
  return std::nullopt;
}

Node* MirrorOf(LibraryCallKit& kit, Node* klass) {
  if (kit.is_dead()) return kit.Null();
  if (const host::Class* constant = ConstantClass(klass)) return kit.Object(*kit.host().MirrorOf(*constant));
  const Place place = LibraryCallKit::Immutable(klass, kit.layout().class_mirror, JavaKind::kReference);
  const ir::Type* type = kit.types().Instance(kit.BootClass("java/lang/Class"), ir::Nullness::kNotNull);
  return kit.Load(type, nullptr, place.base, nullptr, place.access);
}

Condition IsPrimitive(LibraryCallKit& kit, Node* mirror) {
  if (KnownClassOf(kit, mirror) != nullptr) return {kit.Int(0)};
  return mirror->is_constant() ? Condition{kit.Int(1)} : !HasLink(kit, mirror, kit.layout().mirror_class);
}

Node* MirroredClass(LibraryCallKit& kit, Node* mirror) {
  Node* known = KnownClassOf(kit, mirror);
  return known != nullptr ? known : ReadLink(kit, mirror, kit.layout().mirror_class);
}

Condition HasLink(LibraryCallKit& kit, Node* base, int32_t offset) {
  return !kit.Equal(kit.Read(LibraryCallKit::Immutable(base, offset, JavaKind::kInt)), kit.Int(0));
}

Node* ReadLink(LibraryCallKit& kit, Node* base, int32_t offset) {
  return kit.Read(LibraryCallKit::Immutable(base, offset, JavaKind::kInt), kit.types().All(Kind::kMeta));
}

Node* ElementKindOf(LibraryCallKit& kit, Node* klass) {
  const host::Class* bound = klass->type()->klass;
  // Object and the interfaces may have arrays among their subtypes.
  if (bound != nullptr && (klass->is_constant() || !(bound->is_object() || bound->is_interface))) {
    return kit.Int(static_cast<int>(bound->element_kind));
  }
  return kit.Read(LibraryCallKit::Immutable(klass, kit.layout().class_element_kind, JavaKind::kByte));
}

Condition IsKind(LibraryCallKit& kit, Node* element_kind, JavaKind kind) {
  return kit.Equal(element_kind, kit.Int(static_cast<int>(kind)));
}

Node* AnyArrayLength(LibraryCallKit& kit, Node* array) {
  if (const host::Class* klass = array->type()->klass; klass != nullptr && klass->is_array()) {
    return kit.LoadRange(array);
  }
  return kit.Read(LibraryCallKit::Immutable(array, kit.layout().array_length, JavaKind::kInt),
                  kit.types().Range(Kind::kInt, 0, std::numeric_limits<int32_t>::max()));
}

}  // namespace fathom::intrinsics
