// What the unrolled loop, the vector loop and the idioms share. Each runs some whole iterations ahead of a
// counted loop, and hands over the values of its phis. The original loop stays last: it runs what is left,
// takes every exit and throws every exception, so nothing that follows it has to change.
#pragma once

#include "absl/functional/function_ref.h"
#include "compiler/opt/loops/counted_loop.h"
#include "compiler/opt/loops/paths.h"

namespace fathom::opt::loops {

// `at` with each induction variable stepped `trips` times, which is an int or a long. Other values stay.
Point AdvanceInductions(const LoopBody& body, Builder& builder, Point at, Node* trips);

// A pure function of the head's phis, for the values that they have at a point. It must read no memory.
Node* ValueAt(const LoopBody& body, Builder& builder, Point at, Node* value);

// The full iterations that are left at a point. The stride must be constant.
Linear TripsLeft(const LoopBody& body, const CountedLoop& counted, Builder& builder, Point at);

// The lesser of a number of iterations and a limit, as an int.
Node* AtMost(Builder& builder, const Linear& trips, int limit);

// Strip mining: runs the loop's iterations in strips without a safepoint, and polls between those.
class Strips {
 public:
  // Runs all but fewer than `least` of `count` iterations, which is an int and at least `least`.
  using Strip = absl::FunctionRef<Point(Point start, Node* count)>;

  Strips(const LoopBody& body, const CountedLoop& counted, Builder& builder)
      : body_(body), counted_(counted), builder_(builder) {}

  // Null, or the value for which the safepoint's state cannot be had between strips.
  const Node* FindObstacle() const;
  // Runs strips for as long as `least` iterations are left, which may be never.
  Point Run(Point at, int least, Strip strip);

 private:
  const Node* FindObstacle(Node* value, int depth) const;
  Node* AfterIteration(Point at, Node* value);

  const LoopBody& body_;
  const CountedLoop& counted_;
  Builder& builder_;
};

// A loop that repeats `iteration`, which runs `unit` iterations, while as many of `count` are left: at least
// once.
Point RepeatUnits(const LoopBody& body, const CountedLoop& counted, Builder& builder, Point start,
                  Node* count, int unit, uint32_t flags, absl::FunctionRef<Point(Point)> iteration);

// Records that the loop now runs only about `most_trips` iterations. If that is a bound, it needs no
// safepoint.
void MakeTail(LoopBody& body, const CountedLoop& counted, int most_trips, bool is_bounded);

// The chance, by the profile, that a loop has at least so many iterations.
float ChanceOfTrips(const LoopBody& body, int least);

}  // namespace fathom::opt::loops
