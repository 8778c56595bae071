// Made by generate_constants.py. Do not edit.
#pragma once

#include <cstdint>

// clang-format off
namespace fathom::math {

// exp: 2^(j/16) is kExpPowers[j] * (1 + kExpTails[j]); e^r is 1 + r + r^2 * kExpSeries(r).
inline constexpr double kExpInverseStep = 0x1.71547652b82fep+4;
inline constexpr double kExpStepHigh = 0x1.62e42fefa39efp-5;
inline constexpr double kExpStepLow = 0x1.abc9e3b39803fp-60;
alignas(64) inline constexpr double kExpPowers[16] = {
    0x1.0000000000000p+0, 0x1.0b5586cf9890fp+0, 0x1.172b83c7d517bp+0, 0x1.2387a6e756238p+0,
    0x1.306fe0a31b715p+0, 0x1.3dea64c123422p+0, 0x1.4bfdad5362a27p+0, 0x1.5ab07dd485429p+0,
    0x1.6a09e667f3bcdp+0, 0x1.7a11473eb0187p+0, 0x1.8ace5422aa0dbp+0, 0x1.9c49182a3f090p+0,
    0x1.ae89f995ad3adp+0, 0x1.c199bdd85529cp+0, 0x1.d5818dcfba487p+0, 0x1.ea4afa2a490dap+0,
};
alignas(64) inline constexpr double kExpTails[16] = {
    0x0.0p+0, 0x1.79aa65d837b6dp-54, -0x1.01b15eaa59348p-55, 0x1.68efde3a8a894p-54,
    0x1.34d754db0abb6p-55, 0x1.59f48a72a4c6dp-55, 0x1.690cebb7aafb0p-56, 0x1.063e1e21c5409p-54,
    -0x1.3b3efbf5e2228p-54, -0x1.b32dcb94da51dp-56, 0x1.db72fc1f0eab4p-55, 0x1.1affc2b91ce27p-56,
    0x1.c1a7792cb3387p-55, 0x1.36eae30af0cb3p-56, 0x1.4a385a63d07a7p-56, -0x1.ff7128fd391f0p-55,
};
inline constexpr double kExpSeries[6] = {
    0x1.0000000000001p-1, 0x1.5555555555556p-3, 0x1.55555554e9468p-5, 0x1.11111110e10a8p-7,
    0x1.6c17ed4cc4834p-10, 0x1.a01b0c2edab7cp-13,
};

// log: sixteen intervals from kLogFirstInterval up to its double, with 1 inside one of them.
// Sums of the high parts are exact. log(1 + r) is r + r^2 * kLogSeries(r), or more precisely
// r - r^2/2 + r^3/3 + r^4 * kLogLongSeries(r).
inline constexpr double kLogFirstInterval = 0x1.6800000000000p-1;
inline constexpr double kLog2High = 0x1.62e42fefa3800p-1;
inline constexpr double kLog2Low = 0x1.ef35793c76730p-45;
inline constexpr double kInverseLog10High = 0x1.bcb7b1526e50ep-2;
inline constexpr double kInverseLog10Low = 0x1.95355baaafad3p-57;
inline constexpr double kThirdLow = 0x1.5555555555555p-56;
alignas(64) inline constexpr double kLogInverses[16] = {
    0x1.6000000000000p+0, 0x1.5800000000000p+0, 0x1.4800000000000p+0, 0x1.3800000000000p+0,
    0x1.3000000000000p+0, 0x1.2800000000000p+0, 0x1.1800000000000p+0, 0x1.1000000000000p+0,
    0x1.0800000000000p+0, 0x1.0000000000000p+0, 0x1.e000000000000p-1, 0x1.c800000000000p-1,
    0x1.b000000000000p-1, 0x1.9800000000000p-1, 0x1.8800000000000p-1, 0x1.7000000000000p-1,
};
alignas(64) inline constexpr double kLogHighs[16] = {
    -0x1.4618bc21c6000p-2, -0x1.2e8e2bae12000p-2, -0x1.fb9186d5e4000p-3, -0x1.9525a9cf46000p-3,
    -0x1.5ff3070a7a000p-3, -0x1.29552f8200000p-3, -0x1.6f0d28ae58000p-4, -0x1.f0a30c0118000p-5,
    -0x1.f829b0e780000p-6, 0x0.0p+0, 0x1.08598b59e4000p-4, 0x1.da72763844000p-4,
    0x1.5bf406b544000p-3, 0x1.d1037f2656000p-3, 0x1.1178e8227e000p-2, 0x1.522ae0738a000p-2,
};
alignas(64) inline constexpr double kLogLows[16] = {
    0x1.3d82f484c84ccp-46, 0x1.67b1e99b72bd8p-45, 0x1.d572aab993c87p-47, 0x1.297137d9f158fp-44,
    0x1.8586f183bebf2p-44, 0x1.5b967f4471dfcp-44, 0x1.4b4641b664613p-44, 0x1.d599e83368e91p-45,
    -0x1.980267c7e09e4p-45, 0x0.0p+0, -0x1.7e5dd7009902cp-46, 0x1.a89401fa71733p-46,
    -0x1.27023eb68981cp-46, -0x1.84a7e75b6f6e4p-47, 0x1.1ef78ce2d07f2p-44, 0x1.ebe708164c759p-45,
};
inline constexpr double kLogSeries[9] = {
    -0x1.0000000000000p-1, 0x1.55555555554eap-2, -0x1.fffffffffff3bp-3, 0x1.9999999bf0897p-3,
    -0x1.555555577a5fdp-3, 0x1.24922cfc7a89cp-3, -0x1.ffffcc60d4185p-4, 0x1.c8176277c10dcp-4,
    -0x1.9a7fa208b5aaap-4,
};
inline constexpr double kLogLongSeries[9] = {
    -0x1.0000000000000p-2, 0x1.99999999998e4p-3, -0x1.55555555554acp-3, 0x1.249249268d1aep-3,
    -0x1.00000001d6a0bp-3, 0x1.c71c42203932ep-4, -0x1.99996d59d804cp-4, 0x1.75316ebc30ee2p-4,
    -0x1.561a82b6f5fa7p-4,
};

// sin, cos and tan, in steps of pi/16. The middle part of a step has 30 bits, so that its multiples
// are exact. sin(r) is r + r^3 * kSineSeries(r^2); cos(r) is 1 - r^2/2 + r^4 * kCosineSeries(r^2).
inline constexpr double kAngleInverseStep = 0x1.45f306dc9c883p+2;
inline constexpr double kAngleStepHigh = 0x1.921fb54442d18p-3;
inline constexpr double kAngleStepMiddle = 0x1.1a62633000000p-57;
inline constexpr double kAngleStepLow = 0x1.45c06e0e68948p-89;
alignas(64) inline constexpr double kSineHighs[16] = {
    0x0.0p+0, 0x1.8f8b83c69a60bp-3, 0x1.87de2a6aea963p-2, 0x1.1c73b39ae68c8p-1,
    0x1.6a09e667f3bcdp-1, 0x1.a9b66290ea1a3p-1, 0x1.d906bcf328d46p-1, 0x1.f6297cff75cb0p-1,
    0x1.0000000000000p+0, 0x1.f6297cff75cb0p-1, 0x1.d906bcf328d46p-1, 0x1.a9b66290ea1a3p-1,
    0x1.6a09e667f3bcdp-1, 0x1.1c73b39ae68c8p-1, 0x1.87de2a6aea963p-2, 0x1.8f8b83c69a60bp-3,
};
alignas(64) inline constexpr double kSineLows[16] = {
    0x0.0p+0, -0x1.26d19b9ff8d82p-57, -0x1.72cedd3d5a610p-57, 0x1.b25dd267f6600p-55,
    -0x1.bdd3413b26456p-55, 0x1.9f630e8b6dac8p-60, 0x1.457e610231ac2p-56, 0x1.562172a361fd3p-56,
    0x0.0p+0, 0x1.562172a361fd3p-56, 0x1.457e610231ac2p-56, 0x1.9f630e8b6dac8p-60,
    -0x1.bdd3413b26456p-55, 0x1.b25dd267f6600p-55, -0x1.72cedd3d5a610p-57, -0x1.26d19b9ff8d82p-57,
};
alignas(64) inline constexpr double kCosineHighs[16] = {
    0x1.0000000000000p+0, 0x1.f6297cff75cb0p-1, 0x1.d906bcf328d46p-1, 0x1.a9b66290ea1a3p-1,
    0x1.6a09e667f3bcdp-1, 0x1.1c73b39ae68c8p-1, 0x1.87de2a6aea963p-2, 0x1.8f8b83c69a60bp-3,
    0x0.0p+0, -0x1.8f8b83c69a60bp-3, -0x1.87de2a6aea963p-2, -0x1.1c73b39ae68c8p-1,
    -0x1.6a09e667f3bcdp-1, -0x1.a9b66290ea1a3p-1, -0x1.d906bcf328d46p-1, -0x1.f6297cff75cb0p-1,
};
alignas(64) inline constexpr double kCosineLows[16] = {
    0x0.0p+0, 0x1.562172a361fd3p-56, 0x1.457e610231ac2p-56, 0x1.9f630e8b6dac8p-60,
    -0x1.bdd3413b26456p-55, 0x1.b25dd267f6600p-55, -0x1.72cedd3d5a610p-57, -0x1.26d19b9ff8d82p-57,
    0x0.0p+0, 0x1.26d19b9ff8d82p-57, 0x1.72cedd3d5a610p-57, -0x1.b25dd267f6600p-55,
    0x1.bdd3413b26456p-55, -0x1.9f630e8b6dac8p-60, -0x1.457e610231ac2p-56, -0x1.562172a361fd3p-56,
};
inline constexpr double kSineSeries[4] = {
    -0x1.5555555555555p-3, 0x1.1111111110471p-7, -0x1.a01a0139c25d7p-13, 0x1.71cda2e573a71p-19,
};
inline constexpr double kCosineSeries[4] = {
    0x1.5555555555555p-5, -0x1.6c16c16c163acp-10, 0x1.a01a015bdf4d2p-16, -0x1.27d9ebcec2a4cp-22,
};
// The fraction of 1 / (2 pi), most significant word first, after one word of zeros.
inline constexpr uint64_t kTurnsPerRadian[21] = {
    0x0000000000000000, 0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410,
    0x7f9458eaf7aef158, 0x6dc91b8e909374b8, 0x01924bba82746487, 0x3f877ac72c4a69cf,
    0xba208d7d4baed121, 0x3a671c09ad17df90, 0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e,
    0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d, 0xd3d18fd9a797fa8b,
    0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba, 0x9afed7ec47e35742, 0x1580cc11bf1edaea,
    0xfc33ef0826bd0d87,
};

}  // namespace fathom::math
// clang-format on
