// Finds how each value that passes between iterations can be computed for many at once.
#include <algorithm>
#include <utility>

#include "compiler/opt/loops/vector/plan.h"

namespace fathom::opt::loops {
namespace {

using Form = Recipe::Form;
using Pattern = MemoryAccess::Pattern;
using Role = Carried::Role;

constexpr int kMaxPolynomialDepth = 6;

bool DependsOn(const Recipe* recipe, const Carried& variable) {
  return (recipe->carried & variable.current->carried) != 0;
}

// Reads `next` as `current op term`.
class TermFinder {
 public:
  // A null term is the identity.
  using Term = std::optional<Recipe*>;

  TermFinder(Plan& plan, const Carried& variable, Op op)
      : plan_(plan),
        variable_(variable),
        op_(op),
        known_(plan.body.arena().NewArray<std::optional<Term>>(plan.recipes.size())) {}

  Term Of(Recipe* recipe) {
    if (recipe == variable_.current) return nullptr;
    if (!DependsOn(recipe, variable_)) return std::nullopt;
    if (!known_[recipe->id]) known_[recipe->id] = Find(recipe);
    return *known_[recipe->id];
  }

 private:
  Term Find(Recipe* recipe) {
    const auto [first, second, third] = recipe->inputs;
    if (recipe->form == Form::kSelect) {
      const Term if_true = Of(second);
      const Term if_false = Of(third);
      if (DependsOn(first, variable_) || !if_true || !if_false) return std::nullopt;
      return plan_.Select(first, OrIdentity(*if_true), OrIdentity(*if_false));
    }
    const bool is_difference = op_ == Op::kAdd && recipe->Is(Op::kSub);
    if (!recipe->Is(op_) && !is_difference) return std::nullopt;
    const bool is_on_left = DependsOn(first, variable_);
    Recipe* operand = is_on_left ? second : first;
    const Term earlier = Of(is_on_left ? first : second);
    if (!earlier || DependsOn(operand, variable_) || (is_difference && !is_on_left)) return std::nullopt;
    if (*earlier == nullptr) return is_difference ? plan_.Operation(Op::kNeg, operand) : operand;
    if (op_ == Op::kAdd && ir::IsFloating(variable_.kind)) return std::nullopt;
    return plan_.Operation(recipe->op, *earlier, operand);
  }

  Recipe* OrIdentity(Recipe* term) {
    return term != nullptr
               ? term
               : plan_.Uniform(plan_.builder.Constant(variable_.kind, IdentityOf(op_, variable_.kind)));
  }

  Plan& plan_;
  const Carried& variable_;
  const Op op_;
  const std::span<std::optional<Term>> known_;
};

class Classifier {
 public:
  explicit Classifier(Plan& plan) : plan_(plan) {}

  bool Run() {
    for (const auto step : {&Classifier::TrySelection, &Classifier::TryOtherRoles}) {
      for (Carried* variable : plan_.carried) {
        if (variable->next != nullptr && variable->role == Role::kInduction) (this->*step)(*variable);
      }
    }
    for (Carried* variable : plan_.carried) {
      if (variable->next != nullptr && variable->role == Role::kInduction) return Refuse(*variable);
    }
    return CheckUses() && FindCompressedStores();
  }

 private:
  // current * factor + rest, where `rest` may be null.
  struct Polynomial {
    uint64_t factor;
    Recipe* rest;
  };

  bool Refuse(const Carried& variable) {
    return plan_.Refuse({"a value depends on the iteration before",
                         variable.phi != nullptr ? variable.phi : variable.source->node});
  }

  void TrySelection(Carried& variable) {
    const std::optional<Update> update = AsUpdate(plan_, variable);
    if (!update) return;
    auto selection = std::ranges::find(plan_.selections, update->mask, &Selection::update);
    if (selection == plan_.selections.end()) {
      Selection added = {.update = update->mask};
      FindKey(added, update->mask);
      if (added.key == nullptr) used_ |= update->mask->carried;
      plan_.selections.push_back(added);
      selection = &plan_.selections.back();
      if (added.key != nullptr) added.key->selection = static_cast<uint32_t>(plan_.selections.size() - 1);
    }
    variable.role = Role::kSelected;
    variable.term = update->value;
    variable.selection = static_cast<uint32_t>(selection - plan_.selections.begin());
  }

