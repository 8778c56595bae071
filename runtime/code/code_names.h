// Makes generated code known by name to perf and GDB.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "runtime/code/gdb_entry.h"

namespace fathom::code {

class PerfFile;

// Thread-safe.
class CodeNames {
 public:
  struct Readers {
    // /tmp/perf-PID.map, for `perf report`.
    bool perf_map = false;
    // /tmp/jit-PID.dump, for `perf inject --jit`. It has the code too, and tells reused addresses apart.
    bool jit_dump = false;
    bool gdb = false;
  };

  // Null if there is no reader.
  static absl::StatusOr<std::unique_ptr<CodeNames>> Create(Readers readers);

  // GDB knows the code until the result, which may be null, is destroyed.
  std::unique_ptr<GdbEntry> Add(std::span<const uint8_t> code, absl::string_view name,
                                uint32_t frame_size) const;

 private:
  const PerfFile* perf_map_ = nullptr;
  const PerfFile* jit_dump_ = nullptr;
  bool tells_gdb_ = false;
};

}  // namespace fathom::code
