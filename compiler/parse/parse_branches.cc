// Ifs and switches. A way that the profile never saw becomes a trap, and its bytecode is not parsed.

#include <algorithm>
#include <limits>

#include "compiler/host/options.h"
#include "compiler/parse/method_parser.h"
#include "compiler/parse/switch_lowering.h"

namespace fathom::parse {
namespace {

using bytecode::Bytecode;
using host::Failure;
using ir::Op;

// In the order of ifeq and its like.
enum class Comparison { kEqual, kNotEqual, kLess, kGreaterEqual, kGreater, kLessEqual };

Comparison ComparisonOf(Bytecode op) { return static_cast<Comparison>((op - Bytecode::kIfeq) % 6); }

// `unordered` is what a NaN compares as: -1 for less, 1 for greater.
Condition Compare(ir::Builder& builder, Comparison comparison, Node* lhs, Node* rhs, int unordered = 0) {
  const auto less = [&] { return unordered < 0 ? !builder.LessEqual(rhs, lhs) : builder.Less(lhs, rhs); };
  const auto greater = [&] { return unordered > 0 ? !builder.LessEqual(lhs, rhs) : builder.Less(rhs, lhs); };
  switch (comparison) {
    case Comparison::kEqual: return builder.Equal(lhs, rhs);
    case Comparison::kNotEqual: return !builder.Equal(lhs, rhs);
    case Comparison::kLess: return less();
    case Comparison::kGreaterEqual: return !less();
    case Comparison::kGreater: return greater();
    default: return !greater();
  }
}

struct Knowledge {
  Node* object = nullptr;
  const ir::Type* type = nullptr;
};

// What a condition that holds says about an object.
Knowledge KnowledgeFrom(ir::Types& types, Condition condition) {
  const Node* test = condition.test;
  const bool is_equality = test->Is(Op::kCmp) && test->relation() == ir::Relation::kEqual;
  if ((!is_equality && !test->Is(Op::kSubTypeCheck)) || !test->rhs()->is_constant()) return {};
  if (test->rhs()->type()->is_null() && condition.is_negated) return {test->lhs(), types.NotNull()};
  if (!test->lhs()->Is(Op::kLoadKlass) || condition.is_negated) return {};
  return {test->lhs()->value(),
          types.Instance(test->rhs()->type()->klass, ir::Nullness::kNotNull, is_equality)};
}

// Loop passes look for a loop's exit test at its head and at its end.
bool ControlsLoop(const BytecodeBlock& block) {
  const std::span<BytecodeBlock*> successors = block.successors();
  return block.is_loop_head ||
         std::find(successors.begin(), successors.end(), block.loop()) != successors.end();
}

}  // namespace

void MethodParser::If(Instruction instruction) {
  const Bytecode op = instruction.op();
  if (op == Bytecode::kIfnull || op == Bytecode::kIfnonnull) {
    const Condition is_null = kit_.IsNull(frame_.Pop());
    return Branch(op == Bytecode::kIfnull ? is_null : !is_null);
  }
  Node* rhs = op <= Bytecode::kIfle ? kit_.Int(0) : frame_.Pop();
  Branch(Compare(kit_, ComparisonOf(op), frame_.Pop(), rhs));
}

std::optional<bytecode::Instruction> MethodParser::FollowingIf(Instruction instruction) const {
  if (instruction.next_bci() == block_->end) return std::nullopt;
  const Instruction next(code_.bytes, instruction.next_bci());
  return next.op() >= Bytecode::kIfeq && next.op() <= Bytecode::kIfle ? std::optional(next) : std::nullopt;
}

void MethodParser::CompareThreeWay(Instruction instruction, int unordered) {
  Node* rhs = frame_.Pop();
  Node* lhs = frame_.Pop();
  const std::optional<Instruction> branch = FollowingIf(instruction);
  if (!branch.has_value()) return Push(kit_.Pure(Op::kCmp3, ir::Kind::kInt, {lhs, rhs}, unordered));
  FuseWith(branch->bci());
  Branch(Compare(kit_, ComparisonOf(branch->op()), lhs, rhs, unordered));
}

void MethodParser::Branch(Condition taken) {
  const float taken_count = profiler_.has_data() ? static_cast<float>(profiler_.CountAt(bci_, 1)) : 0;
  const float total = profiler_.has_data() ? taken_count + static_cast<float>(profiler_.CountAt(bci_, 0)) : 0;
  const bool is_one_sided = total >= kMatureCount && (profiler_.CountAt(bci_, 0) == 0 || taken_count == 0);
  if (is_one_sided && !taken.test->is_constant() && kit_.graph().options().prune_unreached &&
      kit_.CanBet(Failure::kUnreached)) {
    const bool is_taken = taken_count != 0;
    const Condition expected = is_taken ? taken : !taken;
    if (ControlsLoop(*block_) && !block_->edges[!is_taken]->IsIn(block_->loop())) {
      const ir::Fork fork = kit_.Branch(expected, 1 - 1 / total);
      kit_.set_control(fork.if_false);
      if (!kit_.is_dead()) kit_.Trap(Failure::kUnreached);
      kit_.set_control(fork.if_true);
    } else {
      kit_.Bet(expected, Failure::kUnreached);
    }
    return TakeBranch(is_taken, expected);
  }

  const float probability = total > 0 ? (taken_count + 0.1F) / (total + 0.2F) : GuessProbability(taken);
  const ir::Fork fork = kit_.Branch(taken, std::clamp(probability, 1 - kAlmostAlways, kAlmostAlways));
  kit_.set_control(fork.if_false);
  TakeBranch(false, !taken);
  kit_.set_control(fork.if_true);
  TakeBranch(true, taken);
}

float MethodParser::GuessProbability(Condition taken) const {
  const auto weight = [&](const BytecodeBlock& target, Condition condition) {
    if (Instruction(code_.bytes, target.last_bci).op() == Bytecode::kAthrow) return 0.001F;
    if (block_->loop() != nullptr && !target.IsIn(block_->loop())) return 0.06F;
    const bool finds_null =
        condition.test->Is(Op::kCmp) && condition.test->rhs()->type()->is_null() && !condition.is_negated;
    return finds_null ? 0.3F : 1.0F;
  };
  const float taken_weight = weight(*block_->edges[1], taken);
  return taken_weight / (taken_weight + weight(*block_->edges[0], !taken));
}

void MethodParser::TakeBranch(bool is_taken, Condition known) {
  if (kit_.is_dead()) return;
  Frame frame = frame_.Copy(arena_);
  if (const auto [object, type] = KnowledgeFrom(kit_.types(), known); object != nullptr) {
    frame.Sharpen(object, kit_.Cast(kit_.control(), object, type));
  }
  profiler_.Count(bci_, is_taken);
  GoTo(*block_->edges[is_taken], frame);
}

void MethodParser::Switch(Instruction instruction) {
  const bytecode::SwitchView view = instruction.switch_view();
  // A way is the default, 0, or a case, from 1. Ways to one block are one destination, unless they are
  // counted.
  const std::span<BytecodeBlock*> ways = block_->successors();
  constexpr uint32_t kTrap = std::numeric_limits<uint32_t>::max();
  float total = 0;
  for (uint32_t way = 0; profiler_.has_data() && way < ways.size(); ++way) {
    total += static_cast<float>(profiler_.CountAt(bci_, way));
  }
  Node* key = frame_.Pop();
  const bool prunes = total >= kMatureCount * static_cast<float>(ways.size()) && !key->is_constant() &&
                      kit_.graph().options().prune_unreached && kit_.CanBet(Failure::kUnreached);

  ArenaVector<KeyRange> ranges(arena_);
  const auto add = [&](int64_t low, int64_t high, uint32_t way, float share) {
    if (low > high) return;
    const float count = total > 0 ? static_cast<float>(profiler_.CountAt(bci_, way)) : 1;
    const float weight = count * share + 0.01F;
    uint32_t destination = profiler_.is_recording() ? way : ways[way]->index;
    if (prunes && count == 0) destination = kTrap;
    if (!ranges.empty() && ranges.back().destination == destination) {
      ranges.back().high = static_cast<int32_t>(high);
      ranges.back().weight += weight;
    } else {
      ranges.push_back({static_cast<int32_t>(low), static_cast<int32_t>(high), destination, weight});
    }
  };
  const float gap_share = view.is_table() ? 0.5F : 1 / static_cast<float>(ways.size());
  int64_t next = std::numeric_limits<int32_t>::min();
  for (int i = 0; i < view.case_count(); next = int64_t{view.key(i++)} + 1) {
    add(next, int64_t{view.key(i)} - 1, 0, gap_share);
    add(view.key(i), view.key(i), i + 1, 1);
  }
  add(next, std::numeric_limits<int32_t>::max(), 0, gap_share);

  LowerSwitch(kit_, key, {ranges.data(), ranges.size()}, [&](uint32_t destination) {
    if (destination == kTrap) return kit_.Trap(Failure::kUnreached);
    profiler_.Count(bci_, destination);
    GoTo(profiler_.is_recording() ? *ways[destination] : *blocks_.blocks()[destination]);
  });
}

}  // namespace fathom::parse
