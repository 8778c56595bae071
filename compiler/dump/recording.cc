#include "compiler/dump/recording.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/modified_utf8.h"

namespace fathom::dump {

bool NodeRecord::IsSameAs(const NodeRecord& other) const {
  return id == other.id && name == other.name && detail == other.detail && type == other.type &&
         inputs == other.inputs;
}

const NodeRecord* PhaseRecord::Find(int id) const {
  const auto found =
      std::partition_point(nodes.begin(), nodes.end(), [&](const NodeRecord& node) { return node.id < id; });
  return found != nodes.end() && found->id == id ? &*found : nullptr;
}

std::string Recording::title() const {
  return methods.empty() ? "" : methods[0].name + methods[0].descriptor;
}

std::vector<const PositionRecord*> Recording::ChainOf(int position) const {
  std::vector<const PositionRecord*> chain;
  for (; static_cast<size_t>(position) < positions.size(); position = chain.back()->caller) {
    chain.push_back(&positions[position]);
  }
  return chain;
}

std::string Recording::LocationOf(const PositionRecord& position) const {
  const MethodRecord& method = methods[position.method];
  if (position.line == kNone || method.source_path.empty()) {
    return absl::StrCat(method.name, "@", position.bci);
  }
  return absl::StrCat(method.source_path.substr(method.source_path.rfind('/') + 1), ":", position.line);
}

std::string Recording::FullLocationOf(int position) const {
  std::string text;
  for (const PositionRecord* link : ChainOf(position)) {
    absl::StrAppend(&text, text.empty() ? "" : " < ", LocationOf(*link));
  }
  return text;
}

absl::string_view Recording::SourceLineOf(const PositionRecord& position) const {
  const MethodRecord& method = methods[position.method];
  const auto index = static_cast<size_t>(position.line - method.first_line);
  return index < method.source.size() ? absl::StripAsciiWhitespace(method.source[index]) : "";
}

const char* NameOf(ir::Remark::Topic topic) {
  constexpr const char* kNames[] = {"inlining", "intrinsic", "check",         "allocation",
                                    "lock",     "loop",      "vectorization", "other"};
  return kNames[static_cast<int>(topic)];
}

const char* NameOf(ir::EdgeKind kind) {
  constexpr const char* kNames[] = {"value", "state", "control", "pin", "memory"};
  return kNames[static_cast<int>(kind)];
}

std::string Printable(absl::string_view text) {
  if (std::all_of(text.begin(), text.end(), absl::ascii_isprint)) return std::string(text);
  std::u16string units =
      bytecode::IsValidModifiedUtf8(text) ? bytecode::DecodeModifiedUtf8(text) : bytecode::DecodeUtf8(text);
  for (char16_t& unit : units) {
    if (unit < 0x20 || (unit >= 0x7F && unit < 0xA0) || unit >= 0xFFFE) unit = 0xFFFD;
  }
  return bytecode::EncodeUtf8(units);
}

}  // namespace fathom::dump
