// Building control flow around a loop, with the values of its phis carried along.
#pragma once

#include <span>

#include "compiler/opt/loops/loop_body.h"

namespace fathom::opt::loops {

inline std::span<Node*> Duplicate(Arena& arena, std::span<Node* const> nodes) {
  return arena.Copy<std::span<Node* const>, Node*>(nodes);
}

// A place between two iterations, and what the head's phis would be there. A null control is a dead path.
struct Point {
  static Point AtEntry(const LoopBody& body);
  // Makes this the place from which the loop is entered.
  void Enter(const LoopBody& body) const;
  Point With(Node* other_control) const { return {other_control, values}; }

  Node* control;
  std::span<Node* const> values;
};

// Collects paths, and merges them.
class Junction {
 public:
  explicit Junction(Builder& builder) : builder_(builder), paths_(builder.graph().arena()) {}

  bool empty() const { return paths_.empty(); }
  void Add(Point path);
  // Branches at `at`. The path on which the condition fails comes here, and the other is returned.
  Point Unless(Point at, Condition condition, float probability);
  Point Merge();

 private:
  Builder& builder_;
  ArenaVector<Point> paths_;
};

// A loop under construction.
class NewLoop {
 public:
  // The first phis take the types of those of `original`.
  NewLoop(const LoopBody& original, Point entry, uint32_t flags);

  Point head() const { return head_; }
  void Close(Point back_edge);
  // Closes it with a test at the bottom, and returns the way out.
  Point RepeatWhile(Builder& builder, Point end, Condition condition, float trips);

 private:
  ir::Graph& graph_;
  Point head_;
};

}  // namespace fathom::opt::loops
