#include "runtime/tiering/tiering.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>

#include "absl/strings/str_format.h"
#include "compiler/support/files.h"
#include "compiler/support/status_macros.h"
#include "runtime/classes/hierarchy.h"
#include "runtime/flags.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/threads.h"
#include "runtime/tiering/code_cache.h"
#include "runtime/tiering/compilation.h"
#include "runtime/tiering/compile_commands.h"
#include "runtime/tiering/compile_queue.h"
#include "runtime/tiering/deoptimization.h"
#include "runtime/tiering/policy.h"
#include "runtime/tiering/profile_file.h"
#include "runtime/tiering/statistics.h"
#include "runtime/tiering/stubs.h"

namespace fathom::vm {
namespace {

absl::Status ReadCompileCommands() {
  CompileCommands& commands = CompileCommands::Get();
  for (const std::string& line : flags.compile_commands) RETURN_IF_ERROR(commands.Add(line));
  for (const std::string& path : flags.compile_command_files) RETURN_IF_ERROR(commands.AddFile(path));
  std::fputs(commands.echo().c_str(), stdout);
  std::fflush(stdout);
  return absl::OkStatus();
}

void Warn(absl::string_view message) { absl::FPrintF(stderr, "fathom: warning: %s\n", message); }

void ReportUnmatchedPatterns() {
  std::vector<const MethodPattern*> unmatched = CompileCommands::Get().patterns();
  if (unmatched.empty()) return;
  ForEachClass([&](Class* klass) {
    std::erase_if(unmatched, [&](const MethodPattern* pattern) {
      return std::ranges::any_of(klass->methods,
                                 [&](const Method& method) { return pattern->Matches(method); });
    });
  });
  for (const MethodPattern* pattern : unmatched) {
    Warn("the CompileCommand pattern " + pattern->Text() + " matched no method of a loaded class");
  }
}

// Runtime calls deoptimize their own frames too, but only this reaches those at polls and at Java calls.
[[noreturn]] void DeoptimizeAllTheTime() {
  Thread* thread = AttachCurrentThread(/*is_daemon=*/true);
  for (;;) {
    {
      const SafeRegion safe(thread);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    const StoppedWorld world(thread);
    DeoptimizeFrames([](const CompiledMethod&) { return true; });
  }
}

void WriteOrWarn(const std::string& path, const std::string& contents) {
  if (const absl::Status status = WriteFile(path, contents); !status.ok()) Warn(status.message());
}

}  // namespace

absl::Status InitializeTiering() {
  RETURN_IF_ERROR(InitializeCompilers());
  RETURN_IF_ERROR(ReadCompileCommands());
  RETURN_IF_ERROR(CodeCache::Create());
  if (!GenerateStubs(CompilerTarget().Has(host::CpuFeature::kAvx512))) {
    return absl::ResourceExhaustedError("the code cache is too small for the VM's own code");
  }
  return InitializePolicy();
}

void StartCompiling(Thread*) {
  EnableCompilation();
  if (flags.deoptimize_a_lot) std::thread(DeoptimizeAllTheTime).detach();
}

void ShutDownTiering(Thread*) {
  CompileQueue::For(host::Tier::kQuick).Close();
  CompileQueue::For(host::Tier::kOptimizing).Close();
  ReportUnmatchedPatterns();
  if (flags.ci_time) std::fputs(StatisticsText().c_str(), stdout);
  std::fflush(stdout);
  if (!flags.stats_file.empty()) WriteOrWarn(flags.stats_file, StatisticsJson());
  if (!flags.save_profile_file.empty()) WriteOrWarn(flags.save_profile_file, ProfileFileText());
}

void OnClassAdded(Thread* thread, Class* klass) { CodeCache::Get().InvalidateDependants(thread, klass); }

void SetCallSiteTarget(Thread* thread, Ref call_site, int32_t offset, Ref target) {
  CodeCache::Get().SetCallSiteTarget(thread, call_site, offset, target);
}

}  // namespace fathom::vm
