// The processor that code is compiled for. x86-64-v3 (AVX2, BMI2, FMA) is taken for granted.
#pragma once

#include <cstdint>

namespace fathom::host {

enum class CpuFeature : uint8_t {
  kAvx512,  // F, VL, BW, DQ and CD together.
  kAvx512Vbmi,
  kAvx512Vbmi2,
  kAvx512Popcount,
  kAvx512Vnni,
  kAvx512Ifma,
  kAes,
  kVectorAes,
  kCarrylessMultiply,
  kVectorCarrylessMultiply,
  kSha,
  kGfni,
  kAdx,
};

struct Target {
  uint32_t features = 0;

  bool Has(CpuFeature feature) const { return (features >> static_cast<int>(feature) & 1) != 0; }
  void Add(CpuFeature feature) { features |= 1U << static_cast<int>(feature); }
  int vector_bytes() const { return Has(CpuFeature::kAvx512) ? 64 : 32; }
};

}  // namespace fathom::host
