// Induction variables and counted loops.
//
// A loop is counted if the types prove that its counter reaches the limit without wrapping. Where they do
// not, predication tests the values once and casts them, so the proof can be found again after any other
// change.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/opt/loops/linear.h"
#include "compiler/opt/loops/loop_body.h"

namespace fathom::opt::loops {

// The invariant that each iteration adds to a phi of the head, modulo its width, if it is an induction
// variable.
std::optional<Linear> StepOf(const LoopBody& body, Node* phi);

// A test, in every iteration, of `counter + offset` against an invariant limit that the counter moves
// towards.
struct CounterTest {
  enum class Form : uint8_t {
    kExclusive,  // i < limit, or counting down, i > limit.
    kInclusive,
    kNotEqual,
    kBelow,    // Unsigned.
    kWidened,  // An int counter against a long limit, exclusively.
  };

  // The values for which the counter cannot wrap. The stride's is that of its magnitude.
  struct SafeRanges {
    Interval initial;
    Interval limit;
    Interval stride;
  };

  // The one by which the loop most likely ends.
  static std::optional<CounterTest> Find(const LoopBody& body);

  // Whether it is a range check, which the loop is not meant to reach.
  bool IsCheck() const;
  SafeRanges safe_ranges() const;
  bool IsProved() const;

  Test test;
  Node* counter;
  Node* tested;
  Node* limit;
  int64_t offset;
  Linear stride;
  // 1 or -1.
  int direction;
  Form form;
};

// A full iteration is one that passes the counter's test. What precedes the test runs once more.
class CountedLoop : public CounterTest {
 public:
  static std::optional<CountedLoop> Find(const LoopBody& body);

  // How far the counter may still move from `value`. The loop goes on if this is positive.
  Linear Distance(Node* value) const;
  // With a constant stride: the full iterations that are left, or a number that is not positive.
  Linear TripsFrom(Builder& builder, Node* value) const;
  Linear Trips(Builder& builder) const { return TripsFrom(builder, LoopBody::InitialValue(counter)); }
  // Every value that the counter takes.
  Interval CounterRange() const;

 private:
  explicit CountedLoop(const CounterTest& test) : CounterTest(test) {}
};

// In iteration k a value is first + k * step, modulo its width.
struct Evolution {
  static std::optional<Evolution> Of(const LoopBody& body, const CountedLoop& counted, Builder& builder,
                                     Node* value);

  Linear first;
  Linear step;
};

}  // namespace fathom::opt::loops
