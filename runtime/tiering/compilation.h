// One compilation, from the task to the installed code.
#pragma once

#include "absl/status/status.h"
#include "compiler/driver/compiler.h"
#include "runtime/tiering/compiled_method.h"

namespace fathom::vm {

class Thread;

// Finds out what the processor can run, and checks the compiler's options.
absl::Status InitializeCompilers();
const host::Target& CompilerTarget();
// The options must outlive it.
std::unique_ptr<Compiler> NewCompiler(const host::Options& options);

// In the Java state. Beside the compiler's own errors, it fails with kAborted if an assumption broke before
// the code could be installed, and with kUnavailable if the code cache is full.
absl::Status Compile(Thread* thread, Compiler& compiler, const CompileTask& task, ir::Observer* observer,
                     bool installs);

int32_t NextCompileId();

}  // namespace fathom::vm
