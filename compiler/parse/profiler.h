// One method's profile, from both sides: quick code gets the nodes that fill it, and the optimizer reads it.
// In any other tier, and without a profile, recording builds nothing and reading finds nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "compiler/host/profile.h"
#include "compiler/ir/builder.h"

namespace fathom::parse {

// A branch that ran less often says too little about the way that it never took.
inline constexpr float kMatureCount = 30;

// The classes that a value is expected to have, the likeliest first.
struct TypePrediction {
  struct Entry {
    const host::Class* klass;
    float share;
  };

  Entry entries[host::TypeRow::kEntries] = {};
  int count = 0;
  // No other class was seen.
  bool is_complete = false;
  // The value was seen, and never null.
  bool is_never_null = false;

  static TypePrediction Only(const host::Class* klass) { return {{{klass, 1}}, 1, true, false}; }
  const host::Class* only_class() const { return is_complete && count == 1 ? entries[0].klass : nullptr; }
  std::span<const Entry> classes() const { return {entries, static_cast<size_t>(count)}; }
  // The profile may be another caller's too. This leaves out the classes that are not within a bound, if any.
  TypePrediction Within(const host::Class* bound) const;
};

class Profiler {
 public:
  Profiler(ir::Builder& builder, const host::Method& method);

  bool is_recording() const { return recorded_ != nullptr; }
  bool has_data() const { return read_ != nullptr; }

  // `cell` counts from the bytecode's first.
  void Count(int bci, uint32_t cell = 0) {
    if (is_recording()) CountCell(recorded_->first_cell[bci] + cell);
  }
  void CountInvocation() { CountCell(host::Profile::kInvocations); }
  void CountHandler(uint32_t row) { CountCell(host::Profile::kFirstHandler + row); }
  void CountType(int bci, uint32_t cell, ir::Node* object);

  // The following need has_data().
  uint32_t CountAt(int bci, uint32_t cell = 0) const { return read_->cells[read_->first_cell[bci] + cell]; }
  uint32_t invocations() const { return read_->cells[host::Profile::kInvocations]; }
  uint32_t HandlerCount(uint32_t row) const { return read_->cells[host::Profile::kFirstHandler + row]; }

  TypePrediction PredictType(int bci, uint32_t cell) const;

 private:
  void CountCell(uint32_t index);
  const ir::ProfileCell* CellAt(uint32_t index) const;

  ir::Builder& builder_;
  const host::Method& method_;
  const host::Profile* recorded_ = nullptr;
  const host::Profile* read_ = nullptr;
};

}  // namespace fathom::parse
