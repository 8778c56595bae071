// A method has two countdowns, of calls and of back edges, which the interpreter and counting code share. The
// policy sets them to what must pass before it next wants to look, so an event itself says "hot enough".
#include "runtime/tiering/policy.h"

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "runtime/classes/class.h"
#include "runtime/flags.h"
#include "runtime/interpreter/frame.h"
#include "runtime/jdk/privileged_calls.h"
#include "runtime/threads/futex.h"
#include "runtime/tiering/calls.h"
#include "runtime/tiering/code_cache.h"
#include "runtime/tiering/compile_commands.h"
#include "runtime/tiering/compile_log.h"
#include "runtime/tiering/compile_queue.h"
#include "runtime/tiering/method_history.h"
#include "runtime/tiering/tiering.h"

namespace fathom::vm {

MethodDefaults method_defaults;

namespace {

using host::Tier;

constexpr int32_t kNoEvent = INT32_MAX;
// While a task waits, each of these moves it forward.
constexpr int32_t kWaitingInvocations = 500;
constexpr int32_t kWaitingBackEdges = 4000;
// How often a running loop asks for its method to be compiled, before it asks for itself.
constexpr uint32_t kPatience = 8;
// How many back edges of other loops may pass in search of the loop that has code.
constexpr int32_t kMaxOsrMisses = 1000;
// Beyond this, new code only counts: the optimizer could not use its profile soon, and profiling is slow.
constexpr size_t kLongQueue = 200;
constexpr size_t kMaxTrivialBytes = 16;
constexpr uint32_t kToleratedTraps = 4;

std::atomic<bool> is_enabled = false;
// After the code cache was flushed, nothing is compiled for a while.
std::atomic<int64_t> paused_until = 0;
std::atomic<int> flushes = 0;

bool IsCompileFirst() { return flags.mode == Flags::Mode::kCompiled; }

Tier TopTier() {
  if (flags.mode == Flags::Mode::kInterpreted) return Tier::kInterpreter;
  return flags.tiered_compilation ? static_cast<Tier>(flags.tiered_stop_at_level) : Tier::kOptimizing;
}

// The optimizer could do no better, and a profile would say nothing.
bool IsTrivial(const Method& method) {
  if (method.code->bytes.size() > kMaxTrivialBytes || method.is_synchronized) return false;
  if (method.intrinsic != host::kNoIntrinsic) return false;
  for (const bytecode::Instruction instruction : bytecode::BytecodeStream(method.code->bytes)) {
    const bytecode::Bytecode op = instruction.op();
    if (instruction.Has(bytecode::kInvokes) || instruction.Has(bytecode::kBranches) ||
        instruction.Has(bytecode::kSwitches) || op == bytecode::Bytecode::kCheckcast ||
        op == bytecode::Bytecode::kInstanceof || op == bytecode::Bytecode::kAastore) {
      return false;
    }
  }
  return true;
}

uint8_t RefusalBit(Tier tier, bool is_osr) { return 1 << ((tier == Tier::kOptimizing) + 2 * is_osr); }
constexpr uint8_t kAllRefused = 0xf;

// The level that follows `current` in a hot method. `current` itself if there is none.
Tier NextTier(const MethodHistory& history, Tier current, bool is_osr) {
  const auto allows = [&](Tier tier) { return (history.refusals & RefusalBit(tier, is_osr)) == 0; };
  const Tier top = TopTier();
  if (current == top || current == Tier::kQuick) return current;
  if (top == Tier::kOptimizing && allows(top)) {
    const bool skips_profiling = !flags.tiered_compilation || IsCompileFirst() || !allows(Tier::kQuick);
    if (skips_profiling || current == Tier::kQuickProfiling) return top;
    if (IsTrivial(*history.method)) return Tier::kQuick;
    return CompileQueue::For(top).length() > kLongQueue && !is_osr ? Tier::kQuickCounting
                                                                   : Tier::kQuickProfiling;
  }
  if (!flags.tiered_compilation || !allows(Tier::kQuick)) return current;
  return top == Tier::kOptimizing ? Tier::kQuick : top;
}

// Asks for the level after `current`. False if there is none.
bool Promote(MethodHistory& history, Tier current, int32_t entry_bci) {
  Method* method = history.method;
  if (history.refusals == 0 && (!MayCompileAlone(*method) || !CompileCommands::Get().MayCompile(*method))) {
    history.refusals = kAllRefused;
  }
  const Tier tier = NextTier(history, current, entry_bci != host::kMethodEntry);
  if (tier == current) return current == Tier::kQuickCounting && TopTier() == Tier::kOptimizing;
  if (paused_until != 0 && MonotonicNanoseconds() < paused_until) return true;
  const bool is_blocking = !flags.background_compilation || IsCompileFirst();
  CompileQueue::For(tier).Add(
      {.method = method, .tier = tier, .entry_bci = entry_bci, .is_blocking = is_blocking});
  return true;
}

// A wait must not outlast a threshold that was set low.
void Wait(MethodHistory& history) {
  history.RestartCountdowns(std::min(kWaitingInvocations, flags.tier4_invocations), kWaitingBackEdges);
}

void SetBackEdgePeriod(MethodHistory& history, int32_t period) {
  history.RestartCountdowns(std::max(history.method->tiering.invocation_countdown, 0), period);
}

// A loop at `bci` is hot in a frame that runs at level `current`. Returns better code for it, if there is
// any.
const CompiledMethod* OnHotLoop(MethodHistory& history, Tier current, int32_t bci) {
  const auto better_code = [&]() -> const CompiledMethod* {
    const CompiledMethod* code = CodeCache::Get().OsrCode(history.method, bci);
    const bool is_better = code != nullptr && code->tier() != current && current != Tier::kOptimizing &&
                           (code->tier() > current || code->tier() == Tier::kQuick);
    return is_better ? code : nullptr;
  };
  if (better_code() != nullptr) {
    // Each entry restarts the countdown, so a method that is called again and again must not live on OSR
    // code.
    if (history.invocations > 1 && history.tier == current) Promote(history, current, host::kMethodEntry);
    // That may have stopped for the world, which may have invalidated the code or freed it.
    return better_code();
  }
  if (history.osr_misses > 0) {
    --history.osr_misses;
    SetBackEdgePeriod(history, 0);
    return nullptr;
  }

  const int64_t invocations_before = history.invocations;
  Wait(history);
  const bool is_long_frame =
      history.invocations == invocations_before && history.requests[false] >= kPatience;
  // Many short loops are best served by compiling the method. If this frame outlasts that, it is replaced.
  const bool can_replace = bci != host::kMethodEntry && flags.use_osr;
  if ((history.invocations > 1 || !can_replace) && history.tier == current && !is_long_frame &&
      Promote(history, current, host::kMethodEntry)) {
    return nullptr;
  }
  // A method that was optimized before has a profile to go by.
  const bool has_profile =
      history.tier == Tier::kOptimizing && current == Tier::kInterpreter && history.profile != nullptr;
  if (!can_replace) return nullptr;
  if (!Promote(history, has_profile && history.recompilations == 0 ? Tier::kQuickProfiling : current, bci)) {
    return nullptr;
  }
  return better_code();
}

// The next event comes when the profile is ripe.
void StartProfiling(MethodHistory& history) {
  history.RestartCountdowns(flags.tier4_invocations, flags.tier4_back_edges);
}

void FlushCodeCache(Thread* thread) {
  constexpr int64_t kFirstPause = 10;
  constexpr int kMaxDoublings = 12;
  if (flushes == 0) {
    std::fputs(
        "fathom: warning: the code cache is full, and is being flushed; raise -XX:ReservedCodeCacheSize\n",
        stderr);
  }
  CodeCache::Get().Sweep(thread, /*everything=*/true);
  paused_until = DeadlineAfterMilliseconds(kFirstPause << std::min(flushes++, kMaxDoublings));
}

}  // namespace

absl::Status InitializePolicy() {
  if (flags.tiered_stop_at_level < 0 || flags.tiered_stop_at_level > static_cast<int>(Tier::kOptimizing)) {
    return absl::InvalidArgumentError("TieredStopAtLevel must lie between 0 and 4");
  }
  if (std::min({flags.tier3_invocations, flags.tier3_back_edges, flags.tier4_invocations,
                flags.tier4_back_edges, flags.compile_threshold}) < 0) {
    return absl::InvalidArgumentError("a compilation threshold cannot be negative");
  }
  method_defaults = {stubs.interpret, stubs.interpret, flags.tier3_invocations, flags.tier3_back_edges};
  if (TopTier() == Tier::kInterpreter) {
    method_defaults.invocation_countdown = method_defaults.back_edge_countdown = kNoEvent;
  } else if (IsCompileFirst()) {
    method_defaults.first_entry = stubs.compile_and_call;
  } else if (!flags.tiered_compilation) {
    method_defaults.invocation_countdown = flags.compile_threshold;
    method_defaults.back_edge_countdown = std::min(flags.compile_threshold, kNoEvent / 10) * 10;
  }
  return absl::OkStatus();
}

void EnableCompilation() { is_enabled = TopTier() != Tier::kInterpreter; }

void CompileBeforeFirstCall(Thread*, Method* method) {
  if (!is_enabled) return;
  if (method->kind == MethodKind::kBytecode &&
      Promote(MethodHistory::Of(method), Tier::kInterpreter, host::kMethodEntry)) {
    return;
  }
  const void* expected = stubs.compile_and_call;
  method->tiering.entry.compare_exchange_strong(expected, stubs.interpret);
}

void OnInvocationCountdown(Thread*, Method* method) {
  if (!is_enabled) {
    method->tiering.invocation_countdown = method_defaults.invocation_countdown;
    return;
  }
  MethodHistory& history = MethodHistory::Of(method);
  Wait(history);
  if (!Promote(history, history.tier, host::kMethodEntry)) {
    history.RestartCountdowns(kNoEvent, kWaitingBackEdges);
  }
}

std::optional<Value> OnBackEdgeCountdown(Thread* thread, InterpreterFrame& frame) {
  if (!is_enabled) {
    frame.method->tiering.back_edge_countdown = method_defaults.back_edge_countdown;
    return std::nullopt;
  }
  MethodHistory& history = MethodHistory::Of(frame.method);
  const bool is_stack_empty = frame.stack_top == frame.stack_base();
  const CompiledMethod* code =
      OnHotLoop(history, Tier::kInterpreter, is_stack_empty ? frame.bci() : host::kMethodEntry);
  if (code == nullptr) return std::nullopt;
  history.osr_misses = 0;
  SetBackEdgePeriod(history, code->tier() == Tier::kQuickProfiling ? flags.tier4_back_edges
                                                                   : method_defaults.back_edge_countdown);
  return ReplaceFrame(thread, frame, *code);
}

bool OnCompiledBackEdgeCountdown(Thread*, const CompiledMethod& code, const host::Site& site) {
  const host::FrameRecord& frame = code.tables().frames[site.frame];
  const bool is_replaceable = frame.caller == host::kNoIndex && frame.stack.count == 0;
  MethodHistory& history = MethodHistory::Of(code.method());
  if (OnHotLoop(history, code.tier(), is_replaceable ? frame.bci : host::kMethodEntry) == nullptr) {
    return false;
  }
  // The interpreter is to look for the code at each back edge.
  history.osr_misses = kMaxOsrMisses;
  SetBackEdgePeriod(history, 0);
  return true;
}

void OnTrap(CompiledMethod& code, const host::Site& site) {
  LogTrap(code, site);
  const host::Position& position = code.tables().positions[site.position];
  const uint32_t losses =
      MethodHistory::Of(Method::From(position.method)).RecordFailure(position.bci, site.failure);
  MethodHistory& history = MethodHistory::Of(code.method());
  // A lost bet is not made again, so new code is better at once. Otherwise new code may trap just the same,
  // as at a site that never resolves, or at the next one; so each time more traps are borne first.
  const bool is_new_loss = site.failure != host::Failure::kUnresolved && losses == 1;
  const uint32_t tolerated = kToleratedTraps << std::min<uint32_t>(history.recompilations, 20);
  if ((is_new_loss || ++code.traps >= tolerated) && CodeCache::Get().Retire(code)) ++history.recompilations;
}

void OnCompiled(Thread* thread, const CompileTask& task, const absl::Status& outcome) {
  MethodHistory& history = MethodHistory::Of(task.method);
  if (outcome.ok()) {
    if (task.is_osr()) {
      history.osr_misses = kMaxOsrMisses;
      SetBackEdgePeriod(history, 0);
    } else if (task.tier == Tier::kQuickProfiling) {
      StartProfiling(history);
    }
    return;
  }
  LogCompilation(task, absl::StrCat("COMPILE SKIPPED: ", outcome.message()));
  if (absl::IsInternal(outcome)) {
    absl::FPrintF(stderr, "fathom: warning: the compiler failed on %s: %s\n", QualifiedName(*task.method),
                  outcome.message());
  }
  if (absl::IsUnavailable(outcome)) {
    FlushCodeCache(thread);
  } else if (!absl::IsAborted(outcome)) {
    history.refusals |= RefusalBit(task.tier, task.is_osr());
  }
}

}  // namespace fathom::vm
