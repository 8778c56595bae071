// The file /tmp/perf-PID.map, from which perf learns the names of generated code.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace fathom::code {

// Thread-safe.
class PerfMap {
 public:
  static absl::StatusOr<std::unique_ptr<PerfMap>> Open();

  PerfMap(const PerfMap&) = delete;
  PerfMap& operator=(const PerfMap&) = delete;
  ~PerfMap();

  void Add(std::span<const uint8_t> code, absl::string_view name) const;

 private:
  explicit PerfMap(int descriptor) : descriptor_(descriptor) {}

  const int descriptor_;
};

}  // namespace fathom::code
