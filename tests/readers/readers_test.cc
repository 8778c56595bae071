// A seeded slice of each fuzz target, and the inputs on which it once failed.
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "tests/readers/target.h"

namespace fathom::testing {
namespace {

int MutantCount() {
  const char* const count = std::getenv("FATHOM_READER_MUTANTS");
  return count != nullptr ? std::stoi(count) : 1500;
}

class ReaderTest : public ::testing::TestWithParam<const Target*> {};

TEST_P(ReaderTest, SurvivesMutants) {
  const Target& target = *GetParam();
  const std::vector<std::string> seeds = target.seeds();
  ASSERT_FALSE(seeds.empty());
  Random random(1);
  const int mutants = MutantCount();
  int accepted = 0;
  for (int i = 0; i < mutants; ++i) {
    std::string input = random.OneOf(seeds);
    do target.mutate(input, random);
    while (random.Below(3) == 0);
    if (!input.empty() && random.Below(4) == 0) {
      input[random.Below(input.size())] = static_cast<char>(random.Below(256));
    }
    const Verdict verdict = target.run(input);
    EXPECT_EQ(verdict.fault, absl::OkStatus()) << absl::CHexEscape(input);
    accepted += verdict.is_accepted;
  }
  EXPECT_GT(accepted, mutants / 30);
  EXPECT_LT(accepted, mutants);
}

TEST_P(ReaderTest, SurvivesWhatOnceFailed) {
  for (const std::string& input : ReadFolder("tests/readers/failures", absl::StrCat(".", GetParam()->name))) {
    EXPECT_EQ(GetParam()->run(input).fault, absl::OkStatus()) << absl::CHexEscape(input);
  }
}

INSTANTIATE_TEST_SUITE_P(Readers, ReaderTest, ::testing::ValuesIn(kTargets),
                         [](const auto& info) { return info.param->name; });

}  // namespace
}  // namespace fathom::testing
