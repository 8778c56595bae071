// Profiles as a file: --save-profile and --profile. docs/internals/tiers.md gives the format.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace fathom::vm {

class Thread;

// Of every method that has a profile or has lost a bet, in the order of their names.
std::string ProfileFileText();

// Gives methods the histories that the file has for them. It loads and links their classes through the system
// class loader, but initializes none. A stale entry is reported and skipped.
absl::Status ReplayProfileFile(Thread* thread, const std::string& path);
// The same for its contents.
absl::Status ReplayProfile(Thread* thread, const std::string& path, const std::string& text);

}  // namespace fathom::vm
