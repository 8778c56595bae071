// Between a java.lang.Class and the class that it mirrors.
#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "intrinsics/library_call_kit.h"

namespace fathom::intrinsics {

// The class that a kMeta value is, if it is a constant.
inline const host::Class* ConstantClass(const Node* klass) {
  return klass->is_constant() ? klass->type()->klass : nullptr;
}

// The type that a mirror stands for, if it is a constant and a primitive type other than void.
std::optional<JavaKind> ConstantPrimitive(LibraryCallKit& kit, const Node* mirror);

Node* MirrorOf(LibraryCallKit& kit, Node* klass);

// The mirror is not null.
Condition IsPrimitive(LibraryCallKit& kit, Node* mirror);
// Nor is it that of a primitive type.
Node* MirroredClass(LibraryCallKit& kit, Node* mirror);

// One of the classes that a class refers to, at a Layout offset. Test for it before reading it.
Condition HasLink(LibraryCallKit& kit, Node* base, int32_t offset);
Node* ReadLink(LibraryCallKit& kit, Node* base, int32_t offset);

// The JavaKind of an array class's elements, or kVoid, as an int.
Node* ElementKindOf(LibraryCallKit& kit, Node* klass);
Condition IsKind(LibraryCallKit& kit, Node* element_kind, JavaKind kind);

// The length of an array whose type need not say that it is one.
Node* AnyArrayLength(LibraryCallKit& kit, Node* array);

}  // namespace fathom::intrinsics
