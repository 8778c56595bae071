// What the rest of the VM sees of compiled code. docs/internals/tiers.md describes the tiers.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "runtime/classes/value.h"
#include "runtime/heap/object.h"
#include "runtime/tiering/method_state.h"

namespace fathom::vm {

class InterpreterFrame;
class Method;
class Thread;

// After InitializeHeap, and before the first thread is attached or Method is made.
absl::Status InitializeTiering();
// Lets methods be compiled from now on. Call it once System.initPhase1 has run.
void StartCompiling(Thread* thread);
// When the VM halts: stops the compiler, and writes the statistics and profiles that were asked for.
void ShutDownTiering(Thread* thread);

// Runs a method whose state has_code(). There is one Value for each parameter.
Value CallCompiled(Thread* thread, Method* method, const Value* arguments);

// The interpreter decrements MethodState::invocation_countdown once a frame is set up, and calls this when it
// turns negative. It may stop for the collector, and never throws.
void OnInvocationCountdown(Thread* thread, Method* method);
// Likewise at a backward branch, with the frame at the branch's target. If it yields a value, compiled code
// has finished the frame and released its locks: return that value, or the pending exception, to the caller.
std::optional<Value> OnBackEdgeCountdown(Thread* thread, InterpreterFrame& frame);

// Before the first instance of a class can exist, and after UniqueTarget's hierarchy shows it. Invalidates
// the code that it proves wrong, so it may stop the world: hold no std::mutex.
void OnClassAdded(Thread* thread, Class* klass);
// Sets CallSite.target, at `offset`, and invalidates the code that relied on it.
void SetCallSiteTarget(Thread* thread, Ref call_site, int32_t offset, Ref target);

int64_t TotalCompilationMilliseconds();

}  // namespace fathom::vm
