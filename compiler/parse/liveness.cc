#include "compiler/parse/liveness.h"

#include <optional>

namespace fathom::parse {
namespace {

// Computes into `live` what is live at the block's start. What a handler reads is live all through the block.
void WalkBackward(BytecodeBlock& block, std::optional<JavaKind> only_kind, BitSet& live) {
  live.Clear();
  for (const BytecodeBlock* successor : block.edges) live.AddAll(successor->live_in);
  const BytecodeBlock* dispatch = block.on_exception();
  for (size_t i = block.accesses.size(); i-- > 0;) {
    LocalAccess& access = block.accesses[i];
    access.is_last = !live.Contains(access.local);
    if (!access.is_write) {
      if (access.kind == only_kind.value_or(access.kind)) live.Add(access.local);
    } else if (dispatch == nullptr || !dispatch->live_in.Contains(access.local)) {
      live.Remove(access.local);
    }
  }
}

void Solve(Arena& arena, std::span<BytecodeBlock* const> blocks, uint32_t local_count,
           std::optional<JavaKind> only_kind) {
  for (BytecodeBlock* block : blocks) block->live_in = BitSet(arena, local_count);
  BitSet live(arena, local_count);
  // Only a loop's head is read before it is computed.
  for (bool head_grew = true; std::exchange(head_grew, false);) {
    for (size_t i = blocks.size(); i-- > 0;) {
      WalkBackward(*blocks[i], only_kind, live);
      head_grew |= blocks[i]->live_in.AddAll(live) && blocks[i]->is_loop_head;
    }
  }
}

}  // namespace

void FindLiveLocals(Arena& arena, std::span<BytecodeBlock* const> blocks, uint32_t local_count) {
  Solve(arena, blocks, local_count, std::nullopt);
}

std::span<const JavaKind> FindLiveKinds(Arena& arena, std::span<BytecodeBlock* const> blocks,
                                        uint32_t local_count) {
  const std::span<JavaKind> kinds = arena.NewArray<JavaKind>(local_count, JavaKind::kVoid);
  for (JavaKind kind :
       {JavaKind::kInt, JavaKind::kLong, JavaKind::kFloat, JavaKind::kDouble, JavaKind::kReference}) {
    Solve(arena, blocks, local_count, kind);
    blocks.front()->live_in.ForEach([&](uint32_t local) { kinds[local] = kind; });
  }
  return kinds;
}

void FindLoopAssignments(Arena& arena, std::span<BytecodeBlock* const> blocks, uint32_t local_count) {
  for (BytecodeBlock* block : blocks) {
    if (block->is_loop_head) block->assigned = BitSet(arena, local_count);
  }
  // A loop's blocks all come after its head, so going backward finishes inner loops first.
  for (size_t i = blocks.size(); i-- > 0;) {
    BytecodeBlock* block = blocks[i];
    BytecodeBlock* head = block->is_loop_head ? block : block->outer_head;
    if (head == nullptr) continue;
    for (const LocalAccess& access : block->accesses) {
      if (access.is_write) head->assigned.Add(access.local);
    }
    if (block == head && head->outer_head != nullptr) head->outer_head->assigned.AddAll(head->assigned);
  }
}

}  // namespace fathom::parse
