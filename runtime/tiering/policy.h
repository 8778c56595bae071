// When to compile a method, at which level, and when to throw its code away. tiering.h has the interpreter's
// two events; the rest are here. All are called in the Java state.
#pragma once

#include "absl/status/status.h"
#include "runtime/tiering/compiled_method.h"

namespace fathom::vm {

class Thread;

// Checks the flags, and sets method_defaults.
absl::Status InitializePolicy();
void EnableCompilation();

// -Xcomp. It returns with or without code.
void CompileBeforeFirstCall(Thread* thread, Method* method);
// True if better code awaits this loop: the frame should be deoptimized, so that it can be replaced.
bool OnCompiledBackEdgeCountdown(Thread* thread, const CompiledMethod& code, const host::Site& site);
void OnTrap(CompiledMethod& code, const host::Site& site);
void OnCompiled(Thread* thread, const CompileTask& task, const absl::Status& outcome);

}  // namespace fathom::vm
