#include "compiler/opt/escape/decisions.h"

#include <algorithm>
#include <utility>

#include "compiler/host/options.h"

namespace fathom::opt::escape {
namespace {

constexpr float kMostlyEscapes = 0.9F;
constexpr int kScreeningPasses = 4;
constexpr size_t kMostFields = 64;
constexpr const char* kTooLong = "the array is too long";

// The object from which a chain of loads starts.
const Node* OwnerOf(Node* reference) {
  constexpr int kLongestChain = 8;
  reference = reference->Uncast();
  for (int steps = 0; steps < kLongestChain && reference->Is(Op::kLoad); ++steps) {
    reference = reference->base()->Uncast();
  }
  return reference;
}

}  // namespace

Decisions::Decisions(Graph& graph, const ControlFlow& flow)
    : graph_(graph),
      flow_(flow),
      is_kept_(graph),
      needs_(graph.arena()),
      refusals_(graph.arena()),
      pending_(graph.arena()) {
  ArenaVector<const Node*> allocations(graph.arena());
  for (const Node* node : graph.nodes()) {
    if (MakesObject(node) && !node->is_dead()) allocations.push_back(node);
  }
  candidates_ = static_cast<uint32_t>(allocations.size());
  for (const Node* allocation : allocations) KeepIfUnfit(allocation);
  // An object escapes with the one that holds it.
  for (uint32_t pass = 0, before = UINT32_MAX; pass < kScreeningPasses && count_ != before; ++pass) {
    before = count_;
    for (const Node* allocation : allocations) {
      if (!IsKept(allocation)) KeepIfEscaping(allocation);
    }
  }
}

void Decisions::Keep(const Node* source, const Node* blocker, const char* why) {
  ++count_;
  if (std::exchange(is_kept_[source], true) || !MakesObject(source)) return;
  --candidates_;
  refusals_.push_back({source, blocker, why});
}

void Decisions::NeedBefore(const Node* point, const Node* source) {
  ++count_;
  needs_.push_back({point, source});
}

bool Decisions::WasNeededBefore(const Node* point, const Node* source) const {
  return std::any_of(needs_.begin(), needs_.begin() + needs_in_force_,
                     [&](const Need& need) { return need.point == point && need.source == source; });
}

void Decisions::Report() const {
  for (const auto& [allocation, blocker, why] : refusals_) {
    const ir::Remark remark =
        why == kTooLong ? OverLimit(Topic::kAllocation, allocation->input(slot::kLength)->bits(),
                                    graph_.options().virtual_array_limit, "EliminateAllocationArraySizeLimit")
                        : Declined(Topic::kAllocation, blocker);
    Note(graph_, allocation, remark, "the object is allocated: ", why);
  }
}

void Decisions::KeepIfUnfit(const Node* allocation) {
  const Type* type = allocation->type();
  if (!type->is_exact) return Keep(allocation, nullptr, "its class is not constant");
  if (type->klass->has_finalizer || type->klass->is_reference_object) {
    return Keep(allocation, nullptr, "the collector must know of it");
  }
  if (!allocation->Is(Op::kAllocateArray)) {
    if (type->klass->instance_fields.size() > kMostFields) {
      Keep(allocation, nullptr, "it has too many fields");
    }
    return;
  }
  const Node* length = allocation->input(slot::kLength);
  if (!length->is_constant() || length->bits() < 0) {
    return Keep(allocation, length, "its length is not constant");
  }
  if (length->bits() > graph_.options().virtual_array_limit) Keep(allocation, nullptr, kTooLong);
}

bool Decisions::Escapes(const Edge& use) const {
  const Node* user = use.user;
  const auto may_be_virtual = [&](const Node* node) {
    return node->Is(Op::kPhi) || (MakesObject(node) && !IsKept(node));
  };
  switch (user->op()) {
    case Op::kStore: return use.slot() == slot::kStored && !may_be_virtual(OwnerOf(user->base()));
    case Op::kLock:
    case Op::kUnlock: return !graph_.options().eliminate_locks;
    case Op::kLoadOrdered: return false;
    case Op::kPhi: {
      const std::span<const Edge> values = user->inputs().subspan(slot::kFirstPhiValue);
      return !std::all_of(values.begin(), values.end(),
                          [&](const Edge& value) { return may_be_virtual(OwnerOf(value.input)); });
    }
    default: return user->Has(ir::kFixed);
  }
}

void Decisions::KeepIfEscaping(const Node* allocation) {
  float budget = kMostlyEscapes * flow_.BlockOf(allocation)->frequency;
  pending_.clear();
  pending_.push_back(allocation);
  while (!pending_.empty()) {
    for (const Edge& use : pending_.pop_back()->uses()) {
      if (use.user->Is(Op::kCast)) pending_.push_back(use.user);
      if (use.user->Is(Op::kAddP)) return Keep(allocation, use.user, "its address is taken");
      if (!Escapes(use)) continue;
      budget -= flow_.BlockOf(PointOfUse(use))->frequency;
      if (budget < 0) return Keep(allocation, use.user, kEscapesTooOften);
    }
  }
}

}  // namespace fathom::opt::escape
