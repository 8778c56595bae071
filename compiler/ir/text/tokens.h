// Splits text IR into tokens, and keeps the first error with its line and column. After an error it is at the
// end of the text, so that a parser may simply run on and look at the status afterwards.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace fathom::ir {

struct Token {
  enum class Kind : uint8_t { kWord, kString, kNumber, kSymbol, kEndOfLine, kEndOfText };

  Kind kind = Kind::kEndOfText;
  // A string's is unescaped.
  std::string text;
  int line = 0;
  int column = 0;
};

class Tokens {
 public:
  Tokens(absl::string_view file, absl::string_view text);

  const absl::Status& status() const { return status_; }
  void Fail(const Token& token, absl::string_view message);
  // Fails at the next token, saying what should have been there.
  void FailExpecting(absl::string_view expected);

  const Token& Peek(size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  const Token& Take();
  bool AtEnd() const { return Peek().kind == Token::Kind::kEndOfText; }
  bool AtEndOfLine() const { return Peek().kind >= Token::Kind::kEndOfLine; }
  void SkipBlankLines();
  void ExpectEndOfLine();

  // These take a word or symbol.
  bool Is(absl::string_view text, size_t ahead = 0) const {
    return Peek(ahead).kind != Token::Kind::kString && Peek(ahead).text == text;
  }
  bool Accept(absl::string_view text);
  void Expect(absl::string_view text);

  // A word or a string. It lives as long as the tokens do.
  absl::string_view Name(absl::string_view what);
  int64_t Integer(int64_t min = INT64_MIN, int64_t max = INT64_MAX);
  float Probability();

  // The index of the next word among `name_of(0)` to `name_of(count - 1)`. Only a word that is there is
  // taken.
  template <typename NameOf>
  std::optional<int> AcceptOneOf(int count, NameOf name_of) {
    for (int index = 0; index < count; ++index) {
      if (Accept(name_of(index))) return index;
    }
    return std::nullopt;
  }
  template <typename NameOf>
  int OneOf(absl::string_view what, int count, NameOf name_of) {
    const std::optional<int> index = AcceptOneOf(count, name_of);
    if (!index.has_value()) FailExpecting(what);
    return index.value_or(0);
  }

 private:
  void ScanLine(absl::string_view line, int number);

  std::string file_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
  absl::Status status_;
};

// Decimal, or up to 64 bits in hexadecimal.
std::optional<int64_t> ParseInteger(absl::string_view text);

}  // namespace fathom::ir
