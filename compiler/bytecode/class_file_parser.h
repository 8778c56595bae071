// Fills a ClassFile from its bytes, with the format checks of JVMS 4.8. Use ClassFile::Parse instead.
//
// The first failure is kept and the later ones are dropped. After one, reads yield zeros and the checked
// accessors yield empty text, so a step needs to stop early only before it follows an unchecked reference.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/byte_reader.h"
#include "compiler/bytecode/class_file.h"
#include "compiler/bytecode/format_rules.h"

namespace fathom::bytecode {

enum class Attribute : uint8_t;

class ClassFileParser {
 public:
  ClassFileParser(ClassFile& file, const ParseOptions& options)
      : file_(file), pool_(file.pool), options_(options), in_(file.bytes) {}

  absl::Status Parse();

 private:
  // class_file_parser.cc
  void ParseVersion();
  uint16_t CheckClassFlags(uint16_t flags);
  void ParseSupertypes();
  void ParseField(FieldInfo& field);
  void ParseMethod(MethodInfo& method);
  template <typename Member>
  void ParseMembers(std::vector<Member>& members, void (ClassFileParser::*parse)(Member&), const char* kind);

  // constant_pool_parser.cc
  void ParseConstantPool();
  void SkipConstant(Tag tag);
  void CheckReferences(int index);
  void CheckMethodHandleReference(int index);
  void CheckConstantFormat(int index);

  // attribute_parser.cc
  // The visitor returns whether it read the attribute, which must then have no bytes left over.
  void ParseAttributes(ByteReader& in, absl::FunctionRef<bool(Attribute, ByteReader&)> visit);
  Attribute Classify(int name_index);
  bool ParseSharedAttribute(Attribute attribute, ByteReader& in, Declaration& declaration);
  bool ParseMemberAttribute(Attribute attribute, ByteReader& in, Declaration& declaration);
  void ParseFieldAttributes(FieldInfo& field);
  void ParseMethodAttributes(MethodInfo& method);
  void ParseCode(ByteReader& in, Code& code);
  void CheckDebugTables(const Code& code, std::span<const LocalVariable> generic_variables);
  void CheckLocalVariable(const Code& code, const LocalVariable& variable, bool is_generic);
  void ParseClassAttributes();
  void ParseInnerClasses(ByteReader& in);
  void ParseBootstrapMethods(ByteReader& in);
  void ParseRecord(ByteReader& in);
  std::span<const U2> ParseClassList(ByteReader& in, const char* what);
  template <typename Row>
  void Extend(std::span<const Row>& table, std::span<const Row> more);

  bool failed() const { return !status_.ok() || in_.overran(); }
  void Fail(absl::Status status);
  [[gnu::cold]] void Malformed(const absl::AlphaNum& a, const absl::AlphaNum& b = "",
                               const absl::AlphaNum& c = "", const absl::AlphaNum& d = "",
                               const absl::AlphaNum& e = "");

  uint16_t Expect(int index, Tag tag, const char* what) {
    if (pool_.tag(index) == tag) return static_cast<uint16_t>(index);
    Malformed("Invalid constant pool index ", index, " for ", what);
    return 0;
  }
  uint16_t ExpectOptional(int index, Tag tag, const char* what) {
    return index == 0 ? 0 : Expect(index, tag, what);
  }
  absl::string_view Utf8(int index, const char* what) {
    return Expect(index, Tag::kUtf8, what) != 0 ? pool_.Utf8At(index) : absl::string_view();
  }
  absl::string_view NonArrayClassName(int index, const char* what);

  void CheckFieldFormat(absl::string_view name, absl::string_view descriptor);
  void CheckMethodFormat(absl::string_view name, absl::string_view descriptor);
  bool checks_names() const { return options_.check_format && options_.check_names; }
  int version() const { return file_.major_version; }
  FormatRules rules() const { return FormatRules(version()); }

  // Sorts the keys, and returns one that occurs twice, or null.
  template <typename Key>
  static const Key* FindDuplicate(std::vector<Key>& keys) {
    std::sort(keys.begin(), keys.end());
    const auto found = std::adjacent_find(keys.begin(), keys.end());
    return found == keys.end() ? nullptr : &*found;
  }

  ClassFile& file_;
  const ConstantPool& pool_;
  const ParseOptions& options_;
  ByteReader in_;
  absl::Status status_;
  // By the index of its name, so that each name is compared once.
  std::vector<Attribute> attribute_cache_;
  size_t bootstrap_methods_needed_ = 0;
  bool has_module_constant_ = false;
};

}  // namespace fathom::bytecode
