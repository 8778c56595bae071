#include "compiler/math/math.h"

#include "compiler/math/vector_forms.h"

namespace fathom::math {
namespace {

constexpr double (*kUnaryForms[])(double) = {Sin, Cos, Tan, Exp, Log, Log10};

constexpr const char* kNames[kFunctionCount][3] = {
    {"sin", "sin_x4", "sin_x8"}, {"cos", "cos_x4", "cos_x8"}, {"tan", "tan_x4", "tan_x8"},
    {"exp", "exp_x4", "exp_x8"}, {"log", "log_x4", "log_x8"}, {"log10", "log10_x4", "log10_x8"},
    {"pow", "pow_x4", "pow_x8"}};

}  // namespace

double Evaluate(Function function, double first, double second) {
  return function == Function::kPow ? Pow(first, second) : kUnaryForms[static_cast<int>(function)](first);
}

Routine RoutineFor(Function function, int lanes) {
  const int index = static_cast<int>(function);
  if (lanes == 8) return {kNames[index][2], kAvx512Forms.of[index]};
  if (lanes > 1) return {kNames[index][1], kAvx2Forms.of[index]};
  return {kNames[index][0], function == Function::kPow ? reinterpret_cast<const void*>(Pow)
                                                       : reinterpret_cast<const void*>(kUnaryForms[index])};
}

}  // namespace fathom::math
