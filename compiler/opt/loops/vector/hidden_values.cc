// Rewrites a plan so that what passes between iterations is in plain sight: values that travel through memory
// or through an index become carried variables, and a flag that only seems to depend on itself no longer
// does.
#include <algorithm>

#include "compiler/opt/loops/vector/plan.h"

namespace fathom::opt::loops {
namespace {

using Form = Recipe::Form;
using Pattern = MemoryAccess::Pattern;

constexpr size_t kMaxCarried = 32;
constexpr size_t kMaxFlagInputs = 6;
constexpr int kMaxFlagDepth = 10;

bool AccessSameArray(const MemoryAccess& a, const MemoryAccess& b) {
  return a.node->base()->Uncast() == b.node->base()->Uncast() && a.node->attribute() == b.node->attribute();
}

// Turns `current` into a new carried variable, whose first value `source` reads.
Carried* Carry(Plan& plan, Recipe* current, MemoryAccess& source) {
  current->form = Form::kCarried;
  current->inputs = {};
  current->index = static_cast<uint32_t>(plan.carried.size());
  plan.carried.push_back(plan.body.arena().New<Carried>(
      Carried{.kind = current->kind(), .source = &source, .current = current}));
  return plan.carried.back();
}

void FindDependencies(Plan& plan) {
  for (Recipe* recipe : plan.recipes) {
    recipe->carried = recipe->form == Form::kCarried ? 1U << recipe->index : 0;
    for (const Recipe* input : recipe->inputs) recipe->carried |= input != nullptr ? input->carried : 0;
  }
}

// In `if (a[i] < a[best]) best = i`, a[best] is the a[i] of an earlier iteration.
void CarryChosenElement(Plan& plan, MemoryAccess& chosen) {
  const Carried& cursor = *plan.carried[chosen.indices->index];
  const std::optional<Update> update = AsUpdate(plan, cursor);
  const auto is_candidate = [&](const MemoryAccess* other) {
    return other->pattern == Pattern::kStrided && AccessSameArray(*other, chosen) &&
           other->node->index()->Uncast() == update->value->node;
  };
  const auto may_write = [&](const MemoryAccess* other) {
    return other->is_store() && ir::MayAlias(other->node->access().slice, chosen.node->access().slice);
  };
  if (!update || std::ranges::any_of(plan.accesses, may_write)) return;
  const auto candidate = std::ranges::find_if(plan.accesses, is_candidate);
  if (candidate == plan.accesses.end()) return;

  // Its range check is needed only for the first index, since the others have passed their own.
  for (Recipe*& exit : plan.exits) {
    const Recipe* compare = exit != nullptr && exit->form == Form::kNot ? exit->inputs[0] : nullptr;
    if (compare == nullptr || compare->attribute != ir::Attribute(ir::Relation::kBelow) ||
        compare->inputs[0] != cursor.current) {
      continue;
    }
    const Node* length = compare->inputs[1]->node;
    if (length != nullptr && length->Is(Op::kLoadRange) &&
        length->value()->Uncast() == chosen.node->base()->Uncast()) {
      exit = nullptr;
    }
  }
  chosen.pattern = Pattern::kUniform;
  chosen.is_speculated = (*candidate)->is_speculated = true;
  Carry(plan, chosen.value, chosen)->next = plan.Select(update->mask, (*candidate)->value, chosen.value);
}

// Whether the store writes a variable just when that goes up by one. It then has run if the variable has
// changed.
bool CountsStores(Plan& plan, const Carried& variable, const MemoryAccess& store) {
  const Recipe* value = store.value;
  if (!value->Is(Op::kAdd) || value->inputs[0] != variable.current || value->inputs[1]->constant() != 1) {
    return false;
  }
  const Recipe* expected = plan.Select(store.mask, store.value, variable.current);
  return variable.next->form == expected->form && variable.next->op == expected->op &&
         variable.next->inputs == expected->inputs;
}

// A store to one place is done once, after the vector loop.
bool CarryCell(Plan& plan, MemoryAccess& store) {
  const bool is_certain = store.mask == nullptr && plan.leaves == nullptr;
  if (!is_certain && (!ir::IsInteger(store.value->kind()) || store.size() < 4)) {
    return plan.Refuse({"only some iterations store to a fixed place", store.node});
  }
  const auto copied = std::ranges::find_if(plan.carried, [&](const Carried* variable) {
    if (variable->next == nullptr || variable->store != nullptr) return false;
    return is_certain ? variable->next == store.value : CountsStores(plan, *variable, store);
  });
  if (copied != plan.carried.end()) {
    (*copied)->store = &store;
    (*copied)->stores_only_changes = !is_certain;
    return true;
  }
  const auto load = std::ranges::find_if(plan.accesses, [&](const MemoryAccess* other) {
    // A narrow cell would cut the value in each iteration.
    return !other->is_store() && other->order < store.order && store.size() >= 4 &&
           other->pattern == Pattern::kUniform && other->value->form == Form::kLoad &&
           AccessSameArray(*other, store) && (other->first - store.first).Is(0);
  });
  const ir::Type* type = plan.builder.types().Declared(store.node->access().type);
  Recipe* current =
      load != plan.accesses.end() ? (*load)->value : plan.Add({.form = Form::kCarried, .type = type});
  current->type = type;
  Carried* cell = Carry(plan, current, store);
  cell->store = &store;
  cell->stores_only_changes = !is_certain;
  cell->next = plan.Select(store.mask, store.value, current);
  return true;
}

// Tries a flag's next value for every outcome of the comparisons that it is made of.
class FlagAnalysis {
 public:
  FlagAnalysis(Plan& plan, const Carried& flag) : plan_(plan), flag_(flag), inputs_(plan.body.arena()) {}

