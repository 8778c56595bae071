#include "runtime/tiering/compile_now.h"

#include "runtime/flags.h"
#include "runtime/tiering/compilation.h"

namespace fathom::vm {

absl::Status CompileNow(Thread* thread, const CompileNowRequest& request) {
  // A tool may compile a whole module, and a compiler reuses its memory.
  static thread_local const std::unique_ptr<Compiler> usual = NewCompiler(flags.compiler);
  const std::unique_ptr<Compiler> special =
      request.options == nullptr ? nullptr : NewCompiler(*request.options);
  const CompileTask task = {.method = request.method,
                            .tier = request.tier,
                            .entry_bci = request.entry_bci,
                            .id = NextCompileId(),
                            .is_blocking = true,
                            .is_trial = request.is_trial};
  return Compile(thread, special ? *special : *usual, task, request.observer, request.installs);
}

}  // namespace fathom::vm
