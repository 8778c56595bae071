#include "runtime/tiering/compilation.h"

#include <algorithm>
#include <atomic>

#include "compiler/driver/cpu.h"
#include "compiler/support/status_macros.h"
#include "intrinsics/registry.h"
#include "intrinsics/switches.h"
#include "runtime/code/install.h"
#include "runtime/flags.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/safepoint.h"
#include "runtime/tiering/code_cache.h"
#include "runtime/tiering/method_history.h"
#include "runtime/tiering/statistics.h"
#include "runtime/tiering/vm_host.h"

namespace fathom::vm {
namespace {

host::Target target;

uint32_t CellFor(host::CompiledCode& code, const host::Object* object) {
  if (object == nullptr) return 0;
  const auto index = static_cast<uint32_t>(std::ranges::find(code.objects, object) - code.objects.begin());
  if (index == code.objects.size()) code.objects.push_back(object);
  return index;
}

std::vector<Dependency> DependenciesOf(host::CompiledCode& code) {
  std::vector<Dependency> dependencies;
  for (const host::Assumption& assumption : code.assumptions) {
    const bool is_of_target = assumption.kind == host::Assumption::Kind::kUniqueTarget;
    const bool is_of_call_site = assumption.kind == host::Assumption::Kind::kCallSiteTarget;
    dependencies.push_back({.kind = assumption.kind,
                            .klass = is_of_call_site ? nullptr : Class::From(assumption.klass),
                            .method = Method::From(assumption.method),
                            .answer = is_of_target ? static_cast<void*>(Method::From(assumption.target))
                                                   : Class::From(assumption.subclass),
                            .call_site = CellFor(code, assumption.call_site),
                            .handle = CellFor(code, assumption.handle)});
  }
  return dependencies;
}

const void* AddressOf(const host::Relocation& relocation) {
  switch (relocation.kind) {
    case host::Relocation::Kind::kCardTable: return card_table;
    case host::Relocation::Kind::kEntry:
      return Method::From(static_cast<const host::Method*>(relocation.target))
          ->tiering.entry.load(std::memory_order_acquire);
    case host::Relocation::Kind::kProfile:
      return MethodHistory::Of(Method::From(static_cast<const host::Method*>(relocation.target)))
          .MakeProfile()
          .cells.data();
    // A record is the first part of its Class or Method.
    default: return relocation.target;
  }
}

absl::Status Install(Thread* thread, const CompileTask& task, const VmHost& host, host::CompiledCode code) {
  CodeCache& cache = CodeCache::Get();
  std::vector<Dependency> dependencies = DependenciesOf(code);
  const auto place = [&] { return code::Install(cache.memory(), code, sizeof(Ref), AddressOf); };
  if (cache.IsWorthSweeping()) cache.Sweep(thread, false);
  std::optional<code::InstalledCode> installed = place();
  if (!installed) {
    cache.Sweep(thread, false);
    installed = place();
  }
  if (!installed) return absl::UnavailableError("the code cache is full");

  // Nothing stops from here on, so the collector learns of the cells before it next runs.
  std::ranges::transform(code.objects, reinterpret_cast<Ref*>(installed->cells.data()), VmHost::RefOf);
  auto method = std::make_unique<CompiledMethod>(task, *installed, std::move(code), std::move(dependencies),
                                                 host.spaces());
  if (!cache.Publish(std::move(method))) return absl::AbortedError("an assumption broke meanwhile");
  return absl::OkStatus();
}

}  // namespace

absl::Status InitializeCompilers() {
  ASSIGN_OR_RETURN(target, DetectTarget(flags.compiler));
  return intrinsics::CheckSwitches(flags.compiler);
}

const host::Target& CompilerTarget() { return target; }

std::unique_ptr<Compiler> NewCompiler(const host::Options& options) {
  // The stubs save the registers of the VM's own target, so no compilation may use more.
  host::Target narrowed = DetectTarget(options).value_or(target);
  narrowed.features &= target.features;
  return std::make_unique<Compiler>(options, narrowed, &intrinsics::Registry::BuiltIn());
}

absl::Status Compile(Thread* thread, Compiler& compiler, const CompileTask& task, ir::Observer* observer,
                     bool installs) {
  const int64_t start = MonotonicNanoseconds();
  VmHost host(thread, task.method);
  std::vector<ir::PhaseTotals> phases;
  absl::StatusOr<host::CompiledCode> code;
  {
    const SafeRegion safe(thread);
    code = compiler.Compile(host, {.method = *task.method,
                                   .tier = task.tier,
                                   .entry_bci = task.entry_bci,
                                   .observer = observer,
                                   .phase_totals = ArePhasesTimed() ? &phases : nullptr,
                                   .is_trial = task.is_trial});
  }
  CompilationCost cost = {.is_bailout = !code.ok(), .peak_memory = compiler.peak_bytes(), .phases = phases};
  absl::Status status = code.status();
  if (code.ok()) {
    cost.bytecode_bytes = code->bytecode_bytes;
    cost.code_bytes = static_cast<uint32_t>(code->bytes.size());
    if (installs) status = Install(thread, task, host, *std::move(code));
  }
  cost.nanoseconds = MonotonicNanoseconds() - start;
  if (!task.is_trial) RecordCompilation(task.tier, cost);
  return status;
}

int32_t NextCompileId() {
  static std::atomic<int32_t> last = 0;
  return ++last;
}

}  // namespace fathom::vm
