// An ELF shared object made in memory. It holds no code: its symbols are absolute addresses in this process.
#pragma once

#include <span>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace fathom::vm {

struct ExportedFunction {
  const char* name;
  const void* address;
};

// Makes the object and loads it for good, with its symbols visible to every library that is loaded later.
absl::Status LoadSharedObject(const char* soname, const char* symbol_version,
                              std::span<const ExportedFunction> functions);

}  // namespace fathom::vm
