// What a method did so far: 32-bit cells that quick code updates without synchronization and the optimizer
// reads.
//
// A profiled bytecode owns a run of cells:
//   if*                                  [not taken, taken]
//   tableswitch, lookupswitch            [default, each case in order]
//   invokestatic, -special, -dynamic     [calls]
//   invokevirtual, -interface            [calls], a TypeRow of the receiver
//   checkcast, instanceof                a TypeRow of the operand
//   aastore                              a TypeRow of the array
// An invoke with a reference argument, beside its receiver, ends with a TypeRow of the first such argument.
#pragma once

#include <cstdint>
#include <span>

namespace fathom::host {

// The classes that one value had. A class is its 32-bit address, and 0 marks a free entry.
struct TypeRow {
  static constexpr int kEntries = 4;

  struct Entry {
    uint32_t klass;
    uint32_t count;
  };

  Entry entries[kEntries];
  uint32_t others;
  uint32_t nulls;
};

inline constexpr uint32_t kTypeRowCells = sizeof(TypeRow) / sizeof(uint32_t);

struct Profile {
  // Cell 0 counts the profiled invocations.
  static constexpr uint32_t kInvocations = 0;
  // Then each row of the exception table has a cell that counts what it caught.
  static constexpr uint32_t kFirstHandler = 1;

  // For each bci, the first of its cells, or 0. See LayOutProfile.
  std::span<const uint32_t> first_cell;
  // Below 2 GB.
  std::span<uint32_t> cells;
};

struct Method;

// Fills `first_cell`, which has an entry for each byte of the method's code, and yields the number of cells.
uint32_t LayOutProfile(const Method& method, std::span<uint32_t> first_cell);

}  // namespace fathom::host
