#include "runtime/jdk/jni/names.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/modified_utf8.h"

namespace fathom::vm {
namespace {

// Fails on a digit from 0 to 3 that would follow a separator, where it would read as an escape.
bool AppendMangled(absl::string_view text, std::string& symbol) {
  bool follows_separator = true;
  for (const char16_t c : bytecode::DecodeModifiedUtf8(text)) {
    if (follows_separator && c >= '0' && c <= '3') return false;
    follows_separator = c == '/';
    switch (c) {
      case '/': symbol += '_'; break;
      case '_': symbol += "_1"; break;
      case ';': symbol += "_2"; break;
      case '[': symbol += "_3"; break;
      default:
        if (c < 0x80 && absl::ascii_isalnum(c)) {
          symbol += static_cast<char>(c);
        } else {
          absl::StrAppend(&symbol, "_0", absl::Hex(c, absl::kZeroPad4));
        }
    }
  }
  return true;
}

}  // namespace

std::string ShortJniName(absl::string_view holder, absl::string_view name) {
  std::string symbol = "Java_";
  return AppendMangled(absl::StrCat(holder, "/", name), symbol) ? symbol : "";
}

std::string LongJniName(absl::string_view holder, absl::string_view name, absl::string_view descriptor) {
  std::string symbol = ShortJniName(holder, name);
  if (symbol.empty()) return "";
  symbol += "__";
  return AppendMangled(descriptor.substr(1, descriptor.rfind(')') - 1), symbol) ? symbol : "";
}

}  // namespace fathom::vm
