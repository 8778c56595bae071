#include "compiler/opt/split_if.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "compiler/host/options.h"
#include "compiler/ir/conditions.h"
#include "compiler/ir/inference.h"
#include "compiler/opt/canonicalize.h"
#include "compiler/opt/edits.h"

namespace fathom::opt {
namespace {

constexpr int kRounds = 3;
constexpr uint32_t kMostPaths = 32;
constexpr size_t kMostCopies = 64;
constexpr int kLookBack = 6;

bool IsPhiOf(const Node* node, const Node* merge) { return node->Is(Op::kPhi) && node->merge() == merge; }

// The outcome of the test after a Region, for one path into it.
class PathOutcome {
 public:
  PathOutcome(Types& types, Node* region, uint32_t path) : types_(types), region_(region), path_(path) {}

  std::optional<bool> Decide() const {
    Node* test = region_->next()->condition();
    if (!test->Is(Op::kCmp) && !test->Is(Op::kSubTypeCheck)) {
      const Type* type = TypeOf(test);
      return type->is_constant() ? std::optional(type->bits() != 0) : std::nullopt;
    }
    const Type* lhs = TypeOf(test->lhs());
    const Type* rhs = TypeOf(test->rhs());
    if (lhs->is_empty || rhs->is_empty) return std::nullopt;
    std::optional<bool> outcome = ir::DecideTest(types_, *test, lhs, rhs);
    ForEachRecentCondition([&](Condition known) {
      if (known.test == test) outcome = !known.is_negated;
    });
    return outcome;
  }

 private:
  template <typename Visitor>
  void ForEachRecentCondition(Visitor visit) const {
    const Node* node = region_->input(path_);
    for (int steps = 0; steps < kLookBack && !node->Has(ir::kMerge) && !node->Is(Op::kStart); ++steps) {
      if (const std::optional<Condition> known = ir::ConditionBelow(node)) visit(*known);
      node = node->control();
    }
  }

  const Type* TypeOf(Node* value) const {
    if (value->is_constant()) return value->type();
    if (value->Is(Op::kLoadKlass)) {
      const Type* object = TypeOf(value->value());
      return types_.Join(value->type(), types_.Class(object->klass, object->is_exact));
    }
    Node* arriving = IsPhiOf(value->Uncast(), region_) ? value->Uncast()->phi_value(path_) : value;
    const Type* type = types_.Join(arriving->type(), value->type());
    ForEachRecentCondition([&](Condition known) {
      if (known.test == arriving) type = types_.Constant(Kind::kInt, !known.is_negated);
      if (!known.test->Is(Op::kCmp) || type->is_empty) return;
      for (uint32_t operand = 0; operand < 2; ++operand) {
        if (known.test->input(operand)->Uncast() == arriving->Uncast()) {
          type = NarrowOperand(types_, known, operand, type);
        }
      }
    });
    return type;
  }

  Types& types_;
  Node* const region_;
  const uint32_t path_;
};

bool IsCandidate(const Node* node) {
  return node->Is(Op::kRegion) && node->next()->Is(Op::kIf) && node->input_count() <= kMostPaths;
}

// Whether a Region that leads straight into `outer` does nothing but feed its phis.
bool IsAbsorbable(const Node* inner, const Node* outer) {
  if (!inner->Is(Op::kRegion) || inner->anchored().empty() ||
      inner->input_count() + outer->input_count() > kMostPaths) {
    return false;
  }
  for (const Edge& edge : inner->anchored()) {
    if (!edge.user->Is(Op::kPhi)) return false;
    for (const Edge& use : edge.user->uses()) {
      if (!IsPhiOf(use.user, outer)) return false;
    }
  }
  return true;
}

// Nested calls return through nested merges, and the constant that decides the test may lie behind several.
void AbsorbInnerMerges(Graph& graph, Node* region) {
  for (uint32_t path = 0; path < region->input_count();) {
    Node* inner = region->input(path);
    if (!IsAbsorbable(inner, region)) {
      ++path;
      continue;
    }
    for (const Edge& edge : inner->inputs()) {
      graph.AppendInput(region, edge.input);
      ForEachPhi(region, [&](Node* phi) {
        Node* value = phi->phi_value(path);
        graph.AppendInput(phi, IsPhiOf(value, inner) ? value->phi_value(edge.slot()) : value);
      });
    }
    KillFrom(graph, inner);
  }
}

// Where a use lies: below one of the projections, or below the merge at which they meet again.
enum Side : uint8_t { kFalse, kTrue, kRejoined, kSideCount };

// One split. It leaves the dominators below the Region as they were, so one snapshot serves all splits that
// are made in the order of the blocks.
class Split {
 public:
  Split(Graph& graph, ControlFlow& flow, EarlyPoints& points, Node* region)
      : graph_(graph),
        flow_(flow),
        points_(points),
        builder_(graph, nullptr, region->position()),
        region_(region),
        branch_(region->next()),
        members_(graph.arena()),
        uses_(graph.arena()) {
    merges_ = {branch_->Projection(false), branch_->Projection(true), nullptr};
  }

