// From the command line's options to a dump's.
#pragma once

#include "absl/status/statusor.h"
#include "compiler/dump/formats.h"
#include "tools/cli/invocation.h"

namespace fathom::cli {

// The format is --format, else the extension of the output, else `usual`.
absl::StatusOr<dump::RenderOptions> RenderOptionsOf(const Invocation& invocation, dump::Format usual);

}  // namespace fathom::cli
