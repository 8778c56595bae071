// Memory dependences, and the tests ahead of the vector loop that rule them out.
//
// The vector loop runs an access for all lanes before it runs the next one. That is wrong only if a later
// access, in an earlier iteration, touches the same place, and one of the two is a store.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

#include "compiler/ir/address.h"
#include "compiler/opt/loops/front.h"
#include "compiler/opt/loops/vector/plan.h"

namespace fathom::opt::loops {
namespace {

using Pattern = MemoryAccess::Pattern;

constexpr size_t kMaxAliasTests = 32;

// The bytes that an access touches in all full iterations: from `low` up to, but without, `high`.
struct Extent {
  Linear low;
  Linear high;
};

Node* BaseOf(const MemoryAccess& access) { return access.node->base()->Uncast(); }

bool IsRun(const MemoryAccess& access) {
  return access.is_store() || (access.value->is_live() && access.value->form == Recipe::Form::kLoad);
}

bool MayConflict(const MemoryAccess& a, const MemoryAccess& b) {
  return (a.is_store() || b.is_store()) && IsRun(a) && IsRun(b) &&
         ir::MayAlias(a.node->access().slice, b.node->access().slice) &&
         (BaseOf(a) == BaseOf(b) || !ir::AreDistinctByOrigin(BaseOf(a), BaseOf(b)));
}

// Calls `visit` with each two accesses that may conflict, in the order in which the vector loop runs them.
template <typename Visitor>
void ForEachPair(const Plan& plan, Visitor visit) {
  for (size_t i = 0; i < plan.accesses.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const MemoryAccess* a = plan.accesses[i];
      const MemoryAccess* b = plan.accesses[j];
      if (std::pair(b->slot, b->order) < std::pair(a->slot, a->order)) std::swap(a, b);
      if (MayConflict(*a, *b)) visit(*a, *b);
    }
  }
}

bool MoveInStep(const MemoryAccess& a, const MemoryAccess& b) {
  return a.pattern == Pattern::kStrided && b.pattern == Pattern::kStrided && a.stride == b.stride &&
         a.size() == b.size();
}

// If they have changed places, even one iteration's accesses must not meet.
int LeastLead(const MemoryAccess& early, const MemoryAccess& late) {
  return early.order > late.order ? 0 : 1;
}

// For two that move in step at a constant distance: the most lanes with which they cannot meet.
int SafeLanes(const MemoryAccess& early, const MemoryAccess& late) {
  const Wide distance = (late.first - early.first).constant();
  if (distance > INT32_MAX || distance < INT32_MIN) return 0;
  for (int lead = LeastLead(early, late); lead < ir::kMaxVectorBytes; ++lead) {
    if (std::abs(static_cast<int64_t>(distance) - int64_t{lead} * early.stride * early.size()) <
        early.size()) {
      return lead;
    }
  }
  return ir::kMaxVectorBytes;
}

bool HaveConstantDistance(const MemoryAccess& a, const MemoryAccess& b) {
  return MoveInStep(a, b) && (b.first - a.first).is_constant();
}

class TestPlanner {
 public:
  explicit TestPlanner(Plan& plan)
      : plan_(plan), entry_(Point::AtEntry(plan.body)), trips_(plan.counted.Trips(plan.builder)) {}

  bool Run() {
    for (const MemoryAccess* access : plan_.accesses) {
      if (access->is_speculated && (IsRun(*access) || access->pattern == Pattern::kUniform) &&
          access->node->access().is_element) {
        RequireBounds(*access);
      }
    }
    ForEachPair(plan_, [&](const MemoryAccess& early, const MemoryAccess& late) { Separate(early, late); });
    if (plan_.alias_tests.size() > kMaxAliasTests) {
      plan_.Refuse({"too many arrays may be the same", nullptr, plan_.alias_tests.size(), kMaxAliasTests});
    }
    return !plan_.obstacle;
  }

 private:
  // MemoryAccess::first, but exact.
  Linear Start(const MemoryAccess& access) const {
    const Node* node = access.node;
    if (node->index() == nullptr || access.pattern == Pattern::kCompressed) return access.first;
    Node* index = ValueAt(plan_.body, plan_.builder, entry_, node->index());
    return Linear::Of(index) * (int64_t{1} << node->access().scale) + node->access().offset;
  }

