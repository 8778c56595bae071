// Eight lanes.
#include <immintrin.h>

#include "compiler/math/vector_forms.h"

namespace fathom::math {
namespace {

struct EightLanes {
  using Real [[gnu::vector_size(64)]] = double;
  using Bits [[gnu::vector_size(64)]] = uint64_t;
  static constexpr unsigned kAll = 0xff;

  static Real MultiplyAdd(Real a, Real b, Real c) { return _mm512_fmadd_pd(a, b, c); }
  static Real Lookup(const double* table, Bits index) {
    return _mm512_permutex2var_pd(_mm512_load_pd(table), __builtin_bit_cast(__m512i, index),
                                  _mm512_load_pd(table + 8));
  }
  static unsigned Above(Bits bits, uint64_t limit) {
    return _mm512_cmpgt_epu64_mask(__builtin_bit_cast(__m512i, bits),
                                   _mm512_set1_epi64(static_cast<int64_t>(limit)));
  }
};

}  // namespace

const FormAddresses kAvx512Forms = FATHOM_FORM_ADDRESSES(VectorForms<EightLanes>);

}  // namespace fathom::math
