// What compiled code sees in memory on the bare host. A reference is a plain 64-bit address.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "compiler/host/metadata.h"
#include "compiler/host/runtime_call.h"
#include "runtime/bare/call_frame.h"

namespace fathom::bare {

// Lies below 2 GB. Only the built-in classes have instances, and so a place in these tables.
struct ClassRecord {
  static constexpr int kDisplaySize = 8;
  static constexpr int kMaxBuiltIns = 32;

  uint32_t address() const { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(this)); }
  static const ClassRecord& At(uint32_t address) {
    return *reinterpret_cast<const ClassRecord*>(uintptr_t{address});
  }

  const host::Class* klass = nullptr;
  uint32_t display[kDisplaySize] = {};
  uint32_t supertypes = 0;
  uint32_t supertypes_mask = kMaxBuiltIns - 1;
  uint32_t supertype_hash = 0;
  uint32_t supertype_table[kMaxBuiltIns] = {};
  uint32_t super = 0;
  // Stands for each field that is zero in every class here.
  uint64_t zero = 0;
  JavaKind element_kind = JavaKind::kVoid;
  bool is_initialized = true;
};

// Lies below 2 GB.
struct MethodRecord {
  const void* entry = nullptr;
};

// A literal. It serves only as an exception's message.
struct StringObject {
  Header header = {};
  absl::string_view text;
};

struct ThrowableObject {
  Header header = {};
  const StringObject* message = nullptr;
  // For one that a check threw: what its message is made from, should it ever leave the call.
  std::optional<host::Failure> failure = std::nullopt;
  int32_t operands[2] = {};
};

}  // namespace fathom::bare
