// Invariants of Fathom's own code. Bad input is never checked with these: it yields a Status.
#pragma once

namespace fathom {
[[noreturn]] void FailInvariant(const char* file, int line, const char* what);
}  // namespace fathom

#define FATHOM_CHECK(condition)                      \
  (__builtin_expect(static_cast<bool>(condition), 1) \
       ? void()                                      \
       : ::fathom::FailInvariant(__FILE__, __LINE__, #condition))

#define FATHOM_UNREACHABLE() ::fathom::FailInvariant(__FILE__, __LINE__, "unreachable")
