// Chooses each recipe's lanes. Java computes in ints, but narrower lanes do if only the low bits are used, or
// if the type shows that the value fits. The widest lane decides how many iterations a vector holds.
#include <algorithm>
#include <bit>

#include "compiler/opt/loops/vector/plan.h"

namespace fathom::opt::loops {
namespace {

using Form = Recipe::Form;

constexpr int kAllBits = 64;

int BytesOf(Kind kind) { return kind == Kind::kInt || kind == Kind::kFloat ? 4 : 8; }
int BytesOf(JavaKind lane) { return 1 << PrimitiveSizeLog2(lane); }
int BytesFor(int bits) { return static_cast<int>(std::bit_ceil(static_cast<unsigned>(bits + 7) / 8)); }

class LaneChooser {
 public:
  // No lane is made narrower than `roomy_bytes` just because its value would fit: that would only add
  // conversions.
  LaneChooser(Plan& plan, int roomy_bytes) : plan_(plan), roomy_bytes_(roomy_bytes) {}

  // Returns the widest lane's bytes.
  int Run() {
    for (Recipe* recipe : plan_.recipes) recipe->needed_bits = 0;
    NeedResults();
    for (size_t i = plan_.recipes.size(); i-- > 0;) {
      if (plan_.recipes[i]->is_live()) Choose(*plan_.recipes[i]);
    }
    return widest_;
  }

 private:
  static void Need(Recipe* recipe, int bits = kAllBits) {
    if (recipe == nullptr) return;
    if (!recipe->is_mask()) bits = std::clamp(bits, 1, 8 * BytesOf(recipe->kind()));
    recipe->needed_bits = std::max(recipe->needed_bits, bits);
  }
  void Use(int bytes) { widest_ = std::max(widest_, bytes); }

  void NeedResults() {
    Need(plan_.leaves);
    for (const Selection& selection : plan_.selections) Need(selection.update);
    for (const Carried* variable : plan_.carried) {
      Need(variable->term);
      if (variable->term != nullptr && !variable->term->is_mask()) Use(BytesOf(variable->kind));
    }
    for (const MemoryAccess* store : plan_.accesses) {
      if (!store->is_store() || store->is_superseded || store->pattern == MemoryAccess::Pattern::kUniform) {
        continue;
      }
      Need(store->value, 8 * store->size());
      Need(store->mask);
      Use(store->size());
    }
  }

  void Choose(Recipe& recipe) {
    if (recipe.form == Form::kCompare) return SetExact(recipe, recipe.inputs[0]->kind());
    if (recipe.is_mask()) return NeedInputs(recipe, kAllBits);
    recipe.lane = ir::JavaKindOf(recipe.kind());
    switch (recipe.form) {
      // These are made at whatever width their user has.
      case Form::kUniform:
      case Form::kInduction: return;
      case Form::kLoad:
        recipe.lane = plan_.accesses[recipe.index]->lane();
        if (plan_.accesses[recipe.index]->pattern == MemoryAccess::Pattern::kUniform) return;
        if (plan_.accesses[recipe.index]->pattern == MemoryAccess::Pattern::kIndexed) Use(4);
        break;
      case Form::kResize: return ChooseForResize(recipe);
      case Form::kSelect:
        if (ir::IsInteger(recipe.kind())) return SetModular(recipe, 1);
        break;
      case Form::kOperation:
        if (ir::IsInteger(recipe.kind()) && ChooseForInteger(recipe)) return;
        for (const Recipe* input : recipe.inputs) Use(input != nullptr ? BytesOf(input->kind()) : 0);
        break;
      default: break;
    }
    Use(BytesOf(recipe.lane));
    NeedInputs(recipe, kAllBits);
  }

