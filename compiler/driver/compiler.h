// The compiler's entry: a method in, machine code out.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/host/compiled_code.h"
#include "compiler/host/host.h"
#include "compiler/host/target.h"
#include "compiler/host/tier.h"
#include "compiler/ir/phase_totals.h"
#include "compiler/support/arena.h"

namespace fathom {

namespace host {
struct Options;
}  // namespace host
namespace ir {
class Graph;
class Observer;
}  // namespace ir
namespace parse {
class IntrinsicExpander;
}  // namespace parse

// A pass from outside the compiler.
struct ExtraPass {
  // A string literal.
  const char* name;
  std::function<void(ir::Graph&)> run;
};

struct CompileRequest {
  const host::Method& method;
  host::Tier tier = host::Tier::kOptimizing;
  // For on-stack replacement, the head of a loop at which the operand stack is empty.
  int32_t entry_bci = host::kMethodEntry;
  ir::Observer* observer = nullptr;
  // If not null, each phase adds its time here.
  std::vector<ir::PhaseTotals>* phase_totals = nullptr;
  // If set, it fills the graph, and the method needs no bytecode.
  std::function<void(ir::Graph&)> build = nullptr;
  // They run ahead of the optimizer. What they and `build` leave is always verified.
  std::span<const ExtraPass> extra_passes = {};
  // Another compilation of the method is to follow, so a failure needs no replay file.
  bool is_trial = false;
};

// Serves one thread, and reuses its memory from one compilation to the next.
class Compiler {
 public:
  // The options and the intrinsics, which may be null, must outlive it.
  Compiler(const host::Options& options, host::Target target, const parse::IntrinsicExpander* intrinsics)
      : options_(options), target_(target), intrinsics_(intrinsics) {}

  // It fails with kUnimplemented for what the host or the compiler cannot do, naming the bytecode and the
  // reason; with kResourceExhausted past a limit; and with kInternal if an invariant breaks or a checker
  // finds a fault. That error names a file that replays the compilation.
  absl::StatusOr<host::CompiledCode> Compile(host::Host& host, const CompileRequest& request);

  // The most arena memory that one compilation has taken.
  size_t peak_bytes() const { return peak_bytes_; }

 private:
  // Yields what the user should be told.
  std::string WriteReplayFile(host::Host& host, const CompileRequest& request);

  const host::Options& options_;
  const host::Target target_;
  const parse::IntrinsicExpander* const intrinsics_;
  Arena arena_;
  size_t peak_bytes_ = 0;
  int replay_files_ = 0;
};

}  // namespace fathom
