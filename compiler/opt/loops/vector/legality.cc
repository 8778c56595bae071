// Translates a loop's body into recipes. Whatever is not listed here keeps the loop scalar.
#include <algorithm>

#include "compiler/ir/conditions.h"
#include "compiler/opt/loops/vector/plan.h"

namespace fathom::opt::loops {
namespace {

using Form = Recipe::Form;
using Pattern = MemoryAccess::Pattern;
using ir::Relation;

// Beyond it, whole vectors hold too few of the elements that are wanted.
constexpr int kMaxStride = 8;
constexpr size_t kMaxCarried = 24;

bool IsNumber(Kind kind) { return ir::IsInteger(kind) || ir::IsFloating(kind); }

bool HasVectorForm(const Node* node, host::Target target) {
  switch (node->op()) {
    case Op::kDiv: return node->kind() != Kind::kLong;
    case Op::kMod: return node->kind() == Kind::kInt;
    case Op::kConv:
      return target.Has(host::CpuFeature::kAvx512) ||
             (node->kind() != Kind::kLong && node->value()->kind() != Kind::kLong);
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kMulHi:
    case Op::kUMulHi:
    case Op::kNeg:
    case Op::kAbs:
    case Op::kMin:
    case Op::kMax:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
    case Op::kLShift:
    case Op::kRShift:
    case Op::kURShift:
    case Op::kRotateLeft:
    case Op::kPopCount:
    case Op::kCountLeadingZeros:
    case Op::kCountTrailingZeros:
    case Op::kReverseBytes:
    case Op::kReverse:
    case Op::kMove:
    case Op::kSqrt:
    case Op::kFma:
    case Op::kRoundDoubleMode:
    case Op::kSin:
    case Op::kCos:
    case Op::kTan:
    case Op::kExp:
    case Op::kLog:
    case Op::kLog10:
    case Op::kPow: return true;
    default: return false;
  }
}

// Whether it only keeps, cuts or extends the bits of an integer.
bool IsResize(const Node* node) {
  if (node->Is(Op::kAnd)) return node->rhs()->IsInteger(UINT8_MAX) || node->rhs()->IsInteger(UINT16_MAX);
  return node->Is(Op::kNarrow) ||
         (node->Is(Op::kConv) && ir::IsInteger(node->kind()) && ir::IsInteger(node->value()->kind()));
}

class Translator {
 public:
  explicit Translator(Plan& plan)
      : plan_(plan), body_(plan.body), numbers_(body_.nest().numbers), places_(body_.arena()) {}

  bool Run() {
    numbers_.Clear();
    if (!DeclarePhis()) return false;
    for (Node* node : body_.fixed()) {
      if (!Visit(node)) return false;
    }
    plan_.share = 1;
    for (Carried* variable : plan_.carried) {
      if (variable->current->form == Form::kCarried) {
        variable->next = ValueOf(LoopBody::NextValue(variable->phi));
      }
    }

    return !plan_.obstacle;
  }

 private:
  // What holds just after a fixed node.
  struct Place {
    Recipe* mask = nullptr;
    uint64_t outcomes = ~uint64_t{0};
    int order = 0;
    // Of an If within the loop: the outcomes in which it is taken.
    uint64_t taken = 0;
  };

  // `numbers_` holds one more than the index of a fixed node's place, or of a floating node's recipe.
  Place PlaceOf(const Node* fixed) const {
    return body_.IsVariant(fixed) ? places_[numbers_.Get(fixed) - 1] : Place();
  }

  // A placeholder, so that the translation can run to its end.
  Recipe* Refuse(const char* message, const Node* blocker) {
    plan_.Refuse({message, blocker});
    return plan_.Uniform(plan_.builder.Zero(IsNumber(blocker->kind()) ? blocker->kind() : Kind::kInt));
  }

  bool DeclarePhis() {
    if (body_.phis().size() > kMaxCarried) {
      return plan_.Refuse(
          {"too many values pass between iterations", nullptr, body_.phis().size(), kMaxCarried});
    }
    for (Node* phi : body_.phis()) {
      if (!IsNumber(phi->kind())) return plan_.Refuse({"a reference passes between iterations", phi});
      const auto index = static_cast<uint32_t>(plan_.carried.size());
      const bool is_induction = StepOf(body_, phi).has_value();
      Recipe* current = plan_.Add({.form = is_induction ? Form::kInduction : Form::kCarried,
                                   .type = phi->type(),
                                   .node = phi,
                                   .index = index,
                                   .carried = is_induction ? 0 : 1U << index});
      numbers_.Set(phi, current->id + 1);
      plan_.carried.push_back(
          body_.arena().New<Carried>(Carried{.kind = phi->kind(), .phi = phi, .current = current}));
    }
    return true;
  }

