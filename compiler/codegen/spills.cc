#include "compiler/codegen/spills.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace fathom::codegen {
namespace {

constexpr uint32_t kLeastSlotBytes = 8;
constexpr int kSlotSizes = 4;
constexpr uint32_t kStackAlignment = 16;

struct Interval {
  uint32_t start;
  uint32_t end;
  Value value;
};

bool IsSpill(const Move& move) { return move.to.reg == kAtHome && move.to.value == move.from.value; }

class SpillPlacer {
 public:
  SpillPlacer(MachineCode& code, Liveness& liveness, size_t lifetime_count)
      : code_(code),
        liveness_(liveness),
        lifetime_count_(lifetime_count),
        costs_(code.arena().NewArray<float>(code.values.size())),
        intervals_(code.arena()),
        moves_(code.arena()) {}

  void Run() {
    for (const MachineBlock& block : code_.blocks) FindSpills(block);
    uint32_t top = code_.outgoing_bytes;
    if (!intervals_.empty()) {
      for (const MachineBlock& block : code_.blocks) RewriteStores(block);
      top = AssignSlots(top);
    }
    code_.has_frame |= top != 0;
    // With the return address, the frame keeps the stack aligned.
    const uint32_t total = top + MachineCode::kReturnAddressBytes;
    code_.frame_size =
        (total + kStackAlignment - 1) / kStackAlignment * kStackAlignment - MachineCode::kReturnAddressBytes;
  }

 private:
  void FindSpills(const MachineBlock& block) {
    for (const Phi& phi : block.phis) {
      if (phi.place.reg == kAtHome) NeedSlot(phi.place.value, block.first);
    }
    for (uint32_t position = block.first; position < block.end; ++position) {
      for (const Move& move : code_.instructions[position]->moves) {
        if (move.to.reg != kAtHome) continue;
        NeedSlot(move.to.value, position);
        if (IsSpill(move) && move.to.value < lifetime_count_) {
          costs_[move.to.value] += block.source->frequency;
        }
      }
    }
  }

  void NeedSlot(Value value, uint32_t position) {
    if (std::exchange(code_.values[value].slot, 0) != ValueInfo::kNoSlot) return;
    if (value < lifetime_count_) {
      intervals_.push_back({liveness_[value].start, liveness_[value].end, value});
    } else {
      intervals_.push_back({position, position, value});
    }
  }

  // A definition comes before its spills in the order of blocks, so one pass decides and rewrites.
  void RewriteStores(const MachineBlock& block) {
    const auto define = [&](Place place) {
      if (costs_[place.value] < block.source->frequency * 0.99F || place.reg == kAtHome) return;
      code_.values[place.value].is_spilled_at_definition = true;
      moves_.push_back({{place.value, kAtHome}, place});
    };
    for (const Phi& phi : block.phis) define(phi.place);
    for (Instruction* instruction : code_.InstructionsOf(block)) {
      if (!moves_.empty() || !instruction->moves.empty()) {
        for (const Move& move : instruction->moves) {
          if (!IsSpill(move) || !code_.values[move.to.value].is_spilled_at_definition) moves_.push_back(move);
        }
        instruction->moves = code_.arena().Copy(moves_);
        moves_.clear();
      }
      for (const Operand& operand : instruction->operands()) {
        if (operand.is_result()) define({operand.value, operand.reg});
      }
    }
  }

  // A linear scan over the intervals, for each size of slot.
  uint32_t AssignSlots(uint32_t top) {
    std::sort(intervals_.begin(), intervals_.end(), [](const Interval& a, const Interval& b) {
      return std::pair(a.start, a.value) < std::pair(b.start, b.value);
    });
    // Heaps of slots, by the position from which each is free.
    struct Slot {
      uint32_t end;
      int32_t offset;
      auto operator<=>(const Slot&) const = default;
    };
    Arena& arena = code_.arena();
    ArenaVector<Slot> heaps[kSlotSizes] = {ArenaVector<Slot>(arena), ArenaVector<Slot>(arena),
                                           ArenaVector<Slot>(arena), ArenaVector<Slot>(arena)};
    for (const Interval& interval : intervals_) {
      ValueInfo& info = code_.values[interval.value];
      const uint32_t bytes = std::max<uint32_t>(info.bytes, kLeastSlotBytes);
      ArenaVector<Slot>& heap = heaps[std::countr_zero(bytes / kLeastSlotBytes)];
      if (!heap.empty() && heap.front().end < interval.start) {
        std::pop_heap(heap.begin(), heap.end(), std::greater());
        info.slot = heap.pop_back().offset;
      } else {
        if (bytes > kLeastSlotBytes) top += top % kStackAlignment;
        info.slot = static_cast<int32_t>(std::exchange(top, top + bytes));
      }
      heap.push_back({interval.end, info.slot});
      std::push_heap(heap.begin(), heap.end(), std::greater());
    }
    return top;
  }

  MachineCode& code_;
  Liveness& liveness_;
  const size_t lifetime_count_;
  // By value: how often its spills run.
  std::span<float> costs_;
  ArenaVector<Interval> intervals_;
  ArenaVector<Move> moves_;
};

}  // namespace

void PlaceSpills(MachineCode& code, Liveness& liveness, size_t lifetime_count) {
  SpillPlacer(code, liveness, lifetime_count).Run();
}

}  // namespace fathom::codegen
