#include "tests/support/sample_values.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compiler/ir/evaluator.h"

namespace fathom::test {

using ir::Kind;

int64_t Sampler::Integer(Kind kind) {
  const int width = BitWidth(kind);
  const uint64_t power = uint64_t{1} << Below(width);
  switch (Below(9)) {
    case 0: return Below(5) - 2;
    case 1: return Below(2 * width + 3) - 1;
    case 2: return Wrap(kind, power);
    case 3: return Wrap(kind, (OneIn(2) ? power : -power) + Below(3) - 1);
    case 4: return Wrap(kind, static_cast<uint64_t>(MinOf(kind)) + Below(5) - 2);
    case 5: return Wrap(kind, (uint64_t{1} << (8 << Below(3))) - Below(2));
    case 6: return 8 * Below(9) - Below(2);
    case 7: return Wrap(kind, static_cast<int64_t>(random_()) >> Below(64));
    default: return Wrap(kind, random_());
  }
}

int64_t Sampler::Value(Kind kind) {
  if (IsInteger(kind)) return Integer(kind);
  using Limits = std::numeric_limits<double>;
  constexpr double kEdges[] = {0,
                               1,
                               2,
                               0.5,
                               0.1,
                               0x1p31,
                               0x1p63,
                               0x1p127,
                               0x1p-149,
                               0x1p1023,
                               Limits::denorm_min(),
                               Limits::infinity(),
                               Limits::quiet_NaN()};
  if (OneIn(4)) return Wrap(kind, random_());
  const double magnitude =
      OneIn(4) ? static_cast<double>(Integer(Kind::kLong)) : kEdges[Below(std::size(kEdges))];
  return BitsOf(kind, OneIn(2) ? magnitude : -magnitude);
}

int64_t Sampler::ValueOf(const ir::Type* type) {
  if (type->is_constant()) return type->bits();
  if (!IsInteger(type->kind)) return Value(type->kind);
  while (true) {
    const uint64_t span = static_cast<uint64_t>(type->max) - type->min;
    const uint64_t step = OneIn(2) ? Below(2) : span == UINT64_MAX ? random_() : random_() % (span + 1);
    const uint64_t guess = OneIn(3) ? Integer(type->kind) : OneIn(2) ? type->min + step : type->max - step;
    const int64_t value = Wrap(type->kind, (guess & ~type->zeros) | type->ones);
    if (type->MayBe(value)) return value;
  }
}

const ir::Type* Sampler::TypeOf(ir::Types& types, Kind kind) {
  if (!IsInteger(kind) || OneIn(5)) return types.All(kind);
  const int64_t a = Integer(kind);
  const int64_t b = OneIn(4) ? 0 : Integer(kind);
  // Both ends are values of it.
  if (OneIn(2)) return types.Meet(types.Constant(kind, a), types.Constant(kind, b));
  return types.Range(kind, std::min(a, b), std::max(a, b));
}

bool IsOfType(int64_t bits, const ir::Type* type) {
  if (type->is_empty) return false;
  return IsInteger(type->kind) ? type->MayBe(bits)
                               : !type->is_constant() || AreSameValue(type->kind, bits, type->bits());
}

bool AreSameValue(Kind kind, int64_t a, int64_t b) {
  return a == b ||
         (IsFloating(kind) && std::isnan(FloatingValue(kind, a)) && std::isnan(FloatingValue(kind, b)));
}

}  // namespace fathom::test
