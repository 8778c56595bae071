// Joins accesses that can share their instructions: stores to one place in the arms of a branch, and accesses
// that interleave, such as those to the channels of a pixel.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "compiler/opt/loops/vector/plan.h"

namespace fathom::opt::loops {
namespace {

using Pattern = MemoryAccess::Pattern;

// How many elements `b` lies after `a`, if they walk through one array in step.
std::optional<int64_t> DistanceOf(const MemoryAccess& a, const MemoryAccess& b) {
  const Linear bytes = b.first - a.first;
  if (a.pattern != Pattern::kStrided || b.pattern != Pattern::kStrided || a.is_store() != b.is_store() ||
      a.stride != b.stride || a.lane() != b.lane() || a.node->base()->Uncast() != b.node->base()->Uncast() ||
      !bytes.is_constant() || bytes.constant() % a.size() != 0) {
    return std::nullopt;
  }
  return bytes.constant() / a.size();
}

void MergeStores(Plan& plan) {
  MemoryAccess* previous = nullptr;
  for (MemoryAccess* store : plan.accesses) {
    if (!store->is_store()) continue;
    if (previous != nullptr && DistanceOf(*previous, *store) == 0 &&
        (previous->outcomes & store->outcomes) == 0) {
      store->value = plan.Select(store->mask, store->value, previous->value);
      store->outcomes |= previous->outcomes;
      store->mask = ~store->outcomes == 0 ? nullptr : plan.Or(previous->mask, store->mask);
      previous->is_superseded = true;
      for (MemoryAccess* other : plan.accesses) {
        if (other->slot == previous->order) other->slot = store->slot;
      }
    }
    previous = store;
  }
}

bool CanJoin(const Plan& plan, const MemoryAccess& leader, const MemoryAccess& access) {
  const std::optional<int64_t> distance = DistanceOf(leader, access);
  if (!distance || *distance < 1 || *distance >= std::abs(leader.stride) || access.is_superseded) {
    return false;
  }
  if (!access.is_store()) return leader.order == access.order;
  return std::ranges::none_of(plan.accesses, [&](const MemoryAccess* other) {
    return other->leader == &leader && other->member == *distance;
  });
}

void JoinInterleaved(Plan& plan) {
  ArenaVector<MemoryAccess*> sorted(plan.body.arena());
  for (MemoryAccess* access : plan.accesses) {
    if (std::abs(access->stride) > 1 && !access->is_superseded) sorted.push_back(access);
  }
  std::ranges::sort(sorted, {}, [](const MemoryAccess* access) {
    return std::pair(access->first.constant(), access->node->id());
  });
  for (MemoryAccess* leader : sorted) {
    if (leader->leader != leader) continue;
    for (MemoryAccess* access : sorted) {
      if (access->leader != access || access->width != 1 || !CanJoin(plan, *leader, *access)) continue;
      access->leader = leader;
      access->member = static_cast<int>(*DistanceOf(*leader, *access));
      leader->width = std::max(leader->width, access->member + 1);
      // The group's stores all wait for the last of them.
      const int earlier = std::min(leader->slot, access->slot);
      const int later = std::max(leader->slot, access->slot);
      for (MemoryAccess* other : plan.accesses) {
        if (other->slot == earlier) other->slot = later;
      }
    }
  }
}

bool HasGaps(const Plan& plan, const MemoryAccess& leader) {
  return std::ranges::count(plan.accesses, &leader, &MemoryAccess::leader) < std::abs(leader.stride);
}

// Every lane that leaves must be known before the first store, and so must what a lane takes from the one
// before it.
void HoistEarlyLoads(Plan& plan) {
  const std::span<bool> is_needed = plan.body.arena().NewArray<bool>(plan.recipes.size());
  ArenaVector<const Recipe*> pending(plan.body.arena());
  pending.push_back(plan.leaves);
  for (const Carried* variable : plan.carried) {
    if (variable->role == Carried::Role::kScan || variable->role == Carried::Role::kRecurrence) {
      pending.push_back(variable->term);
    }
  }
  while (!pending.empty()) {
    const Recipe* recipe = pending.pop_back();
    if (recipe == nullptr || std::exchange(is_needed[recipe->id], true)) continue;
    for (const Recipe* input : recipe->inputs) pending.push_back(input);
    if (recipe->form == Recipe::Form::kLoad && plan.accesses[recipe->index]->pattern == Pattern::kStrided) {
      MemoryAccess& load = *plan.accesses[recipe->index];
      // It runs ahead of the stores, and the dependences must allow that.
      for (MemoryAccess* member : plan.accesses) {
        if (member->leader == load.leader) member->slot = 0;
      }
    }
  }
}

}  // namespace

bool GroupAccesses(Plan& plan) {
  MergeStores(plan);
  JoinInterleaved(plan);
  HoistEarlyLoads(plan);
  for (MemoryAccess* access : plan.accesses) {
    if (!access->is_store() || access->is_superseded || access->pattern != Pattern::kStrided ||
        access->stride == 1) {
      continue;
    }
    if (access->mask != nullptr) {
      return plan.Refuse({"only some iterations run a strided store", access->node});
    }
    access->has_gaps = HasGaps(plan, *access->leader);
  }
  return true;
}

}  // namespace fathom::opt::loops
