#!/usr/bin/env python3
"""Prints constants.h, the tables and polynomials of algorithms.h. It needs mpmath (python3-mpmath)."""

from collections.abc import Callable, Iterable
from fractions import Fraction

from mpmath import chebyfit, cospi, factorial, floor, log, mp, mpf, nint, pi, sinpi

mp.prec = 1400
STEPS = 16  # A table fills two AVX-512 registers, so a lookup is one permutation.


def to_multiple(value: mpf, exponent: int) -> mpf:
    return nint(value / mpf(2) ** exponent) * mpf(2) ** exponent


def rest(value: mpf) -> mpf:
    return value - float(value)


def scalar(name: str, value: mpf | Fraction) -> None:
    print(f"inline constexpr double {name} = {float(value).hex()};")


def array(name: str, items: list[str], element: str = "double", prefix: str = "") -> None:
    print(f"{prefix}inline constexpr {element} {name}[{len(items)}] = {{")
    for start in range(0, len(items), 4):
        print("    " + " ".join(item + "," for item in items[start:start + 4]))
    print("};")


def table(name: str, values: Iterable[mpf | Fraction]) -> None:
    array(name, [float(value).hex() for value in values], prefix="alignas(64) ")


def polynomial(name: str, coefficient: Callable[[int], mpf], low: mpf | float, high: mpf | float, count: int) -> None:
    """Fits the power series with the given coefficients on an interval. The constant term comes first."""
    def series(x: mpf) -> mpf:
        return sum(coefficient(n) * x**n for n in range(40))

    with mp.workprec(200):
        fit = chebyfit(series, [low, high], count)
    array(name, [float(value).hex() for value in reversed(fit)])


def exp_constants() -> None:
    print("\n// exp: 2^(j/16) is kExpPowers[j] * (1 + kExpTails[j]); e^r is 1 + r + r^2 * kExpSeries(r).")
    step = log(2) / STEPS
    scalar("kExpInverseStep", 1 / step)
    scalar("kExpStepHigh", step)
    scalar("kExpStepLow", rest(step))
    powers = [mpf(2) ** (mpf(j) / STEPS) for j in range(STEPS)]
    table("kExpPowers", powers)
    table("kExpTails", [rest(power) / float(power) for power in powers])
    polynomial("kExpSeries", lambda n: 1 / factorial(n + 2), -step / 2, step / 2, 6)


def exact_inverse(low: Fraction, high: Fraction) -> tuple[Fraction, Fraction]:
    """The v that keeps z * v - 1 smallest on [low, high), of those for which a double holds it exactly."""
    def reach(v: Fraction) -> Fraction:
        return max(abs(low * v - 1), abs(high * v - 1))

    ulp = Fraction(1, 2**53 if low < 1 else 2**52)
    candidates = (Fraction(n, 256) for n in range(128, 512))
    best = min((v for v in candidates if reach(v) <= ulp / v.denominator * 2**53), key=reach)
    return (Fraction(1) if low < 1 < high else best), reach(best)


def log_constants() -> None:
    print("\n// log: sixteen intervals from kLogFirstInterval up to its double, with 1 inside one of them.")
    print("// Sums of the high parts are exact. log(1 + r) is r + r^2 * kLogSeries(r), or more precisely")
    print("// r - r^2/2 + r^3/3 + r^4 * kLogLongSeries(r).")
    edges = [Fraction(45 + 2 * j, 64) for j in range(10)] + [Fraction(33 + 2 * j, 32) for j in range(7)]
    inverses, reaches = zip(*(exact_inverse(low, high) for low, high in zip(edges, edges[1:])))
    logs = [-log(mpf(float(v))) for v in inverses]
    reach = float(max(reaches))
    scalar("kLogFirstInterval", edges[0])
    scalar("kLog2High", to_multiple(log(2), -42))
    scalar("kLog2Low", log(2) - to_multiple(log(2), -42))
    scalar("kInverseLog10High", 1 / log(10))
    scalar("kInverseLog10Low", rest(1 / log(10)))
    scalar("kThirdLow", rest(mpf(1) / 3))
    table("kLogInverses", inverses)
    table("kLogHighs", [to_multiple(value, -42) for value in logs])
    table("kLogLows", [value - to_multiple(value, -42) for value in logs])
    polynomial("kLogSeries", lambda n: mpf(-1) ** (n + 1) / (n + 2), -reach, reach, 9)
    polynomial("kLogLongSeries", lambda n: mpf(-1) ** (n + 1) / (n + 4), -reach, reach, 9)


def circle_constants() -> None:
    print("\n// sin, cos and tan, in steps of pi/16. The middle part of a step has 30 bits, so that its multiples")
    print("// are exact. sin(r) is r + r^3 * kSineSeries(r^2); cos(r) is 1 - r^2/2 + r^4 * kCosineSeries(r^2).")
    step = pi / STEPS
    middle = to_multiple(rest(step), -86)
    scalar("kAngleInverseStep", 1 / step)
    scalar("kAngleStepHigh", step)
    scalar("kAngleStepMiddle", middle)
    scalar("kAngleStepLow", rest(step) - middle)
    for name, function in ("Sine", sinpi), ("Cosine", cospi):
        values = [function(mpf(j) / STEPS) for j in range(STEPS)]
        table(f"k{name}Highs", values)
        table(f"k{name}Lows", [rest(value) for value in values])
    reach = (step / 2) ** 2
    polynomial("kSineSeries", lambda n: (-1) ** (n + 1) / factorial(2 * n + 3), 0, reach, 4)
    polynomial("kCosineSeries", lambda n: (-1) ** n / factorial(2 * n + 4), 0, reach, 4)
    print("// The fraction of 1 / (2 pi), most significant word first, after one word of zeros.")
    words = [int(floor(mpf(2) ** (64 * n) / (2 * pi))) % 2**64 for n in range(21)]
    array("kTurnsPerRadian", [f"{word:#018x}" for word in words], "uint64_t")


print("// Made by generate_constants.py. Do not edit.")
print("#pragma once\n\n#include <cstdint>\n\n// clang-format off\nnamespace fathom::math {")
exp_constants()
log_constants()
circle_constants()
print("\n}  // namespace fathom::math\n// clang-format on")
