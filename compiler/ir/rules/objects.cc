// Casts, classes and what is known of new objects. These look at types and attributes, so each is a function.
#include "compiler/ir/conditions.h"
#include "compiler/ir/constant_memory.h"
#include "compiler/ir/rule.h"

namespace fathom::ir::rules {
namespace {

Node* DropCast(Builder&, const Node& cast) {
  Node* value = cast.input(slot::kCastValue);
  return Types::IsSubtype(value->type(), cast.attribute().As<const Type*>()) ? value : nullptr;
}

Node* LengthOfNewArray(Builder& builder, const Node& node) {
  Node* array = node.value()->Uncast();
  if (!array->Is(Op::kAllocateArray)) return nullptr;
  return builder.Cast(array, array->input(slot::kLength), builder.types().Range(Kind::kInt, 0, INT32_MAX));
}

Node* ClassOfNewArray(Builder&, const Node& node) {
  const Node* array = node.value()->Uncast();
  return array->Is(Op::kAllocateArray) ? array->input(slot::kClass) : nullptr;
}

Node* Unbox(Builder& builder, const Node& load) {
  const Node* box = load.base()->Uncast();
  if (!box->Is(Op::kBox)) return nullptr;
  const host::Field* field = builder.graph().FieldOf(load.access().slice);
  if (field == nullptr || field->is_static || field->holder != box->type()->klass ||
      field->kind != load.access().type) {
    return nullptr;
  }
  return builder.Narrow(box->input(slot::kBoxed), field->kind);
}

Node* UnpinElement(Builder& builder, const Node& load) {
  if (load.pin() == nullptr || !IsPlainElementLoad(builder.graph(), load)) return nullptr;
  const Type* index = load.index()->type();
  if (index->min < 0 || index->max >= load.base()->type()->min) return nullptr;
  return builder.Pure(Op::kLoad, load.type(), {nullptr, load.base(), load.index(), load.memory()},
                      load.access());
}

// The class whose java.lang.Class this value was loaded from, or null.
Node* ClassBehindMirror(const Graph& graph, Node* mirror) {
  mirror = mirror->Uncast();
  return IsClassFieldLoad(*mirror, graph.layout().class_mirror) ? mirror->base() : nullptr;
}

Node* ClassOfOwnMirror(Builder& builder, const Node& load) {
  return IsMirroredClassLoad(builder.graph(), load) ? ClassBehindMirror(builder.graph(), load.base())
                                                    : nullptr;
}

// a.getClass() == b.getClass(), and a.getClass() == K.class.
Node* CompareMirrors(Builder& builder, const Node& test) {
  if (test.lhs()->kind() != Kind::kRef) return nullptr;
  Node* lhs = ClassBehindMirror(builder.graph(), test.lhs());
  if (lhs == nullptr) return nullptr;
  Node* rhs = ClassBehindMirror(builder.graph(), test.rhs());
  if (const host::Object* mirror = test.rhs()->is_constant() ? test.rhs()->type()->object : nullptr) {
    if (mirror->mirrored != nullptr) rhs = builder.Class(*mirror->mirrored);
  }
  return rhs != nullptr ? builder.ToValue(builder.Equal(lhs, rhs)) : nullptr;
}

Node* SubtypeOfFinal(Builder& builder, const Node& test) {
  const Type* super = test.rhs()->type();
  if (!super->is_exact || !super->klass->is_final) return nullptr;
  return builder.ToValue(builder.Equal(test.lhs(), test.rhs()));
}

// The store check of a[i] = a[j].
Node* ElementFitsItsArray(Builder& builder, const Node& test) {
  if (!test.lhs()->Is(Op::kLoadKlass) ||
      !IsClassFieldLoad(*test.rhs(), builder.graph().layout().class_component)) {
    return nullptr;
  }
  const Node* element = test.lhs()->value()->Uncast();
  const Node* array_class = test.rhs()->base();
  const bool is_own = IsPlainElementLoad(builder.graph(), *element) && array_class->Is(Op::kLoadKlass) &&
                      array_class->value()->Uncast() == element->base()->Uncast();
  return is_own ? builder.Int(1) : nullptr;
}

constexpr Rule kRules[] = {
    Rule("cast-adds-nothing", Op::kCast, DropCast),
    Rule("length-of-new-array", Op::kLoadRange, LengthOfNewArray),
    Rule("class-of-new-array", Op::kLoadKlass, ClassOfNewArray),
    Rule("unbox", Op::kLoad, Unbox),
    Rule("index-is-in-range", Op::kLoad, UnpinElement),
    Rule("class-of-own-mirror", Op::kLoad, ClassOfOwnMirror),
    Rule("compare-mirrors", Op::kCmp, CompareMirrors),
    Rule("subtype-of-final", Op::kSubTypeCheck, SubtypeOfFinal),
    Rule("element-fits-its-array", Op::kSubTypeCheck, ElementFitsItsArray),
};

}  // namespace

std::span<const Rule> ObjectRules() { return kRules; }

}  // namespace fathom::ir::rules
