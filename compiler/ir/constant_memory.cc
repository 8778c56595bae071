#include "compiler/ir/constant_memory.h"

#include <optional>

#include "compiler/ir/evaluator.h"

namespace fathom::ir {
namespace {

bool IsZero(const host::Constant& value) { return value.bits == 0 && value.object == nullptr; }

const Type* TypeOfValue(Types& types, const host::Constant& value, bool is_stable) {
  Type type = *types.Constant(value);
  type.is_stable = is_stable && value.object != nullptr && value.object->klass->is_array();
  return types.Intern(type);
}

const Type* ReadField(Graph& graph, const host::Object& object, const host::Field& field) {
  const bool has_field =
      field.is_static ? object.mirrored == field.holder : object.klass->IsSubtypeOf(*field.holder);
  if (!has_field || !(field.is_trusted_final || field.is_stable)) return nullptr;
  const bool is_settled =
      field.is_trusted_final && (!field.is_static || graph.host().IsInitialized(*field.holder));
  if (!is_settled && !field.is_stable) return nullptr;
  const std::optional<host::Constant> value = graph.host().ReadField(object, field);
  if (!value.has_value() || (!is_settled && IsZero(*value))) return nullptr;
  return TypeOfValue(graph.types(), *value, field.is_stable);
}

const Type* ReadStableElement(Graph& graph, const host::Object& array, const Node& load) {
  const Access access = load.access();
  if (!array.klass->is_array() || ArraySlice(array.klass->element_kind) != ArraySlice(access.type)) {
    return nullptr;
  }
  int64_t offset = access.offset;
  if (const Node* index = load.index()) {
    if (!index->type()->is_constant() || index->kind() != Kind::kInt) return nullptr;
    offset += index->bits() * (1 << access.scale);
  }
  const int64_t size = 1 << graph.layout().SizeLog2(access.type);
  if (offset < 0 || offset % size != 0 || offset / size >= array.length) return nullptr;
  const std::optional<host::Constant> value =
      graph.host().ReadElement(array, static_cast<int32_t>(offset / size));
  if (!value.has_value() || IsZero(*value)) return nullptr;
  return TypeOfValue(graph.types(), *value, true);
}

const Type* ReadClassField(Graph& graph, const host::Class& klass, const Node& load) {
  Types& types = graph.types();
  const host::Layout& layout = graph.layout();
  const auto class_or_zero = [&](const host::Class* value) -> const Type* {
    if (value == nullptr) return types.Constant(load.kind(), 0);
    return load.kind() == Kind::kMeta ? types.Class(value, true) : nullptr;
  };
  if (load.kind() == Kind::kRef) {
    const host::Object* mirror =
        IsClassFieldLoad(load, layout.class_mirror) ? graph.host().MirrorOf(klass) : nullptr;
    return mirror != nullptr ? types.Object(*mirror) : nullptr;
  }
  if (IsClassFieldLoad(load, layout.class_component)) return class_or_zero(klass.component);
  if (IsClassFieldLoad(load, layout.class_super)) return class_or_zero(klass.super);
  if (IsClassFieldLoad(load, layout.class_element_kind) && load.kind() == Kind::kInt) {
    return types.Constant(Kind::kInt, static_cast<int>(klass.element_kind));
  }
  return nullptr;
}

}  // namespace

const Type* ReadConstantMemory(Graph& graph, const Node& load) {
  const Type* base = load.base()->type();
  if (!base->is_constant() || base->klass == nullptr) return nullptr;
  if (base->kind == Kind::kMeta) return ReadClassField(graph, *base->klass, load);
  if (IsMirroredClassLoad(graph, load)) {
    return base->object->mirrored != nullptr ? graph.types().Class(base->object->mirrored, true) : nullptr;
  }

  const Access access = load.access();
  const Type* value = nullptr;
  if (const host::Field* field = graph.FieldOf(access.slice)) {
    if (access.offset == field->offset && access.type == field->kind && load.index() == nullptr) {
      value = ReadField(graph, *base->object, *field);
    }
  } else if (access.is_element && (access.is_stable || base->is_stable)) {
    value = ReadStableElement(graph, *base->object, load);
  }
  return value != nullptr && value->kind == load.kind() ? value : nullptr;
}

// A host that lacks a member leaves its offset zero.
bool IsClassFieldLoad(const Node& node, int32_t offset) {
  return node.Is(Op::kLoad) && node.base()->kind() == Kind::kMeta && node.index() == nullptr && offset != 0 &&
         node.access().offset == offset;
}

bool IsMirroredClassLoad(const Graph& graph, const Node& node) {
  return node.Is(Op::kLoad) && node.kind() == Kind::kMeta && node.base()->kind() == Kind::kRef &&
         node.index() == nullptr && node.access().offset == graph.layout().mirror_class;
}

}  // namespace fathom::ir