  bool Run() {
    if (!DecidePaths()) return false;
    if (!FindMembersAndUses()) {
      Note(graph_, branch_, Declined(Topic::kCheck),
           "a test is not split through its merge: too much depends on the merge");
      return false;
    }
    Note(graph_, branch_, Applied(Topic::kCheck), "a test is split through the merge that decides it");
    AdjustProbability();
    for (Side side : {kFalse, kTrue}) AddMerge(side);
    for (const Use& use : uses_) {
      graph_.SetInput(use.user, use.slot, CopyOf(use.user->input(use.slot), use.side));
    }
    for (uint32_t path = region_->input_count(); path-- > 0;) {
      if (outcomes_[path].has_value()) graph_.RemovePath(region_, path);
    }
    if (last_outcome_.has_value()) graph_.SetInput(branch_, slot::kIfCondition, builder_.Int(*last_outcome_));
    return true;
  }

 private:
  // A floating node whose earliest point is the Region.
  struct Member {
    Node* node;
    std::array<Node*, kSideCount> copies = {};
  };

  // An edge from lower down to a member, or to the Region.
  struct Use {
    Node* user;
    uint32_t slot;
    Side side;
  };

  // If all paths are decided, one stays with the branch, which Canonicalize then folds.
  bool DecidePaths() {
    uint32_t decided = 0;
    for (uint32_t path = 0; path < region_->input_count(); ++path) {
      outcomes_[path] = PathOutcome(graph_.types(), region_, path).Decide();
      decided += outcomes_[path].has_value();
    }
    if (decided == region_->input_count()) last_outcome_ = std::exchange(outcomes_[0], std::nullopt);
    return decided > 0;
  }

  Member* FindMember(const Node* node) const {
    Member* found = std::find_if(members_.begin(), members_.end(),
                                 [&](const Member& member) { return member.node == node; });
    return found != members_.end() ? found : nullptr;
  }

  bool FindMembersAndUses() {
    for (const Edge& edge : region_->anchored()) {
      if (!Classify(edge)) return false;
    }
    for (size_t i = 0; i < members_.size(); ++i) {
      for (const Edge& edge : members_[i].node->uses()) {
        if (edge.user != branch_ && !Classify(edge)) return false;
      }
    }
    return true;
  }

  bool Classify(const Edge& edge) {
    Node* user = edge.user;
    if (user->Is(Op::kVirtualObject) || user->kind() >= Kind::kVector) return false;
    const Node* point = IsPhiOf(user, region_) ? region_ : PointOfUse(edge);
    if (point == nullptr) point = points_.Of(user);
    if (points_.RankOf(point) <= points_.RankOf(region_)) {
      if (FindMember(user) == nullptr) members_.push_back({user});
      return members_.size() <= kMostCopies;
    }
    const std::optional<Side> side = SideOf(flow_.BlockOf(point));
    if (side.has_value()) uses_.push_back({user, edge.slot(), *side});
    return side.has_value();
  }

  std::optional<Side> ArmOf(const Block* block) const {
    const std::span<Block*> arms = flow_.BlockOf(region_)->successors;
    if (arms[0]->Dominates(block)) return kTrue;
    return arms[1]->Dominates(block) ? std::optional(kFalse) : std::nullopt;
  }

  std::optional<Side> SideOf(const Block* block) {
    if (const std::optional<Side> arm = ArmOf(block)) return arm;
    if (merges_[kRejoined] != nullptr) {
      return flow_.BlockOf(merges_[kRejoined])->Dominates(block) ? std::optional(kRejoined) : std::nullopt;
    }
    while (block->dominator != flow_.BlockOf(region_)) block = block->dominator;
    const auto is_in_arm = [&](const Block* from) { return ArmOf(from).has_value(); };
    if (!std::all_of(block->predecessors.begin(), block->predecessors.end(), is_in_arm)) return std::nullopt;
    merges_[kRejoined] = block->first;
    return kRejoined;
  }

