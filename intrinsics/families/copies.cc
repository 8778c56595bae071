// arraycopy, copyOf and clone.
#include <array>

#include "intrinsics/families/elements.h"
#include "intrinsics/families/families.h"
#include "intrinsics/families/mirrors.h"

namespace fathom::intrinsics {
namespace {

using host::Failure;

// So few elements are copied one by one, which lets escape analysis see through the copy.
constexpr int kLongestScalarCopy = 4;

// Both arrays are known not to be null.
struct Copy {
  Node* source;
  Node* source_index;
  Node* target;
  Node* target_index;
  Node* count;
  // No safepoint has passed since it was allocated.
  bool is_target_new = false;
};

const host::Class* KnownArrayClass(const Node* object) {
  const host::Class* klass = object->type()->klass;
  return klass != nullptr && klass->is_array() ? klass : nullptr;
}

// The class that all arrays of such elements are instances of.
const host::Class& ArrayClassOf(LibraryCallKit& kit, JavaKind element) {
  if (element != JavaKind::kReference) return *kit.host().PrimitiveArrayOf(element);
  return *kit.host().ArrayOf(*kit.BootClass("java/lang/Object"));
}

Place TargetOf(LibraryCallKit& kit, const Copy& copy, JavaKind element) {
  Place place = kit.Element(copy.target, copy.target_index, element);
  place.access.is_initializing = copy.is_target_new && element == JavaKind::kReference;
  return place;
}

// Everything is read before anything is written, since the runs may overlap.
void CopyOneByOne(LibraryCallKit& kit, const Copy& copy, JavaKind element) {
  std::array<Node*, kLongestScalarCopy> values = {};
  const auto place = [&](Node* array, Node* first, int i) {
    return kit.Element(array, kit.Add(first, kit.Int(i)), element);
  };
  for (int i = 0; i < copy.count->bits(); ++i) values[i] = kit.Read(place(copy.source, copy.source_index, i));
  for (int i = 0; i < copy.count->bits(); ++i) kit.Write(place(copy.target, copy.target_index, i), values[i]);
}

// The target can hold every element.
Node* CopyUnchecked(LibraryCallKit& kit, const Copy& copy, JavaKind element) {
  if (kit.is_dead()) return nullptr;
  const Place from = kit.Element(copy.source, copy.source_index, element);
  const Place to = TargetOf(kit, copy, element);
  if (copy.count->is_constant() && copy.count->bits() <= kLongestScalarCopy) {
    CopyOneByOne(kit, copy, element);
  } else if (element != JavaKind::kReference) {
    CopyElements(kit, from, to, copy.count);
  } else {
    CopyReferenceElements(kit, from, to, copy.count);
  }
  return nullptr;
}

// The arrays differ, so the real method can start again, and throw at the element that does not fit.
Node* CopyChecked(LibraryCallKit& kit, const Copy& copy, Node* target_class) {
  const host::Layout& layout = kit.layout();
  const bulk::HeapShape shape = {
      static_cast<uint16_t>(layout.class_supertypes), static_cast<uint16_t>(layout.class_supertypes_mask),
      static_cast<uint16_t>(layout.class_supertype_hash), static_cast<uint8_t>(layout.reference_shift),
      static_cast<uint8_t>(layout.card_shift)};
  const Place to = TargetOf(kit, copy, JavaKind::kReference);
  Node* copied =
      kit.Call(kit.bulk().CopyInstances, kit.Element(copy.source, copy.source_index, JavaKind::kReference),
               Written{to}, copy.count,
               kit.Read(LibraryCallKit::Immutable(target_class, layout.class_component, JavaKind::kInt)),
               CardTable(kit, to), kit.Long(std::bit_cast<int64_t>(shape)));
  kit.Prefer(kit.Equal(copied, copy.count), kAlmostAlways);
  return nullptr;
}

Node* CopyReferences(LibraryCallKit& kit, const Copy& copy, Node* target_class) {
  if (kit.is_dead()) return nullptr;
  const auto unchecked = [&] { return CopyUnchecked(kit, copy, JavaKind::kReference); };
  Node* source_class = kit.LoadKlass(copy.source);
  if (source_class == target_class || copy.source->Uncast() == copy.target->Uncast()) return unchecked();
  const Condition fits = kit.IsSubtype(source_class, target_class);
  if (!kit.graph().capabilities().safepoints || (kit.can_bet() && !fits.test->is_constant())) {
    kit.Expect(fits, Failure::kArrayStore, copy.source);
    return unchecked();
  }
  return kit.If(fits, kEven, unchecked, [&] { return CopyChecked(kit, copy, target_class); });
}

void ExpectInBounds(LibraryCallKit& kit, const Copy& copy) {
  kit.ExpectInBounds({{AnyArrayLength(kit, copy.source), copy.source_index, copy.count},
                      {AnyArrayLength(kit, copy.target), copy.target_index, copy.count}});
}

Node* CopyKnownElements(LibraryCallKit& kit, Copy copy, JavaKind element) {
  const host::Class& array_class = ArrayClassOf(kit, element);
  copy.source = kit.ExpectInstance(copy.source, array_class, Failure::kArrayStore);
  copy.target = kit.ExpectInstance(copy.target, array_class, Failure::kArrayStore);
  if (kit.is_dead()) return nullptr;
  ExpectInBounds(kit, copy);
  if (element != JavaKind::kReference) return CopyUnchecked(kit, copy, element);
  return CopyReferences(kit, copy, kit.LoadKlass(copy.target));
}

// Primitives of a kind that is known only at run time are copied as bytes.
Node* CopyAnyPrimitives(LibraryCallKit& kit, const Copy& copy, Node* element_kind) {
  kit.Expect(kit.Less(element_kind, kit.Int(static_cast<int>(JavaKind::kReference))), Failure::kArrayStore,
             copy.source);
  kit.Expect(kit.Equal(kit.LoadKlass(copy.source), kit.LoadKlass(copy.target)), Failure::kArrayStore,
             copy.source);
  ExpectInBounds(kit, copy);
  int size_logs = 0;
  for (int kind = 0; kind < static_cast<int>(JavaKind::kReference); ++kind) {
    size_logs |= PrimitiveSizeLog2(static_cast<JavaKind>(kind)) << 2 * kind;
  }
  Node* size_log =
      kit.And(kit.Binary(Op::kURShift, kit.Int(size_logs), kit.LShift(element_kind, 1)), kit.Int(3));
  const auto bytes = [&](Node* count) {
    return kit.Binary(Op::kLShift, kit.Convert(count, Kind::kLong), size_log);
  };
  const ir::Access any = {.type = JavaKind::kByte, .is_element = true, .is_typed = false};
  return kit.Call(kit.bulk().CopyBytes, Place{copy.source, bytes(copy.source_index), any},
                  Written{{copy.target, bytes(copy.target_index), any}}, bytes(copy.count));
}

Node* ArrayCopy(LibraryCallKit& kit, Node* source, Node* source_index, Node* target, Node* target_index,
                Node* count) {
  const Copy copy = {kit.NotNull(source), source_index, kit.NotNull(target), target_index, count};
  if (kit.is_dead()) return nullptr;
  for (const host::Class* known : {KnownArrayClass(source), KnownArrayClass(target)}) {
    if (known != nullptr) return CopyKnownElements(kit, copy, known->element_kind);
  }
  Node* element_kind = ElementKindOf(kit, kit.LoadKlass(copy.source));
  if (!kit.graph().capabilities().safepoints) return CopyAnyPrimitives(kit, copy, element_kind);
  return kit.If(
      IsKind(kit, element_kind, JavaKind::kReference), kEven,
      [&] { return CopyKnownElements(kit, copy, JavaKind::kReference); },
      [&] { return CopyAnyPrimitives(kit, copy, element_kind); });
}

Node* CopyOfRange(LibraryCallKit& kit, Node* original, Node* from, Node* to, Node* mirror) {
  original = kit.ExpectInstance(original, ArrayClassOf(kit, JavaKind::kReference));
  mirror = kit.NotNull(mirror);
  kit.Expect(!IsPrimitive(kit, mirror));
  if (kit.is_dead()) return nullptr;
  Node* klass = MirroredClass(kit, mirror);
  kit.Expect(IsKind(kit, ElementKindOf(kit, klass), JavaKind::kReference));
  Node* length = kit.Sub(to, from);
  Node* available = kit.Sub(kit.LoadRange(original), from);
  kit.Expect(!kit.Less(kit.Or(kit.Or(from, to), kit.Or(length, available)), kit.Int(0)));
  Node* copy = kit.NewArray(klass, JavaKind::kReference, length);
  CopyReferences(kit, {original, from, copy, kit.Int(0), kit.Min(length, available), true}, klass);
  return copy;
}

Node* CopyOf(LibraryCallKit& kit, Node* original, Node* length, Node* mirror) {
  return CopyOfRange(kit, original, kit.Int(0), length, mirror);
}

Node* CloneArray(LibraryCallKit& kit, Node* array, JavaKind element) {
  Node* length = kit.LoadRange(array);
  Node* clone = kit.NewArray(kit.LoadKlass(array), element, length);
  CopyUnchecked(kit, {array, kit.Int(0), clone, kit.Int(0), length, true}, element);
  return clone;
}

// The class that an object most likely has, if its instances can be cloned field by field.
const host::Class* LikelyClass(LibraryCallKit& kit, const Node* object, const host::Class& cloneable) {
  const host::Class* klass = object->type()->klass;
  if (klass != nullptr && klass->is_abstract) klass = kit.host().UniqueConcreteSubclass(*klass);
  if (klass == nullptr || !klass->IsSubtypeOf(cloneable)) return nullptr;
  return !klass->has_finalizer && !klass->is_interface && kit.host().IsInitialized(*klass) ? klass : nullptr;
}

Node* CloneFields(LibraryCallKit& kit, Node* object, const host::Class& klass) {
  object = kit.Known(object, kit.types().Instance(&klass, ir::Nullness::kNotNull, true));
  Node* clone = kit.NewInstance(klass);
  for (const host::Field* field : klass.instance_fields) {
    ir::Access access = kit.FieldAccess(*field);
    access.order = ir::MemoryOrder::kPlain;
    kit.Write({clone, nullptr, access}, kit.Read({object, nullptr, access}, kit.TypeOf(*field)));
  }
  return clone;
}

// Copies all that follows the header. A new object needs no barrier. The real method takes objects
// with a finalizer, whose classes give no size.
Node* CloneBytes(LibraryCallKit& kit, Node* object, const host::Class& cloneable) {
  const host::Layout& layout = kit.layout();
  Node* klass = kit.LoadKlass(object);
  kit.Prefer(kit.IsSubtype(klass, kit.Class(cloneable)), kAlmostAlways);
  Node* size = kit.Read(LibraryCallKit::Immutable(klass, layout.class_instance_size, JavaKind::kInt));
  kit.Prefer(!kit.Equal(size, kit.Int(0)), kAlmostAlways);
  Node* clone = kit.NewInstance(klass);
  const ir::Access fields = {.offset = layout.object_hash + 4, .type = JavaKind::kByte, .is_typed = false};
  kit.Call(kit.bulk().CopyBytes, Place{object, nullptr, fields}, Written{{clone, nullptr, fields}},
           kit.Sub(size, kit.Int(fields.offset)));
  return clone;
}

Node* Clone(LibraryCallKit& kit, Node* object) {
  if (const host::Class* array = KnownArrayClass(object)) return CloneArray(kit, object, array->element_kind);
  const host::Class* declared = object->type()->klass;
  const host::Class* cloneable = kit.BootClass("java/lang/Cloneable");
  if (declared == nullptr || declared->is_object() || declared->is_interface || cloneable == nullptr) {
    return kit.Decline("nothing is known of the object's class");
  }
  if (declared->is_reference_object || declared->name == "java/lang/invoke/MemberName") {
    return kit.Decline("the runtime keeps state of its own in the object");
  }
  const auto clone_bytes = [&] { return CloneBytes(kit, object, *cloneable); };
  const host::Class* likely = LikelyClass(kit, object, *cloneable);
  if (likely == nullptr) return clone_bytes();
  const auto clone_fields = [&] { return CloneFields(kit, object, *likely); };
  const Condition is_likely = kit.Equal(kit.LoadKlass(object), kit.Class(*likely));
  // With one allocation and no merge, escape analysis can remove the clone.
  if (kit.can_bet() && kit.host().UniqueConcreteSubclass(*declared) == likely) {
    kit.Expect(is_likely);
    return clone_fields();
  }
  return kit.If(is_likely, kLikely, clone_fields, clone_bytes);
}

constexpr Holder kArrays = {"java/util/Arrays", "arrays"};

constexpr Intrinsic kRows[] = {
    Holder{"java/lang/System", "arrays", kAnyHost}.Expand<ArrayCopy>(
        "_arraycopy", "arraycopy", "(" FATHOM_OBJECT "I" FATHOM_OBJECT "II)V",
        "LoadVector StoreVector CallLeaf"),
    kArrays
        .Expand<CopyOf>("_copyOf", "copyOf", "([" FATHOM_OBJECT "I" FATHOM_CLASS ")[" FATHOM_OBJECT,
                        "AllocateArray CallLeaf")
        .FallsBackOn("_newArray,_arraycopy"),
    kArrays
        .Expand<CopyOfRange>("_copyOfRange", "copyOfRange",
                             "([" FATHOM_OBJECT "II" FATHOM_CLASS ")[" FATHOM_OBJECT,
                             "AllocateArray CallLeaf")
        .FallsBackOn("_newArray,_arraycopy"),
    Holder{"java/lang/Object", "object"}.Expand<Clone>(
        "_clone", "clone", "()" FATHOM_OBJECT, "Allocate Store CallLeaf; AllocateArray StoreVector CallLeaf"),
};

}  // namespace

Rows CopyRows() { return kRows; }

}  // namespace fathom::intrinsics
