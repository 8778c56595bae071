// Four lanes.
#include <immintrin.h>

#include "compiler/math/vector_forms.h"

namespace fathom::math {
namespace {

struct FourLanes {
  using Real [[gnu::vector_size(32)]] = double;
  using Bits [[gnu::vector_size(32)]] = uint64_t;
  static constexpr unsigned kAll = 0xf;

  static Real MultiplyAdd(Real a, Real b, Real c) { return _mm256_fmadd_pd(a, b, c); }
  // Four loads beat a gather on most processors.
  static Real Lookup(const double* table, Bits index) {
    index &= 15;
    return Real{table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
  }
  static unsigned Above(Bits bits, uint64_t limit) {
    return _mm256_movemask_pd(__builtin_bit_cast(__m256d, bits > limit));
  }
};

}  // namespace

const FormAddresses kAvx2Forms = FATHOM_FORM_ADDRESSES(VectorForms<FourLanes>);

}  // namespace fathom::math
