// Fuzz targets for the readers of class files, text IR and profiles. libFuzzer drives them in fuzzer.cc, and
// a seeded mutator in readers_test.cc. Paths are relative to the runfiles.
#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace fathom::testing {

class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  size_t Below(size_t limit) { return engine_() % limit; }
  const auto& OneOf(const auto& choices) { return choices[Below(std::size(choices))]; }

 private:
  std::mt19937 engine_;
};

struct Verdict {
  // The input passed its reader, and reached the compiler.
  bool is_accepted = false;
  // What Fathom did wrong. To refuse an input, or to decline a method, is no fault.
  absl::Status fault = absl::OkStatus();
};

struct Target {
  // It is also the extension of its files in failures/.
  const char* name;
  // Good inputs, from the other tests.
  std::vector<std::string> (*seeds)();
  // Makes a small change that the reader may well accept, as few changes of bytes are.
  void (*mutate)(std::string& input, Random& random);
  Verdict (*run)(const std::string& input);
};

extern const Target kClassFileTarget;
extern const Target kTextIrTarget;
extern const Target kProfileTarget;

inline constexpr const Target* kTargets[] = {&kClassFileTarget, &kTextIrTarget, &kProfileTarget};

// The contents of the files in a folder that have this extension, in the order of their names.
std::vector<std::string> ReadFolder(const std::string& folder, const std::string& extension);

// Replaces, moves or drops a word, a number or a line. `vocabulary` has further words to put in.
void MutateText(std::string& text, Random& random, const std::vector<std::string>& vocabulary);

}  // namespace fathom::testing
