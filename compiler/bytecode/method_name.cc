#include "compiler/bytecode/method_name.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/modified_utf8.h"
#include "compiler/support/suggest.h"

namespace fathom::bytecode {
namespace {

std::string ListOverloads(const ClassFile& file, const std::vector<const MethodInfo*>& methods) {
  std::string text;
  for (const MethodInfo* method : methods) {
    const MethodName name{std::string(file.name), std::string(method->name), std::string(method->descriptor)};
    absl::StrAppend(&text, "\n  '", name.ToString(), "'");
  }
  return text;
}

}  // namespace

absl::StatusOr<MethodName> MethodName::Parse(absl::string_view text) {
  const std::string encoded = Utf8ToModifiedUtf8(text);
  const size_t colons = encoded.find("::");
  if (colons == std::string::npos || colons == 0 || colons + 2 == encoded.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", text, "' is not a method; write it as in java.lang.Math::sqrt or 'Demo::sum([I)I'"));
  }
  const size_t parenthesis = std::min(encoded.find('(', colons), encoded.size());
  return MethodName{InternalName(encoded.substr(0, colons)),
                    encoded.substr(colons + 2, parenthesis - colons - 2),
                    InternalName(encoded.substr(parenthesis))};
}

absl::StatusOr<const MethodInfo*> MethodName::FindIn(const ClassFile& file) const {
  std::vector<const MethodInfo*> overloads;
  std::vector<const MethodInfo*> matches;
  for (const MethodInfo& method : file.methods) {
    if (method.name != name) continue;
    overloads.push_back(&method);
    if (absl::StartsWith(method.descriptor, descriptor)) matches.push_back(&method);
  }
  // A bridge only forwards to the method that is meant.
  const auto is_bridge = [](const MethodInfo* method) { return method->Is(kAccBridge); };
  if (!std::all_of(matches.begin(), matches.end(), is_bridge)) std::erase_if(matches, is_bridge);

  if (matches.size() == 1) return matches.front();
  if (!matches.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(ToString(), " is overloaded; name one of:", ListOverloads(file, matches)));
  }
  if (!overloads.empty()) {
    return absl::NotFoundError(
        absl::StrCat("there is no method ", ToString(), ", only:", ListOverloads(file, overloads)));
  }
  std::vector<std::string> names;
  for (const MethodInfo& method : file.methods) names.push_back(ModifiedUtf8ToUtf8(method.name));
  return absl::NotFoundError(absl::StrCat("there is no method ", ToString(),
                                          DidYouMean(NearMatches(ModifiedUtf8ToUtf8(name), names))));
}

std::string MethodName::ToString() const {
  return ModifiedUtf8ToUtf8(absl::StrCat(ExternalName(holder), "::", name, descriptor));
}

}  // namespace fathom::bytecode
