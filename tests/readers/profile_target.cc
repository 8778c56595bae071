// Whatever counts, classes and traps a profile claims, the optimizer must compile the methods that it names.
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "compiler/host/runtime_call.h"
#include "runtime/tiering/method_history.h"
#include "runtime/tiering/profile_file.h"
#include "tests/readers/target.h"
#include "tests/readers/vm.h"
#include "tools/cli/preparation.h"

namespace fathom::testing {
namespace {

// A profile for each method with sites in those that the test programs saved.
std::vector<std::string> Seeds() {
  constexpr size_t kLongestLine = 2000;
  std::vector<std::string> seeds;
  for (const std::string& file : ReadFolder("tests/readers", ".profile")) {
    const std::vector<absl::string_view> lines = absl::StrSplit(file, '\n');
    for (const absl::string_view line : lines) {
      if (absl::StrContains(line, "\"counts\"") && line.size() <= kLongestLine) {
        seeds.push_back(absl::StrCat(lines[0], "\n", absl::StripSuffix(line, ","), "\n]}\n"));
      }
    }
  }
  return seeds;
}

void Mutate(std::string& text, Random& random) {
  static const std::vector<std::string> kWords = [] {
    std::vector<std::string> words = {"java/lang/Object",     "java/lang/String",
                                      "java/util/ArrayList",  "java/util/List",
                                      "java/lang/Integer",    "[I",
                                      "[[Ljava/lang/String;", "null"};
    words.insert(words.end(), std::begin(host::kFailureNames), std::end(host::kFailureNames));
    return words;
  }();
  MutateText(text, random, kWords);
}

Verdict Run(const std::string& text) {
  vm::Thread* const thread = VmThread();
  const vm::HandleScope scope(thread);
  if (!vm::ReplayProfile(thread, "input.profile", text).ok()) return {};

  std::vector<vm::MethodHistory*> restored;
  vm::MethodHistory::ForEach([&](vm::MethodHistory& history) {
    if (history.profile != nullptr || history.optimized_size != 0 || !history.LostBets().empty()) {
      restored.push_back(&history);
    }
  });
  Verdict verdict = {.is_accepted = !restored.empty()};
  cli::Preparation preparation(thread, /*initializes=*/true);
  for (vm::MethodHistory* history : restored) {
    preparation.Resolve(history->method);
    verdict.fault.Update(FaultInCompiling(*history->method, host::Tier::kOptimizing));
  }
  // The next input starts afresh.
  for (vm::MethodHistory* history : restored) {
    vm::Method* const method = history->method;
    std::destroy_at(history);
    std::construct_at(history, method);
  }
  return verdict;
}

}  // namespace

const Target kProfileTarget = {"profile", Seeds, Mutate, Run};

}  // namespace fathom::testing
