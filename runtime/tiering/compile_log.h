// What the flags and compile commands ask to have printed about compilations, in HotSpot's formats.
#pragma once

#include <memory>

#include "absl/strings/string_view.h"
#include "compiler/ir/observer.h"
#include "runtime/tiering/compiled_method.h"

namespace fathom::vm {

// -XX:+PrintCompilation.
void LogCompilation(const CompileTask& task, absl::string_view message = {});
// -XX:+TraceDeoptimization.
void LogDeoptimization(const CompiledMethod& code, const host::Site& site);
void LogTrap(const CompiledMethod& code, const host::Site& site);

// An observer that prints inlining decisions, graphs and assembly as it is destroyed. It passes all on to
// `next`, which may be null. If nothing is to be printed, the result is `next` itself.
std::unique_ptr<ir::Observer> AddPrinter(const CompileTask& task, std::unique_ptr<ir::Observer> next);

}  // namespace fathom::vm
