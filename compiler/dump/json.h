// Dumps for programs, and the page that shows one to people. docs/graphs.md lists the keys.
#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "compiler/dump/recording.h"

namespace fathom::dump {

std::string GraphJson(const Recording& recording, std::span<const PhaseRecord> phases);
std::string ExplanationJson(const Recording& recording);

// One file that needs no network. With a second recording, it compares the two.
absl::StatusOr<std::string> ViewerPage(const Recording& recording, const Recording* second = nullptr);

}  // namespace fathom::dump
