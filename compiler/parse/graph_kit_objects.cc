// GraphKit's fields, arrays, allocation and type tests.

#include <algorithm>

#include "compiler/bytecode/descriptor.h"
#include "compiler/parse/graph_kit.h"

namespace fathom::parse {

using host::Failure;
using ir::Kind;
using ir::Nullness;
using ir::Op;

const ir::Type* GraphKit::DeclaredType(absl::string_view descriptor, const host::Class* context) {
  const JavaKind kind = KindOfDescriptor(descriptor.front());
  if (kind == JavaKind::kVoid) return types().All(Kind::kVoid);
  if (kind != JavaKind::kReference) return types().Declared(kind);
  if (descriptor.front() == '[' && descriptor.size() == 2) {
    return types().Declared(kind, host().PrimitiveArrayOf(KindOfDescriptor(descriptor[1])));
  }
  // A class is found by name, which quick code gains too little from.
  if (!is_optimizing() || descriptor == "Ljava/lang/Object;") return types().All(Kind::kRef);
  return types().Declared(kind, host().FindClass(bytecode::ClassNameOf(descriptor), context));
}

const ir::Type* GraphKit::ResultType(const host::Method& method) {
  if (method.result == JavaKind::kVoid) return types().All(Kind::kVoid);
  if (method.result != JavaKind::kReference) return types().Declared(method.result);
  return DeclaredType(bytecode::ReturnType(method.descriptor), method.holder);
}

Node* GraphKit::LoadField(Node* object, const host::Field& field) {
  const ir::Type* type = DeclaredType(field.descriptor, field.holder);
  ir::Access access = FieldAccess(field);
  if (field.is_volatile) {
    access.order = ir::MemoryOrder::kVolatile;
    return Append(Op::kLoadOrdered, type, {object, nullptr}, access);
  }
  Node* value = Load(type, nullptr, object, nullptr, access);
  if (field.is_stable && value->type()->object != nullptr && !IsStableArray(value)) {
    stable_arrays_.push_back(value);
  }
  return value;
}

void GraphKit::StoreField(Node* object, const host::Field& field, Node* value) {
  ir::Access access = FieldAccess(field);
  if (field.is_volatile) access.order = ir::MemoryOrder::kVolatile;
  Store(object, nullptr, field.kind == JavaKind::kBoolean ? Narrow(value, field.kind) : value, access);
}

bool GraphKit::IsStableArray(const Node* array) const {
  return array->is_constant() &&
         std::find(stable_arrays_.begin(), stable_arrays_.end(), array) != stable_arrays_.end();
}

Node* GraphKit::LoadElement(Node* pin, Node* array, Node* index, JavaKind element) {
  const host::Class* klass = array->type()->klass;
  ir::Access access = ElementAccess(element);
  access.is_stable = IsStableArray(array);
  Node* value = Load(types().Declared(element, klass != nullptr ? klass->component : nullptr), pin, array,
                     index, access);
  if (access.is_stable && value->type()->object != nullptr && !IsStableArray(value)) {
    stable_arrays_.push_back(value);
  }
  return value;
}

void GraphKit::StoreElement(Node* array, Node* index, JavaKind element, Node* value) {
  Store(array, index, value, ElementAccess(element));
}

Node* GraphKit::LoadMeta(Node* base, int32_t offset) {
  return Load(types().All(Kind::kMeta), nullptr, base, nullptr,
              ir::Access{.offset = offset, .slice = ir::Slice::kImmutable});
}

Node* GraphKit::NewInstance(const host::Class& klass) {
  const ir::Type* type = types().Instance(&klass, Nullness::kNotNull, true);
  if (klass.has_finalizer) return CallRuntime(host::RuntimeCall::kNewFinalizable, type, {Class(klass)});
  return Append(Op::kAllocate, type, {StateBefore(), Class(klass)});
}

Node* GraphKit::NewArray(Node* array_class, JavaKind element, Node* length) {
  ir::Type type =
      *types().Instance(array_class->type()->klass, Nullness::kNotNull, array_class->is_constant());
  type.min = std::max(type.min, length->type()->min);
  type.max = std::max(type.min, std::min(type.max, length->type()->max));
  return Append(Op::kAllocateArray, types().Intern(type), {StateBefore(), array_class, length},
                ir::ArrayInfo{element});
}

Node* GraphKit::RequireInstanceOrNull(Node* object, Node* klass, Failure failure) {
  const ir::Type* wanted =
      klass->is_constant() ? types().Instance(klass->type()->klass, Nullness::kMaybeNull) : nullptr;
  if (object->type()->is_null() || (wanted != nullptr && ir::Types::IsSubtype(object->type(), wanted))) {
    return object;
  }

  Paths passed(*this);
  Node* instance = object;
  if (!object->type()->is_not_null()) {
    const ir::Fork fork = Branch(!IsNull(object), kLikely);
    passed.Add(fork.if_false, nullptr);
    set_control(fork.if_true);
    if (!is_dead()) instance = Cast(control(), object, types().NotNull());
  }
  if (!is_dead()) {
    Require(IsInstance(instance, klass), failure, instance, failure == Failure::kClassCast ? klass : nullptr);
  }
  passed.Add();
  passed.Merge();
  if (is_dead()) return nullptr;
  return wanted != nullptr ? Cast(control(), object, wanted) : object;
}

}  // namespace fathom::parse
