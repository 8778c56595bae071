#include "compiler/bytecode/modified_utf8.h"

#include <cstdint>

namespace fathom::bytecode {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

struct Sequence {
  char32_t value;
  // 0 if the bytes are malformed.
  size_t length;
};

// The first character, with no regard to whether it is spelt in the shortest way.
Sequence FirstSequence(absl::string_view text, size_t longest) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const size_t length = lead < 0xC0 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF8 ? 4 : 0;
  if (length == 0 || length > longest || length > text.size()) return {lead, 0};
  char32_t value = lead & (0x7F >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xC0) != 0x80) return {lead, 0};
    value = value << 6 | (text[i] & 0x3F);
  }
  return {value, length};
}

size_t Utf8Length(char32_t value) { return value < 0x80 ? 1 : value < 0x800 ? 2 : value < 0x10000 ? 3 : 4; }
size_t ModifiedLength(char32_t value) { return value == 0 ? 2 : Utf8Length(value); }
bool IsSurrogate(char32_t value) { return value >= 0xD800 && value < 0xE000; }

void Append(char32_t value, size_t length, std::string& out) {
  const unsigned marker = length == 1 ? 0 : 0xFF00 >> length;
  out.push_back(static_cast<char>(marker | value >> 6 * (length - 1)));
  for (size_t i = length - 1; i-- > 0;) out.push_back(static_cast<char>(0x80 | (value >> 6 * i & 0x3F)));
}

}  // namespace

bool IsAscii(absl::string_view text) {
  uint8_t bits = 0;
  for (const uint8_t byte : text) bits |= byte | (byte - 1);
  return bits < 0x80;
}

bool IsValidModifiedUtf8(absl::string_view text, bool allow_overlong) {
  if (IsAscii(text)) return true;
  while (!text.empty()) {
    const auto [value, length] = FirstSequence(text, 3);
    if (length == 0 || text[0] == 0 || (length != ModifiedLength(value) && !allow_overlong)) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::u16string DecodeModifiedUtf8(absl::string_view text) {
  std::u16string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto [value, length] = FirstSequence(text, 3);
    result.push_back(static_cast<char16_t>(value));
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

std::string EncodeModifiedUtf8(std::u16string_view text) {
  std::string result;
  result.reserve(text.size());
  for (const char16_t unit : text) Append(unit, ModifiedLength(unit), result);
  return result;
}

std::string EncodeUtf8(std::u16string_view text) {
  std::string result;
  result.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    char32_t value = text[i];
    if ((value & 0xFC00) == 0xD800 && i + 1 < text.size() && (text[i + 1] & 0xFC00) == 0xDC00) {
      value = 0x10000 + ((value & 0x3FF) << 10 | (text[++i] & 0x3FF));
    }
    if (IsSurrogate(value)) value = kReplacement;
    Append(value, Utf8Length(value), result);
  }
  return result;
}

std::u16string DecodeUtf8(absl::string_view text) {
  std::u16string result;
  while (!text.empty()) {
    auto [value, length] = FirstSequence(text, 4);
    if (length != Utf8Length(value) || IsSurrogate(value) || value > 0x10FFFF) value = kReplacement;
    if (value >= 0x10000) {
      result.push_back(static_cast<char16_t>(0xD800 | (value - 0x10000) >> 10));
      value = 0xDC00 | (value & 0x3FF);
    }
    result.push_back(static_cast<char16_t>(value));
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

std::string ModifiedUtf8ToUtf8(absl::string_view text) {
  return IsAscii(text) ? std::string(text) : EncodeUtf8(DecodeModifiedUtf8(text));
}

std::string Utf8ToModifiedUtf8(absl::string_view text) {
  return IsAscii(text) ? std::string(text) : EncodeModifiedUtf8(DecodeUtf8(text));
}

}  // namespace fathom::bytecode
