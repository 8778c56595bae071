// Tells GDB of a piece of generated code, through its JIT interface, for as long as the object lives.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "absl/strings/string_view.h"

namespace fathom::code {

// The link of GDB's list. GDB fixes its layout.
struct GdbListNode {
  GdbListNode* next = nullptr;
  GdbListNode* previous = nullptr;
  const char* object_file = nullptr;
  uint64_t object_file_size = 0;
};

class GdbEntry {
 public:
  // GDB can unwind from the first instruction, and from wherever the frame is whole, which is at every call.
  GdbEntry(std::span<const uint8_t> code, absl::string_view name, uint32_t frame_size);
  GdbEntry(const GdbEntry&) = delete;
  GdbEntry& operator=(const GdbEntry&) = delete;
  ~GdbEntry();

 private:
  const std::string object_file_;
  GdbListNode node_;
};

}  // namespace fathom::code
