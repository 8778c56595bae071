// What is known of a warm method: its code, its profile and the bets that it lost. It lives in the method's
// space.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "compiler/host/profile.h"
#include "compiler/host/runtime_call.h"
#include "compiler/host/tier.h"
#include "runtime/classes/method.h"

namespace fathom::vm {

class CompiledMethod;

struct MethodHistory {
  struct LostBet {
    int32_t bci;
    host::Failure failure;
    uint16_t count;
  };

  // Makes it if need be.
  static MethodHistory& Of(Method* method);
  static MethodHistory* Find(const Method* method) {
    return method->tiering.history.load(std::memory_order_acquire);
  }
  // In the Java state. `visit` must not stop for the collector, nor make a history.
  static void ForEach(absl::FunctionRef<void(MethodHistory&)> visit);
  // With the world stopped: drops the histories of dying methods, and dying classes from profiles.
  static void ForgetDying();
  static uint64_t times_forgotten();

  explicit MethodHistory(Method* of) : method(of) {}

  // Adds what the countdowns have counted to the totals, and starts them from these values.
  void RestartCountdowns(int32_t new_invocation_period, int32_t new_back_edge_period);

  const host::Profile& MakeProfile();
  void ForEachTypeRow(absl::FunctionRef<void(host::TypeRow&)> visit) const;

  // Returns how often it has now failed there.
  uint32_t RecordFailure(int32_t bci, host::Failure failure);
  bool HasFailed(int32_t bci, host::Failure failure) const;
  std::vector<LostBet> LostBets() const;

  Method* const method;
  std::atomic<const host::Profile*> profile = nullptr;

  // The code cache's mutex guards these.
  CompiledMethod* code = nullptr;
  std::vector<CompiledMethod*> osr_code;
  // Of `code`, for readers without that mutex.
  std::atomic<host::Tier> tier = host::Tier::kInterpreter;
  // The bytes of its instructions if that is the optimizer's, else 0.
  std::atomic<uint32_t> optimized_size = 0;

  // The policy's. Threads race on the counts, and may lose some.
  int64_t invocations = 0;
  int64_t back_edges = 0;
  // What the countdowns last started from.
  int32_t invocation_period = method_defaults.invocation_countdown;
  int32_t back_edge_period = method_defaults.back_edge_countdown;
  // How often its code was thrown away after a trap.
  std::atomic<uint32_t> recompilations = 0;
  // How many more back edges may pass in search of the loop that has just got code.
  int32_t osr_misses = 0;
  // For the method, and for on-stack replacement: 0 unless it is queued, and then how often it was asked for.
  std::atomic<uint32_t> requests[2] = {};
  // A bit for each way in which it cannot be compiled. See the policy.
  std::atomic<uint8_t> refusals = 0;

 private:
  mutable std::mutex mutex_;
  std::vector<LostBet> lost_bets_;
};

// The TypeRows among the cells of the instruction at `bci`.
std::span<host::TypeRow> TypeRowsAt(const Method& method, const host::Profile& profile, int32_t bci);
// All its cells. Empty if it has none.
std::span<uint32_t> CellsAt(const host::Profile& profile, int32_t bci);

}  // namespace fathom::vm