  bool IgnoresItself() {
    for (outcomes_ = 0; outcomes_ < 1U << inputs_.size(); ++outcomes_) {
      const std::optional<int64_t> from_clear = Evaluate(flag_.next, 0, 0);
      if (!from_clear || from_clear != Evaluate(flag_.next, 1, 0)) return false;
    }
    return true;
  }

  Recipe* WithoutFlag(Recipe* recipe) {
    if (recipe == flag_.current) return plan_.Uniform(plan_.builder.Int(0));
    if (recipe == nullptr || (recipe->carried & flag_.current->carried) == 0) return recipe;
    Recipe copy = *recipe;
    copy.carried = 0;
    for (Recipe*& input : copy.inputs) input = WithoutFlag(input);
    return plan_.Add(copy);
  }

 private:
  std::optional<int64_t> Evaluate(const Recipe* recipe, int64_t flag, int depth) {
    if (recipe == flag_.current) return flag;
    if (recipe->form == Form::kUniform) return recipe->constant();
    if (recipe->form == Form::kCompare && (recipe->carried & flag_.current->carried) == 0) {
      return Outcome(recipe);
    }
    if (depth == kMaxFlagDepth || (recipe->form < Form::kSelect && !recipe->Is(Op::kXor))) {
      return std::nullopt;
    }
    std::array<int64_t, 3> values{};
    for (size_t i = 0; i < values.size() && recipe->inputs[i] != nullptr; ++i) {
      const std::optional<int64_t> value = Evaluate(recipe->inputs[i], flag, depth + 1);
      if (!value) return std::nullopt;
      values[i] = *value;
    }
    switch (recipe->form) {
      case Form::kSelect: return values[0] != 0 ? values[1] : values[2];
      case Form::kAnd: return values[0] & values[1];
      case Form::kOr: return values[0] | values[1];
      case Form::kNot: return values[0] ^ 1;
      case Form::kOperation: return values[0] ^ values[1];
      default:
        if (recipe->attribute != ir::Attribute(ir::Relation::kEqual) ||
            !ir::IsInteger(recipe->inputs[0]->kind())) {
          return std::nullopt;
        }
        return values[0] == values[1];
    }
  }

  std::optional<int64_t> Outcome(const Recipe* compare) {
    const size_t index = std::ranges::find(inputs_, compare) - inputs_.begin();
    if (index == kMaxFlagInputs) return std::nullopt;
    if (index == inputs_.size()) inputs_.push_back(compare);
    return outcomes_ >> index & 1;
  }

  Plan& plan_;
  const Carried& flag_;
  ArenaVector<const Recipe*> inputs_;
  uint32_t outcomes_ = 0;
};

}  // namespace

std::optional<Update> AsUpdate(Plan& plan, const Carried& variable) {
  const auto depends = [&](const Recipe* recipe) {
    return (recipe->carried & variable.current->carried) != 0;
  };
  Update update = {nullptr, variable.next};
  while (update.value->form == Form::kSelect && depends(update.value)) {
    const auto [mask, if_true, if_false] = update.value->inputs;
    if (if_true != variable.current && if_false != variable.current) break;
    update = if_false == variable.current ? Update{plan.And(update.mask, mask), if_true}
                                          : Update{plan.And(update.mask, plan.Not(mask)), if_false};
  }
  if (update.mask == nullptr || depends(update.value)) return std::nullopt;
  return update;
}

bool ExposeHiddenValues(Plan& plan) {
  for (MemoryAccess* load : plan.accesses) {
    if (load->is_store() || load->pattern != Pattern::kIndexed || plan.carried.size() == kMaxCarried) {
      continue;
    }
    if (load->indices->form == Form::kCarried && plan.carried[load->indices->index]->phi != nullptr) {
      CarryChosenElement(plan, *load);
    }
  }
  for (Recipe* exit : plan.exits) {
    if (exit != nullptr) plan.leaves = plan.leaves != nullptr ? plan.Or(plan.leaves, exit) : exit;
  }
  for (MemoryAccess* access : plan.accesses) {
    access->is_speculated |= plan.leaves != nullptr;
    if (!access->is_store() || access->pattern != Pattern::kUniform) continue;
    if (plan.carried.size() == kMaxCarried) {
      return plan.Refuse({"too many values pass between iterations", access->node});
    }
    if (!CarryCell(plan, *access)) return false;
  }
  FindDependencies(plan);
  for (Carried* variable : plan.carried) {
    if (variable->next == nullptr || variable->kind != Kind::kInt || !variable->current->type->is_boolean()) {
      continue;
    }
    if (FlagAnalysis flag(plan, *variable); flag.IgnoresItself()) {
      variable->next = flag.WithoutFlag(variable->next);
    }
  }
  return true;
}

}  // namespace fathom::opt::loops