  // Looks among the conditions of an update for one that compares a variable with what then replaces it.
  void FindKey(Selection& selection, Recipe* mask) {
    if (mask->form == Form::kAnd) {
      FindKey(selection, mask->inputs[0]);
      return FindKey(selection, mask->inputs[1]);
    }
    const bool is_negated = mask->form == Form::kNot;
    const Recipe* compare = is_negated ? mask->inputs[0] : mask;
    for (int side = 0; side < 2 && compare->form == Form::kCompare && selection.key == nullptr; ++side) {
      const auto relation = compare->attribute.As<ir::Relation>();
      Recipe* candidate = compare->inputs[1 - side];
      if (compare->inputs[side]->form != Form::kCarried || relation == ir::Relation::kEqual ||
          relation == ir::Relation::kBelow) {
        continue;
      }
      Carried& key = *plan_.carried[compare->inputs[side]->index];
      const Op best = (side == 0) != is_negated ? Op::kMax : Op::kMin;
      // A negated test lets NaN in, after which any value would replace it.
      if (key.role != Role::kInduction || (is_negated && ir::IsFloating(key.kind)) ||
          DependsOn(candidate, key)) {
        continue;
      }
      const std::optional<Update> update = AsUpdate(plan_, key);
      const bool is_updated = update && update->mask == selection.update && update->value == candidate;
      const bool is_extreme = mask == selection.update && ir::IsInteger(key.kind) && key.next->Is(best) &&
                              TermFinder(plan_, key, best).Of(key.next) == candidate;
      if (!is_updated && !is_extreme) continue;
      selection = {selection.update, &key, best, is_negated || relation == ir::Relation::kLessEqual};
      key.role = Role::kSelected;
      key.term = candidate;
      return;
    }
    used_ |= mask->carried;
  }

  void TryOtherRoles(Carried& variable) {
    if (!DependsOn(variable.next, variable)) return Assign(variable, Role::kRecurrence, variable.next);
    const bool is_floating = ir::IsFloating(variable.kind);
    for (const Op op : {Op::kAdd, Op::kMin, Op::kMax, Op::kXor, Op::kOr, Op::kAnd, Op::kMul}) {
      if (is_floating && op == Op::kMul) continue;
      const TermFinder::Term term = TermFinder(plan_, variable, op).Of(variable.next);
      if (!term || *term == nullptr) continue;
      variable.op = op;
      return Assign(variable, is_floating && op == Op::kAdd ? Role::kOrderedSum : Role::kReduction, *term);
    }
    const std::optional<Polynomial> polynomial =
        is_floating ? std::nullopt : AsPolynomial(variable, variable.next, 0);
    if (!polynomial || polynomial->rest == nullptr) return;
    variable.factor = static_cast<int64_t>(polynomial->factor);
    Assign(variable, Role::kPolynomial, polynomial->rest);
  }

  static void Assign(Carried& variable, Role role, Recipe* term) {
    variable.role = role;
    variable.term = term;
  }

  std::optional<Polynomial> AsPolynomial(const Carried& variable, Recipe* recipe, int depth) {
    if (recipe == variable.current) return Polynomial{1, nullptr};
    if (!DependsOn(recipe, variable)) return Polynomial{0, recipe};
    if (recipe->form != Form::kOperation || recipe->inputs[1] == nullptr || depth == kMaxPolynomialDepth) {
      return std::nullopt;
    }
    const std::optional<Polynomial> lhs = AsPolynomial(variable, recipe->inputs[0], depth + 1);
    const std::optional<Polynomial> rhs = AsPolynomial(variable, recipe->inputs[1], depth + 1);
    if (!lhs || !rhs) return std::nullopt;
    if (recipe->Is(Op::kAdd) || recipe->Is(Op::kSub)) {
      const bool is_sum = recipe->Is(Op::kAdd);
      Recipe* rest = lhs->rest;
      if (rhs->rest != nullptr && rest != nullptr) rest = plan_.Operation(recipe->op, rest, rhs->rest);
      if (rest == nullptr) {
        rest = is_sum || rhs->rest == nullptr ? rhs->rest : plan_.Operation(Op::kNeg, rhs->rest);
      }
      return Polynomial{is_sum ? lhs->factor + rhs->factor : lhs->factor - rhs->factor, rest};
    }
    const std::optional<int64_t> constant = recipe->inputs[1]->constant();
    if (!constant || !(recipe->Is(Op::kMul) || recipe->Is(Op::kLShift))) return std::nullopt;
    const int count_mask = variable.kind == Kind::kInt ? 31 : 63;
    return Polynomial{
        recipe->Is(Op::kMul) ? lhs->factor * *constant : lhs->factor << (*constant & count_mask),
        lhs->rest != nullptr ? plan_.Operation(recipe->op, lhs->rest, rhs->rest) : nullptr};
  }