  bool ChooseForInteger(Recipe& recipe) {
    const std::optional<int64_t> count =
        recipe.inputs[1] != nullptr ? recipe.inputs[1]->constant() : std::nullopt;
    switch (recipe.op) {
      case Op::kAdd:
      case Op::kSub:
      case Op::kNeg:
      case Op::kAnd:
      case Op::kOr:
      case Op::kXor: SetModular(recipe, 1); return true;
      // Bytes can be neither multiplied nor shifted.
      case Op::kMul: SetModular(recipe, 2); return true;
      case Op::kLShift:
        if (count) SetModular(recipe, 2);
        return count.has_value();
      case Op::kRShift:
      case Op::kURShift:
        if (count) ChooseForRightShift(recipe, static_cast<int>(*count) & (8 * BytesOf(recipe.kind()) - 1));
        return count.has_value();
      case Op::kMin:
      case Op::kMax: SetExact(recipe, recipe.kind()); return true;
      case Op::kAbs:
        SetLane(recipe, std::max(SignedBytes(recipe.inputs[0]->type), RoomyBytes(recipe)));
        // The magnitude of a lane's least value is right only if it extends with zeros.
        if (!recipe.type->is_non_negative()) recipe.lane = ir::JavaKindOf(recipe.kind());
        Use(BytesOf(recipe.lane));
        NeedInputs(recipe, kAllBits);
        return true;
      case Op::kPopCount:
      case Op::kCountLeadingZeros:
      case Op::kCountTrailingZeros: recipe.lane = ir::JavaKindOf(recipe.inputs[0]->kind()); return false;
      // An int is divided as a double.
      case Op::kDiv:
      case Op::kMod: Use(8); return false;
      default: return false;
    }
  }

  int RoomyBytes(const Recipe& recipe) const { return std::min(roomy_bytes_, BytesFor(recipe.needed_bits)); }

  void SetLane(Recipe& recipe, int bytes) {
    recipe.lane = Shape::IntegerLane(bytes);
    Use(bytes);
  }

  static void NeedInputs(const Recipe& recipe, int bits) {
    for (Recipe* input : recipe.inputs) Need(input, bits);
  }

  // The result's low bits depend only on those of the inputs.
  void SetModular(Recipe& recipe, int least_bytes) {
    const int bytes = std::max(
        {std::min(BytesFor(recipe.needed_bits), FittingBytes(recipe.type)), RoomyBytes(recipe), least_bytes});
    SetLane(recipe, bytes);
    NeedInputs(recipe, std::min(recipe.needed_bits, 8 * bytes));
  }

  // Both operands must be there in full.
  void SetExact(Recipe& recipe, Kind kind) {
    NeedInputs(recipe, kAllBits);
    if (ir::IsFloating(kind)) {
      recipe.lane = ir::JavaKindOf(kind);
      return Use(BytesOf(kind));
    }
    const ir::Type* both = plan_.OperandType(recipe);
    const bool compares_load =
        recipe.is_mask() && std::ranges::any_of(recipe.inputs, [&](const Recipe* input) {
          return input != nullptr && (input->form == Form::kLoad || input->form == Form::kResize) &&
                 FittingBytes(input->type) == FittingBytes(both);
        });
    SetLane(recipe, std::max(FittingBytes(both), compares_load ? 1 : std::min(roomy_bytes_, BytesOf(kind))));
  }

  void ChooseForRightShift(Recipe& recipe, int count) {
    const ir::Type* input = recipe.inputs[0]->type;
    int bytes = std::min(BytesFor(recipe.needed_bits + count), BytesOf(recipe.kind()));
    if (recipe.op == Op::kRShift || input->is_non_negative()) bytes = std::min(bytes, FittingBytes(input));
    SetLane(recipe, std::max({bytes, RoomyBytes(recipe), 2}));
    NeedInputs(recipe, recipe.needed_bits + count);
  }

  void ChooseForResize(Recipe& recipe) {
    const int kept_bytes =
        recipe.op == Op::kConv ? (recipe.kind() == Kind::kInt ? 4 : 8) : FittingBytes(recipe.type);
    SetModular(recipe, 1);
    // No lane may be wider than what is kept, and a narrowing keeps no more than its type needs.
    if (BytesOf(recipe.lane) > kept_bytes) recipe.lane = Shape::IntegerLane(kept_bytes);
  }

  Plan& plan_;
  const int roomy_bytes_;
  int widest_ = 1;
};

}  // namespace

void ChooseLanes(Plan& plan) {
  plan.widest_bytes = LaneChooser(plan, 1).Run();
  if (LaneChooser(plan, plan.widest_bytes).Run() > plan.widest_bytes) LaneChooser(plan, 1).Run();
}

}  // namespace fathom::opt::loops
