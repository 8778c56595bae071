// Emission of a plan. A stage is a stretch of vector code without a safepoint: it turns the scalar values of
// the head's phis into accumulators, runs steps of one vector each, and turns the accumulators back.
#pragma once

#include <span>

#include "compiler/ir/vector_builder.h"
#include "compiler/opt/loops/paths.h"
#include "compiler/opt/loops/vector/plan.h"

namespace fathom::opt::loops {

// Within a stage, a Point's values are: one for each carried variable, which is a scalar for an induction
// variable, a count and an ordered sum; for each selection, the iteration that each lane picked; and the
// number of iterations done. An interleaved loop appends further accumulators.
class Stage {
 public:
  Stage(const Plan& plan, Point entry);

  const Plan& plan() const { return plan_; }
  Builder& builder() const { return builder_; }
  ir::VectorBuilder& vectors() { return vectors_; }
  Shape ShapeOf(JavaKind lane) const { return {lane, plan_.lanes}; }
  Shape ShapeOf(const Carried& variable) const { return ShapeOf(ir::JavaKindOf(variable.kind)); }
  size_t PickedSlot(uint32_t selection) const { return plan_.carried.size() + selection; }
  size_t DoneSlot() const { return plan_.carried.size() + plan_.selections.size(); }
  // The value of a load whose address is invariant.
  Node* UniformValue(uint32_t access) const { return loaded_[access][0]; }

  // The vectors that hold a table.
  std::span<Node*> TableOf(uint32_t access) const { return loaded_[access]; }

  Point start() const { return start_; }
  // Steps the induction variables and the number of iterations done by `count`, an int.
  Point Advance(Point at, Node* count) const;
  // Gives each vector of an interleaved iteration its own accumulators, so they do not wait for each other.
  Point Split(Point at);
  size_t SlotOf(uint32_t variable, int copy) const;
  Point Join(Point at);
  // The values of the head's phis.
  Point Finish(Point at);

  // The polynomial's factor to a power, and a vector of its powers from `first` on, in steps of `step`.
  Node* Power(const Carried& variable, int exponent);
  Node* Powers(const Carried& variable, int first, int step);
  Node* Identity(const Carried& variable);

 private:
  Node* LoadScalar(const MemoryAccess& access, const ir::Type* type, Point entry);
  void StoreScalar(uint32_t index, Node* value);
  std::span<Node*> LoadTable(const MemoryAccess& access);
  Node* Begin(const Carried& variable, Node* scalar);
  Node* Finish(uint32_t index, Point at);
  void FinishSelection(uint32_t index, Point at, std::span<Node*> results);

  const Plan& plan_;
  Builder& builder_;
  ir::VectorBuilder vectors_;
  // For each carried variable, its scalar value on entry.
  std::span<Node*> initial_;
  // By access: what is loaded once, on entry.
  std::span<std::span<Node*>> loaded_;
  Point start_;
};

// One vector of iterations. Its induction variables are `copy` vectors ahead of those at `at`. With a
// `count`, which is an int from 1 to the number of lanes, only so many lanes are run.
class Step {
 public:
  Step(Stage& stage, Point at, int copy = 0, int copies = 1, Node* count = nullptr);

  // Null if no lane can leave.
  Node* LeavingLanes();
  // At `control`, stores and updates the accumulators. The induction variables are left as they were.
  Point Commit(Node* control);

 private:
  struct Scan {
    Node* inclusive;
    Node* carry;
  };

  // The vectors that hold a group's elements. Positions count from the lowest element that any lane touches.
  struct Chunks {
    int count;
    int lanes;
    int span;
    // The position of the leader's element in the first iteration.
    int origin;

    int StartOf(int chunk) const { return std::min(chunk * lanes, span - lanes); }
  };

  // step.cc
  Node* Value(const Recipe* recipe, JavaKind lane);
  Node* Value(const Recipe* recipe) { return Value(recipe, ir::JavaKindOf(recipe->kind())); }
  Node* Mask(const Recipe* recipe);
  Node* Computed(const Recipe& recipe);
  Node* Compute(const Recipe& recipe);
  Node* ComputeMask(const Recipe& recipe);
  Node* Induction(const Recipe& recipe, JavaKind lane);
  Node* Operation(const Recipe& recipe);
  Node* Shift(const Recipe& recipe);
  Node* DivideInts(const Recipe& recipe);
  Node* CallMath(const Recipe& recipe);
  Node* Active(JavaKind lane);

  // step_memory.cc
  Chunks ChunksOf(const MemoryAccess& leader) const;
  Node* IndexOf(const MemoryAccess& access);
  ir::Access AccessOf(const MemoryAccess& access, int elements) const;
  Node* ChunkMask(const MemoryAccess& leader, const Chunks& chunks, int chunk);
  Node* Load(const MemoryAccess& access);
  Node* Gather(const MemoryAccess& access);
  void Store(const MemoryAccess& leader);
  void StoreCompressed(const MemoryAccess& access);

  // step_carried.cc
  Node* Current(const Carried& variable);
  Scan ScanOf(const Carried& variable);
  Node* ActiveTerm(const Carried& variable);
  Node* Update(const Carried& variable, Node* accumulator);
  Node* UpdatePolynomial(const Carried& variable, Node* accumulator);
  Node* UpdateSelected(const Carried& variable, Node* accumulator);
  Node* LastActive(Node* vector);
  Node* CountLanes(Node* mask);

  Stage& stage_;
  const Plan& plan_;
  Builder& builder_;
  ir::VectorBuilder& vectors_;
  const Point at_;
  const int copy_;
  const int copies_;
  Node* const count_;
  // By recipe.
  std::span<Node*> computed_;
  // By half a load's slot: the point after the stores that precede it.
  std::span<Node*> points_;
};

}  // namespace fathom::opt::loops
