#include "compiler/bytecode/descriptor.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/format_rules.h"

namespace fathom::bytecode {
namespace {

std::string Replaced(absl::string_view text, char from, char to) {
  std::string result(text);
  std::replace(result.begin(), result.end(), from, to);
  return result;
}

}  // namespace

absl::string_view ReturnType(absl::string_view method_descriptor) {
  // A class name may hold a parenthesis, so the parameters must be walked.
  absl::string_view rest = method_descriptor.substr(1);
  while (rest.front() != ')') rest.remove_prefix(FirstType(rest).size());
  return rest.substr(1);
}

JavaKind ReturnKind(absl::string_view method_descriptor) {
  return KindOfDescriptor(ReturnType(method_descriptor).front());
}

int ParameterCount(absl::string_view method_descriptor) {
  int count = 0;
  for ([[maybe_unused]] absl::string_view type : Parameters(method_descriptor)) ++count;
  return count;
}

int ParameterSlots(absl::string_view method_descriptor) {
  int slots = 0;
  for (absl::string_view type : Parameters(method_descriptor)) slots += SlotCount(KindOfDescriptor(type[0]));
  return slots;
}

std::vector<JavaKind> ParameterKinds(absl::string_view method_descriptor, bool has_receiver) {
  std::vector<JavaKind> kinds;
  if (has_receiver) kinds.push_back(JavaKind::kReference);
  for (absl::string_view type : Parameters(method_descriptor)) kinds.push_back(KindOfDescriptor(type[0]));
  return kinds;
}

std::string DescriptorOfClass(absl::string_view internal_name) {
  return internal_name.front() == '[' ? std::string(internal_name) : absl::StrCat("L", internal_name, ";");
}

absl::string_view PackageOf(absl::string_view internal_name) {
  const size_t slash = internal_name.rfind('/');
  return internal_name.substr(0, slash == absl::string_view::npos ? 0 : slash);
}

std::string ExternalName(absl::string_view internal_name) { return Replaced(internal_name, '/', '.'); }
std::string InternalName(absl::string_view external_name) { return Replaced(external_name, '.', '/'); }

std::string PrettyType(absl::string_view type) {
  const size_t dimensions = type.find_first_not_of('[');
  type.remove_prefix(dimensions);
  std::string text =
      type[0] == 'L' ? ExternalName(ClassNameOf(type)) : JavaKindName(KindOfDescriptor(type[0]));
  for (size_t i = 0; i < dimensions; ++i) text += "[]";
  return text;
}

std::string PrettyMethod(absl::string_view holder, absl::string_view name, absl::string_view descriptor) {
  std::string text =
      absl::StrCat(PrettyType(ReturnType(descriptor)), " ", ExternalName(holder), ".", name, "(");
  const char* separator = "";
  for (absl::string_view type : Parameters(descriptor)) {
    absl::StrAppend(&text, separator, PrettyType(type));
    separator = ", ";
  }
  return text + ")";
}

bool IsValidClassName(absl::string_view name) { return FormatRules(kNewestVersion).IsClassName(name); }

bool IsValidFieldDescriptor(absl::string_view descriptor) {
  return FormatRules(kNewestVersion).IsFieldDescriptor(descriptor);
}

bool IsValidMethodDescriptor(absl::string_view descriptor) {
  return FormatRules(kNewestVersion).IsMethodDescriptor(descriptor);
}

}  // namespace fathom::bytecode
