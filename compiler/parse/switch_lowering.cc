#include "compiler/parse/switch_lowering.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"

namespace fathom::parse {
namespace {

using ir::Node;
using Ranges = std::span<const KeyRange>;

// Fewer ranges are found faster by comparing.
constexpr size_t kLeastTableRanges = 6;
constexpr int64_t kMostEntriesForEachRange = 10;
// A range that takes this share of the runs is tested for ahead of a table.
constexpr float kDominantShare = 0.8F;
// Splitting by weight may make a lopsided tree. Past this depth it is balanced by count.
constexpr int kWeightedDepth = 8;

float WeightOf(Ranges ranges) {
  float weight = 0;
  for (const KeyRange& range : ranges) weight += range.weight;
  return weight;
}

class SwitchLowering {
 public:
  SwitchLowering(ir::Builder& builder, Node* key, absl::FunctionRef<void(uint32_t)> arrive)
      : builder_(builder), key_(key), arrive_(arrive) {}

  // The key is known to lie in the ranges.
  void Lower(Ranges ranges, int depth) {
    if (builder_.is_dead()) return;
    if (ranges.size() == 1) return arrive_(ranges.front().destination);
    const Ranges inner = ranges.subspan(1, ranges.size() - 2);
    const bool has_one_outside = ranges.front().destination == ranges.back().destination;
    if (has_one_outside && inner.size() == 1) {
      if (TakeIfWithin(inner.front(), WeightOf(ranges))) arrive_(ranges.front().destination);
    } else if (IsDense(ranges)) {
      Table(ranges);
    } else if (has_one_outside && IsDense(inner)) {
      const ir::Fork fork =
          Branch(IsWithin(inner.front().low, inner.back().high), WeightOf(inner), WeightOf(ranges));
      builder_.set_control(fork.if_false);
      if (!builder_.is_dead()) arrive_(ranges.front().destination);
      builder_.set_control(fork.if_true);
      if (!builder_.is_dead()) Table(inner);
    } else {
      Split(ranges, depth);
    }
  }

 private:
  static bool IsDense(Ranges ranges) {
    return ranges.size() >= kLeastTableRanges &&
           int64_t{ranges.back().high} - ranges.front().low <
               kMostEntriesForEachRange * static_cast<int64_t>(ranges.size());
  }

  ir::Fork Branch(ir::Condition condition, float weight, float total) {
    return builder_.Branch(condition, std::clamp(weight / total, 1e-5F, 1 - 1e-5F));
  }

  Node* KeyFrom(int32_t low) { return builder_.Sub(key_, builder_.Int(low)); }

  ir::Condition IsWithin(int32_t low, int32_t high) {
    if (low == high) return builder_.Equal(key_, builder_.Int(low));
    return builder_.Below(KeyFrom(low), builder_.Int(static_cast<int32_t>(int64_t{high} - low + 1)));
  }

  // Yields whether a path is left for the other keys.
  bool TakeIfWithin(const KeyRange& range, float total) {
    const ir::Fork fork = Branch(IsWithin(range.low, range.high), range.weight, total);
    builder_.set_control(fork.if_true);
    if (!builder_.is_dead()) arrive_(range.destination);
    builder_.set_control(fork.if_false);
    return !builder_.is_dead();
  }

  void Split(Ranges ranges, int depth) {
    const float total = WeightOf(ranges);
    size_t cut = ranges.size() / 2;
    if (depth < kWeightedDepth) {
      float below = ranges.front().weight;
      for (cut = 1; cut + 1 < ranges.size() && below + ranges[cut].weight / 2 < total / 2; ++cut) {
        below += ranges[cut].weight;
      }
    }
    const ir::Fork fork =
        Branch(builder_.Less(key_, builder_.Int(ranges[cut].low)), WeightOf(ranges.first(cut)), total);
    builder_.set_control(fork.if_true);
    Lower(ranges.first(cut), depth + 1);
    builder_.set_control(fork.if_false);
    Lower(ranges.subspan(cut), depth + 1);
  }

  void Table(Ranges ranges) {
    const float total = WeightOf(ranges);
    const KeyRange& likeliest =
        *std::max_element(ranges.begin(), ranges.end(),
                          [](const KeyRange& a, const KeyRange& b) { return a.weight < b.weight; });
    if (likeliest.weight > kDominantShare * total && !TakeIfWithin(likeliest, total)) return;

    struct Target {
      uint32_t destination;
      float weight;
    };
    Arena& arena = builder_.graph().arena();
    ArenaVector<Target> targets(arena);
    ArenaVector<uint32_t> entries(arena);
    absl::flat_hash_map<uint32_t, uint32_t> case_of_destination;
    for (const KeyRange& range : ranges) {
      const auto [place, is_new] = case_of_destination.try_emplace(range.destination, targets.size());
      if (is_new) targets.push_back({range.destination, 0});
      targets[place->second].weight += range.weight;
      entries.resize(entries.size() + (range.high - range.low + 1), place->second);
    }

    const ir::JumpTable* table = arena.New<ir::JumpTable>(ir::JumpTable{{entries.data(), entries.size()}});
    Node* jump = builder_.Append(ir::Op::kJump, {KeyFrom(ranges.front().low)}, table);
    for (uint32_t index = 0; index < targets.size(); ++index) {
      builder_.set_control(jump);
      builder_.Append(ir::Op::kJumpProj, {}, ir::Case{index, targets[index].weight / total});
      arrive_(targets[index].destination);
    }
  }

  ir::Builder& builder_;
  Node* const key_;
  const absl::FunctionRef<void(uint32_t)> arrive_;
};

}  // namespace

void LowerSwitch(ir::Builder& builder, Node* key, Ranges ranges, absl::FunctionRef<void(uint32_t)> arrive) {
  // Leave out the keys that the type rules out.
  const ir::Type& type = *key->type();
  ArenaVector<KeyRange> possible(builder.graph().arena());
  for (KeyRange range : ranges) {
    if (!type.is_empty) {
      if (range.high < type.min || range.low > type.max) continue;
      range.low = static_cast<int32_t>(std::max<int64_t>(range.low, type.min));
      range.high = static_cast<int32_t>(std::min<int64_t>(range.high, type.max));
    }
    possible.push_back(range);
  }
  SwitchLowering(builder, key, arrive).Lower({possible.data(), possible.size()}, 0);
  builder.set_control(nullptr);
}

}  // namespace fathom::parse
