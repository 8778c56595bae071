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

  // Objects from that source are to be materialized ahead of a loop or a side effect, from the next walk on.
  void NeedBefore(const Node* point, const Node* source);
  bool WasNeededBefore(const Node* point, const Node* source) const;
  void StartWalk() { needs_in_force_ = needs_.size(); }

  // Remarks on the allocations that are kept.
  void Report() const;

 private:
  struct Need {
    const Node* point;
    const Node* source;
  };

  struct Refusal {
    const Node* allocation;
    const Node* blocker;
    const char* why;
  };

  void KeepIfUnfit(const Node* allocation);
  void KeepIfEscaping(const Node* allocation);
  bool Escapes(const Edge& use) const;

  Graph& graph_;
  const ControlFlow& flow_;
  NodeMap<bool> is_kept_;
  ArenaVector<Need> needs_;
  size_t needs_in_force_ = 0;
  ArenaVector<Refusal> refusals_;
  ArenaVector<const Node*> pending_;
  uint32_t candidates_ = 0;
  uint32_t count_ = 0;
};

inline constexpr const char* kEscapesTooOften = "it escapes about as often as it is made";

inline bool MakesObject(const Node* node) {
  return node->Is(Op::kAllocate) || node->Is(Op::kAllocateArray) || node->Is(Op::kBox);
}

}  // namespace fathom::opt::escape
