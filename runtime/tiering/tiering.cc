#include "runtime/tiering/tiering.h"

#include "compiler/support/check.h"
#include "runtime/tiering/code_cache.h"
#include "runtime/tiering/compile_log.h"
#include "runtime/tiering/deoptimization.h"

namespace fathom::vm {

// Nothing is compiled yet: every method is interpreted.
MethodDefaults method_defaults = {nullptr, nullptr, INT32_MAX, INT32_MAX};

absl::Status InitializeTiering() { return CodeCache::Create(); }
void StartCompiling(Thread*) {}
void ShutDownTiering(Thread*) {}
Value CallCompiled(Thread*, Method*, const Value*) { FATHOM_UNREACHABLE(); }
void OnInvocationCountdown(Thread*, Method* method) { method->tiering.invocation_countdown = INT32_MAX; }
std::optional<Value> OnBackEdgeCountdown(Thread*, InterpreterFrame&) { return std::nullopt; }
void OnClassAdded(Thread* thread, Class* klass) { CodeCache::Get().InvalidateDependants(thread, klass); }
void SetCallSiteTarget(Thread* thread, Ref call_site, int32_t offset, Ref target) {
  CodeCache::Get().SetCallSiteTarget(thread, call_site, offset, target);
}
int64_t TotalCompilationMilliseconds() { return 0; }
void LogCompilation(const CompileTask&, absl::string_view) {}
void DeoptimizeOnReturn(Thread&, const CompiledFrame&) { FATHOM_UNREACHABLE(); }

}  // namespace fathom::vm
