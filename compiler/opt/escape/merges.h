// What becomes of virtual objects where paths meet.
//
// An object that is virtual on every path is *carried* through, with phis for its fields. Where a phi, or a
// field, has different objects on different paths, they are *claimed* for one new virtual object, provided
// that nothing else refers to them afterwards. All else is materialized on the paths. A loop's head is a
// merge of its entry alone; its back edge must then fit what was made of that.
#pragma once

#include "compiler/opt/escape/plan.h"

namespace fathom::opt::escape {

class Merger {
 public:
  Merger(Graph& graph, Aliases& aliases, Decisions& decisions, Plan& plan)
      : graph_(graph),
        aliases_(aliases),
        decisions_(decisions),
        plan_(plan),
        builder_(graph),
        merged_(graph.arena()),
        claims_(graph.arena()),
        phis_(graph.arena()) {}

  // There is a path for each input of the Region.
  Heap MergeRegion(const Block* block, std::span<Path> paths);

  // Materializes, at the place, whatever must not be virtual in the loop.
  void PrepareForLoop(const Block* head, Path& entry, Place place);
  Heap OpenLoop(const Block* head, Path& entry);
  // `opened` is what OpenLoop gave.
  void CloseLoop(const Block* head, Heap opened, Path& latch);

 private:
  struct Claim {
    const Object* object;
    uint32_t path;
  };

  // What a phi of the graph becomes: an object, or a phi of these values.
  struct PhiOutcome {
    Node* phi;
    Object* object;
    std::span<Node*> values;
  };

  void Settle(const Block* block, std::span<Path> paths, Place loop_entry);
  void Attempt();
  Heap Adopt();

  bool is_loop() const { return merge_->is_loop(); }
  Place PlaceOn(uint32_t path) const { return is_loop() ? loop_entry_ : Place{merge_, path}; }
  bool IsCarried(const Object* object) const {
    return Heap({merged_.data(), merged_.size()}).Find(object) != nullptr;
  }
  bool IsClaimed(const Object* object, uint32_t path) const;
  template <typename ValueOn>
  std::span<Node*> Gather(ValueOn value_on);

  void Carry(Object* object);
  void MergeFields(Object* object, std::span<Node* const> names);
  Node* MergeField(std::span<Node*> values);
  Object* TryClaim(std::span<Node*> values, Node* phi);
  void MaterializeAll(std::span<Node*> values);

  const ObjectState* ArrivingAs(const ObjectState& opened, const Path& latch);
  void CloseFields(const ObjectState& opened, const ObjectState& arriving, Path& latch);

  Graph& graph_;
  Aliases& aliases_;
  Decisions& decisions_;
  Plan& plan_;
  Builder builder_;

  const Block* block_ = nullptr;
  Node* merge_ = nullptr;
  std::span<Path> paths_;
  Place loop_entry_ = {};
  // What the last attempt came to.
  ArenaVector<ObjectState> merged_;
  ArenaVector<Claim> claims_;
  ArenaVector<PhiOutcome> phis_;
};

}  // namespace fathom::opt::escape
