#include "tests/readers/target.h"

#include <filesystem>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "compiler/support/files.h"

namespace fathom::testing {
namespace {

constexpr const char* kNumbers[] = {
    "0",     "1",          "2",           "3",          "8",
    "31",    "64",         "255",         "-1",         "1000",
    "65536", "2147483647", "-2147483648", "4294967295", "9223372036854775807"};

std::vector<absl::string_view> WordsOf(absl::string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \n\",:.()[]{}="), absl::SkipEmpty());
}

bool IsNumber(absl::string_view word) { return absl::ascii_isdigit(word[0]) || word[0] == '-'; }

void MutateLines(std::string& text, Random& random) {
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  const auto from = lines.begin() + static_cast<ptrdiff_t>(random.Below(lines.size()));
  std::string line = *from;
  if (random.Below(3) != 0) lines.erase(from);
  if (random.Below(3) != 0) {
    lines.insert(lines.begin() + static_cast<ptrdiff_t>(random.Below(lines.size() + 1)), std::move(line));
  }
  text = absl::StrJoin(lines, "\n");
}

}  // namespace

std::vector<std::string> ReadFolder(const std::string& folder, const std::string& extension) {
  std::set<std::string> paths;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(folder, no_folder)) {
    if (entry.path().extension() == extension) paths.insert(entry.path());
  }
  std::vector<std::string> contents;
  contents.reserve(paths.size());
  for (const std::string& path : paths) contents.push_back(ReadFile(path).value());
  return contents;
}

void MutateText(std::string& text, Random& random, const std::vector<std::string>& vocabulary) {
  const std::vector<absl::string_view> words = WordsOf(text);
  if (words.empty() || random.Below(6) == 0) return MutateLines(text, random);
  const absl::string_view old = random.OneOf(words);
  std::string word(random.OneOf(words));
  if (IsNumber(old) || random.Below(8) == 0) {
    word = random.OneOf(kNumbers);
  } else if (absl::ascii_isupper(old[0]) || random.Below(8) == 0) {
    word = random.OneOf(vocabulary);
  }
  text.replace(old.data() - text.data(), old.size(), word);
}

}  // namespace fathom::testing
