// The JVM's string encoding: UTF-8, except that U+0000 takes two bytes and each surrogate three.
#pragma once

#include <string>
#include <string_view>

#include "absl/strings/string_view.h"

namespace fathom::bytecode {

// Class files before version 48 may spell a character with more bytes than it needs.
bool IsValidModifiedUtf8(absl::string_view text, bool allow_overlong = false);

// Whether every character is one byte, so that the text is its own Latin-1 and UTF-8 form.
bool IsAscii(absl::string_view text);

// A byte that starts no valid sequence stands for itself, as in HotSpot.
std::u16string DecodeModifiedUtf8(absl::string_view text);
std::string EncodeModifiedUtf8(std::u16string_view text);

// Standard UTF-8, for terminals and files. An unpaired surrogate or a malformed sequence becomes U+FFFD.
std::string EncodeUtf8(std::u16string_view text);
std::u16string DecodeUtf8(absl::string_view text);
std::string ModifiedUtf8ToUtf8(absl::string_view text);
std::string Utf8ToModifiedUtf8(absl::string_view text);

}  // namespace fathom::bytecode
