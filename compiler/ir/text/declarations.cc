#include "compiler/ir/text/declarations.h"

#include <algorithm>
#include <bit>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/ir/names.h"
#include "compiler/ir/text/spelling.h"

namespace fathom::ir {
namespace {

using absl::StrCat;

constexpr uint32_t kHeaderSize = 8;
constexpr int64_t kLargestOffset = 1 << 30;
constexpr int kDeepestHierarchy = 1000;
constexpr absl::string_view kPrimitiveArrays[] = {"[Z", "[B", "[C", "[S", "[I", "[J", "[F", "[D"};

template <typename Record, size_t kCount>
bool AcceptFlag(Tokens& tokens, Record& record, const Flag<Record> (&flags)[kCount]) {
  const std::optional<int> index = tokens.AcceptOneOf(kCount, [&](int i) { return flags[i].word; });
  if (index.has_value()) record.*flags[*index].member = true;
  return index.has_value();
}

std::optional<host::Constant> ParseNumber(absl::string_view text) {
  const bool is_long = absl::ConsumeSuffix(&text, "L");
  if (const std::optional<int64_t> value = ParseInteger(text)) {
    if (is_long) return host::Constant{JavaKind::kLong, *value};
    if (*value < INT32_MIN || *value > (absl::StartsWith(text, "0x") ? UINT32_MAX : INT32_MAX)) {
      return std::nullopt;
    }
    return host::Constant{JavaKind::kInt, static_cast<int32_t>(*value)};
  }
  if (is_long || text.find_first_of(".e") == absl::string_view::npos) return std::nullopt;
  if (absl::ConsumeSuffix(&text, "f")) {
    if (float value; absl::SimpleAtof(text, &value)) {
      return host::Constant{JavaKind::kFloat, std::bit_cast<uint32_t>(value)};
    }
  } else if (double value; absl::SimpleAtod(text, &value)) {
    return host::Constant{JavaKind::kDouble, std::bit_cast<int64_t>(value)};
  }
  return std::nullopt;
}

// Subtype tests recur along both links.
int DepthOf(const host::Class* klass) {
  int depth = 0;
  for (; klass != nullptr; klass = klass->component != nullptr ? klass->component : klass->super) ++depth;
  return depth;
}

}  // namespace

Declarations::Declarations(Tokens& tokens) : tokens_(tokens), object_class_(&classes_["java/lang/Object"]) {
  layout_.class_component = 8;
  layout_.class_mirror = 12;
  layout_.class_element_kind = 16;
  layout_.class_super = 20;
  layout_.mirror_class = 8;
  object_class_->klass.name = "java/lang/Object";
  object_class_->klass.instance_size = kHeaderSize;
  object_class_->is_implicit = true;
  for (absl::string_view name : kPrimitiveArrays) {
    ClassRecord& array = classes_[name];
    array.klass.name = name;
    array.klass.super = &object_class_->klass;
    array.klass.element_kind = KindOfDescriptor(name[1]);
    array.klass.is_final = array.is_implicit = true;
  }
}

bool Declarations::ReadDeclaration() {
  constexpr std::pair<const char*, void (Declarations::*)()> kKinds[] = {
      {"host", &Declarations::DeclareHost},     {"class", &Declarations::DeclareClass},
      {"field", &Declarations::DeclareField},   {"method", &Declarations::DeclareMethod},
      {"object", &Declarations::DeclareObject}, {"value", &Declarations::DeclareValue}};
  const std::optional<int> kind =
      tokens_.AcceptOneOf(std::size(kKinds), [&](int i) { return kKinds[i].first; });
  if (!kind.has_value()) return false;
  (this->*kKinds[*kind].second)();
  tokens_.ExpectEndOfLine();
  return true;
}

void Declarations::DeclareHost() {
  capabilities_ = {};
  while (!tokens_.AtEndOfLine()) {
    if (tokens_.Accept("deoptimization")) {
      capabilities_.deoptimization = true;
    } else if (tokens_.Accept("safepoints")) {
      capabilities_.safepoints = true;
    } else if (tokens_.Accept("implicit_null_checks")) {
      capabilities_.implicit_null_checks = true;
    } else {
      const int index = tokens_.OneOf("a property of the host", std::size(kLayoutMembers),
                                      [](int i) { return kLayoutMembers[i].name; });
      const bool is_size = kLayoutMembers[index].member == &host::Layout::reference_size_log2;
      layout_.*kLayoutMembers[index].member =
          static_cast<int32_t>(is_size ? tokens_.Integer(2, 3) : tokens_.Integer(0, kLargestOffset));
    }
  }
}

void Declarations::DeclareClass() {
  const Token& at = tokens_.Peek();
  const absl::string_view name = tokens_.Name("a class's name");
  const auto known = classes_.find(name);
  if (known != classes_.end() && !known->second.is_implicit) {
    return tokens_.Fail(at, StrCat("the class ", Quoted(name), " is declared twice"));
  }

  // It gets its name only at the end, so that it cannot be its own supertype.
  ClassRecord record = known != classes_.end() ? known->second : ClassRecord();
  if (known == classes_.end()) {
    record.klass.name = name;
    record.klass.super = &object_class_->klass;
    record.klass.instance_size = kHeaderSize;
  }
  const bool is_initialized = [&] {
    while (!tokens_.AtEndOfLine() && !tokens_.Is("uninitialized")) ReadClassProperty(record);
    return !tokens_.Accept("uninitialized");
  }();
  if (known != classes_.end() &&
      (record.klass.super != known->second.klass.super || record.klass.component != nullptr ||
       record.klass.element_kind != known->second.klass.element_kind)) {
    return tokens_.Fail(at, StrCat(Quoted(name), " is built in, and keeps its place among the classes"));
  }
  if (DepthOf(&record.klass) > kDeepestHierarchy) return tokens_.Fail(at, "the hierarchy is too deep");
  ClassRecord& stored = classes_[name] = std::move(record);
  stored.is_implicit = false;
  stored.klass.interfaces = stored.interfaces;
  stored.klass.instance_fields = stored.fields;
  if (!is_initialized) uninitialized_.insert(&stored.klass);
}

void Declarations::ReadClassProperty(ClassRecord& record) {
  host::Class& klass = record.klass;
  const auto inherit_interfaces = [&](std::span<const host::Class* const> interfaces) {
    for (const host::Class* inherited : interfaces) {
      if (std::count(record.interfaces.begin(), record.interfaces.end(), inherited) == 0) {
        record.interfaces.push_back(inherited);
      }
    }
  };
  if (tokens_.Accept("extends")) {
    ClassRecord& super = ReadClassRecord();
    super.has_subclasses = true;
    klass.super = &super.klass;
    klass.instance_size = super.klass.instance_size;
    record.fields = super.fields;
    inherit_interfaces(super.interfaces);
  } else if (tokens_.Accept("implements")) {
    const host::Class* implemented = &ReadClass();
    inherit_interfaces({&implemented, 1});
    inherit_interfaces(implemented->interfaces);
  } else if (tokens_.Accept("of")) {
    klass.component = &ReadClass();
    klass.element_kind = JavaKind::kReference;
    klass.is_final = klass.component->is_final;
  } else if (tokens_.Accept("array")) {
    klass.element_kind =
        static_cast<JavaKind>(tokens_.OneOf("a primitive type", std::size(kPrimitiveArrays),
                                            [](int i) { return JavaKindName(static_cast<JavaKind>(i)); }));
  } else if (tokens_.Accept("size")) {
    klass.instance_size = static_cast<uint32_t>(tokens_.Integer(0, kLargestOffset));
  } else if (tokens_.Accept("display")) {
    klass.display_index = static_cast<int32_t>(tokens_.Integer(0, kDeepestHierarchy));
  } else if (tokens_.Accept("hash")) {
    klass.supertype_hash = static_cast<uint32_t>(tokens_.Integer(0, UINT32_MAX));
  } else if (!AcceptFlag(tokens_, klass, kClassFlags)) {
    tokens_.FailExpecting("a property of a class");
  }
}

// Without an offset, a field gets eight bytes after the last.
void Declarations::DeclareField() {
  const Token& at = tokens_.Peek();
  ClassRecord& holder = ReadClassRecord();
  tokens_.Expect(".");
  host::Field field{.holder = &holder.klass,
                    .name = tokens_.Name("a field's name"),
                    .descriptor = tokens_.Name("a descriptor")};
  field.offset = static_cast<int32_t>(tokens_.Accept("offset") ? tokens_.Integer(0, kLargestOffset)
                                                               : holder.klass.instance_size);
  while (AcceptFlag(tokens_, field, kFieldFlags)) continue;
  if (!bytecode::IsValidFieldDescriptor(field.descriptor)) {
    return tokens_.Fail(at, "the field's descriptor is malformed");
  }
  if (!field.is_static && holder.has_subclasses) {
    return tokens_.Fail(at, "a class's fields must come before its subclasses");
  }
  field.kind = KindOfDescriptor(field.descriptor.front());
  const auto [stored, is_new] = fields_.emplace(std::pair(field.holder, field.name), field);
  if (!is_new) return tokens_.Fail(at, "the field is declared twice");
  if (field.is_static) return;

  const auto is_before = [](const host::Field* a, const host::Field* b) { return a->offset < b->offset; };
  holder.fields.insert(
      std::upper_bound(holder.fields.begin(), holder.fields.end(), &stored->second, is_before),
      &stored->second);
  holder.klass.instance_fields = holder.fields;
  holder.klass.instance_size = std::max<uint32_t>(holder.klass.instance_size,
                                                  (field.offset + kHeaderSize) / kHeaderSize * kHeaderSize);
}

host::Method& Declarations::AddMethod(const host::Class& holder, absl::string_view name,
                                      absl::string_view descriptor) {
  host::Method& method = methods_[{&holder, name, descriptor}];
  method.holder = &holder;
  method.name = name;
  method.descriptor = descriptor;
  return method;
}

void Declarations::DeriveSignature(host::Method& method) {
  method.parameters =
      signatures_.emplace_back(bytecode::ParameterKinds(method.descriptor, !method.is_static));
  method.result = bytecode::ReturnKind(method.descriptor);
}

void Declarations::DeclareMethod() {
  const host::Class& holder = ReadClass();
  tokens_.Expect(".");
  const absl::string_view name = tokens_.Name("a method's name");
  const Token& at = tokens_.Peek();
  const absl::string_view descriptor = tokens_.Name("a descriptor");
  if (!bytecode::IsValidMethodDescriptor(descriptor)) {
    return tokens_.Fail(at, "the method's descriptor is malformed");
  }
  host::Method& method = AddMethod(holder, name, descriptor);
  if (tokens_.Accept("vtable")) {
    method.vtable_offset = static_cast<int32_t>(tokens_.Integer(0, kLargestOffset));
  }
  while (AcceptFlag(tokens_, method, kMethodFlags)) continue;
  DeriveSignature(method);
}

const host::Method& Declarations::MakeMethod(absl::string_view name, std::span<const JavaKind> parameters,
                                             JavaKind result) {
  const auto spell = [](JavaKind kind) {
    return kind == JavaKind::kReference ? "Ljava/lang/Object;" : std::string(1, DescriptorLetter(kind));
  };
  std::string& descriptor = descriptors_.emplace_back("(");
  for (JavaKind kind : parameters) descriptor += spell(kind);
  descriptor += ")" + spell(result);
  host::Method& method = AddMethod(object_class_->klass, name, descriptor);
  method.is_static = method.is_statically_bound = true;
  DeriveSignature(method);
  return method;
}

void Declarations::DeclareObject() {
  const Token& at = tokens_.Peek();
  const absl::string_view name = tokens_.Name("an object's name");
  host::Object object{.klass = &ReadClass()};
  if (tokens_.Accept("length")) object.length = static_cast<int32_t>(tokens_.Integer(0, INT32_MAX));
  if (tokens_.Accept("mirrors")) object.mirrored = &ReadClass();
  if (!objects_.emplace(name, object).second) tokens_.Fail(at, "the object is declared twice");
}

void Declarations::DeclareValue() {
  const host::Object& object = ReadObject();
  const bool is_element = tokens_.Peek().kind == Token::Kind::kNumber;
  const auto place = static_cast<int32_t>(is_element ? tokens_.Integer(0, INT32_MAX) : ReadField().offset);
  tokens_.Expect("=");
  const std::optional<host::Constant> value = AcceptConstant();
  if (!value.has_value()) return tokens_.FailExpecting("a constant");
  values_[{&object, place}] = *value;
}

Declarations::ClassRecord& Declarations::ReadClassRecord() {
  const Token& at = tokens_.Peek();
  const auto found = classes_.find(tokens_.Name("a class"));
  if (found != classes_.end()) return found->second;
  tokens_.Fail(at, StrCat("the class ", Quoted(at.text), " is not declared"));
  return *object_class_;
}

const host::Class& Declarations::ReadClass() { return ReadClassRecord().klass; }

const host::Field& Declarations::ReadField() {
  const host::Class& holder = ReadClass();
  tokens_.Expect(".");
  const Token& at = tokens_.Peek();
  if (const host::Field* field = FindField(holder, tokens_.Name("a field's name"))) return *field;
  tokens_.Fail(at, StrCat("the field ", Quoted(at.text), " is not declared"));
  return fields_[{}];
}

const host::Method& Declarations::ReadMethod() {
  const host::Class& holder = ReadClass();
  tokens_.Expect(".");
  const Token& at = tokens_.Peek();
  const absl::string_view name = tokens_.Name("a method's name");
  if (const host::Method* method = FindMethod(holder, name, tokens_.Name("a descriptor"))) return *method;
  tokens_.Fail(at, StrCat("the method ", Quoted(name), " is not declared with that descriptor"));
  return MakeMethod("", {}, JavaKind::kVoid);
}

const host::Object& Declarations::ReadObject() {
  const Token& at = tokens_.Peek();
  const auto [found, is_new] =
      objects_.emplace(tokens_.Name("an object"), host::Object{.klass = &object_class_->klass});
  if (is_new) tokens_.Fail(at, StrCat("the object ", Quoted(at.text), " is not declared"));
  return found->second;
}

JavaKind Declarations::ReadJavaKind() {
  return static_cast<JavaKind>(tokens_.OneOf("a Java type", static_cast<int>(JavaKind::kVoid),
                                             [](int i) { return JavaKindName(static_cast<JavaKind>(i)); }));
}

std::optional<host::Constant> Declarations::AcceptConstant() {
  if (tokens_.Accept("null")) return host::Constant{JavaKind::kReference};
  if (tokens_.Accept("object")) return host::Constant{JavaKind::kReference, 0, &ReadObject()};
  if (tokens_.Accept("float")) return host::Constant{JavaKind::kFloat, tokens_.Integer(0, UINT32_MAX)};
  if (tokens_.Accept("double")) return host::Constant{JavaKind::kDouble, tokens_.Integer()};
  if (tokens_.Peek().kind != Token::Kind::kNumber) return std::nullopt;
  const Token& token = tokens_.Take();
  const std::optional<host::Constant> number = ParseNumber(token.text);
  if (!number.has_value()) {
    tokens_.Fail(token, StrCat("the number ", token.text, " is malformed or out of range"));
  }
  return number;
}

const host::Class* Declarations::FindClass(absl::string_view name, const host::Class*) {
  const auto found = classes_.find(name);
  return found != classes_.end() ? &found->second.klass : nullptr;
}

const host::Field* Declarations::FindField(const host::Class& klass, absl::string_view name) {
  for (const host::Class* holder = &klass; holder != nullptr; holder = holder->super) {
    if (const auto found = fields_.find({holder, name}); found != fields_.end()) return &found->second;
  }
  return nullptr;
}

const host::Method* Declarations::FindMethod(const host::Class& klass, absl::string_view name,
                                             absl::string_view descriptor) {
  for (const host::Class* holder = &klass; holder != nullptr; holder = holder->super) {
    if (const auto found = methods_.find({holder, name, descriptor}); found != methods_.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

const host::Class* Declarations::ArrayOf(const host::Class& component) {
  for (const auto& [name, record] : classes_) {
    if (record.klass.component == &component) return &record.klass;
  }
  return nullptr;
}

const host::Class* Declarations::PrimitiveArrayOf(JavaKind element) {
  return element < JavaKind::kReference ? FindClass(kPrimitiveArrays[static_cast<int>(element)], nullptr)
                                        : nullptr;
}

const host::Object* Declarations::MirrorOf(const host::Class& klass) {
  for (const auto& [name, object] : objects_) {
    if (object.mirrored == &klass) return &object;
  }
  return nullptr;
}

std::optional<host::Constant> Declarations::ValueAt(const host::Object& object, int32_t place) const {
  const auto found = values_.find({&object, place});
  return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace fathom::ir
