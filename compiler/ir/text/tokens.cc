#include "compiler/ir/text/tokens.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace fathom::ir {
namespace {

using Kind = Token::Kind;

size_t WordLength(absl::string_view text) {
  size_t length = 0;
  while (length < text.size() && !absl::StartsWith(text.substr(length), "//") &&
         (absl::ascii_isalnum(text[length]) || absl::StrContains("_$/", text[length]) ||
          (text[length] == '-' && length + 1 < text.size() && absl::ascii_isalpha(text[length + 1])))) {
    ++length;
  }
  return length;
}

size_t NumberLength(absl::string_view text) {
  size_t length = 1;
  while (length < text.size() && !absl::StartsWith(text.substr(length), "..")) {
    const char c = text[length];
    if (!absl::ascii_isalnum(c) && c != '.' && !((c == '-' || c == '+') && text[length - 1] == 'e')) break;
    ++length;
  }
  return length;
}

// Past the end if the string is not closed.
size_t StringLength(absl::string_view text) {
  size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

}  // namespace

Tokens::Tokens(absl::string_view file, absl::string_view text) : file_(file) {
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");
  int number = 0;
  for (absl::string_view line : absl::StrSplit(text, '\n')) ScanLine(line, ++number);
  if (!status_.ok()) tokens_.clear();
  tokens_.push_back(Token{Token::Kind::kEndOfText, "", number, 1});
}

void Tokens::ScanLine(absl::string_view line, int number) {
  for (absl::string_view rest = absl::StripLeadingAsciiWhitespace(line);;
       rest = absl::StripLeadingAsciiWhitespace(rest)) {
    Token token{Kind::kSymbol, "", number, static_cast<int>(line.size() - rest.size()) + 1};
    if (rest.empty() || absl::StartsWith(rest, "//")) {
      token.kind = Kind::kEndOfLine;
      return tokens_.push_back(token);
    }
    size_t length = absl::StartsWith(rest, "->") || absl::StartsWith(rest, "..") ? 2 : 1;
    if (rest[0] == '"') {
      token.kind = Kind::kString;
      length = StringLength(rest);
      if (length > rest.size() || !absl::CUnescape(rest.substr(1, length - 2), &token.text)) {
        return Fail(token, "malformed string");
      }
    } else if (absl::ascii_isdigit(rest[0]) ||
               (rest[0] == '-' && rest.size() > 1 && absl::ascii_isdigit(rest[1]))) {
      token.kind = Kind::kNumber;
      length = NumberLength(rest);
    } else if (absl::ascii_isalpha(rest[0]) || rest[0] == '_') {
      token.kind = Kind::kWord;
      length = WordLength(rest);
    }
    if (token.kind != Kind::kString) token.text = std::string(rest.substr(0, length));
    tokens_.push_back(std::move(token));
    rest.remove_prefix(length);
  }
}

void Tokens::Fail(const Token& token, absl::string_view message) {
  status_.Update(
      absl::InvalidArgumentError(absl::StrCat(file_, ":", token.line, ":", token.column, ": ", message)));
  next_ = tokens_.size();
}

void Tokens::FailExpecting(absl::string_view expected) {
  const std::string found = AtEnd()         ? "the end of the text"
                            : AtEndOfLine() ? "the end of the line"
                                            : absl::StrCat("'", absl::CHexEscape(Peek().text), "'");
  Fail(Peek(), absl::StrCat("expected ", expected, ", but found ", found));
}

const Token& Tokens::Take() {
  const Token& token = Peek();
  ++next_;
  return token;
}

void Tokens::SkipBlankLines() {
  while (Peek().kind == Kind::kEndOfLine) Take();
}

void Tokens::ExpectEndOfLine() {
  if (!AtEndOfLine()) FailExpecting("the end of the line");
  SkipBlankLines();
}

bool Tokens::Accept(absl::string_view text) {
  if (!Is(text)) return false;
  Take();
  return true;
}

void Tokens::Expect(absl::string_view text) {
  if (!Accept(text)) FailExpecting(absl::StrCat("'", text, "'"));
}

absl::string_view Tokens::Name(absl::string_view what) {
  if (Peek().kind > Kind::kString) FailExpecting(what);
  return Take().text;
}

int64_t Tokens::Integer(int64_t min, int64_t max) {
  const std::optional<int64_t> value =
      Peek().kind == Kind::kNumber ? ParseInteger(Peek().text) : std::nullopt;
  if (!value.has_value() || *value < min || *value > max) {
    FailExpecting(value.has_value() ? absl::StrCat("an integer from ", min, " to ", max) : "an integer");
    return std::clamp<int64_t>(0, min, max);
  }
  Take();
  return *value;
}

float Tokens::Probability() {
  float value = 0;
  if (!absl::SimpleAtof(Peek().text, &value) || !(value >= 0 && value <= 1)) FailExpecting("a probability");
  Take();
  return value;
}

std::optional<int64_t> ParseInteger(absl::string_view text) {
  if (uint64_t bits; absl::StartsWith(text, "0x") && absl::SimpleHexAtoi(text, &bits)) {
    return static_cast<int64_t>(bits);
  }
  if (int64_t value; absl::SimpleAtoi(text, &value)) return value;
  return std::nullopt;
}

}  // namespace fathom::ir