  Extent ExtentOf(const MemoryAccess& access) const {
    if (access.pattern == Pattern::kTable) return {0, access.table_length() * access.size()};
    const Linear first = Start(access);
    const Linear last = first + (trips_ - 1) * (access.stride * access.size());
    return {access.stride < 0 ? last : first, (access.stride < 0 ? first : last) + access.size()};
  }

  void RequireBounds(const MemoryAccess& access) {
    if (access.pattern == Pattern::kIndexed || access.pattern == Pattern::kCompressed) return;
    const auto element = static_cast<JavaKind>(static_cast<int>(access.node->access().slice) -
                                               static_cast<int>(ir::Slice::kFirstArray));
    const Linear bytes = Linear::Of(plan_.builder.LoadRange(access.node->base())) *
                         (int64_t{1} << plan_.body.graph().layout().SizeLog2(element));
    const Extent extent = ExtentOf(access);
    const Linear bounds[] = {extent.low.Reduced(), (bytes - extent.high).Reduced()};
    if (!plan_.bounds.Add(bounds)) {
      plan_.Refuse({"an access that only some iterations run would be out of bounds in others", access.node});
    }
  }

  void Separate(const MemoryAccess& early, const MemoryAccess& late) {
    AliasTest test = {early.node->base(), late.node->base(), {}};
    if (HaveConstantDistance(early, late)) {
      if (SafeLanes(early, late) >= plan_.lanes) return;
    } else if (MoveInStep(early, late)) {
      const int step = std::abs(early.stride) * early.size();
      const Linear distance = (Start(late) - Start(early)) * (early.stride < 0 ? -1 : 1);
      test.ways_out = {Linear(LeastLead(early, late) * step - early.size()) - distance,
                       distance - ((plan_.lanes - 1) * step + early.size())};
    } else if (late.pattern == Pattern::kCompressed && early.stride == 1 && !early.is_store() &&
               early.order < late.order && early.size() == late.size()) {
      // A filter in place: the store stays behind the load.
      test.ways_out = {Start(early) - Start(late)};
    } else if (early.pattern <= Pattern::kStrided && late.pattern <= Pattern::kStrided) {
      const Extent a = ExtentOf(early);
      const Extent b = ExtentOf(late);
      test.ways_out = {b.low - a.high, a.low - b.high};
    }
    for (std::optional<Linear>& way : test.ways_out) {
      if (way && Inequalities::AlwaysHolds(*way)) return;
      if (way) way = way->Reduced();
      if (way && !Inequalities::MayHold(*way)) way.reset();
    }
    if (BaseOf(early) == BaseOf(late)) {
      test.first_base = test.second_base = nullptr;
      if (!test.ways_out[0] && !test.ways_out[1]) {
        return void(plan_.Refuse({"an iteration may use what an earlier one stores", late.node}));
      }
    }
    Add(test);
  }

  // Of two tests of the same arrays, one that only lets different arrays pass covers the other.
  void Add(const AliasTest& test) {
    const auto is_strict = [](const AliasTest& some) { return !some.ways_out[0] && !some.ways_out[1]; };
    for (AliasTest& other : plan_.alias_tests) {
      if (test.first_base == nullptr || other.first_base == nullptr) continue;
      const auto bases = [](const AliasTest& some) {
        const uint32_t first = some.first_base->Uncast()->id();
        const uint32_t second = some.second_base->Uncast()->id();
        return std::pair(std::min(first, second), std::max(first, second));
      };
      if (bases(other) != bases(test)) continue;
      if (is_strict(test)) other = test;
      if (is_strict(other)) return;
    }
    plan_.alias_tests.push_back(test);
  }

  Plan& plan_;
  const Point entry_;
  const Linear trips_;
};

}  // namespace

int MostLanes(Plan& plan) {
  int most = plan.body.graph().target().vector_bytes() / plan.widest_bytes;
  ForEachPair(plan, [&](const MemoryAccess& early, const MemoryAccess& late) {
    if (BaseOf(early) != BaseOf(late) || !HaveConstantDistance(early, late)) return;
    const int safe = SafeLanes(early, late);
    most = std::min(most, safe);
    if (safe < kLeastLanes) {
      plan.Refuse({"an iteration uses what a near one stores", late.node, safe, kLeastLanes});
    }
  });
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(most)));
}

bool PlanTests(Plan& plan) { return TestPlanner(plan).Run(); }

}  // namespace fathom::opt::loops
