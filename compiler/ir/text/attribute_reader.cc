#include "compiler/ir/text/attribute_reader.h"

#include <vector>

#include "compiler/ir/names.h"
#include "compiler/ir/text/spelling.h"

namespace fathom::ir {

std::optional<Type> TypeReader::AcceptConstant() {
  if (tokens_.Accept("class")) return *types_.Class(&declarations_.ReadClass(), true);
  if (tokens_.Accept("method")) return *types_.Method(declarations_.ReadMethod());
  if (tokens_.Accept("noclass")) return *types_.Constant(Kind::kMeta, 0);
  if (tokens_.Accept("stable")) {
    Type type = *types_.Object(declarations_.ReadObject());
    type.is_stable = true;
    return type;
  }
  const std::optional<host::Constant> constant = declarations_.AcceptConstant();
  return constant.has_value() ? std::optional(*types_.Constant(*constant)) : std::nullopt;
}

Type TypeReader::ReadType() {
  if (const std::optional<Type> constant = AcceptConstant()) return *constant;
  const Token& at = tokens_.Peek();
  const int kind = 1 + tokens_.OneOf("a type", static_cast<int>(Kind::kMask),
                                     [](int i) { return NameOf(static_cast<Kind>(i + 1)); });
  Type type = *types_.All(static_cast<Kind>(kind));
  if (tokens_.Accept("(")) {
    do ReadFact(type);
    while (tokens_.Accept(","));
    tokens_.Expect(")");
  }
  if (types_.Intern(type)->is_empty || type.min > type.max) tokens_.Fail(at, "no value has this type");
  if (type.kind >= Kind::kVector && type.lanes == 0) tokens_.Fail(at, "the type lacks its lanes");
  return type;
}

void TypeReader::ReadFact(Type& type) {
  const bool is_integer = IsInteger(type.kind);
  const bool is_reference = type.kind == Kind::kRef;
  const bool has_class = is_reference || type.kind == Kind::kMeta;
  if ((is_integer || is_reference) && tokens_.Peek().kind == Token::Kind::kNumber) {
    type.min = tokens_.Integer(type.min, std::max(type.min, type.max));
    tokens_.Expect("..");
    type.max = tokens_.Integer(type.min, std::max(type.min, type.max));
  } else if (is_integer && tokens_.Accept("zeros")) {
    type.zeros = tokens_.Integer();
  } else if (is_integer && tokens_.Accept("ones")) {
    type.ones = tokens_.Integer();
  } else if (is_reference && tokens_.Accept("nonnull")) {
    type.nullness = Nullness::kNotNull;
  } else if (has_class && (tokens_.Is("of") || tokens_.Is("exactly"))) {
    type.is_exact = tokens_.Take().text == "exactly";
    type.klass = &declarations_.ReadClass();
  } else if (is_reference && (tokens_.Is("object") || tokens_.Is("stable"))) {
    type.is_stable = tokens_.Take().text == "stable";
    type.object = &declarations_.ReadObject();
    type.klass = type.object->klass;
    type.is_exact = true;
  } else if (type.kind >= Kind::kVector && tokens_.Accept("lanes")) {
    type.lanes = static_cast<uint8_t>(tokens_.Integer(1, 64));
    type.lane = declarations_.ReadJavaKind();
  } else {
    tokens_.FailExpecting("a fact of this kind of type");
  }
}

Attribute AttributeReader::Read(Op op, JavaKind accessed, size_t slots) {
  const AttributeKind kind = InfoOf(op).attribute;
  if (!tokens_.Is("[")) {
    switch (kind) {
      case AttributeKind::kNone:
      case AttributeKind::kLoop:
      case AttributeKind::kMethod: return {};
      case AttributeKind::kProbability: return 0.5F;
      case AttributeKind::kCheck: return CheckInfo();
      case AttributeKind::kFrame:
        return graph_.arena().New<FrameInfo>(
            FrameInfo{.method = &graph_.method(), .locals = static_cast<uint32_t>(slots)});
      default: break;
    }
  }
  tokens_.Expect("[");
  const Attribute attribute = ReadContents(kind, accessed, slots);
  tokens_.Expect("]");
  return attribute;
}

Attribute AttributeReader::ReadContents(AttributeKind kind, JavaKind accessed, size_t slots) {
  Arena& arena = graph_.arena();
  switch (kind) {
    case AttributeKind::kNone: return {};
    case AttributeKind::kAccess: return ReadAccess(accessed);
    case AttributeKind::kArray: {
      const ArrayInfo array = {declarations_.ReadJavaKind(), tokens_.Accept(",")};
      if (array.is_unzeroed) tokens_.Expect("unzeroed");
      return array;
    }
    case AttributeKind::kCase: return Case{ReadCount(), tokens_.Accept(",") ? tokens_.Probability() : 0.5F};
    case AttributeKind::kCell:
      return arena.New<ProfileCell>(
          ProfileCell{&declarations_.ReadMethod(), tokens_.Accept(",") ? ReadCount() : 0});
    case AttributeKind::kCheck: {
      const int failure = tokens_.OneOf("a reason to fail", host::kFailureCount,
                                        [](int i) { return host::kFailureNames[i]; });
      const bool is_negated = tokens_.Accept(",");
      if (is_negated) tokens_.Expect("not");
      return CheckInfo{static_cast<host::Failure>(failure), !is_negated};
    }
    case AttributeKind::kFrame: return ReadFrame(slots);
    case AttributeKind::kInteger: return tokens_.Integer();
    case AttributeKind::kJavaKind: return declarations_.ReadJavaKind();
    case AttributeKind::kJump: return ReadJumpTable();
    case AttributeKind::kLoop: return tokens_.Integer();
    case AttributeKind::kMethod: return &declarations_.ReadMethod();
    case AttributeKind::kProbability: return tokens_.Probability();
    case AttributeKind::kRelation:
      return tokens_.OneOf("a relation", 4, [](int i) { return NameOf(static_cast<Relation>(i)); });
    case AttributeKind::kRounding:
      return tokens_.OneOf("a rounding", std::size(kRoundingNames), [](int i) { return kRoundingNames[i]; });
    case AttributeKind::kRoutine: return ReadRoutine();
    case AttributeKind::kRuntimeCall:
      return tokens_.OneOf("a runtime call", host::kRuntimeCallCount,
                           [](int i) { return host::kRuntimeCalls[i].name; });
    case AttributeKind::kSymbol: return arena.New<host::Symbol>(ReadSymbol());
    case AttributeKind::kType: return graph_.types().Intern(types_.ReadType());
    case AttributeKind::kVirtual: return ReadVirtual();
  }
  return {};
}

Slice AttributeReader::ReadSlice() {
  if (tokens_.Accept("array")) return ArraySlice(declarations_.ReadJavaKind());
  if (tokens_.Accept("immutable")) return Slice::kImmutable;
  if (tokens_.Accept("field")) return graph_.SliceOf(declarations_.ReadField());
  if (!tokens_.Accept("any")) tokens_.FailExpecting("field, array, immutable or any");
  return Slice::kAny;
}

Access AttributeReader::ReadAccess(JavaKind accessed) {
  Access access = {.slice = ReadSlice(), .type = accessed};
  access.is_element = IsArraySlice(access.slice);
  if (const host::Field* field = graph_.FieldOf(access.slice)) access.offset = field->offset;
  std::optional<int64_t> scale;
  while (tokens_.Accept(",")) {
    if (tokens_.Accept("type")) {
      access.type = declarations_.ReadJavaKind();
    } else if (tokens_.Accept("offset")) {
      access.offset = static_cast<int32_t>(tokens_.Integer(INT32_MIN, INT32_MAX));
    } else if (tokens_.Accept("scale")) {
      scale = tokens_.Integer(0, 3);
    } else if (tokens_.Is("element") || tokens_.Is("raw")) {
      access.is_element = tokens_.Take().text == "element";
    } else if (tokens_.Accept("initializing")) {
      access.is_initializing = true;
    } else if (tokens_.Accept("stable")) {
      access.is_stable = true;
    } else if (tokens_.Accept("untyped")) {
      access.is_typed = false;
    } else {
      access.order = static_cast<MemoryOrder>(tokens_.OneOf("a property of an access", std::size(kOrderNames),
                                                            [](int i) { return kOrderNames[i]; }));
    }
  }
  access.scale = scale.value_or(IsArraySlice(access.slice) ? graph_.layout().SizeLog2(access.type) : 0) & 3;
  return access;
}

const FrameInfo* AttributeReader::ReadFrame(size_t slots) {
  const auto is_property = [&] {
    return (tokens_.Is("at") || tokens_.Is("after") || tokens_.Is("stack") || tokens_.Is("locks")) &&
           !tokens_.Is(".", 1);
  };
  const bool has_method = !is_property();
  FrameInfo frame = {.method = has_method ? &declarations_.ReadMethod() : &graph_.method()};
  for (bool has_more = !has_method || tokens_.Accept(","); has_more; has_more = tokens_.Accept(",")) {
    if (!is_property()) tokens_.FailExpecting("at, after, stack or locks");
    const std::string& word = tokens_.Take().text;
    if (word == "stack" || word == "locks") {
      (word == "stack" ? frame.stack : frame.locks) =
          static_cast<uint32_t>(tokens_.Integer(0, static_cast<int64_t>(slots)));
    } else {
      frame.resume = word == "after" ? host::Resume::kAfter : host::Resume::kReexecute;
      frame.bci = static_cast<int32_t>(tokens_.Integer(-1, UINT16_MAX));
    }
  }
  if (frame.stack + frame.locks > slots) {
    tokens_.Fail(tokens_.Peek(), "the state has fewer slots than its stack and locks need");
  }
  frame.locals = static_cast<uint32_t>(slots) - frame.stack - frame.locks;
  return graph_.arena().New<FrameInfo>(frame);
}

const JumpTable* AttributeReader::ReadJumpTable() {
  std::vector<uint32_t> cases;
  do cases.push_back(ReadCount());
  while (tokens_.Accept(","));
  return graph_.arena().New<JumpTable>(JumpTable{graph_.arena().Copy(cases)});
}

// Text has no addresses, so a graph that names native code can be optimized but not run.
host::Symbol AttributeReader::ReadSymbol() { return {tokens_.Name("a symbol").data(), nullptr}; }

const Routine* AttributeReader::ReadRoutine() {
  Routine routine = {.symbol = ReadSymbol(), .writes = {}};
  while (tokens_.Accept(",")) routine.writes |= ReadSlice();
  return graph_.arena().New<Routine>(routine);
}

const VirtualInfo* AttributeReader::ReadVirtual() {
  const host::Class& klass = declarations_.ReadClass();
  tokens_.Expect(",");
  const VirtualInfo*& identity = identities_[ReadCount()];
  if (identity == nullptr) identity = graph_.arena().New<VirtualInfo>(VirtualInfo{&klass});
  return identity;
}

}  // namespace fathom::ir