  float ShareOf(const Node* fixed) const {
    return body_.nest().BlockOf(fixed)->frequency / body_.loop().head()->frequency;
  }

  bool Visit(Node* node) {
    Place place = node->Has(ir::kMerge) ? Place() : PlaceOf(node->control());
    plan_.share = ShareOf(node);
    if (const std::optional<Test> test = body_.AsTest(node)) {
      if (node != plan_.counted.test.node) plan_.exits.push_back(plan_.And(place.mask, MaskOf(!test->stays)));
      place.taken = 0;
    } else if (node->Is(Op::kIf)) {
      place.taken = NewOutcomes();
      plan_.mispredictions += plan_.share * std::min(node->probability(), 1 - node->probability());
    } else if (node->Is(Op::kIfTrue) || node->Is(Op::kIfFalse)) {
      if (!body_.AsTest(node->control())) place = TakeBranch(place, node);
    } else if (node->Is(Op::kRegion)) {
      place = Merge(node);
    } else if (node->Is(Op::kStore)) {
      AddStore(node, place);
      place.order = 2 * ++stores_;
    } else if (node != body_.head() && node != body_.safepoint()) {
      return plan_.Refuse({"the loop has an effect that has no vector form", node});
    }
    places_.push_back(place);
    numbers_.Set(node, static_cast<uint32_t>(places_.size()));
    return !plan_.obstacle;
  }

  // The next variable of a truth table, or 0 when there is none left.
  uint64_t NewOutcomes() {
    constexpr uint64_t kColumns[] = {0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC, 0xF0F0F0F0F0F0F0F0,
                                     0xFF00FF00FF00FF00, 0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};
    return branches_ < std::size(kColumns) ? kColumns[branches_++] : 0;
  }

  Place TakeBranch(Place branch, const Node* projection) {
    const bool is_true = projection->Is(Op::kIfTrue);
    const uint64_t outcomes =
        branch.taken == 0 ? 0 : branch.outcomes & (is_true ? branch.taken : ~branch.taken);
    plan_.share = ShareOf(projection->control());
    return {plan_.And(branch.mask, MaskOf(*ir::ConditionBelow(projection))), outcomes, branch.order};
  }

  Place Merge(const Node* region) {
    const Place above = PlaceOf(body_.nest().BlockOf(region)->dominator->last);
    Place place = PlaceOf(region->input(0));
    for (const ir::Edge& edge : region->inputs().subspan(1)) {
      const Place path = PlaceOf(edge.input);
      place = {plan_.Or(place.mask, path.mask), place.outcomes | path.outcomes,
               std::max(place.order, path.order)};
    }
    if (body_.RunsEveryIteration(region)) return {.order = place.order};
    if (above.outcomes != 0 && place.outcomes == above.outcomes && branches_ < 6) place.mask = above.mask;
    return place;
  }

  Recipe* MaskOf(Condition condition) {
    Recipe* mask = MaskOf(condition.test);
    return condition.is_negated ? plan_.Not(mask) : mask;
  }

  // Of a value that is 0 or 1.
  Recipe* MaskOf(Node* test) {
    if (const Condition inner = Builder::Test(test); inner.is_negated) return MaskOf(inner);
    if (body_.IsVariant(test) && test->Has(ir::kTest)) {
      if (!IsNumber(test->lhs()->kind())) {
        return IsTrue(Refuse("a test of references has no vector form", test));
      }
      if (test->Is(Op::kCmp)) {
        return plan_.Compare(test->relation(), ValueOf(test->lhs()), ValueOf(test->rhs()));
      }
      if (test->Is(Op::kOverflowMul)) return IsTrue(Refuse("an operation has no vector form", test));
      return Overflows(test);
    }
    if (body_.IsVariant(test) && (test->Is(Op::kAnd) || test->Is(Op::kOr)) && test->lhs()->Has(ir::kTest) &&
        test->rhs()->Has(ir::kTest)) {
      Recipe* lhs = MaskOf(test->lhs());
      return test->Is(Op::kAnd) ? plan_.And(lhs, MaskOf(test->rhs())) : plan_.Or(lhs, MaskOf(test->rhs()));
    }
    return IsTrue(ValueOf(test));
  }

