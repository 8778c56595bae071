#include "intrinsics/families/unsafe_place.h"

#include "compiler/bytecode/class_file.h"

namespace fathom::intrinsics {
namespace {

// Well within a displacement's 32 bits, with room for a header.
bool IsSmallConstant(const Node* node) {
  return node->is_constant() && node->bits() > -(1 << 30) && node->bits() < 1 << 30;
}

// Takes an offset apart into what an addressing mode can hold.
Place Decompose(Node* base, Node* offset, JavaKind kind) {
  Place place = {base, offset, {.type = kind, .is_typed = false}};
  if (IsSmallConstant(offset)) {
    place.access.offset = static_cast<int32_t>(offset->bits());
    place.index = nullptr;
    return place;
  }
  if (offset->Is(Op::kAdd) && IsSmallConstant(offset->rhs())) {
    place.access.offset = static_cast<int32_t>(offset->rhs()->bits());
    place.index = offset->lhs();
  }
  if (Node* index = place.index; index->Is(Op::kLShift) && index->rhs()->is_constant() &&
                                 static_cast<uint64_t>(index->rhs()->bits()) <= 3) {
    place.access.scale = index->rhs()->bits();
    place.index = index->lhs();
  }
  if (Node* index = place.index; index->Is(Op::kConv) && index->value()->kind() == Kind::kInt &&
                                 index->value()->type()->is_non_negative()) {
    place.index = index->value();
  }
  return place;
}

const host::Field* StaticFieldAt(host::Host& host, const host::Class& klass, int32_t offset) {
  if (klass.file == nullptr) return nullptr;
  for (const bytecode::FieldInfo& info : klass.file->fields) {
    const host::Field* field = host.FindField(klass, info.name);
    if (field != nullptr && field->is_static && field->offset == offset) return field;
  }
  return nullptr;
}

const host::Field* FieldAt(host::Host& host, const ir::Type& type, int32_t offset) {
  if (type.klass == nullptr) return nullptr;
  for (const host::Field* field : type.klass->instance_fields) {
    if (field->offset == offset) return field;
  }
  const bool is_mirror = type.object != nullptr && type.object->mirrored != nullptr;
  return is_mirror ? StaticFieldAt(host, *type.object->mirrored, offset) : nullptr;
}

UnsafePlace InArray(LibraryCallKit& kit, Place place, const host::Class& array) {
  const JavaKind kind = place.access.type;
  if ((kind == JavaKind::kReference) != (array.component != nullptr)) return {place};
  place.access.offset -= kit.layout().array_data;
  place.access.is_element = true;
  place.access.slice = ir::ArraySlice(array.element_kind);
  return {place, kind == array.element_kind ? kit.types().Declared(kind, array.component) : nullptr};
}

}  // namespace

UnsafePlace LocateUnsafe(LibraryCallKit& kit, Node* base, Node* offset, JavaKind kind, bool is_written) {
  if (base->type()->is_null() && kind != JavaKind::kReference) return {LibraryCallKit::Raw(offset, kind)};

  // References lie only in the heap, and no memory lies in the null page.
  const bool is_in_heap = kind == JavaKind::kReference || offset->type()->max < host::kNullPageSize;
  const Place place = Decompose(is_in_heap ? kit.NotNull(base) : base, offset, kind);
  const ir::Type& type = *place.base->type();
  if (!type.is_not_null() || type.klass == nullptr) return {place};
  // An offset into the header is not an element's.
  const bool may_be_element = place.index != nullptr || place.access.offset >= kit.layout().array_data;
  if (type.klass->is_array()) return may_be_element ? InArray(kit, place, *type.klass) : UnsafePlace{place};

  const host::Field* field =
      place.index == nullptr ? FieldAt(kit.host(), type, place.access.offset) : nullptr;
  if (field == nullptr || field->kind != kind) return {place};
  const ir::Access access = kit.FieldAccess(*field);
  if (is_written && access.slice == ir::Slice::kImmutable) return {place};
  return {{place.base, nullptr, access}, kit.TypeOf(*field)};
}

}  // namespace fathom::intrinsics
