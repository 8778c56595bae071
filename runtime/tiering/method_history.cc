#include "runtime/tiering/method_history.h"

#include <algorithm>
#include <utility>

#include "compiler/bytecode/bytecode_stream.h"
#include "runtime/classes/class.h"
#include "runtime/heap/metadata_space.h"

namespace fathom::vm {
namespace {

// After this many losses of one kind in a method, none of its bets of that kind is made again.
constexpr int kLossesPerMethod = 24;

struct Histories {
  std::mutex mutex;
  std::vector<MethodHistory*> all;
  uint64_t times_forgotten = 0;
};

Histories& histories = *new Histories;

}  // namespace

MethodHistory& MethodHistory::Of(Method* method) {
  if (MethodHistory* history = Find(method)) return *history;
  const std::lock_guard lock(histories.mutex);
  if (MethodHistory* history = Find(method)) return *history;
  histories.all.push_back(method->owner()->space().New<MethodHistory>(method));
  method->tiering.history.store(histories.all.back(), std::memory_order_release);
  return *histories.all.back();
}

void MethodHistory::ForEach(absl::FunctionRef<void(MethodHistory&)> visit) {
  const std::lock_guard lock(histories.mutex);
  for (MethodHistory* history : histories.all) visit(*history);
}

uint64_t MethodHistory::times_forgotten() { return histories.times_forgotten; }

void MethodHistory::ForgetDying() {
  ++histories.times_forgotten;
  std::erase_if(histories.all,
                [](MethodHistory* history) { return history->method->owner()->space().is_dying(); });
  ForEach([](MethodHistory& history) {
    history.ForEachTypeRow([](host::TypeRow& row) {
      for (host::TypeRow::Entry& entry : row.entries) {
        if (entry.klass != 0 && Class::At(entry.klass)->space().is_dying()) entry = {};
      }
    });
  });
}

void MethodHistory::RestartCountdowns(int32_t new_invocation_period, int32_t new_back_edge_period) {
  const auto restart = [](int32_t& countdown, int32_t& period, int32_t next) {
    return std::max<int64_t>(int64_t{std::exchange(period, next)} - std::exchange(countdown, next), 0);
  };
  invocations += restart(method->tiering.invocation_countdown, invocation_period, new_invocation_period);
  back_edges += restart(method->tiering.back_edge_countdown, back_edge_period, new_back_edge_period);
}

const host::Profile& MethodHistory::MakeProfile() {
  const std::lock_guard lock(mutex_);
  if (profile == nullptr) {
    MetadataSpace& space = method->owner()->space();
    const std::span<uint32_t> first_cell = space.NewArray<uint32_t>(method->code->bytes.size());
    const std::span<uint32_t> cells = space.NewArray<uint32_t>(host::LayOutProfile(*method, first_cell));
    profile = space.New<host::Profile>(host::Profile{first_cell, cells});
  }
  return *profile;
}

void MethodHistory::ForEachTypeRow(absl::FunctionRef<void(host::TypeRow&)> visit) const {
  if (profile == nullptr) return;
  for (int32_t bci = 0; bci < std::ssize(method->code->bytes); ++bci) {
    for (host::TypeRow& row : TypeRowsAt(*method, *profile, bci)) visit(row);
  }
}

uint32_t MethodHistory::RecordFailure(int32_t bci, host::Failure failure) {
  const std::lock_guard lock(mutex_);
  for (LostBet& bet : lost_bets_) {
    if (bet.bci == bci && bet.failure == failure) return bet.count += bet.count != UINT16_MAX;
  }
  lost_bets_.push_back({bci, failure, 1});
  return 1;
}

bool MethodHistory::HasFailed(int32_t bci, host::Failure failure) const {
  const std::lock_guard lock(mutex_);
  int losses = 0;
  for (const LostBet& bet : lost_bets_) {
    if (bet.failure == failure && (bet.bci == bci || ++losses == kLossesPerMethod)) return true;
  }
  return false;
}

std::vector<MethodHistory::LostBet> MethodHistory::LostBets() const {
  const std::lock_guard lock(mutex_);
  return lost_bets_;
}

std::span<uint32_t> CellsAt(const host::Profile& profile, int32_t bci) {
  const uint32_t first = profile.first_cell[bci];
  if (first == 0) return {};
  const auto next = std::find_if(profile.first_cell.begin() + bci + 1, profile.first_cell.end(),
                                 [](uint32_t cell) { return cell != 0; });
  return profile.cells.subspan(first,
                               (next == profile.first_cell.end() ? profile.cells.size() : *next) - first);
}

std::span<host::TypeRow> TypeRowsAt(const Method& method, const host::Profile& profile, int32_t bci) {
  std::span<uint32_t> cells = CellsAt(profile, bci);
  if (cells.empty()) return {};
  const bytecode::Instruction instruction(method.code->bytes, bci);
  if (instruction.Has(bytecode::kBranches) || instruction.Has(bytecode::kSwitches)) return {};
  if (instruction.Has(bytecode::kInvokes)) cells = cells.subspan(1);
  return {reinterpret_cast<host::TypeRow*>(cells.data()), cells.size() / host::kTypeRowCells};
}

}  // namespace fathom::vm
