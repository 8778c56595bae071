// What a method did so far: 32-bit cells that quick code updates without synchronization and the optimizer
// reads.
//
// A profiled bytecode owns a run of cells:
//   if*                                  [not taken, taken]
//   tableswitch, lookupswitch            [default, each case in order]
//   invokestatic, -special, -dynamic     [calls]
//   invokevirtual, -interface            [calls], a TypeRow of the receiver
//   checkcast, instanceof, aastore       a TypeRow of the operand
// Each invoke is followed by a TypeRow for each of its first kProfiledArguments reference arguments.
#pragma once

#include <cstdint>
#include <span>

namespace fathom::host {

// The classes that one value had. A class is its 32-bit address, and 0 marks a free entry.
struct TypeRow {
  static constexpr int kEntries = 2;

  struct Entry {
    uint32_t klass;
    uint32_t count;
  };

  Entry entries[kEntries];
  uint32_t others;
  uint32_t nulls;
};

inline constexpr uint32_t kTypeRowCells = sizeof(TypeRow) / sizeof(uint32_t);
inline constexpr int kProfiledArguments = 1;

struct Profile {
  // Cell 0 counts the profiled invocations.
  static constexpr uint32_t kInvocations = 0;

  // For each bci, the first of its cells, or 0. See LayOutProfile.
  std::span<const uint32_t> first_cell;
  // Below 2 GB.
  std::span<uint32_t> cells;
};

}  // namespace fathom::host
