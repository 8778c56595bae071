// Constants, fields, arrays, allocation and type tests.

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/parse/method_parser.h"

namespace fathom::parse {
namespace {

using bytecode::Bytecode;
using bytecode::Tag;
using host::Failure;
using ir::Kind;
using ir::Nullness;
using ir::Op;

// A multianewarray that makes no more arrays than this is written out, which lets passes see each.
constexpr int64_t kMaxNestedArrays = 10;

bool AreFewArrays(std::span<Node* const> lengths) {
  int64_t arrays = 1;
  int64_t in_dimension = 1;
  for (const Node* length : lengths.first(lengths.size() - 1)) {
    if (!length->is_constant() || length->bits() < 0) return false;
    in_dimension *= length->bits();
    if ((arrays += in_dimension) > kMaxNestedArrays) return false;
  }
  return true;
}

// The rows come first, so that storing them initializes the newest object and needs no barrier.
Node* NewNestedArrays(GraphKit& kit, const host::Class& klass, std::span<Node* const> lengths) {
  const std::span<Node*> rows =
      kit.graph().arena().NewArray<Node*>(lengths.size() == 1 ? 0 : lengths[0]->bits());
  for (Node*& row : rows) row = NewNestedArrays(kit, *klass.component, lengths.subspan(1));
  Node* array = kit.NewArray(kit.Class(klass), klass.element_kind, lengths[0]);
  for (int i = 0; i < std::ssize(rows); ++i) {
    kit.StoreElement(array, kit.Int(i), JavaKind::kReference, rows[i]);
  }
  return array;
}

std::string NamedClass(const bytecode::Code& code, int bci) {
  const bytecode::Instruction instruction(code.bytes, bci);
  if (!instruction.Has(bytecode::kUsesPool)) return "new arrays";
  return "the class " + bytecode::ExternalName(code.pool->ClassNameAt(instruction.pool_index()));
}

}  // namespace

void MethodParser::LoadConstant(Instruction instruction) {
  const bytecode::ConstantPool& pool = *code_.pool;
  const int index = instruction.pool_index();
  switch (pool.tag(index)) {
    case Tag::kInteger: return Push(kit_.Int(pool.IntAt(index)));
    case Tag::kLong: return Push(kit_.Long(pool.LongAt(index)));
    case Tag::kFloat: return Push(kit_.Float(pool.FloatAt(index)));
    case Tag::kDouble: return Push(kit_.Double(pool.DoubleAt(index)));
    default: break;
  }
  const std::optional<host::Constant> constant = kit_.host().ResolveConstant(method_, bci_);
  if (!constant.has_value()) return Unresolved("a constant that is an object");
  Push(kit_.Constant(*constant));
}

void MethodParser::AccessField(Instruction instruction) {
  const host::Field* field = kit_.host().ResolveField(method_, bci_);
  const host::Object* mirror =
      field != nullptr && field->is_static ? kit_.host().MirrorOf(*field->holder) : nullptr;
  if (field == nullptr || (field->is_static && mirror == nullptr)) {
    const bytecode::MemberRef member = code_.pool->MemberAt(instruction.pool_index());
    return Unresolved(
        absl::StrCat("the field ", bytecode::ExternalName(member.class_name), ".", member.name));
  }
  const bool is_store = instruction.op() == Bytecode::kPutfield || instruction.op() == Bytecode::kPutstatic;
  Node* value = is_store ? frame_.Pop() : nullptr;
  Node* object = field->is_static ? kit_.Object(*mirror) : NullCheck(frame_.Pop());
  if (field->is_static) kit_.InitCheck(*field->holder);
  if (kit_.is_dead()) return;
  if (is_store) return kit_.StoreField(object, *field, value);
  Push(kit_.LoadField(object, *field));
}

void MethodParser::LoadElement(JavaKind element) {
  Node* index = frame_.Pop();
  Node* array = NullCheck(frame_.Pop());
  Node* pin = array != nullptr ? kit_.RangeCheck(array, index) : nullptr;
  if (pin == nullptr) return;
  const host::Class* klass = array->type()->klass;
  if (element == JavaKind::kByte && klass != nullptr && klass->element_kind == JavaKind::kBoolean) {
    element = JavaKind::kBoolean;
  }
  Push(kit_.LoadElement(pin, array, index, element));
}

void MethodParser::StoreElement(JavaKind element) {
  Node* value = frame_.Pop();
  Node* index = frame_.Pop();
  Node* array = NullCheck(frame_.Pop());
  if (array == nullptr || kit_.RangeCheck(array, index) == nullptr) return;
  if (element == JavaKind::kReference) CheckArrayStore(array, value);
  if (element == JavaKind::kByte) value = NarrowForByteArray(array, value);
  if (!kit_.is_dead()) kit_.StoreElement(array, index, element, value);
}

// bastore keeps only the lowest bit for a boolean array.
Node* MethodParser::NarrowForByteArray(Node* array, Node* value) {
  const host::Class* klass = array->type()->klass;
  if ((klass != nullptr && klass->element_kind == JavaKind::kByte) ||
      ir::Types::IsSubtype(value->type(), kit_.types().Boolean())) {
    return value;
  }
  Node* boolean_array = kit_.Class(*kit_.host().PrimitiveArrayOf(JavaKind::kBoolean));
  return kit_.Select(kit_.Equal(kit_.LoadKlass(array), boolean_array), kit_.Narrow(value, JavaKind::kBoolean),
                     value);
}

void MethodParser::CheckArrayStore(Node* array, Node* value) {
  const Node* source = value->Uncast();
  const bool is_from_same_array =
      source->Is(Op::kLoad) && source->access().is_element && source->base()->Uncast() == array->Uncast();
  if (value->type()->is_null() || is_from_same_array) return;

  const host::Class* array_class = array->type()->is_exact ? array->type()->klass : nullptr;
  if (array_class == nullptr) {
    profiler_.CountType(bci_, 0, array);
    array_class = profiler_.PredictType(bci_, 0).only_class();
    if (array_class != nullptr && !kit_.CanBet(Failure::kUnexpectedClass)) array_class = nullptr;
    if (array_class != nullptr && kit_.Bet(kit_.Equal(kit_.LoadKlass(array), kit_.Class(*array_class)),
                                           Failure::kUnexpectedClass) == nullptr) {
      return;
    }
  }
  Node* component = array_class != nullptr && array_class->component != nullptr
                        ? kit_.Class(*array_class->component)
                        : kit_.LoadMeta(kit_.LoadKlass(array), kit_.layout().class_component);
  kit_.RequireInstanceOrNull(value, component, Failure::kArrayStore);
}

void MethodParser::NewInstance() {
  const host::Class* klass = kit_.host().ResolveClass(method_, bci_);
  if (klass == nullptr || klass->is_abstract || klass->is_interface) {
    return Unresolved(NamedClass(code_, bci_));
  }
  kit_.InitCheck(*klass);
  if (!kit_.is_dead()) Push(kit_.NewInstance(*klass));
}

void MethodParser::NewArray(const host::Class* array_class) {
  if (array_class == nullptr) return Unresolved(NamedClass(code_, bci_));
  Node* length = frame_.Pop();
  if (kit_.Require(!kit_.Less(length, kit_.Int(0)), Failure::kNegativeArraySize, length) == nullptr) return;
  Push(kit_.NewArray(kit_.Class(*array_class), array_class->element_kind, length));
}

void MethodParser::NewMultiArray(Instruction instruction) {
  const host::Class* klass = kit_.host().ResolveClass(method_, bci_);
  if (klass == nullptr || instruction.dimensions() == 1) return NewArray(klass);
  const std::span<Node*> lengths = kit_.graph().arena().NewArray<Node*>(instruction.dimensions());
  for (size_t i = lengths.size(); i-- > 0;) lengths[i] = frame_.Pop();
  if (AreFewArrays(lengths)) {
    Node* const last = lengths.back();
    if (kit_.Require(!kit_.Less(last, kit_.Int(0)), Failure::kNegativeArraySize, last) == nullptr) return;
    return Push(NewNestedArrays(kit_, *klass, lengths));
  }
  Node* array = kit_.NewArray(kit_.Class(*kit_.host().PrimitiveArrayOf(JavaKind::kInt)), JavaKind::kInt,
                              kit_.Int(instruction.dimensions()));
  for (int i = 0; i < std::ssize(lengths); ++i) {
    kit_.StoreElement(array, kit_.Int(i), JavaKind::kInt, lengths[i]);
  }
  const ir::Type* type = kit_.types().Instance(klass, Nullness::kNotNull, true);
  Push(kit_.CallRuntime(host::RuntimeCall::kNewMultiArray, type, {kit_.Class(*klass), array}));
}

// Yields the object, narrowed to what the profile always saw where that makes the test of it cheaper.
Node* MethodParser::BetOnProfiledType(Node* object, const host::Class& tested) {
  const ir::Type& type = *object->type();
  const bool is_known = type.is_null() || (type.klass != nullptr && type.klass->IsSubtypeOf(tested));
  profiler_.CountType(bci_, 0, object);
  if (is_known || !profiler_.has_data()) return object;

  const TypePrediction prediction = profiler_.PredictType(bci_, 0);
  Node* narrowed = object;
  const auto bet = [&](Condition condition, Failure failure, const ir::Type* proved) {
    if (kit_.is_dead() || condition.test->is_constant() || !kit_.CanBet(failure)) return;
    if (Node* pin = kit_.Bet(condition, failure)) narrowed = kit_.Cast(pin, narrowed, proved);
  };
  if (prediction.is_never_null) bet(!kit_.IsNull(object), Failure::kUnexpectedNull, kit_.types().NotNull());

  const host::Class* hint = site_ != nullptr ? site_->HintFor(object) : nullptr;
  const host::Class* expected = hint != nullptr ? hint : prediction.only_class();
  if (expected != nullptr && !tested.is_final && narrowed->type()->is_not_null()) {
    bet(kit_.Equal(kit_.LoadKlass(narrowed), kit_.Class(*expected)), Failure::kUnexpectedClass,
        kit_.types().Instance(expected, Nullness::kNotNull, true));
  }
  frame_.Sharpen(object, narrowed);
  return narrowed;
}

// A test of null resolves no class, so the class may stay unresolved however often this runs.
void MethodParser::BetOnNull(Node* object) {
  if (!kit_.graph().capabilities().deoptimization) return Unresolved(NamedClass(code_, bci_));
  kit_.Bet(kit_.IsNull(object), Failure::kUnresolved);
}

void MethodParser::CheckCast() {
  const host::Class* klass = kit_.host().ResolveClass(method_, bci_);
  Node* object = frame_.Pop();
  if (klass == nullptr) {
    BetOnNull(object);
    return Push(kit_.Null());
  }
  object = BetOnProfiledType(object, *klass);
  if (kit_.is_dead()) return;
  Node* cast = kit_.RequireInstanceOrNull(object, kit_.Class(*klass), Failure::kClassCast);
  if (cast != nullptr) frame_.Sharpen(object, cast);
  Push(cast);
}

void MethodParser::InstanceOf(Instruction instruction) {
  const host::Class* klass = kit_.host().ResolveClass(method_, bci_);
  Node* object = frame_.Pop();
  if (klass == nullptr) {
    BetOnNull(object);
    return Push(kit_.Int(0));
  }
  object = BetOnProfiledType(object, *klass);
  if (kit_.is_dead()) return;

  const std::optional<Instruction> branch = FollowingIf(instruction);
  const bool is_fused = branch.has_value() && branch->op() <= Bytecode::kIfne;
  const bool branches_if_instance = is_fused && branch->op() == Bytecode::kIfne;
  if (is_fused) FuseWith(branch->bci());
  Paths results(kit_);
  if (!object->type()->is_not_null()) {
    const Condition is_object = !kit_.IsNull(object);
    const ir::Fork fork = kit_.Branch(is_object, kLikely);
    kit_.set_control(fork.if_false);
    if (is_fused) {
      TakeBranch(!branches_if_instance, !is_object);
    } else {
      results.Add(kit_.Int(0));
    }
    kit_.set_control(fork.if_true);
    if (!kit_.is_dead()) object = kit_.Cast(kit_.control(), object, kit_.types().NotNull());
  }
  if (!kit_.is_dead()) {
    const Condition is_instance = kit_.IsInstance(object, kit_.Class(*klass));
    if (is_fused) return Branch(branches_if_instance ? is_instance : !is_instance);
    results.Add(kit_.ToValue(is_instance));
  }
  Push(results.Merge());
}

}  // namespace fathom::parse
