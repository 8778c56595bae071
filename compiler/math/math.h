// The functions of java.lang.Math that are more than an instruction.
//
// The interpreter, the constant folder, scalar code and vector code all run the one algorithm that each
// function has, so a result never depends on the tier or the vector width. Results are within 1 ulp of the
// truth, semi-monotonic, and follow Java's special cases.
#pragma once

#include <cstdint>

namespace fathom::math {

double Sin(double angle);
double Cos(double angle);
double Tan(double angle);
double Exp(double exponent);
double Log(double value);
double Log10(double value);
double Pow(double base, double exponent);

// Java's `%`: exact, with the dividend's sign.
double RemainderDouble(double dividend, double divisor);
float RemainderFloat(float dividend, float divisor);

enum class Function : uint8_t { kSin, kCos, kTan, kExp, kLog, kLog10, kPow };

inline constexpr int kFunctionCount = 7;

// Only kPow reads `second`.
double Evaluate(Function function, double first, double second = 0);

// A function for compiled code to call.
struct Routine {
  const char* name;
  const void* address;
};

// The form of a function for 1, 4 (AVX2) or 8 (AVX-512) lanes. It follows the System V convention: it takes
// whole vectors in the first one or two vector registers, returns one in the first, and touches no memory of
// its caller. Lanes are independent, so an unused one may hold anything, though 1.0 is the fastest.
Routine RoutineFor(Function function, int lanes);

}  // namespace fathom::math
