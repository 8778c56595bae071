// The vector forms: the common algorithm on all lanes, then the scalar form on any lane that is rare.
#pragma once

#include "compiler/math/algorithms.h"
#include "compiler/math/math.h"

namespace fathom::math {

// Plain data, so that code for a processor can be compiled on one that cannot run it.
struct FormAddresses {
  const void* of[kFunctionCount];
};

extern const FormAddresses kAvx2Forms;
extern const FormAddresses kAvx512Forms;

// A macro, since only an initializer that is spelt out makes these casts at link time.
#define FATHOM_FORM_ADDRESSES(Forms)                                                              \
  {                                                                                               \
    {                                                                                             \
      reinterpret_cast<const void*>(Forms::Sin), reinterpret_cast<const void*>(Forms::Cos),       \
          reinterpret_cast<const void*>(Forms::Tan), reinterpret_cast<const void*>(Forms::Exp),   \
          reinterpret_cast<const void*>(Forms::Log), reinterpret_cast<const void*>(Forms::Log10), \
          reinterpret_cast<const void*>(Forms::Pow)                                               \
    }                                                                                             \
  }

template <typename Lanes>
struct VectorForms {
  using Real = typename Lanes::Real;
  using Common = Algorithms<Lanes>;

  [[gnu::noinline]] static Real Redo(Function function, unsigned rare, Real result, Real x, Real y) {
    for (; rare != 0; rare &= rare - 1) {
      const int lane = __builtin_ctz(rare);
      result[lane] = Evaluate(function, x[lane], y[lane]);
    }
    return result;
  }

  FATHOM_MATH_INLINE Real Finish(Function function, unsigned rare, Real result, Real x, Real y) {
    if (rare != 0) [[unlikely]] {
      return Redo(function, rare, result, x, y);
    }
    return result;
  }

  static Real Sin(Real x) {
    return Finish(Function::kSin, Common::RareAngle(x), Common::Sin(x, Common::ReduceAngle(x)), x, x);
  }
  static Real Cos(Real x) {
    return Finish(Function::kCos, Common::RareAngle(x), Common::Cos(Common::ReduceAngle(x)), x, x);
  }
  static Real Tan(Real x) {
    return Finish(Function::kTan, Common::RareAngle(x), Common::Tan(x, Common::ReduceAngle(x)), x, x);
  }
  static Real Exp(Real x) { return Finish(Function::kExp, Common::RareExp(x), Common::Exp(x), x, x); }
  static Real Log(Real x) { return Finish(Function::kLog, Common::RareLog(x), Common::Log(x), x, x); }
  static Real Log10(Real x) { return Finish(Function::kLog10, Common::RareLog(x), Common::Log10(x), x, x); }
  static Real Pow(Real x, Real y) {
    const auto power = Common::template PowerExponent<false>(x, y, 0);
    const unsigned rare = Common::RareOperands(x, y) | Common::RarePower(power);
    return Finish(Function::kPow, rare, Common::ScaledExp(power.high, power.low, 0), x, y);
  }
};

}  // namespace fathom::math
