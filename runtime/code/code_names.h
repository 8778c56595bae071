// Makes generated code known by name to perf and GDB.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "runtime/code/code_readers.h"
#include "runtime/code/gdb_entry.h"

namespace fathom::code {

class PerfFile;

// Thread-safe.
class CodeNames {
 public:
  // Null if there is no reader.
  static absl::StatusOr<std::unique_ptr<CodeNames>> Create(CodeReaders readers);

  // GDB knows the code until the result, which may be null, is destroyed.
  std::unique_ptr<GdbEntry> Add(std::span<const uint8_t> code, absl::string_view name,
                                uint32_t frame_size) const;

 private:
  const PerfFile* perf_map_ = nullptr;
  const PerfFile* jit_dump_ = nullptr;
  bool tells_gdb_ = false;
};

}  // namespace fathom::code
