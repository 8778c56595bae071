#include "compiler/support/coverage.h"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>

namespace fathom {

const char* const kCoverageLogPath = secure_getenv("FATHOM_COVERAGE_LOG");

void LogCoverage(Coverage coverage, const std::string& item) {
  static auto* const mutex = new std::mutex;
  static auto* const written = new std::set<std::string>;
  const std::string line = (coverage == Coverage::kExists ? "exists " : "fired ") + item + "\n";
  const std::lock_guard lock(*mutex);
  if (!written->insert(line).second) return;
  // Each line is one write, so processes can share the file.
  if (FILE* file = std::fopen(kCoverageLogPath, "ae")) {
    std::fputs(line.c_str(), file);
    std::fclose(file);
  }
}

}  // namespace fathom
