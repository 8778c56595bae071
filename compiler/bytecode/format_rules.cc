#include "compiler/bytecode/format_rules.h"

#include <algorithm>
#include <bit>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "compiler/bytecode/descriptor.h"

namespace fathom::bytecode {
namespace {

// Before version 49 names were Java identifiers. Every character beyond ASCII counts as a letter here.
bool IsIdentifier(absl::string_view name, bool allow_slashes) {
  if (name.empty() || absl::ascii_isdigit(name[0]) || name.find("//") != absl::string_view::npos) {
    return false;
  }
  return std::all_of(name.begin(), name.end(), [&](unsigned char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '$' || c >= 0x80 || (allow_slashes && c == '/');
  });
}

bool IsReserved(char c) { return c == '.' || c == ';' || c == '[' || c == '/'; }

bool HasOneVisibility(uint16_t flags) {
  return std::popcount<unsigned>(flags & (kAccPublic | kAccPrivate | kAccProtected)) <= 1;
}

bool Matches(uint16_t flags, int required, int forbidden) {
  return (flags & (required | forbidden)) == required;
}

}  // namespace

bool FormatRules::IsQualifiedName(absl::string_view name) const {
  if (version_ < kJava5Version) return IsIdentifier(name, true);
  char previous = '/';
  for (const char c : name) {
    if (IsReserved(c) && (c != '/' || previous == '/')) return false;
    previous = c;
  }
  return previous != '/';
}

bool FormatRules::IsClassName(absl::string_view name) const {
  return !name.empty() && name[0] == '[' ? IsFieldDescriptor(name) : IsQualifiedName(name);
}

bool FormatRules::IsFieldName(absl::string_view name) const {
  if (version_ < kJava5Version) return IsIdentifier(name, false);
  return !name.empty() && std::none_of(name.begin(), name.end(), IsReserved);
}

bool FormatRules::IsMethodName(absl::string_view name) const {
  if (name == "<init>" || name == "<clinit>") return true;
  return IsFieldName(name) &&
         std::none_of(name.begin(), name.end(), [](char c) { return c == '<' || c == '>'; });
}

bool FormatRules::ConsumeType(absl::string_view& text) const {
  size_t dimensions = 0;
  while (dimensions < text.size() && text[dimensions] == '[') ++dimensions;
  if (dimensions == text.size() || dimensions > kMaxArrayDimensions) return false;
  const char letter = text[dimensions];
  text.remove_prefix(dimensions + 1);
  if (letter != 'L') return KindOfDescriptor(letter) < JavaKind::kReference;
  const size_t end = text.find(';');
  if (end == absl::string_view::npos || !IsQualifiedName(text.substr(0, end))) return false;
  text.remove_prefix(end + 1);
  return true;
}

bool FormatRules::IsFieldDescriptor(absl::string_view descriptor) const {
  return ConsumeType(descriptor) && descriptor.empty();
}

bool FormatRules::IsMethodDescriptor(absl::string_view descriptor) const {
  if (!absl::ConsumePrefix(&descriptor, "(")) return false;
  while (!absl::ConsumePrefix(&descriptor, ")")) {
    if (!ConsumeType(descriptor)) return false;
  }
  return descriptor == "V" || IsFieldDescriptor(descriptor);
}

bool FormatRules::SuitsMethodName(absl::string_view descriptor, absl::string_view name) const {
  if (name == "<clinit>" && version_ >= kJava7Version) return descriptor == "()V";
  return name.empty() || name[0] != '<' || ReturnKind(descriptor) == JavaKind::kVoid;
}

bool FormatRules::AreClassFlags(uint16_t flags) const {
  const bool is_modern = version_ >= kJava5Version;
  if (flags & kAccInterface) {
    return Matches(flags, kAccAbstract, kAccFinal | (is_modern ? kAccSuper | kAccEnum : 0));
  }
  return !Matches(flags, kAccAbstract | kAccFinal, 0) && !(is_modern && (flags & kAccAnnotation));
}

bool FormatRules::AreFieldFlags(uint16_t flags, bool in_interface) const {
  if (!HasOneVisibility(flags) || Matches(flags, kAccFinal | kAccVolatile, 0)) return false;
  return !in_interface || Matches(flags, kAccPublic | kAccStatic | kAccFinal,
                                  kAccTransient | (version_ >= kJava5Version ? kAccEnum : 0));
}

bool FormatRules::AreMethodFlags(uint16_t flags, bool in_interface, bool is_constructor) const {
  const bool is_modern = version_ >= kJava5Version;
  if (in_interface && !is_modern) {
    return Matches(flags, kAccPublic | kAccAbstract, kAccStatic | kAccFinal | kAccNative);
  }
  if (!HasOneVisibility(flags)) return false;

  int forbidden = 0;
  if (in_interface) {
    forbidden |= kAccProtected | kAccNative | kAccFinal | kAccSynchronized;
    if (version_ < kJava8Version && !Matches(flags, kAccPublic | kAccAbstract, 0)) return false;
    if ((flags & (kAccPublic | kAccPrivate)) == 0) return false;
  }
  if (is_constructor) {
    forbidden |= kAccStatic | kAccFinal | kAccSynchronized | kAccNative | kAccAbstract;
    if (is_modern) forbidden |= kAccBridge;
  }
  if (flags & kAccAbstract) {
    forbidden |= kAccFinal | kAccNative | kAccPrivate | kAccStatic;
    if (is_modern) forbidden |= kAccSynchronized | (version_ < kJava17Version ? kAccStrict : 0);
  }
  return (flags & forbidden) == 0;
}

}  // namespace fathom::bytecode
