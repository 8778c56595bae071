// Seeded values and types for testing arithmetic, with most of them at the boundaries where faults hide.
#pragma once

#include <cstdint>
#include <random>

#include "compiler/ir/type.h"

namespace fathom::test {

class Sampler {
 public:
  explicit Sampler(uint64_t seed) : random_(seed) {}

  // From 0 to count - 1.
  int Below(int count) { return static_cast<int>(random_() % count); }
  bool OneIn(int count) { return Below(count) == 0; }

  // Values are in the form of Type::bits().
  int64_t Value(ir::Kind kind);
  int64_t ValueOf(const ir::Type* type);
  // Never empty. For an integer kind it is often narrow, or has known bits.
  const ir::Type* TypeOf(ir::Types& types, ir::Kind kind);

 private:
  int64_t Integer(ir::Kind kind);

  std::mt19937_64 random_;
};

// Whether a number is one of a type's values.
bool IsOfType(int64_t bits, const ir::Type* type);
// Java does not say which NaN an operation yields.
bool AreSameValue(ir::Kind kind, int64_t a, int64_t b);

}  // namespace fathom::test
