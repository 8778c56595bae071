#include "compiler/driver/cpu.h"

#include <cpuid.h>

#include <cstdint>

#include "compiler/host/options.h"

namespace fathom {
namespace {

// The bits of XCR0 that say that the kernel saves those registers.
constexpr uint32_t kYmmState = 0x06;
constexpr uint32_t kZmmState = 0xE6;

struct CpuidLeaf {
  explicit CpuidLeaf(uint32_t leaf) { __get_cpuid_count(leaf, 0, &eax, &ebx, &ecx, &edx); }

  uint32_t eax = 0, ebx = 0, ecx = 0, edx = 0;
};

uint32_t SavedState() {
  uint32_t low = 0;
  asm("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}

bool HasAll(uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; }

struct Processor {
  bool is_supported = false;
  host::Target without_avx512;
  host::Target best;
};

Processor Identify() {
  using enum host::CpuFeature;
  const CpuidLeaf basic(1), structured(7), extended(0x80000001);
  Processor processor;
  processor.is_supported =
      HasAll(basic.ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_MOVBE | bit_POPCNT | bit_F16C) &&
      HasAll(structured.ebx, bit_AVX2 | bit_BMI | bit_BMI2) && HasAll(extended.ecx, bit_LZCNT) &&
      HasAll(SavedState(), kYmmState);
  if (!processor.is_supported) return processor;

  const auto add = [&](host::CpuFeature feature, uint32_t is_present) {
    if (is_present != 0) processor.best.Add(feature);
  };
  add(kAes, basic.ecx & bit_AES);
  add(kCarrylessMultiply, basic.ecx & bit_PCLMUL);
  add(kSha, structured.ebx & bit_SHA);
  add(kAdx, structured.ebx & bit_ADX);
  add(kVectorAes, structured.ecx & bit_VAES);
  add(kVectorCarrylessMultiply, structured.ecx & bit_VPCLMULQDQ);
  add(kGfni, structured.ecx & bit_GFNI);
  processor.without_avx512 = processor.best;

  if (HasAll(structured.ebx, bit_AVX512F | bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ | bit_AVX512CD) &&
      HasAll(SavedState(), kZmmState)) {
    processor.best.Add(kAvx512);
    add(kAvx512Vbmi, structured.ecx & bit_AVX512VBMI);
    add(kAvx512Vbmi2, structured.ecx & bit_AVX512VBMI2);
    add(kAvx512Popcount, structured.ecx & bit_AVX512VPOPCNTDQ);
    add(kAvx512Vnni, structured.ecx & bit_AVX512VNNI);
    add(kAvx512Ifma, structured.ebx & bit_AVX512IFMA);
  }
  return processor;
}

}  // namespace

absl::StatusOr<host::Target> DetectTarget(const host::Options& options) {
  // Under a hypervisor, each cpuid is a costly trap.
  static const Processor kProcessor = Identify();
  if (!kProcessor.is_supported) {
    return absl::FailedPreconditionError(
        "this processor is too old: Fathom needs x86-64-v3 (AVX2, BMI2 and FMA)");
  }
  if (options.use_avx != 2 && options.use_avx != 3) {
    return absl::InvalidArgumentError("-XX:UseAVX must be 2 or 3: Fathom always uses AVX2");
  }
  return options.use_avx == 2 ? kProcessor.without_avx512 : kProcessor.best;
}

}  // namespace fathom
