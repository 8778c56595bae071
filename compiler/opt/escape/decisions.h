// What escape analysis has given up on. Decisions only accumulate, so its walks come to an end.
#pragma once

#include "compiler/opt/vocabulary.h"

namespace fathom::opt::escape {

class Decisions {
 public:
  // Starts by keeping the allocations that cannot be virtual, and those that escape about as often as they
  // run.
  Decisions(Graph& graph, const ControlFlow& flow);

  bool has_candidates() const { return candidates_ > 0; }
  // It grows with each decision.
  uint32_t count() const { return count_; }

  // Whether no virtual object may start at this allocation, phi or merge.
  bool IsKept(const Node* source) const { return is_kept_.Get(source); }
  void Keep(const Node* source, const Node* blocker, const char* why);

  bool IsNeededBefore(const Node* loop, const Node* source) const;
  void NeedBefore(const Node* loop, const Node* source);

 private:
  struct Need {
    const Node* loop;
    const Node* source;
  };

  void KeepIfUnfit(const Node* allocation);
  void KeepIfEscaping(const Node* allocation);
  bool Escapes(const Edge& use) const;

  Graph& graph_;
  const ControlFlow& flow_;
  NodeMap<bool> is_kept_;
  ArenaVector<Need> needs_;
  ArenaVector<const Node*> pending_;
  uint32_t candidates_ = 0;
  uint32_t count_ = 0;
};

inline bool MakesObject(const Node* node) {
  return node->Is(Op::kAllocate) || node->Is(Op::kAllocateArray) || node->Is(Op::kBox);
}

}  // namespace fathom::opt::escape