  // Only a scan and a recurrence have their true value in each lane, and neither may be needed to compute
  // itself.
  bool CheckUses() {
    for (const Carried* variable : plan_.carried) {
      used_ |= variable->term != nullptr ? variable->term->carried : 0;
    }
    if (plan_.leaves != nullptr) used_ |= plan_.leaves->carried;
    for (const MemoryAccess* store : plan_.accesses) {
      if (!store->is_store() || store->pattern == Pattern::kUniform) continue;
      for (const Recipe* part : {store->value, store->mask, store->indices}) {
        used_ |= part != nullptr ? part->carried : 0;
      }
    }
    for (Carried* variable : plan_.carried) {
      if ((used_ & variable->current->carried) == 0) {
        Simplify(*variable);
        continue;
      }
      if (variable->role == Role::kSelected && IsLoneIntegerKey(*variable)) MakeReduction(*variable);
      if (variable->role == Role::kReduction) {
        variable->role = Role::kScan;
        *variable->next = {.form = Form::kScanned,
                           .type = variable->next->type,
                           .index = variable->current->index,
                           .id = variable->next->id,
                           .carried = variable->next->carried};
      }
      if ((variable->role != Role::kScan && variable->role != Role::kRecurrence) || NeedsItself(*variable)) {
        return Refuse(*variable);
      }
    }
    return true;
  }

  bool NeedsItself(const Carried& variable) const {
    uint32_t needed = variable.term->carried;
    for (uint32_t before = 0; needed != before;) {
      before = needed;
      for (const Carried* other : plan_.carried) {
        if ((needed & other->current->carried) != 0) needed |= other->term->carried;
      }
    }
    return (needed & variable.current->carried) != 0;
  }

  void Simplify(Carried& variable) {
    if (variable.role == Role::kSelected && IsLoneIntegerKey(variable)) MakeReduction(variable);
    if (variable.role != Role::kReduction || variable.op != Op::kAdd) return;
    Recipe* term = variable.term;
    if (term->form == Form::kResize && term->op == Op::kConv && term->kind() == Kind::kLong) {
      term = term->inputs[0];
    }
    if (const std::optional<Update> count = AsCount(term)) {
      variable.factor = *count->value->constant();
      Assign(variable, Role::kCount, count->mask);
    }
  }

  // Reads a term as a constant in some lanes, and zero in the others.
  std::optional<Update> AsCount(Recipe* term) {
    Update count = {nullptr, term};
    while (count.value->form == Form::kSelect) {
      const auto [mask, if_true, if_false] = count.value->inputs;
      if (if_true->constant() != 0 && if_false->constant() != 0) break;
      count = if_false->constant() == 0 ? Update{plan_.And(count.mask, mask), if_true}
                                        : Update{plan_.And(count.mask, plan_.Not(mask)), if_false};
    }
    return count.mask != nullptr && count.value->constant() ? std::optional(count) : std::nullopt;
  }

  bool IsLoneIntegerKey(const Carried& variable) const {
    const Selection& selection = plan_.selections[variable.selection];
    return selection.key == &variable && ir::IsInteger(variable.kind) &&
           selection.update->form != Form::kAnd &&
           std::ranges::none_of(plan_.carried, [&](const Carried* other) {
             return other != &variable && other->role == Role::kSelected &&
                    other->selection == variable.selection;
           });
  }

  void MakeReduction(Carried& variable) {
    Selection& selection = plan_.selections[variable.selection];
    variable.role = Role::kReduction;
    variable.op = selection.best;
    selection.update = nullptr;
  }

  bool FindCompressedStores() {
    for (MemoryAccess* store : plan_.accesses) {
      if (!store->is_store() || store->pattern != Pattern::kIndexed) continue;
      const Carried* cursor =
          store->indices->form == Form::kCarried ? plan_.carried[store->indices->index] : nullptr;
      const bool is_sum = cursor != nullptr && cursor->phi != nullptr && cursor->role == Role::kScan &&
                          cursor->op == Op::kAdd;
      const std::optional<Update> count = is_sum ? AsCount(cursor->term) : std::nullopt;
      if (!count || count->mask != store->mask || count->value->constant() != 1 ||
          1 << store->node->access().scale != store->size()) {
        return plan_.Refuse({"a store's addresses do not move in small, equal steps", store->node});
      }
      store->pattern = Pattern::kCompressed;
      store->first = (Linear::Of(LoopBody::InitialValue(cursor->phi)) * store->size()) + store->first;
    }
    return true;
  }

  Plan& plan_;
  // The variables whose values some iteration needs.
  uint32_t used_ = 0;
};

}  // namespace

bool ClassifyCarried(Plan& plan) { return Classifier(plan).Run(); }

}  // namespace fathom::opt::loops