  Recipe* IsTrue(Recipe* value) {
    return plan_.Not(plan_.Compare(Relation::kEqual, value, plan_.Uniform(plan_.builder.Int(0))));
  }

  // The result's sign differs from the left operand's, although the right one could not have changed it.
  Recipe* Overflows(Node* test) {
    const bool is_sum = test->Is(Op::kOverflowAdd);
    Recipe* lhs = ValueOf(test->lhs());
    Recipe* rhs = ValueOf(test->rhs());
    Recipe* result = plan_.Operation(is_sum ? Op::kAdd : Op::kSub, lhs, rhs);
    Recipe* signs = plan_.Operation(Op::kAnd, plan_.Operation(Op::kXor, lhs, result),
                                    plan_.Operation(Op::kXor, rhs, is_sum ? result : lhs));
    return plan_.Compare(Relation::kLess, signs, plan_.Uniform(plan_.builder.Zero(lhs->kind())));
  }

  Recipe* ValueOf(Node* node) {
    if (!IsNumber(node->kind())) return Refuse("a reference has no vector form", node);
    if (!body_.IsVariant(node)) return plan_.Uniform(node);
    if (const uint32_t number = numbers_.Get(node)) return plan_.recipes[number - 1];
    Recipe* recipe = Translate(node);
    numbers_.Set(node, recipe->id + 1);
    return recipe;
  }

  Recipe* Translate(Node* node) {
    if (node->Is(Op::kLoad)) return AddLoad(node);
    if (node->Is(Op::kPhi)) return SelectByPath(node);
    if (node->Is(Op::kCast)) return ValueOf(node->input(ir::slot::kCastValue));
    if (node->Is(Op::kCMove)) {
      Recipe* mask = MaskOf(node->input(0));
      return plan_.Select(mask, ValueOf(node->input(1)), ValueOf(node->input(2)));
    }
    if (node->Has(ir::kTest)) {
      return plan_.Select(MaskOf(node), plan_.Uniform(plan_.builder.Int(1)),
                          plan_.Uniform(plan_.builder.Int(0)));
    }
    if (node->Is(Op::kXor) && node->rhs()->IsInteger(1) && node->lhs()->Has(ir::kTest)) {
      return plan_.Select(MaskOf(node), plan_.Uniform(plan_.builder.Int(1)),
                          plan_.Uniform(plan_.builder.Int(0)));
    }
    Recipe recipe = {.form = Form::kOperation,
                     .op = node->op(),
                     .attribute = node->attribute(),
                     .type = node->type(),
                     .node = node};
    if (IsResize(node)) {
      recipe.form = Form::kResize;
      recipe.inputs = {ValueOf(node->value())};
      return plan_.Add(recipe);
    }
    if (!HasVectorForm(node, body_.graph().target())) return Refuse("an operation has no vector form", node);
    for (const ir::Edge& edge : node->inputs()) {
      if (edge.kind() == ir::EdgeKind::kValue) recipe.inputs[edge.slot()] = ValueOf(edge.input);
    }
    return plan_.Add(recipe);
  }

  // One selection for each distinct value. A phi of the head is the default, so an update reads as one.
  Recipe* SelectByPath(Node* phi) {
    const Node* region = phi->merge();
    const uint32_t paths = region->input_count();
    const float share = plan_.share;
    const auto value_on = [&](uint32_t path) {
      plan_.share = ShareOf(region->input(path));
      Recipe* value = ValueOf(phi->phi_value(path));
      plan_.share = share;
      return value;
    };
    uint32_t fallback = paths - 1;
    for (uint32_t path = 0; path < paths; ++path) {
      if (body_.IsHeadPhi(phi->phi_value(path))) fallback = path;
    }
    Recipe* result = value_on(fallback);
    for (uint32_t path = 0; path < paths; ++path) {
      if (phi->phi_value(path) == phi->phi_value(fallback)) continue;
      result = plan_.Select(PlaceOf(region->input(path)).mask, value_on(path), result);
    }
    return result;
  }

