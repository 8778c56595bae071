#include "compiler/support/suggest.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace fathom {
namespace {

constexpr size_t kMostMatches = 4;
constexpr size_t kLargestDistance = 3;
constexpr size_t kShortestFragment = 3;

// Insertions, deletions, substitutions and swaps of neighbours each count one.
size_t EditDistance(absl::string_view a, absl::string_view b) {
  std::vector<size_t> row(b.size() + 1), above(row), two_above(row);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string> NearMatches(absl::string_view name, std::span<const std::string> candidates) {
  const std::string wanted = absl::AsciiStrToLower(name);
  const size_t limit = std::clamp<size_t>(wanted.size() / 3, 1, kLargestDistance);
  std::vector<std::pair<size_t, std::string>> ranked;
  for (const std::string& candidate : candidates) {
    const std::string lower = absl::AsciiStrToLower(candidate);
    const size_t gap = std::max(lower.size(), wanted.size()) - std::min(lower.size(), wanted.size());
    if (const size_t distance = gap > limit ? gap : EditDistance(wanted, lower); distance <= limit) {
      ranked.emplace_back(distance, candidate);
    } else if (wanted.size() >= kShortestFragment && absl::StrContains(lower, wanted)) {
      ranked.emplace_back(limit + gap, candidate);
    }
  }
  std::sort(ranked.begin(), ranked.end());
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  if (!ranked.empty() && ranked.front().first <= limit) {
    std::erase_if(ranked, [&](const auto& match) { return match.first > limit; });
  }
  ranked.resize(std::min(ranked.size(), kMostMatches));
  std::vector<std::string> matches;
  for (auto& [distance, match] : ranked) matches.push_back(std::move(match));
  return matches;
}

std::string DidYouMean(std::span<const std::string> matches) {
  std::string text;
  for (size_t i = 0; i < matches.size(); ++i) {
    absl::StrAppend(&text, i == 0 ? "; did you mean " : i + 1 == matches.size() ? " or " : ", ", matches[i]);
  }
  return matches.empty() ? text : text + "?";
}

}  // namespace fathom
