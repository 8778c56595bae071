// What this processor can run.
#pragma once

#include "absl/status/statusor.h"
#include "compiler/host/target.h"

namespace fathom {

namespace host {
struct Options;
}  // namespace host

// The features that the processor, the kernel and -XX:UseAVX all allow. Fails below x86-64-v3.
absl::StatusOr<host::Target> DetectTarget(const host::Options& options);

}  // namespace fathom