  // Null if the address is not one that lanes can be told for.
  MemoryAccess* AddAccess(Node* node, int order) {
    const ir::Access access = node->access();
    const bool is_known_memory = access.is_element
                                     ? ir::IsArraySlice(access.slice)
                                     : node->index() == nullptr && access.slice != ir::Slice::kAny;
    if (!is_known_memory || node->base()->kind() != Kind::kRef || !access.is_typed ||
        access.order != ir::MemoryOrder::kPlain) {
      Refuse("an access is raw or ordered", node);
      return nullptr;
    }
    if (body_.IsVariant(node->base())) {
      Refuse("an array or object changes between iterations", node);
      return nullptr;
    }
    MemoryAccess* found = body_.arena().New<MemoryAccess>(
        MemoryAccess{.node = node, .first = access.offset, .order = order, .slot = order});
    found->leader = found;
    if (node->index() != nullptr) FindPattern(*found);
    plan_.accesses.push_back(found);
    return found;
  }

  void FindPattern(MemoryAccess& access) {
    Node* index = access.node->index();
    const int64_t scale = int64_t{1} << access.node->access().scale;
    const std::optional<Evolution> evolution = Evolution::Of(body_, plan_.counted, plan_.builder, index);
    if (evolution && (evolution->step * scale).is_constant()) {
      const int64_t step = evolution->step.constant() * scale;
      const int64_t most = int64_t{kMaxStride} * access.size();
      if (step % access.size() == 0 && -most <= step && step <= most &&
          (step != 0 || !body_.IsVariant(index))) {
        access.first = access.first + evolution->first * scale;
        access.stride = static_cast<int>(step / access.size());
        access.pattern = step == 0 ? Pattern::kUniform : Pattern::kStrided;
        return;
      }
    }
    access.pattern = Pattern::kIndexed;
    access.indices = ValueOf(index);
  }

  Recipe* AddLoad(Node* node) {
    MemoryAccess* access = AddAccess(node, node->memory() != nullptr ? PlaceOf(node->memory()).order : 0);
    if (access == nullptr) return Refuse("", node);
    if (access->pattern == Pattern::kIndexed && !ir::IsPlainElementLoad(body_.graph(), *node)) {
      return Refuse("a load's addresses do not move in equal steps", node);
    }
    if (access->pattern == Pattern::kIndexed && FitsRegisters(*access)) access->pattern = Pattern::kTable;
    if (!node->access().is_element && body_.IsVariant(node->pin())) {
      return Refuse("a load depends on a test", node);
    }
    access->is_speculated = !body_.IsVariant(node->pin()) || PlaceOf(node->pin()).mask != nullptr ||
                            access->pattern == Pattern::kTable || HasVariantCast(node->index());
    access->value = plan_.Add(
        {.form = Form::kLoad,
         .type = node->type(),
         .inputs = {access->indices},
         .node = node,
         .index = static_cast<uint32_t>(std::ranges::find(plan_.accesses, access) - plan_.accesses.begin())});
    return access->value;
  }

  bool FitsRegisters(const MemoryAccess& load) const {
    const host::Target target = body_.graph().target();
    const ir::Type* index = load.indices->type;
    return target.Has(load.size() == 1 ? host::CpuFeature::kAvx512Vbmi : host::CpuFeature::kAvx512) &&
           target.Has(host::CpuFeature::kAvx512) && index->min == 0 && index->max <= UINT8_MAX &&
           load.table_length() * load.size() <= kMaxTableVectors * target.vector_bytes();
  }

  // Such an index may be in range only on the path to which the cast is pinned.
  bool HasVariantCast(const Node* index) const { return body_.IsVariant(index) && index->Is(Op::kCast); }

  void AddStore(Node* node, Place place) {
    // Null is zero, and needs no barrier.
    const bool clears = node->access().is_element && node->stored()->kind() == Kind::kRef &&
                        node->stored()->type()->is_null();
    Recipe* value = ValueOf(clears ? plan_.builder.Long(0) : node->stored());
    MemoryAccess* access = AddAccess(node, 2 * stores_ + 1);
    if (access == nullptr) return;
    if (clears && access->stride == 0) Refuse("a reference has no vector form", node);
    access->value = value;
    access->mask = place.mask;
    access->outcomes = place.outcomes;
    access->is_speculated = place.mask != nullptr;
  }

  Plan& plan_;
  LoopBody& body_;
  ScratchMap<uint32_t>& numbers_;
  ArenaVector<Place> places_;
  int stores_ = 0;
  size_t branches_ = 0;
};

}  // namespace

bool TranslateBody(Plan& plan) { return Translator(plan).Run(); }

}  // namespace fathom::opt::loops
