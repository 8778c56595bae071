#include "runtime/bare/bare_compiler.h"

#include "compiler/support/status_macros.h"
#include "runtime/bare/admission.h"

namespace fathom::bare {

absl::StatusOr<Function> BareCompiler::Compile(Method& method, host::Tier tier, ir::Observer* observer) {
  RETURN_IF_ERROR(Admit(*host_, method));
  return Function::Link(host_, method, [&](const Method& next) {
    return compiler_.Compile(
        *host_, {.method = next, .tier = tier, .observer = &next == &method ? observer : nullptr});
  });
}

}  // namespace fathom::bare
