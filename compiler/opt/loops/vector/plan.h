// A plan for running several iterations of a loop at once, one in each lane. Making it changes nothing in the
// graph: legality builds it from an allow-list, pricing chooses its width, and only then is it emitted.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "compiler/ir/vector_builder.h"
#include "compiler/opt/loops/counted_loop.h"

namespace fathom::opt::loops {

using ir::Shape;

inline constexpr int kLeastLanes = 4;
// Half of the registers.
inline constexpr int kMaxTableVectors = 16;

// How to compute one value, or one condition, in every lane. Branches have become masks.
struct Recipe {
  enum class Form : uint8_t {
    kUniform,    // `node` is invariant.
    kInduction,  // The induction variable carried[index].
    kCarried,    // What carried[index] is at the start of the iteration.
    kScanned,    // What the scan carried[index] is at its end.
    kLoad,       // accesses[index]; a gather's input is its index.
    kResize,     // The input's low bits. `type` says how many, and how they extend.
    kOperation,  // The scalar `op`.
    kSelect,     // A mask, then the two values.
    kCompare,    // The masks start here.
    kAnd,
    kOr,
    kNot,
  };

  bool is_mask() const { return form >= Form::kCompare; }
  bool is_live() const { return needed_bits != 0; }
  bool Is(Op operation) const { return form == Form::kOperation && op == operation; }
  Kind kind() const { return type->kind; }
  std::optional<int64_t> constant() const {
    return form == Form::kUniform && node->is_constant() ? std::optional(node->bits()) : std::nullopt;
  }

  Form form;
  Op op = Op::kCon;
  ir::Attribute attribute = {};
  // Null for a mask.
  const ir::Type* type = nullptr;
  std::array<Recipe*, 3> inputs = {};
  // The scalar node that it stands for, if there is one.
  Node* node = nullptr;
  uint32_t index = 0;

  uint32_t id = 0;
  // A bit for each carried variable that it depends on, induction variables aside.
  uint32_t carried = 0;
  // The share of the scalar iterations that compute it.
  float share = 1;

  // From ChooseLanes. The lanes hold the value's low `needed_bits`, or all of it if its type fits them. For a
  // comparison, `lane` is that of the operands.
  int needed_bits = 0;
  JavaKind lane = JavaKind::kVoid;
};

struct MemoryAccess {
  enum class Pattern : uint8_t {
    kUniform,
    kStrided,
    kIndexed,     // A gather.
    kTable,       // A load from so few elements that registers hold them all.
    kCompressed,  // A store at an index that advances just when it stores.
  };

  bool is_store() const { return node->Is(Op::kStore); }
  JavaKind lane() const {
    const ir::Access access = node->access();
    return access.type == JavaKind::kReference ? Shape::IntegerLane(1 << access.scale)
                                               : Shape::LaneOf(access.type);
  }
  int table_length() const { return static_cast<int>(indices->type->max) + 1; }
  int size() const { return 1 << PrimitiveSizeLog2(lane()); }

  Node* node;
  Pattern pattern = Pattern::kUniform;
  // Where the first iteration accesses, in bytes and modulo the index's width, and how many elements each
  // moves on.
  Linear first = 0;
  int stride = 0;
  // Some lane may run it although its scalar iteration would not.
  bool is_speculated = false;
  // The k-th store is at 2k + 1, and the loads that follow it at 2k + 2. The slot is where it runs in the
  // vector loop: a store may wait for others, and a load that other lanes or an exit need runs first.
  int order = 0;
  int slot = 0;

  // What is loaded or stored, in which lanes (null for all), and at which indices.
  Recipe* value = nullptr;
  Recipe* mask = nullptr;
  Recipe* indices = nullptr;
  // A bit for each outcome of the loop's first six branches in which a store runs.
  uint64_t outcomes = 0;
  // A later store to the same place does its work.
  bool is_superseded = false;

  // Strided accesses that interleave share their vectors. The leader has the lowest address, and the members
  // lie `member` elements after it, which is less than its `width`.
  MemoryAccess* leader = nullptr;
  int member = 0;
  int width = 1;
  // The group's stores leave elements between them alone.
  bool has_gaps = false;
};

// A value that passes from each iteration to the next: a phi of the head, or a cell of memory.
struct Carried {
  enum class Role : uint8_t {
    kInduction,
    kReduction,   // next = current `op` term, and only the last value matters.
    kCount,       // The same for adding `factor` in the lanes of the mask `term`.
    kOrderedSum,  // The same for adding floating point, which is not associative.
    kPolynomial,  // next = current * factor + term.
    kScan,        // As kReduction, but each iteration uses its value.
    kRecurrence,  // next = term, which does not depend on current.
    kSelected,    // next = term in the iterations that selections[selection] picks, and else current.
  };