  // What is left of the profile once the decided paths have taken their share.
  void AdjustProbability() {
    const float probability = branch_->probability();
    float all = flow_.BlockOf(region_)->frequency;
    float taken = all * probability;
    for (uint32_t path = 0; path < region_->input_count(); ++path) {
      if (!outcomes_[path].has_value()) continue;
      const float frequency = flow_.BlockOf(region_->input(path))->frequency;
      all -= frequency;
      if (*outcomes_[path]) taken -= frequency;
    }
    if (all > 0) {
      graph_.SetAttribute(
          branch_, std::clamp(taken / all, std::min(probability, 0.05F), std::max(probability, 0.95F)));
    }
  }

  template <typename Visitor>
  void ForEachPathTo(Side side, Visitor visit) const {
    for (uint32_t path = 0; path < region_->input_count(); ++path) {
      if (outcomes_[path] == (side == kTrue)) visit(path);
    }
  }

  void AddMerge(Side side) {
    Node* projection = merges_[side];
    ForEachPathTo(side, [&](uint32_t path) {
      if (merges_[side] == projection) {
        Node* merge = merges_[side] =
            graph_.Add(Op::kRegion, projection->type(), {nullptr}, {}, region_->position());
        graph_.MoveAnchored(projection, merge);
        graph_.InsertAfter(projection, merge);
        flow_.Place(merge, flow_.BlockOf(projection));
        points_.Place(merge, projection);
      }
      graph_.AppendInput(merges_[side], region_->input(path));
    });
  }

  Node* CopyOf(Node* node, Side side) {
    if (side != kRejoined && merges_[side]->Has(ir::kProjection)) return node;
    if (node == region_) return merges_[side];
    Member* member = FindMember(node);
    if (member == nullptr) return node;
    if (member->copies[side] == nullptr) member->copies[side] = MakeCopy(node, side);
    return member->copies[side];
  }

  Node* MakeCopy(Node* node, Side side) {
    ArenaVector<Node*> values(graph_.arena());
    if (side == kRejoined && (node->Is(Op::kPhi) || node->is_floating_read())) {
      // A load must read on each side, before that side writes.
      for (const Block* from : flow_.BlockOf(merges_[side])->predecessors) {
        values.push_back(CopyOf(node, *ArmOf(from)));
      }
    } else if (node->Is(Op::kPhi)) {
      values.push_back(node);
      ForEachPathTo(side, [&](uint32_t path) { values.push_back(node->phi_value(path)); });
    } else {
      Node* copy = graph_.Clone(node);
      for (const Edge& edge : node->inputs()) graph_.SetInput(copy, edge.slot(), CopyOf(edge.input, side));
      return copy;
    }
    return builder_.Cast(merges_[side], builder_.Phi(merges_[side], {values.data(), values.size()}),
                         node->type());
  }

  Graph& graph_;
  ControlFlow& flow_;
  EarlyPoints& points_;
  Builder builder_;
  Node* const region_;
  Node* const branch_;
  std::array<std::optional<bool>, kMostPaths> outcomes_;
  std::optional<bool> last_outcome_;
  // Where each side begins. One that no path goes to directly keeps its projection.
  std::array<Node*, kSideCount> merges_;
  ArenaVector<Member> members_;
  ArenaVector<Use> uses_;
};

bool HasDecidedPath(Graph& graph, Node* region) {
  for (uint32_t path = 0; path < region->input_count(); ++path) {
    if (PathOutcome(graph.types(), region, path).Decide().has_value()) return true;
  }
  return false;
}

bool SplitOnce(Graph& graph) {
  bool is_promising = false;
  ForEachNode(graph, Op::kRegion, [&](Node* region) {
    if (!IsCandidate(region)) return;
    AbsorbInnerMerges(graph, region);
    is_promising = is_promising || HasDecidedPath(graph, region);
  });
  if (!is_promising) return false;
  ControlFlow flow(graph);
  EarlyPoints points(graph, flow);
  bool has_split = false;
  for (const Block* block : flow.blocks()) {
    if (IsCandidate(block->first)) has_split |= Split(graph, flow, points, block->first).Run();
  }
  return has_split;
}

}  // namespace

void SplitIfs(Graph& graph) {
  if (!graph.options().split_if) return;
  for (int round = 0; round < kRounds && SplitOnce(graph); ++round) CanonicalizeLocally(graph);
}

}  // namespace fathom::opt
