// The attributes of classes, fields, methods and code (JVMS 4.7).
#include <cstring>
#include <iterator>

#include "compiler/bytecode/annotations.h"
#include "compiler/bytecode/class_file_parser.h"
#include "compiler/bytecode/java_kind.h"

namespace fathom::bytecode {

// ROW(name, the first version in which it means anything, whether it may be repeated)
#define FATHOM_ATTRIBUTES(ROW)                                    \
  ROW(Code, kOldestVersion, false)                                \
  ROW(LineNumberTable, kOldestVersion, true)                      \
  ROW(LocalVariableTable, kOldestVersion, true)                   \
  ROW(LocalVariableTypeTable, kJava5Version, true)                \
  ROW(StackMapTable, kJava6Version, false)                        \
  ROW(ConstantValue, kOldestVersion, false)                       \
  ROW(Exceptions, kOldestVersion, true)                           \
  ROW(MethodParameters, kOldestVersion, false)                    \
  ROW(Synthetic, kOldestVersion, true)                            \
  ROW(Deprecated, kOldestVersion, true)                           \
  ROW(Signature, kJava5Version, false)                            \
  ROW(RuntimeVisibleAnnotations, kJava5Version, false)            \
  ROW(RuntimeInvisibleAnnotations, kJava5Version, false)          \
  ROW(RuntimeVisibleTypeAnnotations, kJava5Version, false)        \
  ROW(RuntimeInvisibleTypeAnnotations, kJava5Version, false)      \
  ROW(RuntimeVisibleParameterAnnotations, kJava5Version, false)   \
  ROW(RuntimeInvisibleParameterAnnotations, kJava5Version, false) \
  ROW(AnnotationDefault, kJava5Version, false)                    \
  ROW(SourceFile, kOldestVersion, false)                          \
  ROW(SourceDebugExtension, kOldestVersion, false)                \
  ROW(InnerClasses, kOldestVersion, false)                        \
  ROW(EnclosingMethod, kJava5Version, false)                      \
  ROW(BootstrapMethods, kJava7Version, false)                     \
  ROW(NestHost, kJava11Version, false)                            \
  ROW(NestMembers, kJava11Version, false)                         \
  ROW(Record, kJava16Version, false)                              \
  ROW(PermittedSubclasses, kJava17Version, false)

enum class Attribute : uint8_t {
  kUnclassified,
  kUnknown,
#define FATHOM_ROW(name, version, repeats) k##name,
  FATHOM_ATTRIBUTES(FATHOM_ROW)
#undef FATHOM_ROW
};

namespace {

struct AttributeInfo {
  absl::string_view name;
  int first_version = 0;
  bool may_repeat = true;
};

constexpr AttributeInfo kAttributes[] = {{},
                                         {},
#define FATHOM_ROW(name, version, repeats) {#name, version, repeats},
                                         FATHOM_ATTRIBUTES(FATHOM_ROW)
#undef FATHOM_ROW
};

constexpr uint32_t kMaxCodeLength = 65535;

Tag ConstantValueTag(absl::string_view descriptor) {
  if (descriptor.size() != 1) return descriptor == "Ljava/lang/String;" ? Tag::kString : Tag::kInvalid;
  switch (KindOfDescriptor(descriptor[0])) {
    case JavaKind::kLong: return Tag::kLong;
    case JavaKind::kFloat: return Tag::kFloat;
    case JavaKind::kDouble: return Tag::kDouble;
    default: return Tag::kInteger;
  }
}

bool IsLoadable(Tag tag) {
  return (tag >= Tag::kInteger && tag <= Tag::kString) || (tag >= Tag::kMethodHandle && tag <= Tag::kDynamic);
}

uint64_t Pack(uint16_t a, uint16_t b, uint16_t c, uint16_t d) {
  return uint64_t{a} << 48 | uint64_t{b} << 32 | uint64_t{c} << 16 | d;
}

std::vector<uint64_t> KeysOf(std::span<const LocalVariable> variables) {
  std::vector<uint64_t> keys;
  keys.reserve(variables.size());
  for (const LocalVariable& each : variables) {
    keys.push_back(Pack(each.start_bci, each.length, each.name, each.slot));
  }
  return keys;
}

}  // namespace

Attribute ClassFileParser::Classify(int name_index) {
  if (Expect(name_index, Tag::kUtf8, "an attribute's name") == 0) return Attribute::kUnknown;
  Attribute& cached = attribute_cache_[name_index];
  if (cached != Attribute::kUnclassified) return cached;
  const absl::string_view name = pool_.Utf8At(name_index);
  for (size_t i = 2; i < std::size(kAttributes); ++i) {
    if (kAttributes[i].name == name && version() >= kAttributes[i].first_version) {
      return cached = static_cast<Attribute>(i);
    }
  }
  return cached = Attribute::kUnknown;
}

void ClassFileParser::ParseAttributes(ByteReader& in, absl::FunctionRef<bool(Attribute, ByteReader&)> visit) {
  uint32_t seen = 0;
  static_assert(std::size(kAttributes) <= 32);
  for (int count = in.U2(); count > 0; --count) {
    const int name_index = in.U2();
    ByteReader contents(in.Take(in.U4()));
    if (in.overran() || failed()) return;
    const Attribute attribute = Classify(name_index);
    if (!visit(attribute, contents)) continue;

    const AttributeInfo& info = kAttributes[static_cast<int>(attribute)];
    const uint32_t bit = 1U << static_cast<int>(attribute);
    if ((seen & bit) != 0 && !info.may_repeat) Malformed("Multiple ", info.name, " attributes");
    seen |= bit;
    if (contents.overran() || !contents.at_end()) Malformed(info.name, " attribute has wrong length");
  }
}

bool ClassFileParser::ParseSharedAttribute(Attribute attribute, ByteReader& in, Declaration& declaration) {
  switch (attribute) {
    case Attribute::kSignature:
      declaration.generic_signature = Utf8(in.U2(), "a generic signature");
      return true;
    case Attribute::kRuntimeVisibleAnnotations:
      declaration.annotations = in.TakeRest();
      declaration.vm_annotations = ScanVmAnnotations(declaration.annotations, pool_);
      return true;
    case Attribute::kRuntimeVisibleTypeAnnotations: declaration.type_annotations = in.TakeRest(); return true;
    case Attribute::kRuntimeInvisibleAnnotations:
    case Attribute::kRuntimeInvisibleTypeAnnotations: in.TakeRest(); return true;
    default: return false;
  }
}

// Those of classes, fields and methods, but not of record components.
bool ClassFileParser::ParseMemberAttribute(Attribute attribute, ByteReader& in, Declaration& declaration) {
  if (attribute == Attribute::kSynthetic) declaration.access_flags |= kAccSynthetic;
  return attribute == Attribute::kSynthetic || attribute == Attribute::kDeprecated ||
         ParseSharedAttribute(attribute, in, declaration);
}

void ClassFileParser::ParseFieldAttributes(FieldInfo& field) {
  ParseAttributes(in_, [&](Attribute attribute, ByteReader& in) {
    if (attribute != Attribute::kConstantValue || !field.Is(kAccStatic)) {
      return ParseMemberAttribute(attribute, in, field);
    }
    const Tag tag = ConstantValueTag(field.descriptor);
    if (tag == Tag::kInvalid) Malformed("Field ", field.name, " cannot have a constant value");
    field.constant_value_index = Expect(in.U2(), tag, "a field's constant value");
    return true;
  });
}

void ClassFileParser::ParseMethodAttributes(MethodInfo& method) {
  ParseAttributes(in_, [&](Attribute attribute, ByteReader& in) {
    switch (attribute) {
      case Attribute::kCode: ParseCode(in, method.code); break;
      case Attribute::kExceptions: method.exceptions = ParseClassList(in, "a declared exception"); break;
      case Attribute::kMethodParameters: method.parameters = in.Table<MethodParameter>(in.U1()); break;
      case Attribute::kRuntimeVisibleParameterAnnotations:
        method.parameter_annotations = in.TakeRest();
        break;
      case Attribute::kRuntimeInvisibleParameterAnnotations: in.TakeRest(); break;
      case Attribute::kAnnotationDefault: method.annotation_default = in.TakeRest(); break;
      default: return ParseMemberAttribute(attribute, in, method);
    }
    return true;
  });
}

std::span<const U2> ClassFileParser::ParseClassList(ByteReader& in, const char* what) {
  const std::span<const U2> classes = in.Table<U2>();
  for (const int index : classes) Expect(index, Tag::kClass, what);
  return classes;
}

// Joins the rare table that comes in pieces. The last buffer grows in place, so many pieces are not
// quadratic.
template <typename Row>
void ClassFileParser::Extend(std::span<const Row>& table, std::span<const Row> more) {
  if (table.empty()) {
    table = more;
    return;
  }
  const auto* const first = reinterpret_cast<const uint8_t*>(table.data());
  auto joined = std::find_if(file_.storage.rbegin(), file_.storage.rend(),
                             [&](const std::vector<uint8_t>& buffer) { return buffer.data() == first; });
  std::vector<uint8_t>& buffer = joined != file_.storage.rend()
                                     ? *joined
                                     : file_.storage.emplace_back(first, first + table.size_bytes());
  const auto* const added = reinterpret_cast<const uint8_t*>(more.data());
  buffer.insert(buffer.end(), added, added + more.size_bytes());
  table = {reinterpret_cast<const Row*>(buffer.data()), table.size() + more.size()};
}

void ClassFileParser::ParseCode(ByteReader& in, Code& code) {
  code.pool = &pool_;
  code.max_stack = in.U2();
  code.max_locals = in.U2();
  const uint32_t length = in.U4();
  if (length == 0 || length > kMaxCodeLength) return Malformed("Invalid method Code length ", length);
  code.bytes = in.Take(length);
  code.handlers = in.Table<ExceptionHandler>();
  for (const ExceptionHandler& handler : code.handlers) {
    if (handler.start_bci >= handler.end_bci || handler.end_bci > length) {
      Malformed("Illegal exception table range");
    }
    if (handler.handler_bci >= length) Malformed("Illegal exception table handler");
    ExpectOptional(handler.catch_type, Tag::kClass, "a catch type");
  }

  std::span<const LocalVariable> generic_variables;
  ParseAttributes(in, [&](Attribute attribute, ByteReader& contents) {
    switch (attribute) {
      case Attribute::kLineNumberTable: Extend(code.line_numbers, contents.Table<LineNumber>()); break;
      case Attribute::kLocalVariableTable:
        Extend(code.local_variables, contents.Table<LocalVariable>());
        break;
      case Attribute::kLocalVariableTypeTable:
        Extend(generic_variables, contents.Table<LocalVariable>());
        break;
      case Attribute::kStackMapTable: code.stack_map_table = contents.TakeRest(); break;
      default: return false;
    }
    return true;
  });
  for (const LocalVariable& variable : code.local_variables) CheckLocalVariable(code, variable, false);
  if (options_.check_format) CheckDebugTables(code, generic_variables);
}

void ClassFileParser::CheckLocalVariable(const Code& code, const LocalVariable& variable, bool is_generic) {
  const absl::string_view name = Utf8(variable.name, "a local variable's name");
  const absl::string_view descriptor = Utf8(variable.descriptor, "a local variable's type");
  if (!options_.check_format) return;
  CheckFieldFormat(name, is_generic ? "I" : descriptor);
  const int length = static_cast<int>(code.bytes.size());
  if (variable.start_bci >= length || variable.start_bci + variable.length > length) {
    Malformed("Invalid range for local variable ", name);
  }
  const bool is_wide = !is_generic && (descriptor == "J" || descriptor == "D");
  if (variable.slot + (is_wide ? 1 : 0) >= code.max_locals) {
    Malformed("Invalid index for local variable ", name);
  }
}

void ClassFileParser::CheckDebugTables(const Code& code, std::span<const LocalVariable> generic_variables) {
  for (const LineNumber& entry : code.line_numbers) {
    if (entry.start_bci >= code.bytes.size()) Malformed("Invalid pc in LineNumberTable");
  }
  for (const LocalVariable& variable : generic_variables) CheckLocalVariable(code, variable, true);
  if (code.local_variables.data() == nullptr || version() < kJava5Version) return;

  std::vector<uint64_t> plain = KeysOf(code.local_variables);
  std::vector<uint64_t> generic = KeysOf(generic_variables);
  if (FindDuplicate(plain) != nullptr) Malformed("Duplicated LocalVariableTable entry");
  if (FindDuplicate(generic) != nullptr) Malformed("Duplicated LocalVariableTypeTable entry");
  if (!std::includes(plain.begin(), plain.end(), generic.begin(), generic.end())) {
    Malformed("LocalVariableTypeTable entry matches no LocalVariableTable entry");
  }
}

void ClassFileParser::ParseClassAttributes() {
  ParseAttributes(in_, [&](Attribute attribute, ByteReader& in) {
    switch (attribute) {
      case Attribute::kSourceFile: file_.source_file = Utf8(in.U2(), "the source file"); break;
      case Attribute::kSourceDebugExtension: file_.source_debug_extension = in.TakeRest(); break;
      case Attribute::kInnerClasses: ParseInnerClasses(in); break;
      case Attribute::kEnclosingMethod:
        file_.enclosing_class_index = Expect(in.U2(), Tag::kClass, "the enclosing class");
        file_.enclosing_method_index = ExpectOptional(in.U2(), Tag::kNameAndType, "the enclosing method");
        break;
      case Attribute::kBootstrapMethods: ParseBootstrapMethods(in); break;
      case Attribute::kNestHost: file_.nest_host_index = Expect(in.U2(), Tag::kClass, "the nest host"); break;
      case Attribute::kNestMembers: file_.nest_members = ParseClassList(in, "a nest member"); break;
      case Attribute::kRecord: ParseRecord(in); break;
      case Attribute::kPermittedSubclasses:
        file_.is_sealed = true;
        file_.permitted_subclasses = ParseClassList(in, "a permitted subclass");
        break;
      default: return ParseMemberAttribute(attribute, in, file_);
    }
    return true;
  });
  if (file_.nest_host_index != 0 && file_.nest_members.data() != nullptr) {
    Malformed("Conflicting NestHost and NestMembers attributes");
  }
  if (file_.is_sealed && file_.Is(kAccFinal)) Malformed("PermittedSubclasses attribute in final class");
  if (file_.bootstrap_methods.size() < bootstrap_methods_needed_) Malformed("Missing bootstrap method");
}

void ClassFileParser::ParseInnerClasses(ByteReader& in) {
  file_.inner_classes = in.Table<InnerClass>();
  std::vector<uint64_t> keys;
  for (const InnerClass& entry : file_.inner_classes) {
    Expect(entry.inner_class, Tag::kClass, "an inner class");
    if (entry.outer_class != 0) NonArrayClassName(entry.outer_class, "an outer class");
    ExpectOptional(entry.inner_name, Tag::kUtf8, "an inner class's name");
    if (!options_.check_format) continue;
    if (entry.inner_class == entry.outer_class) Malformed("Class is both outer and inner class");
    keys.push_back(
        Pack(entry.inner_class, entry.outer_class, entry.inner_name, CheckClassFlags(entry.access_flags)));
  }
  if (version() < kJava5Version) {
    in.TakeRest();
  } else if (FindDuplicate(keys) != nullptr) {
    Malformed("Duplicate entry in InnerClasses attribute");
  }
}

void ClassFileParser::ParseBootstrapMethods(ByteReader& in) {
  for (int count = in.U2(); count > 0 && !failed(); --count) {
    const uint16_t handle = Expect(in.U2(), Tag::kMethodHandle, "a bootstrap method");
    file_.bootstrap_methods.push_back({handle, in.Table<U2>()});
    for (const int index : file_.bootstrap_methods.back().arguments) {
      if (!IsLoadable(pool_.tag(index))) {
        Malformed("Invalid constant pool index ", index, " for a bootstrap argument");
      }
    }
  }
}

void ClassFileParser::ParseRecord(ByteReader& in) {
  file_.has_record_attribute = true;
  for (int count = in.U2(); count > 0 && !failed(); --count) {
    RecordComponent& component = file_.record_components.emplace_back();
    component.name = Utf8(in.U2(), "a record component's name");
    component.descriptor = Utf8(in.U2(), "a record component's descriptor");
    CheckFieldFormat(component.name, component.descriptor);
    ParseAttributes(in, [&](Attribute attribute, ByteReader& contents) {
      return ParseSharedAttribute(attribute, contents, component);
    });
  }
}

}  // namespace fathom::bytecode
