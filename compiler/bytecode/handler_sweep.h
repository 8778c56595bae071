// Finds the rows of an exception table that cover each of a rising series of bcis, in one sweep over the
// table.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "compiler/bytecode/class_file.h"

namespace fathom::bytecode {

class HandlerSweep {
 public:
  explicit HandlerSweep(std::span<const ExceptionHandler> table) : table_(table), waiting_(table.size()) {
    std::iota(waiting_.begin(), waiting_.end(), 0);
    std::ranges::sort(waiting_, {}, [&](uint16_t row) { return -table[row].start_bci; });
  }

  // In the table's order. `bci` is no less than the last one.
  std::span<const uint16_t> RowsAt(int bci) {
    const size_t known = open_.size();
    for (; !waiting_.empty() && table_[waiting_.back()].start_bci <= bci; waiting_.pop_back()) {
      open_.push_back(waiting_.back());
    }
    if (open_.size() != known) std::ranges::sort(open_);
    std::erase_if(open_, [&](uint16_t row) { return table_[row].end_bci <= bci; });
    return open_;
  }

 private:
  const std::span<const ExceptionHandler> table_;
  // The rows that have yet to start, the next one last.
  std::vector<uint16_t> waiting_;
  std::vector<uint16_t> open_;
};

}  // namespace fathom::bytecode
