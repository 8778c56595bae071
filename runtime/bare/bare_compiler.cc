#include "runtime/bare/bare_compiler.h"

#include "compiler/support/status_macros.h"
#include "runtime/bare/admission.h"

namespace fathom::bare {

absl::StatusOr<Function> BareCompiler::Compile(Method& method, const CompileRequest& request) {
  if (!request.build) RETURN_IF_ERROR(Admit(*host_, method));
  return Function::Link(host_, method, [&](const Method& next) {
    if (&next == &method) return compiler_.Compile(*host_, request);
    return compiler_.Compile(*host_,
                             {.method = next, .tier = request.tier, .extra_passes = request.extra_passes});
  });
}

}  // namespace fathom::bare
