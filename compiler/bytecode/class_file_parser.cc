// The outline of a class file: its version, supertypes, fields and methods.
#include "compiler/bytecode/class_file_parser.h"

#include <utility>

#include "absl/strings/match.h"
#include "compiler/bytecode/descriptor.h"

namespace fathom::bytecode {
namespace {

constexpr uint32_t kMagic = 0xCAFEBABE;
constexpr uint16_t kPreviewMinorVersion = 0xFFFF;
constexpr absl::string_view kObject = "java/lang/Object";

constexpr uint16_t kMemberFlags =
    kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal | kAccSynthetic;
constexpr uint16_t kFieldFlags = kMemberFlags | kAccVolatile | kAccTransient | kAccEnum;
constexpr uint16_t kMethodFlags =
    kMemberFlags | kAccSynchronized | kAccBridge | kAccVarargs | kAccNative | kAccAbstract | kAccStrict;
constexpr uint16_t kClassFlags = kAccPublic | kAccFinal | kAccSuper | kAccInterface | kAccAbstract |
                                 kAccSynthetic | kAccAnnotation | kAccEnum;

}  // namespace

absl::Status ClassFileParser::Parse() {
  ParseVersion();
  if (!failed()) ParseConstantPool();
  if (!failed()) ParseSupertypes();
  if (!failed()) ParseMembers(file_.fields, &ClassFileParser::ParseField, "field");
  if (!failed()) ParseMembers(file_.methods, &ClassFileParser::ParseMethod, "method");
  if (!failed()) ParseClassAttributes();
  if (!in_.at_end()) Malformed("Extra bytes at the end");
  if (in_.overran() && status_.ok()) return ClassFormatError("Truncated class file");
  return status_;
}

void ClassFileParser::Fail(absl::Status status) {
  // What is read after an overrun is not the file's fault.
  if (!failed()) status_ = std::move(status);
}

void ClassFileParser::Malformed(const absl::AlphaNum& a, const absl::AlphaNum& b, const absl::AlphaNum& c,
                                const absl::AlphaNum& d, const absl::AlphaNum& e) {
  if (failed()) return;
  const absl::string_view name = file_.name.empty() ? options_.name_for_errors : file_.name;
  Fail(ClassFormatError(absl::StrCat(a, b, c, d, e, " in class file ", name)));
}

void ClassFileParser::ParseVersion() {
  const uint32_t magic = in_.U4();
  const int minor = file_.minor_version = in_.U2();
  const int major = file_.major_version = in_.U2();
  if (magic != kMagic) Malformed("Incompatible magic value ", magic);

  const auto refuse = [&](absl::string_view before, absl::string_view after) {
    Fail(UnsupportedClassVersionError(absl::StrCat(options_.name_for_errors, " ", before,
                                                   " (class file version ", major, ".", minor, ")", after)));
  };
  if (major < kOldestVersion) return refuse("has an invalid major version", "");
  if (major > options_.newest_version) {
    return refuse(
        "has been compiled by a more recent version of the Java Runtime",
        absl::StrCat(", this version of the Java Runtime only recognizes class file versions up to ",
                     options_.newest_version, ".0"));
  }
  if (major < kJava12Version || minor == 0) return;
  if (minor != kPreviewMinorVersion) return refuse("has an invalid minor version", "");
  if (major != options_.newest_version) return refuse("needs the preview features of another release", "");
  if (!options_.enable_preview) refuse("needs preview features", ". Try running with '--enable-preview'");
}

uint16_t ClassFileParser::CheckClassFlags(uint16_t flags) {
  if (version() >= kJava9Version && (flags & kAccModule)) {
    Fail(
        NoClassDefFoundError(absl::StrCat(options_.name_for_errors, " is a module descriptor, not a class")));
  }
  // Old compilers forgot to mark interfaces abstract.
  if (version() < kJava6Version && (flags & kAccInterface)) flags |= kAccAbstract;
  if (options_.check_format && !rules().AreClassFlags(flags)) {
    Malformed("Illegal class modifiers 0x", absl::Hex(flags));
  }
  return flags;
}

absl::string_view ClassFileParser::NonArrayClassName(int index, const char* what) {
  if (Expect(index, Tag::kClass, what) == 0) return {};
  const absl::string_view name = pool_.ClassNameAt(index);
  if (name.empty() || name[0] == '[') Malformed("Bad name \"", name, "\" for ", what);
  return name;
}

void ClassFileParser::ParseSupertypes() {
  file_.access_flags = CheckClassFlags(in_.U2()) & kClassFlags;
  if (has_module_constant_) Malformed("Module or package constant");
  file_.this_class_index = in_.U2();
  file_.name = NonArrayClassName(file_.this_class_index, "this class");
  file_.super_class_index = in_.U2();
  if (file_.super_class_index != 0 || file_.name != kObject) {
    file_.super_name = NonArrayClassName(file_.super_class_index, "the superclass");
  }
  if (file_.Is(kAccInterface) && file_.super_name != kObject) {
    Malformed("Interfaces must have java.lang.Object as superclass");
  }

  file_.interfaces = in_.Table<U2>();
  std::vector<absl::string_view> names;
  for (const int index : file_.interfaces) {
    const absl::string_view name = NonArrayClassName(index, "an interface");
    if (options_.check_format) names.push_back(name);
  }
  if (const auto* twice = FindDuplicate(names)) Malformed("Duplicate interface name \"", *twice, "\"");
}

template <typename Member>
void ClassFileParser::ParseMembers(std::vector<Member>& members, void (ClassFileParser::*parse)(Member&),
                                   const char* kind) {
  members.resize(in_.U2());
  for (Member& member : members) {
    member.access_flags = in_.U2();
    member.name = Utf8(in_.U2(), "a member's name");
    member.descriptor = Utf8(in_.U2(), "a member's descriptor");
    if (failed()) return;
    (this->*parse)(member);
  }
  if (!options_.check_format) return;
  std::vector<std::pair<absl::string_view, absl::string_view>> keys;
  keys.reserve(members.size());
  for (const Member& member : members) keys.emplace_back(member.name, member.descriptor);
  if (const auto* twice = FindDuplicate(keys)) {
    Malformed("Duplicate ", kind, " name \"", twice->first,
              absl::StrCat("\" with signature \"", twice->second, "\""));
  }
}

void ClassFileParser::CheckFieldFormat(absl::string_view name, absl::string_view descriptor) {
  if (checks_names() && !rules().IsFieldName(name)) Malformed("Illegal field name \"", name, "\"");
  if (options_.check_format && !rules().IsFieldDescriptor(descriptor)) {
    Malformed("Field \"", name, "\" has illegal signature \"", descriptor, "\"");
  }
}

void ClassFileParser::CheckMethodFormat(absl::string_view name, absl::string_view descriptor) {
  if (checks_names() && !rules().IsMethodName(name)) Malformed("Illegal method name \"", name, "\"");
  if (options_.check_format &&
      !(rules().IsMethodDescriptor(descriptor) && rules().SuitsMethodName(descriptor, name))) {
    Malformed("Method \"", name, "\" has illegal signature \"", descriptor, "\"");
  }
}

void ClassFileParser::ParseField(FieldInfo& field) {
  field.access_flags &= kFieldFlags;
  if (options_.check_format && !rules().AreFieldFlags(field.access_flags, file_.Is(kAccInterface))) {
    Malformed("Field ", field.name, " has illegal modifiers 0x", absl::Hex(field.access_flags));
  }
  CheckFieldFormat(field.name, field.descriptor);
  ParseFieldAttributes(field);
}

void ClassFileParser::ParseMethod(MethodInfo& method) {
  method.access_flags &= kMethodFlags;
  const bool is_constructor = method.name == "<init>";
  if (method.name == "<clinit>") {
    if (version() >= kJava7Version && !method.Is(kAccStatic)) Malformed("Method <clinit> is not static");
    method.access_flags = kAccStatic;
  } else if (options_.check_format &&
             !rules().AreMethodFlags(method.access_flags, file_.Is(kAccInterface), is_constructor)) {
    Malformed("Method ", method.name, " has illegal modifiers 0x", absl::Hex(method.access_flags));
  }
  if (is_constructor && file_.Is(kAccInterface)) Malformed("Interface cannot have a method named <init>");
  CheckMethodFormat(method.name, method.descriptor);
  ParseMethodAttributes(method);

  if (method.has_code() == (method.Is(kAccNative) || method.Is(kAccAbstract))) {
    Malformed(method.has_code() ? "Code attribute in native or abstract method "
                                : "Absent Code attribute in method ",
              method.name);
  }
  if (!options_.check_format || failed()) return;
  const int slots = ParameterSlots(method.descriptor) + (method.Is(kAccStatic) ? 0 : 1);
  if (slots > kMaxParameterSlots) Malformed("Too many arguments in the signature of method ", method.name);
  if (method.has_code() && slots > method.code.max_locals) {
    Malformed("Arguments can't fit into the locals of method ", method.name);
  }
}

}  // namespace fathom::bytecode
