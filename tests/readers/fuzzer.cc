// fuzzer --target=NAME CORPUS [LIBFUZZER FLAGS]: libFuzzer over one target. It adds the seeds to the corpus.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "compiler/support/check.h"
#include "compiler/support/files.h"
#include "compiler/support/recovery.h"
#include "tests/readers/target.h"

namespace {

const fathom::testing::Target* target;

}  // namespace

extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  for (const fathom::testing::Target* each : fathom::testing::kTargets) {
    if (*argc > 2 && (*argv)[1] == absl::StrCat("--target=", each->name)) target = each;
  }
  if (target == nullptr) {
    absl::FPrintF(stderr, "usage: fuzzer --target=class_file|text_ir|profile CORPUS|FILE... [FLAGS]\n");
    std::exit(2);
  }
  if (const char* corpus = (*argv)[2]; std::filesystem::is_directory(corpus)) {
    int count = 0;
    for (const std::string& seed : target->seeds()) {
      FATHOM_CHECK(fathom::WriteFile(absl::StrCat(corpus, "/seed-", ++count), seed).ok());
    }
  }
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
  fathom::testing::Random random(seed);
  const std::string original(data, data + size);
  std::string input = original;
  if (random.Below(3) != 0) target->mutate(input, random);
  if (input == original || input.empty() || input.size() > capacity) {
    return LLVMFuzzerMutate(data, size, capacity);
  }
  std::ranges::copy(input, data);
  return input.size();
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::Status fault = target->run(std::string(data, data + size)).fault;
  if (!fault.ok()) fathom::Abandon(fault);
  return 0;
}

}  // extern "C"
