#include "compiler/ir/names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace fathom::ir {
namespace {

std::string SuffixFor(const Node& node) {
  switch (node.info().suffix) {
    case NameSuffix::kNone: return "";
    case NameSuffix::kResult: return SuffixOf(node.kind());
    case NameSuffix::kOperand: {
      const bool is_unsigned = node.Is(Op::kCmp) && node.relation() == Relation::kBelow;
      if (is_unsigned) return node.lhs()->kind() == Kind::kLong ? "UL" : "U";
      return SuffixOf(node.input(0)->kind());
    }
    case NameSuffix::kAccess:
      if (node.kind() == Kind::kMeta) return SuffixOf(Kind::kMeta);
      return SuffixOf(node.access().type, node.Is(Op::kLoad) || node.Is(Op::kLoadOrdered));
    case NameSuffix::kConversion:
      return absl::StrCat(SuffixOf(node.value()->kind()), "2", SuffixOf(node.kind()));
    case NameSuffix::kCast: return absl::StrCat(SuffixOf(node.kind()), SuffixOf(node.kind()));
  }
  return "";
}

}  // namespace

std::string NameOf(const Node& node) { return absl::StrCat(node.info().name, SuffixFor(node)); }

const char* SuffixOf(Kind kind) {
  constexpr const char* kSuffixes[] = {"", "I", "L", "F", "D", "P", "K", "V", "M"};
  return kSuffixes[static_cast<int>(kind)];
}

const char* SuffixOf(JavaKind accessed, bool is_load) {
  constexpr const char* kLoads[] = {"UB", "B", "US", "S", "I", "L", "F", "D", "P", ""};
  constexpr const char* kStores[] = {"Z", "B", "C", "S", "I", "L", "F", "D", "P", ""};
  return (is_load ? kLoads : kStores)[static_cast<int>(accessed)];
}

const char* NameOf(Kind kind) {
  constexpr const char* kNames[] = {"void", "i32", "i64", "f32", "f64", "ref", "meta", "vector", "mask"};
  return kNames[static_cast<int>(kind)];
}

const char* NameOf(Relation relation) {
  constexpr const char* kNames[] = {"eq", "lt", "below", "le"};
  return kNames[static_cast<int>(relation)];
}

std::string Quoted(absl::string_view name) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '$' || c == '/'; };
  if (!name.empty() && absl::ascii_isalpha(name[0]) && std::all_of(name.begin(), name.end(), is_plain) &&
      name.find("//") == absl::string_view::npos) {
    return std::string(name);
  }
  return absl::StrCat("\"", absl::CHexEscape(name), "\"");
}

std::string NameOf(const host::Field& field) { return absl::StrCat(field.holder->name, ".", field.name); }

std::string NameOf(const host::Method& method) {
  return absl::StrCat(method.holder != nullptr ? method.holder->name : "", ".", method.name,
                      method.descriptor);
}

}  // namespace fathom::ir