  Kind kind;
  Node* phi = nullptr;
  // Without a phi, the place that has its first value.
  MemoryAccess* source = nullptr;
  // The store that leaves its last value in memory. If no iteration may have run it, it is done only for a
  // change.
  MemoryAccess* store = nullptr;
  bool stores_only_changes = false;
  Recipe* current = nullptr;
  Recipe* next = nullptr;

  Role role = Role::kInduction;
  Op op = Op::kAdd;
  Recipe* term = nullptr;
  int64_t factor = 0;
  uint32_t selection = 0;
};

// A choice of one iteration: the best by some key, or without a key the last in which a condition holds.
struct Selection {
  Recipe* update;
  Carried* key = nullptr;
  // kMin or kMax.
  Op best = Op::kMax;
  bool prefers_last = true;
};

// Two accesses may touch the same place in the wrong order, unless a test ahead of the loop says otherwise.
struct AliasTest {
  // If these differ, all is well. They are null if they are known to be the same.
  Node* first_base;
  Node* second_base;
  // So it is if one of these is not negative.
  std::array<std::optional<Linear>, 2> ways_out;
};

struct Plan {
  Plan(LoopBody& body, const CountedLoop& counted, Builder& builder);

  // Making recipes. A null mask stands for all lanes. Equal masks are one recipe.
  Recipe* Add(Recipe recipe);
  Recipe* Uniform(Node* invariant);
  Recipe* Operation(Op op, Recipe* lhs, Recipe* rhs = nullptr);
  Recipe* Select(Recipe* mask, Recipe* if_true, Recipe* if_false);
  Recipe* Compare(ir::Relation relation, Recipe* lhs, Recipe* rhs);
  Recipe* And(Recipe* lhs, Recipe* rhs);
  Recipe* Or(Recipe* lhs, Recipe* rhs);
  Recipe* Not(Recipe* mask);

  // Records the first obstacle, and returns false.
  bool Refuse(const Obstacle& found);

  bool HasOnlyInductions() const;
  // Whether a lane that leaves can be found from the induction variables alone.
  bool OnlySearches() const;
  bool OnlyFillsOrCopies() const;
  // The type that holds both of a recipe's operands.
  const ir::Type* OperandType(const Recipe& recipe) const {
    return builder.types().Meet(recipe.inputs[0]->type, recipe.inputs[1]->type);
  }

  LoopBody& body;
  const CountedLoop& counted;
  Builder& builder;
  std::optional<Obstacle> obstacle;

  // Each after its inputs.
  ArenaVector<Recipe*> recipes;
  // The stores are in program order.
  ArenaVector<MemoryAccess*> accesses;
  // The head's phis in their order, then the cells.
  ArenaVector<Carried*> carried;
  ArenaVector<Selection> selections;
  // The lanes that would leave the loop or fail a check, or null. The scalar loop runs those iterations.
  Recipe* leaves = nullptr;
  // Its parts, while the plan is made.
  ArenaVector<Recipe*> exits;
  // For pricing: the cost of the scalar loop's mispredicted branches, in mispredictions for each iteration.
  float mispredictions = 0;
  // The `share` of new recipes.
  float share = 1;

  int widest_bytes = 0;
  int lanes = 0;
  // How many vectors an iteration of the main loop has, and the access that it aligns, if any.
  int interleave = 1;
  const MemoryAccess* aligned = nullptr;
  // The expected trips are too few for the main loop, and it is the loop of single vectors that aligns.
  bool aligns_rest = false;
  // The last iterations run as one masked vector, and not in the scalar loop.
  bool masks_tail = false;
  // Otherwise, half a vector may come before the scalar loop.
  bool has_half_step = false;
  // With fewer iterations the scalar loop is faster.
  int least_trips = 1;

  Inequalities bounds;
  ArenaVector<AliasTest> alias_tests;
};

// The steps, in order. Those that return false have recorded an obstacle.
bool TranslateBody(Plan& plan);       // legality.cc
bool ExposeHiddenValues(Plan& plan);  // hidden_values.cc
bool ClassifyCarried(Plan& plan);     // carried.cc
bool GroupAccesses(Plan& plan);       // grouping.cc
void ChooseLanes(Plan& plan);         // lanes.cc
// dependences.cc: the most lanes that accesses to one array allow, and then the tests for the chosen number.
int MostLanes(Plan& plan);
bool Price(Plan& plan, int most_lanes);  // pricing.cc
bool PlanTests(Plan& plan);

// A variable's next value, read as `mask ? value : current`.
struct Update {
  Recipe* mask;
  Recipe* value;
};
std::optional<Update> AsUpdate(Plan& plan, const Carried& variable);

// The bits of the value that `op` leaves its other operand unchanged with.
int64_t IdentityOf(Op op, Kind kind);
// The bytes that a value of an integer type needs, with a sign or, if it is not negative, without.
int SignedBytes(const ir::Type* type);
int FittingBytes(const ir::Type* type);

}  // namespace fathom::opt::loops
