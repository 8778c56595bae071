#include "compiler/opt/loops/loop_body.h"

#include <algorithm>

#include "compiler/ir/conditions.h"

namespace fathom::opt::loops {
namespace {

constexpr float kTripsWithoutProfile = 512;
// In iterations for each run of the method.
constexpr float kLeastWarmFrequency = 0.05F;

bool CostsAnInstruction(const Node* node) {
  return !node->Has(ir::kBlockStart) && !node->Has(ir::kTest) && !node->Is(Op::kPhi) &&
         !node->Is(Op::kCast) && !node->Is(Op::kAnchor);
}

}  // namespace

ir::Block* LoopNest::BlockOf(const Node* fixed) {
  const Node* known = fixed;
  while (flow.BlockOf(known) == nullptr) known = known->control();
  ir::Block* block = flow.BlockOf(known);
  for (; fixed != known; fixed = fixed->control()) flow.Place(fixed, block);
  return block;
}

void Test::SetStays(Builder& builder, Condition condition) const {
  const bool is_branch = node->Is(Op::kIf);
  const bool expected = is_branch ? passed->Is(Op::kIfTrue) : node->check().expected;
  builder.graph().SetInput(node, is_branch ? ir::slot::kIfCondition : ir::slot::kCheckCondition,
                           builder.ToValue(expected ? condition : !condition));
}

LoopBody::LoopBody(LoopNest& nest, const ir::Loop& loop)
    : nest_(nest),
      loop_(loop),
      head_(loop.head()->first),
      fixed_(arena()),
      phis_(arena()),
      dependants_(arena()),
      casts_(arena()) {
  Rescan();
}

void LoopBody::Rescan() {
  nest_.is_variant.Clear();
  fixed_.clear();
  phis_.clear();
  dependants_.clear();
  casts_.clear();
  for (const ir::Block* block : loop_.blocks) {
    Node* node = block->first;
    do {
      fixed_.push_back(node);
      nest_.is_variant.Set(node, true);
      node = node->next();
    } while (node != nullptr && !node->Has(ir::kBlockStart));
  }
  for (Node* node : fixed_) MarkDependants(node);
  for (size_t i = 0; i < dependants_.size(); ++i) MarkDependants(dependants_[i]);
  for (Node* node : dependants_) {
    if (IsHeadPhi(node)) phis_.push_back(node);
    if (node->Is(Op::kCast) && node->pin()->Has(ir::kMerge) && !IsVariant(node->Uncast())) {
      casts_.push_back(node);
    }
  }
}

// A phi belongs where its merge does, whatever its values are.
void LoopBody::MarkDependants(Node* node) {
  const auto mark = [&](Node* user) {
    if (IsVariant(user)) return;
    nest_.is_variant.Set(user, true);
    dependants_.push_back(user);
  };
  for (ir::Edge& edge : node->anchored()) mark(edge.user);
  for (ir::Edge& edge : node->uses()) {
    if (!edge.user->Has(ir::kFixed) && !edge.user->Is(Op::kPhi)) mark(edge.user);
  }
}

void LoopBody::HoistDependants(Node* anchor, Condition known, Node* pin) {
  const auto hoist = [&](Node* node, uint32_t slot) {
    if (!ir::IsJustifiedBy(graph(), node, known)) return;
    graph().SetInput(node, slot, pin);
    Reconsider(node);
  };
  for (ir::Edge& edge : anchor->anchored()) {
    if (edge.kind() == ir::EdgeKind::kPin) hoist(edge.user, edge.slot());
  }
  // A cast may also be at a merge, where each path had made the test.
  for (Node* cast : casts_) {
    if (IsVariant(anchor) && IsVariant(cast->pin())) hoist(cast, ir::slot::kPin);
  }
}

void LoopBody::Reconsider(Node* node) {
  ArenaVector<Node*> pending(arena());
  pending.push_back(node);
  while (!pending.empty()) {
    node = pending.pop_back();
    if (!IsVariant(node) || node->Has(ir::kFixed)) continue;
    if (std::ranges::any_of(node->inputs(), [&](const ir::Edge& edge) { return IsVariant(edge.input); })) {
      continue;
    }
    nest_.is_variant.Set(node, false);
    for (ir::Edge& edge : node->uses()) pending.push_back(edge.user);
  }
}

size_t LoopBody::IndexOfPhi(const Node* phi) const { return std::ranges::find(phis_, phi) - phis_.begin(); }

bool LoopBody::MayPrecede(const Node* fixed, const Node* other) const {
  const ir::Block* block = nest_.BlockOf(other);
  if (nest_.BlockOf(fixed) != block) return !block->Dominates(nest_.BlockOf(fixed));
  while (other != fixed && other != block->first) other = other->control();
  return other == fixed;
}

std::optional<Test> LoopBody::AsTest(Node* fixed) const {
  Node* passed = fixed;
  bool expected;
  if (fixed->Is(Op::kGuard) || fixed->Is(Op::kCheck)) {
    expected = fixed->check().expected;
  } else if (fixed->Is(Op::kIf) &&
             IsVariant(fixed->Projection(true)) != IsVariant(fixed->Projection(false))) {
    expected = IsVariant(fixed->Projection(true));
    passed = fixed->Projection(expected);
  } else {
    return std::nullopt;
  }
  if (fixed->condition()->is_constant()) return std::nullopt;
  const Condition condition = Builder::Test(fixed->condition());
  return Test{fixed, expected ? condition : !condition, passed};
}

ArenaVector<Node*> LoopBody::Computed() const {
  nest_.numbers.Clear();
  ArenaVector<Node*> needed(arena());
  const auto need = [&](Node* node) {
    if (!IsVariant(node) || node->Has(ir::kState) || nest_.numbers.Get(node) != 0) return;
    nest_.numbers.Set(node, 1);
    needed.push_back(node);
  };
  std::ranges::for_each(fixed_, need);
  std::ranges::for_each(phis_, need);
  for (size_t i = 0; i < needed.size(); ++i) {
    for (const ir::Edge& edge : needed[i]->inputs()) need(edge.input);
  }
  return needed;
}

const Node* LoopBody::FindCall() const {
  if (!HasCall()) return nullptr;
  const auto call = std::ranges::find_if(fixed_, [](const Node* node) { return node->Writes().is_all(); });
  return call != fixed_.end() ? *call : nullptr;
}

int LoopBody::Size() const { return static_cast<int>(std::ranges::count_if(Computed(), CostsAnInstruction)); }

float LoopBody::ExpectedTrips() const {
  const host::Method& method = *graph().positions()[head_->position()].method;
  if (graph().host().ProfileOf(method, /*create=*/false) == nullptr) return kTripsWithoutProfile;
  return loop_.latch()->frequency / loop_.entry()->frequency;
}

bool LoopBody::IsCold() const {
  return Has(ir::LoopInfo::kSlowVersion) || loop_.head()->frequency < kLeastWarmFrequency;
}

void LoopBody::Set(ir::LoopInfo::Flag flag) const {
  graph().SetAttribute(head_, ir::LoopInfo{head_->attribute().As<ir::LoopInfo>().flags | flag});
}

void LoopBody::ReportDone(Topic topic, const char* message, std::optional<int64_t> value) const {
  if (graph().observer() == nullptr) return;
  graph().observer()->OnRemark(graph(), {.topic = topic,
                                         .is_applied = true,
                                         .position = head_->position(),
                                         .message = message,
                                         .value = value});
}

void LoopBody::ReportDeclined(Topic topic, const Obstacle& obstacle) const {
  if (graph().observer() == nullptr) return;
  graph().observer()->OnRemark(graph(), {.topic = topic,
                                         .position = head_->position(),
                                         .message = obstacle.message,
                                         .blocker = obstacle.blocker,
                                         .value = obstacle.value,
                                         .limit = obstacle.limit,
                                         .option = obstacle.option});
}

}  // namespace fathom::opt::loops
