// A log of which rules and tiles exist and which have fired, from which tests/fuzz/unfired reports. It must
// see into every process of every test, so it is not an option: the variable FATHOM_COVERAGE_LOG names the
// file to add to.
#pragma once

#include <cstdint>
#include <string>

namespace fathom {

enum class Coverage : uint8_t { kExists, kFired };

// Null if there is no log.
extern const char* const kCoverageLogPath;

inline bool LogsCoverage() { return kCoverageLogPath != nullptr; }

// Adds the line "exists ITEM" or "fired ITEM", unless this process has done so before.
void LogCoverage(Coverage coverage, const std::string& item);

}  // namespace fathom
