// What is in a loop. A floating node has no place, so it belongs to a loop only in that it may vary with it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "compiler/ir/builder.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/observer.h"

namespace fathom::opt::loops {

using ir::Builder;
using ir::Condition;
using ir::Kind;
using ir::Node;
using ir::Op;
using Topic = ir::Remark::Topic;

// A NodeMap that is emptied in constant time, so that one serves every loop of a graph.
template <typename T>
class ScratchMap {
 public:
  explicit ScratchMap(const ir::Graph& graph) : entries_(graph) {}

  T Get(const Node* node) const {
    const Entry entry = entries_.Get(node);
    return entry.epoch == epoch_ ? entry.value : T();
  }
  void Set(const Node* node, T value) { entries_[node] = {epoch_, value}; }
  void Clear() { ++epoch_; }

 private:
  struct Entry {
    uint32_t epoch = 0;
    T value = T();
  };

  ir::NodeMap<Entry> entries_;
  uint32_t epoch_ = 1;
};

// The loops of a graph, for one sweep over them. Its snapshot of the control flow survives the restructuring
// of an innermost loop well enough to serve the other innermost loops, but no longer those around it.
struct LoopNest {
  explicit LoopNest(ir::Graph& graph)
      : graph(graph), flow(graph), is_variant(graph), numbers(graph), nodes(graph) {}

  // A node that is newer than the snapshot counts as part of the block that leads to it.
  ir::Block* BlockOf(const Node* fixed);

  ir::Graph& graph;
  ir::ControlFlow flow;
  // For the one LoopBody that exists at a time.
  ScratchMap<bool> is_variant;
  const ir::Loop* closed_loop = nullptr;
  // For any step that calls no other user of them.
  ScratchMap<uint32_t> numbers;
  ScratchMap<Node*> nodes;
};

// A way out of a loop that is taken less often than this is a check that fails, not the loop's end.
inline constexpr float kRareProbability = 2e-5F;

// A Guard, a Check, or an If with one way out of the loop: the iteration goes on only if a condition holds.
struct Test {
  Node* node;
  Condition stays;
  // Where it goes on: the Guard or Check itself, or the If's projection.
  Node* passed;

  float leaving_probability() const { return passed == node ? 0 : 1 - ir::ProbabilityOf(passed); }
  // Replaces the condition. A constant one is left for Canonicalize to fold, so the control flow stays valid.
  void SetStays(Builder& builder, Condition condition) const;
  void Decide(Builder& builder, bool always_stays) const { SetStays(builder, {builder.Int(always_stays)}); }
};

// Why a pass left a loop alone: the parts of a Remark, at no cost when nobody reads it.
struct Obstacle {
  const char* message;
  const Node* blocker = nullptr;
  std::optional<int64_t> value = std::nullopt;
  std::optional<int64_t> limit = std::nullopt;
  const char* option = "";
};

class LoopBody {
 public:
  LoopBody(LoopNest& nest, const ir::Loop& loop);

  LoopNest& nest() const { return nest_; }
  ir::Graph& graph() const { return nest_.graph; }
  Arena& arena() const { return nest_.graph.arena(); }
  const ir::Loop& loop() const { return loop_; }
  Node* head() const { return head_; }
  Node* entry() const { return head_->input(ir::slot::kEntry); }
  Node* back_edge() const { return head_->input(ir::slot::kBackEdge); }
  // A builder at the entry, with the loop's position.
  Builder BuilderAtEntry() const { return Builder(graph(), entry(), head_->position()); }

  // The fixed nodes, each after those that lead to it. The head is the first.
  std::span<Node* const> fixed() const { return {fixed_.data(), fixed_.size()}; }
  // The head's phis.
  std::span<Node* const> phis() const { return {phis_.data(), phis_.size()}; }
  bool IsHeadPhi(const Node* node) const { return node->Is(Op::kPhi) && node->merge() == head_; }
  size_t IndexOfPhi(const Node* phi) const;
  static Node* InitialValue(const Node* phi) { return phi->phi_value(ir::slot::kEntry); }
  static Node* NextValue(const Node* phi) { return phi->phi_value(ir::slot::kBackEdge); }
  // The floating nodes that depend on the loop, whether they are used in it or after it.
  std::span<Node* const> dependants() const { return {dependants_.data(), dependants_.size()}; }

  // Whether it is one of the fixed nodes or their dependants. An invariant one may be used ahead of the loop.
  bool IsVariant(const Node* node) const { return node != nullptr && nest_.is_variant.Get(node); }
  // Once `known` is established ahead of the loop, at `pin`: moves there what `anchor` held down only for its
  // sake, and finds what has become invariant.
  void HoistDependants(Node* anchor, Condition known, Node* pin);
  // After nodes were added that depend on the loop.
  void Rescan();

  // Whether every iteration that reaches the back edge runs it.
  bool RunsEveryIteration(const Node* fixed) const { return nest_.BlockOf(fixed)->Dominates(loop_.latch()); }
  // Whether `fixed` may run before `other`, which runs in every iteration.
  bool MayPrecede(const Node* fixed, const Node* other) const;
  // Nothing if it is no test, or is already decided.
  std::optional<Test> AsTest(Node* fixed) const;
  // The poll on the back edge, or null.
  Node* safepoint() const { return back_edge()->Is(Op::kSafePoint) ? back_edge() : nullptr; }

  // Whether it has a call or a fence, next to which a check or a branch costs nothing.
  bool HasCall() const { return loop_.writes.is_all(); }
  // The first of those, or null.
  const Node* FindCall() const;
  // What an iteration computes: the fixed nodes, the head's phis, and the variant values that they need.
  ArenaVector<Node*> Computed() const;
  // About how many instructions an iteration has.
  int Size() const;
  // How many iterations the profile expects for each entry; many, if there is no profile.
  float ExpectedTrips() const;
  // Whether it runs so rarely that more code would not pay.
  bool IsCold() const;
  bool Has(ir::LoopInfo::Flag flag) const {
    return (head_->attribute().As<ir::LoopInfo>().flags & flag) != 0;
  }
  void Set(ir::LoopInfo::Flag flag) const;

  void ReportDone(Topic topic, const char* message, std::optional<int64_t> value = std::nullopt) const;
  void ReportDeclined(Topic topic, const Obstacle& obstacle) const;

 private:
  void MarkDependants(Node* node);
  void Reconsider(Node* node);

  LoopNest& nest_;
  const ir::Loop& loop_;
  Node* const head_;
  ArenaVector<Node*> fixed_;
  ArenaVector<Node*> phis_;
  ArenaVector<Node*> dependants_;
  // Those of invariant values, at merges.
  ArenaVector<Node*> casts_;
};

}  // namespace fathom::opt::loops
