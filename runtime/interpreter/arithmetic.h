// Java's arithmetic, where C++ differs from it or leaves it undefined.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

namespace fathom::vm {

// The divisor is not zero. The least value divided by -1 wraps.
template <typename T>
T Quotient(T dividend, T divisor) {
  return divisor == -1 ? static_cast<T>(-static_cast<std::make_unsigned_t<T>>(dividend)) : dividend / divisor;
}

template <typename T>
T Remainder(T dividend, T divisor) {
  return divisor == -1 ? 0 : dividend % divisor;
}

// NaN becomes zero, and what is out of range the nearest end of it.
template <typename Integer, typename Float>
Integer Truncate(Float value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  if (value >= -static_cast<Float>(Limits::min())) return Limits::max();
  return value <= static_cast<Float>(Limits::min()) ? Limits::min() : static_cast<Integer>(value);
}

template <typename T>
int Compare(T left, T right, int if_unordered) {
  if (left == right) return 0;
  if (left < right) return -1;
  return left > right ? 1 : if_unordered;
}

}  // namespace fathom::vm
