#include "compiler/parse/subroutines.h"

#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/bytecode/bytecode_stream.h"

namespace fathom::parse {
namespace {

// A jsr that has not returned.
struct Call {
  const Call* outer;
  int32_t subroutine;
  int32_t return_bci;
};

class SubroutineCopier {
 public:
  SubroutineCopier(Arena& arena, const bytecode::Code& code, std::span<BytecodeBlock* const> block_at)
      : arena_(arena), code_(code), block_at_(block_at) {}

  absl::StatusOr<BytecodeBlock*> Run() {
    BytecodeBlock* entry = CopyOf(block_at_[0], nullptr);
    while (!unlinked_.empty()) {
      if (copies_.size() > BlockMap::kMaxBlocks) {
        return absl::ResourceExhaustedError("subroutines nest too deeply");
      }
      const auto [block, call] = unlinked_.back();
      unlinked_.pop_back();
      Link(*block, call);
    }
    return entry;
  }

 private:
  BytecodeBlock* CopyOf(const BytecodeBlock* original, const Call* call) {
    BytecodeBlock*& copy = copies_[{original, call}];
    if (copy == nullptr) unlinked_.emplace_back(copy = original->Clone(arena_), call);
    return copy;
  }

  void Link(BytecodeBlock& block, const Call* call) {
    const bytecode::Bytecode last = bytecode::Instruction(code_.bytes, block.last_bci).op();
    const bool has_bytecode = !block.is_dispatch();
    for (BytecodeBlock*& edge : block.edges) {
      const bool enters = has_bytecode && IsJsr(last) && &edge == block.edges.data();
      edge = CopyOf(edge, enters ? Enter(call, edge->start, block.end) : call);
    }
    if (has_bytecode && last == bytecode::Bytecode::kRet && call != nullptr) {
      block.edges = arena_.NewArray<BytecodeBlock*>(1 + block.has_exception_edge, block.on_exception());
      block.edges[0] = CopyOf(block_at_[call->return_bci], call->outer);
    }
  }

  // Subroutines do not recur, so one that seems to be running was left by a jump or an exception.
  const Call* Enter(const Call* outer, int32_t subroutine, int32_t return_bci) {
    for (const Call* call = outer; call != nullptr; call = call->outer) {
      if (call->subroutine == subroutine) outer = call->outer;
    }
    const Call*& call = calls_[{outer, return_bci}];
    if (call == nullptr) call = arena_.New<Call>(Call{outer, subroutine, return_bci});
    return call;
  }

  Arena& arena_;
  const bytecode::Code& code_;
  const std::span<BytecodeBlock* const> block_at_;
  absl::flat_hash_map<std::pair<const BytecodeBlock*, const Call*>, BytecodeBlock*> copies_;
  absl::flat_hash_map<std::pair<const Call*, int32_t>, const Call*> calls_;
  std::vector<std::pair<BytecodeBlock*, const Call*>> unlinked_;
};

}  // namespace

absl::StatusOr<BytecodeBlock*> CopySubroutines(Arena& arena, const bytecode::Code& code,
                                               std::span<BytecodeBlock* const> block_at) {
  return SubroutineCopier(arena, code, block_at).Run();
}

}  // namespace fathom::parse
