#include "compiler/driver/replay/records.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "compiler/support/check.h"
#include "compiler/support/recovery.h"

namespace fathom::replay {
namespace {

// In the order of Records::Record.
constexpr absl::string_view kKinds[] = {"class", "field", "method", "object"};

absl::string_view KindOfLine(absl::string_view line) { return line.substr(0, line.find(' ')); }

}  // namespace

std::vector<std::string> Records::Lines() {
  std::vector<std::string> lines;
  while (lines.size() < records_.size()) {
    const Record record = records_[lines.size()];
    if (const auto* method = std::get_if<const host::Method*>(&record)) method_ = *method;
    const std::string words =
        std::visit([&](const auto* each) { return ToWords(lines.size() + 1, *each); }, record);
    lines.push_back(absl::StrCat(kKinds[record.index()], words));
  }
  return lines;
}

template <typename T>
T* Records::Make() {
  T* const record = arena_.New<T>();
  NumberOf(record);
  return record;
}

void Records::Load(std::span<const absl::string_view> lines) {
  std::vector<std::variant<host::Class*, host::Field*, host::Method*, host::Object*>> made;
  for (const absl::string_view line : lines) {
    switch (std::ranges::find(kKinds, KindOfLine(line)) - kKinds) {
      case 0: made.emplace_back(Make<host::Class>()); break;
      case 1: made.emplace_back(Make<host::Field>()); break;
      case 2: made.emplace_back(methods_.emplace_back(Make<host::Method>())); break;
      case 3: made.emplace_back(Make<host::Object>()); break;
      default: Require(false);
    }
  }
  // Methods come last, since their code is in their classes' files.
  for (const bool takes_methods : {false, true}) {
    for (size_t i = 0; i < lines.size(); ++i) {
      host::Method* const* const method = std::get_if<host::Method*>(&made[i]);
      if ((method != nullptr) != takes_methods) continue;
      if (method != nullptr) method_ = *method;
      size_t number = 0;
      std::visit(
          [&](auto* record) { FromWords(lines[i].substr(KindOfLine(lines[i]).size()), number, *record); },
          made[i]);
      Require(number == i + 1);
    }
  }
}

void Records::Require(bool is_well_formed) {
  if (!is_well_formed) Abandon(absl::InvalidArgumentError("a line is malformed"));
}

absl::string_view Records::TakeWord() {
  Require(absl::ConsumePrefix(&rest_, " "));
  const absl::string_view word = rest_.substr(0, rest_.find(' '));
  rest_.remove_prefix(word.size());
  return word;
}

int64_t Records::TakeNumber() {
  int64_t number = 0;
  Require(absl::SimpleAtoi(TakeWord(), &number));
  return number;
}

int64_t Records::NumberOf(Record record) {
  const auto [entry, is_new] = numbers_.try_emplace(record, std::ssize(records_) + 1);
  if (is_new) records_.push_back(record);
  return entry->second;
}

void Records::Write(absl::string_view text) {
  const bool is_plain = std::ranges::all_of(text, absl::ascii_isgraph);
  absl::StrAppend(&words_, is_plain ? " '" : " #", is_plain ? std::string(text) : absl::Base64Escape(text));
}

void Records::Read(absl::string_view& text) {
  absl::string_view word = TakeWord();
  std::string decoded;
  if (!absl::ConsumePrefix(&word, "'")) {
    Require(absl::ConsumePrefix(&word, "#") && absl::Base64Unescape(word, &decoded));
    word = decoded;
  }
  text = {arena_.Copy(word).data(), word.size()};
}

void Records::Write(const host::Profile* profile) {
  Write(profile == nullptr ? std::nullopt : std::optional(*profile));
}

void Records::Read(const host::Profile*& profile) {
  std::optional<host::Profile> contents;
  Read(contents);
  profile = contents.has_value() ? arena_.New<host::Profile>(*contents) : nullptr;
}

void Records::Write(const bytecode::ClassFile* file) {
  Write(file == nullptr
            ? ""
            : absl::string_view(reinterpret_cast<const char*>(file->bytes.data()), file->bytes.size()));
}

void Records::Read(const bytecode::ClassFile*& file) {
  absl::string_view bytes;
  Read(bytes);
  if (bytes.empty()) return;
  auto parsed = bytecode::ClassFile::Parse({bytes.begin(), bytes.end()}, {.check_format = false});
  if (!parsed.ok()) Abandon(absl::InvalidArgumentError(parsed.status().message()));
  file = files_.emplace_back(*std::move(parsed)).get();
}

void Records::Write(const bytecode::Code* code) {
  if (code == nullptr) return Write(-1);
  FATHOM_CHECK(method_->holder->file != nullptr);
  const std::vector<bytecode::MethodInfo>& all = method_->holder->file->methods;
  const auto info = std::ranges::find(all, code, [](const bytecode::MethodInfo& each) { return &each.code; });
  FATHOM_CHECK(info != all.end());
  Write(info - all.begin());
}

void Records::Read(const bytecode::Code*& code) {
  const int64_t index = TakeNumber();
  if (index < 0) return;
  const host::Class* const holder = method_->holder;
  Require(holder != nullptr && holder->file != nullptr && index < std::ssize(holder->file->methods));
  code = &holder->file->methods[index].code;
}

}  // namespace fathom::replay
