#include "compiler/ir/text/spelling.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "compiler/ir/evaluator.h"
#include "compiler/ir/names.h"

namespace fathom::ir {
namespace {

using absl::StrAppend;
using absl::StrCat;

template <typename Record, size_t kCount>
std::string FlagsText(const Record& record, const Flag<Record> (&flags)[kCount]) {
  std::string text;
  for (const Flag<Record>& flag : flags) {
    if (record.*flag.member) StrAppend(&text, " ", flag.word);
  }
  return text;
}

// The fewest digits that read back as the same number.
template <typename T>
std::string ShortestText(T value) {
  char digits[32];
  return std::string(digits, std::to_chars(digits, digits + sizeof(digits), value).ptr);
}

std::string FloatingText(Kind kind, int64_t bits) {
  const double value = FloatingValue(kind, bits);
  if (!std::isfinite(value)) {
    return absl::StrFormat("%s 0x%x", kind == Kind::kFloat ? "float" : "double", bits);
  }
  std::string text = kind == Kind::kFloat ? ShortestText(static_cast<float>(value)) : ShortestText(value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return kind == Kind::kFloat ? text + "f" : text;
}

// Only the bits that the range does not imply.
void AppendIntegerFacts(const Type& type, std::vector<std::string>& facts) {
  if (type.min != MinOf(type.kind) || type.max != MaxOf(type.kind)) {
    facts.push_back(StrCat(type.min, "..", type.max));
  }
  const uint64_t open = ~uint64_t{0} >> std::countl_zero(static_cast<uint64_t>(type.min ^ type.max));
  if ((type.zeros & open) != 0) facts.push_back(absl::StrFormat("zeros 0x%x", type.zeros & open));
  if ((type.ones & open) != 0) facts.push_back(absl::StrFormat("ones 0x%x", type.ones & open));
}

}  // namespace

std::string Speller::Name(const host::Class& klass) {
  const std::string name = Quoted(klass.name);
  if (!NeedsDeclaring(&klass)) return name;
  std::string line = StrCat("class ", name);
  if (klass.super != nullptr) StrAppend(&line, " extends ", Name(*klass.super));
  for (const host::Class* implemented : klass.interfaces) {
    StrAppend(&line, " implements ", Name(*implemented));
  }
  if (klass.is_array()) {
    StrAppend(&line, klass.component != nullptr ? StrCat(" of ", Name(*klass.component))
                                                : StrCat(" array ", JavaKindName(klass.element_kind)));
  } else {
    StrAppend(&line, " size ", klass.instance_size);
  }
  if (klass.display_index >= 0) StrAppend(&line, " display ", klass.display_index);
  if (klass.supertype_hash != 0) StrAppend(&line, " hash ", klass.supertype_hash);
  StrAppend(&declarations_, line, FlagsText(klass, kClassFlags),
            host_->IsInitialized(klass) ? "" : " uninitialized", "\n");
  for (const host::Field* field : klass.instance_fields) Name(*field);
  return name;
}

std::string Speller::Name(const host::Field& field) {
  const std::string name = StrCat(Name(*field.holder), ".", Quoted(field.name));
  if (NeedsDeclaring(&field)) {
    StrAppend(&declarations_, "field ", name, " ", Quoted(field.descriptor), " offset ", field.offset,
              FlagsText(field, kFieldFlags), "\n");
  }
  return name;
}

std::string Speller::Name(const host::Method& method) {
  const std::string holder = method.holder != nullptr ? Name(*method.holder) : "java/lang/Object";
  const std::string name = StrCat(holder, ".", Quoted(method.name), " ", Quoted(method.descriptor));
  if (NeedsDeclaring(&method)) {
    StrAppend(&declarations_, "method ", name,
              method.vtable_offset != 0 ? StrCat(" vtable ", method.vtable_offset) : "",
              FlagsText(method, kMethodFlags), "\n");
  }
  return name;
}

std::string Speller::Name(const host::Object& object) {
  std::string facts = Name(*object.klass);
  if (object.klass->is_array()) StrAppend(&facts, " length ", object.length);
  if (object.mirrored != nullptr) StrAppend(&facts, " mirrors ", Name(*object.mirrored));
  if (host_ == nullptr) return facts;
  const std::string name = StrCat("o", NumberOf(&object));
  if (NeedsDeclaring(&object)) StrAppend(&declarations_, "object ", name, " ", facts, "\n");
  return name;
}

std::string Speller::ConstantText(const Type* type) {
  if (IsInteger(type->kind)) return StrCat(type->bits(), type->kind == Kind::kLong ? "L" : "");
  if (IsFloating(type->kind)) return FloatingText(type->kind, type->bits());
  if (type->is_null()) return type->kind == Kind::kRef ? "null" : "noclass";
  if (type->object != nullptr) return StrCat(type->is_stable ? "stable " : "object ", Name(*type->object));
  return type->method != nullptr ? StrCat("method ", Name(*type->method))
                                 : StrCat("class ", Name(*type->klass));
}

std::string Speller::TypeText(const Type* type) {
  if (type->is_constant()) return ConstantText(type);
  std::vector<std::string> facts;
  // Text has no empty type. The widest is as true of a value that cannot exist.
  if (type->is_empty && type->lanes == 0) return NameOf(type->kind);
  if (IsInteger(type->kind)) {
    AppendIntegerFacts(*type, facts);
  } else if (type->lanes != 0) {
    facts.push_back(StrCat("lanes ", type->lanes, " ", JavaKindName(type->lane)));
  } else if (type->kind == Kind::kRef || type->kind == Kind::kMeta) {
    if (type->is_not_null()) facts.emplace_back("nonnull");
    if (type->klass != nullptr) {
      facts.push_back(StrCat(type->is_exact ? "exactly " : "of ", Name(*type->klass)));
    }
    if (type->kind == Kind::kRef && (type->min != 0 || type->max != INT32_MAX)) {
      facts.push_back(StrCat(type->min, "..", type->max));
    }
    if (type->object != nullptr) {
      facts.push_back(StrCat(type->is_stable ? "stable " : "object ", Name(*type->object)));
    }
  }
  return facts.empty() ? NameOf(type->kind)
                       : StrCat(NameOf(type->kind), "(", absl::StrJoin(facts, ", "), ")");
}

std::string Speller::SliceText(const Graph& graph, Slice slice) {
  if (const host::Field* field = graph.FieldOf(slice)) return StrCat("field ", Name(*field));
  if (!IsArraySlice(slice)) return slice == Slice::kAny ? "any" : "immutable";
  return StrCat("array ", JavaKindName(static_cast<JavaKind>(static_cast<int>(slice) -
                                                             static_cast<int>(Slice::kFirstArray))));
}

// A slice implies the usual access to it, and only what differs from that is written.
std::string Speller::AccessText(const Graph& graph, const Node& node) {
  const Access access = node.access();
  const host::Field* field = graph.FieldOf(access.slice);
  const bool is_array = IsArraySlice(access.slice);
  std::string text = SliceText(graph, access.slice);
  if (node.info().suffix != NameSuffix::kAccess) StrAppend(&text, ", type ", JavaKindName(access.type));
  if (access.offset != (field != nullptr ? field->offset : 0)) StrAppend(&text, ", offset ", access.offset);
  if (access.scale != (is_array ? graph.layout().SizeLog2(access.type) : 0)) {
    StrAppend(&text, ", scale ", int{access.scale});
  }
  if (access.is_element != is_array) StrAppend(&text, access.is_element ? ", element" : ", raw");
  if (access.order != MemoryOrder::kPlain) {
    StrAppend(&text, ", ", kOrderNames[static_cast<int>(access.order)]);
  }
  StrAppend(&text, access.is_initializing ? ", initializing" : "", access.is_stable ? ", stable" : "",
            access.is_typed ? "" : ", untyped");
  return text;
}

std::string Speller::RoutineText(const Graph& graph, const Routine& routine) {
  std::string text = Quoted(routine.symbol.name);
  if (routine.writes.is_all()) return text + ", any";
  // A set cannot list its members, but only those that the graph accesses matter.
  std::set<Slice> slices;
  for (const Node* node : routine.writes.empty() ? std::span<Node* const>() : graph.nodes()) {
    if (!node->is_dead() && node->Has(kAccess) && node->access().slice != Slice::kAny) {
      slices.insert(node->access().slice);
    }
  }
  for (int kind = 0; kind < kJavaKindCount; ++kind) slices.insert(ArraySlice(static_cast<JavaKind>(kind)));
  for (Slice slice : slices) {
    if (routine.writes.Overlaps(slice)) StrAppend(&text, ", ", SliceText(graph, slice));
  }
  return text;
}

std::string Speller::AttributeText(const Graph& graph, const Node& node) {
  const Attribute attribute = node.attribute();
  switch (node.info().attribute) {
    case AttributeKind::kNone: return "";
    case AttributeKind::kAccess: return AccessText(graph, node);
    case AttributeKind::kArray: {
      const auto array = attribute.As<ArrayInfo>();
      return StrCat(JavaKindName(array.element), array.is_unzeroed ? ", unzeroed" : "");
    }
    case AttributeKind::kCase:
      return StrCat(attribute.As<Case>().index, ", ", ShortestText(attribute.As<Case>().probability));
    case AttributeKind::kCell:
      return StrCat(Name(*attribute.As<const ProfileCell*>()->method), ", ",
                    attribute.As<const ProfileCell*>()->index);
    case AttributeKind::kCheck:
      return StrCat(host::NameOf(node.check().failure), node.check().expected ? "" : ", not");
    case AttributeKind::kFrame: {
      const FrameInfo& frame = node.frame();
      return StrCat(Name(*frame.method), ", ", frame.resume == host::Resume::kAfter ? "after " : "at ",
                    frame.bci, frame.stack != 0 ? StrCat(", stack ", frame.stack) : "",
                    frame.locks != 0 ? StrCat(", locks ", frame.locks) : "");
    }
    case AttributeKind::kInteger: return StrCat(node.integer());
    case AttributeKind::kJavaKind: return JavaKindName(attribute.As<JavaKind>());
    case AttributeKind::kJump: return absl::StrJoin(attribute.As<const JumpTable*>()->cases, ", ");
    case AttributeKind::kLoop: return attribute.bits() != 0 ? StrCat(attribute.bits()) : "";
    case AttributeKind::kMethod:
      return attribute.bits() != 0 ? Name(*attribute.As<const host::Method*>()) : "";
    case AttributeKind::kProbability: return ShortestText(node.probability());
    case AttributeKind::kRelation: return NameOf(node.relation());
    case AttributeKind::kRounding: return kRoundingNames[attribute.bits()];
    case AttributeKind::kRoutine: return RoutineText(graph, *attribute.As<const Routine*>());
    case AttributeKind::kRuntimeCall: return host::InfoOf(attribute.As<host::RuntimeCall>()).name;
    case AttributeKind::kSymbol: return Quoted(attribute.As<const host::Symbol*>()->name);
    case AttributeKind::kType: return TypeText(attribute.As<const Type*>());
    case AttributeKind::kVirtual: {
      const auto* identity = attribute.As<const VirtualInfo*>();
      return StrCat(Name(*identity->klass), ", ", NumberOf(identity));
    }
  }
  return "";
}

}  // namespace fathom::ir
