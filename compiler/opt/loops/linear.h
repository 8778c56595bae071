// Exact integer arithmetic on nodes. Every limit, trip count and hoisted range check is computed here, so
// none of them can overflow: what cannot be computed in 64 bits is refused.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "compiler/opt/loops/loop_body.h"

namespace fathom::opt::loops {

using Wide = __int128;

struct Interval {
  Wide min;
  Wide max;

  static Interval Of(Kind kind) {
    return kind == Kind::kInt ? Interval{INT32_MIN, INT32_MAX} : Interval{INT64_MIN, INT64_MAX};
  }
  static Interval Of(const Node* node) { return {node->type()->min, node->type()->max}; }
  bool IsWithin(Interval other) const { return min >= other.min && max <= other.max; }
};

// A constant plus multiples of a few int or long nodes, as a mathematical integer. One that would have too
// many terms, or too large a factor, is invalid and stays so; then nothing is known of it.
class Linear {
 public:
  Linear(int64_t constant = 0)
      : constant_(constant) {}  // Implicit, so that formulas read as they are written.
  // The node's value. Its arithmetic is taken apart as far as the types show that it does not wrap.
  static Linear Of(Node* node) { return Decompose(node, Interval::Of(node), 0); }
  // The node's value as one term.
  static Linear Leaf(Node* node);

  Linear operator+(const Linear& other) const;
  Linear operator-(const Linear& other) const { return *this + other * -1; }
  Linear operator*(int64_t factor) const;

  bool is_constant() const { return is_valid_ && count_ == 0; }
  bool Is(int64_t value) const { return is_constant() && constant_ == value; }
  int64_t constant() const { return constant_; }
  Interval range() const;
  bool Fits(Kind kind) const { return range().IsWithin(Interval::Of(kind)); }
  bool is_valid() const { return is_valid_; }

  // Divided by what its factors share, and rounded down: it is negative just when this is.
  Linear Reduced() const;

  // Its value modulo the kind's width. It must be valid.
  Node* Build(Builder& builder, Kind kind) const;
  // It must fit a long.
  Condition IsNotNegative(Builder& builder) const;

 private:
  struct Term {
    Node* node;
    int64_t factor;
  };

  static Linear Decompose(Node* node, Interval known, int depth);
  std::span<const Term> terms() const { return std::span(terms_).first(count_); }
  void AddTerm(Term term);

  std::array<Term, 5> terms_{};
  int64_t constant_;
  uint8_t count_ = 0;
  bool is_valid_ = true;
};

// Inequalities that must all hold, each as a value that is not negative. Those that the types or another one
// imply are dropped.
class Inequalities {
 public:
  explicit Inequalities(Arena& arena) : values_(arena) {}

  // Adds all or, if one can never hold or cannot be computed, none.
  bool Add(std::span<const Linear> values);
  bool Add(const Linear& value) { return Add({&value, 1}); }
  static bool AlwaysHolds(const Linear& value) { return value.range().min >= 0; }
  static bool MayHold(const Linear& value) { return value.range().max >= 0 && value.Fits(Kind::kLong); }

  const Linear* begin() const { return values_.begin(); }
  const Linear* end() const { return values_.end(); }

 private:
  ArenaVector<Linear> values_;
};

}  // namespace fathom::opt::loops
