// What the tests and casts above a point have established, for a walk of the dominator tree in preorder.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/opt/vocabulary.h"

namespace fathom::opt {

class Facts {
 public:
  struct Verdict {
    bool value;
    // The node that made the very same test, if there is one.
    Node* same_test = nullptr;
  };

  // The range checks that hold for one length, and whose indices differ from one index only by constants.
  struct Bracket {
    Node* lowest = nullptr;
    Node* highest = nullptr;
    // Their distances from that index.
    int64_t low = 0;
    int64_t high = 0;
  };

  explicit Facts(Graph& graph)
      : graph_(graph), lists_(graph.arena(), size_t{kKeysPerNode} * graph.id_limit()) {}

  void Enter(const Block* block) { block_ = block; }
  // Records what holds from this fixed node on: its condition, the casts that it pins, an initialized class.
  void Learn(Node* point);

  std::optional<Verdict> Decide(Node* test);
  // The highest pin at which another cast says as much as this one. Null if there is none.
  Node* HigherPinFor(Node* cast);
  // `check` is a CmpU.
  Bracket BracketOf(const Node* check);
  bool IsInitialized(Node* klass) { return Recent(KeyOf(klass)) != nullptr; }

 private:
  // One for each value, whatever its casts; the length and the class of an object have theirs whatever its
  // casts.
  using Key = uint32_t;
  static constexpr Key kKeysPerNode = 3;

  struct Fact {
    // A Cast, an InitCheck, or a node with a ConditionBelow. It is read afresh each time, as it may change.
    Node* source;
    const Block* block;
    Fact* next;
  };

  static Key KeyOf(Node* value);
  void Add(Node* subject, Node* source);
  const Fact* Recent(Key key);
  // Visits the sources of the newest few facts of a value.
  template <typename Visitor>
  void ForEachSource(Node* value, Visitor visit);
  // Those that are comparisons, each with its condition.
  template <typename Visitor>
  void ForEachComparison(Node* value, Visitor visit);

  const Type* TypeOf(Node* value);
  const Type* NarrowByOwnFacts(Node* value, const Type* type);
  std::optional<Verdict> DecideByOrder(const Node* test, const Type* lhs, const Type* rhs);
  bool IsWithinRange(const Node* check, const Type* index);

  Graph& graph_;
  const Block* block_ = nullptr;
  // By key, the newest first.
  ArenaVector<Fact*> lists_;
};

}  // namespace fathom::opt
