// The edits that one walk of escape analysis wants. New nodes are built at once, but no older node refers to
// them until the plan is carried out, so dropping it leaves the graph as it was.
#pragma once

#include "compiler/opt/escape/aliases.h"
#include "compiler/opt/escape/decisions.h"

namespace fathom::opt::escape {

class Plan {
 public:
  Plan(Graph& graph, Aliases& aliases, Decisions& decisions);

  void SetInput(Node* user, uint32_t slot, Node* input) { rewirings_.push_back({{user, slot}, input}); }
  void Replace(Node* node, Node* value);
  void Remove(Node* fixed) { removals_.push_back(fixed); }

  // The name of the object that a node stands for, else the value that will replace it, else the node.
  Node* Resolve(Node* node) const;
  // The value as the heap may hold it. If it is a virtual object, that is allocated at the place, with all
  // that it holds.
  Node* Materialize(Path& path, Place place, Node* value);
  // It grows with each object that is materialized.
  uint32_t materializations() const { return materializations_; }

  // How often the new allocations run, in all.
  float MaterializationFrequency(const ControlFlow& flow) const;

  // The state, with each object in it replaced by a VirtualObject or by what was materialized.
  Node* Describe(Node* state, Heap heap);

  void CarryOut(EarlyPoints& points);
  void Drop();

 private:
  struct Edit {
    Place place;
    Node* node;
  };

  struct Description {
    Heap heap;
    Node* node = nullptr;
  };

  Node* MaterializeObject(Path& path, Place place, Object* object);
  Node* Insert(Place place, Node* node);
  void InitializeField(Place place, const Object& object, Node* instance, uint32_t field, Node* value);
  Node* DescribeValue(Node* value, Heap heap);
  Node* DescribeObject(const ObjectState& state, Heap heap);

  Graph& graph_;
  Aliases& aliases_;
  Decisions& decisions_;
  Builder builder_;
  ArenaVector<Edit> insertions_;
  ArenaVector<Edit> rewirings_;
  ArenaVector<Node*> replaced_;
  NodeMap<Node*> replacements_;
  ArenaVector<Node*> removals_;
  // By state, or by an object's name: how it was last described.
  NodeMap<Description> descriptions_;
  uint32_t materializations_ = 0;
};

}  // namespace fathom::opt::escape
