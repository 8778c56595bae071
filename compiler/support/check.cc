#include "compiler/support/check.h"

#include <cstdio>
#include <cstdlib>

namespace fathom {

void FailInvariant(const char* file, int line, const char* what) {
  std::fprintf(stderr, "fathom: internal error at %s:%d: %s\n", file, line, what);
  std::abort();
}

}  // namespace fathom
