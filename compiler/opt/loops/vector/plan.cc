#include "compiler/opt/loops/vector/plan.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "compiler/ir/evaluator.h"

namespace fathom::opt::loops {

using Form = Recipe::Form;

Plan::Plan(LoopBody& body, const CountedLoop& counted, Builder& builder)
    : body(body),
      counted(counted),
      builder(builder),
      recipes(body.arena()),
      accesses(body.arena()),
      carried(body.arena()),
      selections(body.arena()),
      exits(body.arena()),
      bounds(body.arena()),
      alias_tests(body.arena()) {}

Recipe* Plan::Add(Recipe recipe) {
  if (recipe.is_mask() || recipe.form == Form::kUniform) {
    const auto same = std::ranges::find_if(recipes, [&](const Recipe* other) {
      return other->form == recipe.form && other->inputs == recipe.inputs &&
             other->attribute == recipe.attribute && other->node == recipe.node;
    });
    if (same != recipes.end()) return *same;
  }
  recipe.id = static_cast<uint32_t>(recipes.size());
  recipe.share = share;
  for (const Recipe* input : recipe.inputs) recipe.carried |= input != nullptr ? input->carried : 0;
  recipes.push_back(body.arena().New<Recipe>(recipe));
  return recipes.back();
}

Recipe* Plan::Uniform(Node* invariant) {
  return Add({.form = Form::kUniform, .type = invariant->type(), .node = invariant});
}

Recipe* Plan::Operation(Op op, Recipe* lhs, Recipe* rhs) {
  return Add(
      {.form = Form::kOperation, .op = op, .type = builder.types().All(lhs->kind()), .inputs = {lhs, rhs}});
}

Recipe* Plan::Select(Recipe* mask, Recipe* if_true, Recipe* if_false) {
  if (mask == nullptr || if_true == if_false) return if_true;
  if (mask->form == Form::kNot) return Select(mask->inputs[0], if_false, if_true);
  const ir::Type* type = builder.types().Meet(if_true->type, if_false->type);
  return Add({.form = Form::kSelect, .type = type, .inputs = {mask, if_true, if_false}});
}

Recipe* Plan::Compare(ir::Relation relation, Recipe* lhs, Recipe* rhs) {
  return Add({.form = Form::kCompare, .attribute = relation, .inputs = {lhs, rhs}});
}

Recipe* Plan::And(Recipe* lhs, Recipe* rhs) {
  if (lhs == nullptr || rhs == nullptr || lhs == rhs) return lhs != nullptr ? lhs : rhs;
  return Add({.form = Form::kAnd, .inputs = {lhs, rhs}});
}

Recipe* Plan::Or(Recipe* lhs, Recipe* rhs) {
  if (lhs == nullptr || rhs == nullptr) return nullptr;
  return lhs == rhs ? lhs : Add({.form = Form::kOr, .inputs = {lhs, rhs}});
}

Recipe* Plan::Not(Recipe* mask) {
  return mask->form == Form::kNot ? mask->inputs[0] : Add({.form = Form::kNot, .inputs = {mask}});
}

bool Plan::Refuse(const Obstacle& found) {
  if (!obstacle) obstacle = found;
  return false;
}

bool Plan::OnlySearches() const {
  return std::ranges::none_of(accesses, &MemoryAccess::is_store) && HasOnlyInductions();
}

bool Plan::HasOnlyInductions() const {
  return std::ranges::all_of(
      carried, [](const Carried* variable) { return variable->role == Carried::Role::kInduction; });
}

bool Plan::OnlyFillsOrCopies() const {
  const auto is_moved = [](const MemoryAccess* access) {
    return access->stride * access->stride == 1 && access->mask == nullptr &&
           (access->value->form == Form::kUniform || access->value->form == Form::kLoad);
  };
  return leaves == nullptr && HasOnlyInductions() && std::ranges::all_of(accesses, is_moved);
}

int64_t IdentityOf(Op op, Kind kind) {
  if (ir::IsFloating(kind)) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const double value = op == Op::kAdd ? -0.0 : op == Op::kMin ? kInfinity : -kInfinity;
    return kind == Kind::kFloat ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                : std::bit_cast<int64_t>(value);
  }
  switch (op) {
    case Op::kMul: return 1;
    case Op::kAnd: return -1;
    case Op::kMin: return ir::MaxOf(kind);
    case Op::kMax: return ir::MinOf(kind);
    default: return 0;
  }
}

int SignedBytes(const ir::Type* type) {
  const auto magnitude = static_cast<uint64_t>(std::max({type->max, ~type->min, int64_t{0}}));
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::bit_width(magnitude)) / 8 + 1));
}

int FittingBytes(const ir::Type* type) {
  if (!type->is_non_negative()) return SignedBytes(type);
  return static_cast<int>(
      std::bit_ceil((static_cast<unsigned>(std::bit_width(static_cast<uint64_t>(type->max))) + 7) / 8));
}

}  // namespace fathom::opt::loops
