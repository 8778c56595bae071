#include "intrinsics/bulk/routines.h"

namespace fathom::intrinsics::bulk {
namespace {

constexpr Routines kNarrow = {
#define FATHOM_ROUTINE(name, result, parameters) {#name, avx2::name},
#include "intrinsics/bulk/routines.inc"
#undef FATHOM_ROUTINE
};

constexpr Routines kWide = {
#define FATHOM_ROUTINE(name, result, parameters) {#name "512", avx512::name},
#include "intrinsics/bulk/routines.inc"
#undef FATHOM_ROUTINE
};

}  // namespace

const Routines& RoutinesFor(host::Target target) {
  using enum host::CpuFeature;
  for (const auto feature :
       {kAvx512, kAvx512Vbmi, kAvx512Vbmi2, kAvx512Ifma, kVectorAes, kVectorCarrylessMultiply}) {
    if (!target.Has(feature)) return kNarrow;
  }
  return kWide;
}

}  // namespace fathom::intrinsics::bulk
