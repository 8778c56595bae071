// Prices the scalar loop and each width of the vector loop, and shapes the cheapest.
//
// The unit is one simple scalar instruction, of which a wide core runs about five in a cycle.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "compiler/opt/loops/vector/plan.h"

namespace fathom::opt::loops {
namespace {

using Form = Recipe::Form;
using Pattern = MemoryAccess::Pattern;
using Role = Carried::Role;

constexpr float kCycle = 5;
constexpr float kMisprediction = 16 * kCycle;
constexpr float kVectorOperation = 2;
constexpr float kShuffle = 3;
constexpr float kLoopOverhead = 2;
// The least that a vector loop should gain, since prices are rough and it is more code.
constexpr float kLeastGain = 1.1F;
// Above it, a vector's work hides the cost of the branch and of a misaligned access.
constexpr float kCheapStep = 48;
constexpr float kLeastAlignedStores = 5;
constexpr float kMostRepeatedVectors = 64;

struct Prices {
  float scalar;
  float vector;
};

class Pricer {
 public:
  explicit Pricer(Plan& plan)
      : plan_(plan),
        target_(plan.body.graph().target()),
        has_avx512_(target_.Has(host::CpuFeature::kAvx512)) {}

  bool Run(int most_lanes) {
    const float trips = std::min<float>(plan_.body.ExpectedTrips(),
                                        static_cast<float>(plan_.counted.Trips(plan_.builder).range().max));
    float best = INFINITY;
    float scalar = 0;
    for (lanes_ = most_lanes; lanes_ >= kLeastLanes; lanes_ /= 2) {
      const Prices step = PriceStep();
      if (plan_.obstacle) return false;
      const bool masks_tail = CanMaskAll() && !WouldStall(step, trips);
      const float vectors = trips / static_cast<float>(lanes_);
      const float tail = masks_tail ? std::min(trips * step.scalar, step.vector)
                                    : (vectors < 1 ? trips : static_cast<float>(lanes_) / 2) * step.scalar;
      const float total = PriceSetUp() + std::floor(vectors) * step.vector + tail;
      // A later caller may bring longer arrays, so a narrower vector must be clearly better.
      if (total * kLeastGain * kLeastGain >= best) continue;
      best = total;
      scalar = trips * step.scalar;
      Adopt(step, trips, masks_tail);
    }
    if (best * kLeastGain <= scalar) return true;
    return plan_.Refuse({"the scalar loop is as fast, at the expected trip count", nullptr,
                         std::llround(best), std::llround(scalar / kLeastGain)});
  }

 private:
  void Adopt(Prices step, float trips, bool masks_tail) {
    plan_.lanes = lanes_;
    plan_.masks_tail = masks_tail;
    plan_.has_half_step =
        !masks_tail && lanes_ / 2 >= kLeastLanes && plan_.HasOnlyInductions() && plan_.leaves == nullptr;
    plan_.least_trips = static_cast<int>(std::ceil((PriceSetUp() + step.vector) / step.scalar / 2));
    const bool is_long_and_cheap = step.vector <= kCheapStep && trips >= 8 * static_cast<float>(lanes_);
    plan_.interleave = !is_long_and_cheap || (plan_.leaves != nullptr && !plan_.OnlySearches()) ? 1
                       : step.vector <= kCheapStep / 2                                          ? 4
                                                                                                : 2;
    // Where lanes cannot be masked they are narrow and many, too many for the scalar loop to align.
    const bool can_align = CanMaskAll();
    const MemoryAccess* best =
        step.vector <= kCheapStep && plan_.leaves == nullptr ? AccessToAlign() : nullptr;
    plan_.aligns_rest = masks_tail && !is_long_and_cheap && best != nullptr && best->is_store() &&
                        best->size() * lanes_ == ir::kMaxVectorBytes &&
                        trips >= kLeastAlignedStores * static_cast<float>(lanes_);
    plan_.aligned = plan_.aligns_rest || (is_long_and_cheap && can_align) ? best : nullptr;
  }

  // A load cannot take its value from a masked store until that has reached the cache. It matters if the loop
  // is short, and its results are read again at once.
  bool WouldStall(Prices step, float trips) const {
    if (step.vector > kCheapStep || trips >= kMostRepeatedVectors * static_cast<float>(lanes_)) return false;
    return std::ranges::any_of(plan_.accesses, [&](const MemoryAccess* store) {
      return store->is_store() && store->stride != 0 &&
             (IsUpdateInPlace(*store) || IsReadNearby(store->node->base()));
    });
  }

  bool IsUpdateInPlace(const MemoryAccess& store) const {
    return std::ranges::any_of(plan_.accesses, [&](const MemoryAccess* load) {
      return !load->is_store() && load->node->base() == store.node->base() &&
             (load->first - store.first).Is(0);
    });
  }

  // Whether another loop within the same outer one reads the array.
  bool IsReadNearby(const Node* array) const {
    const ir::Loop& loop = plan_.body.loop();
    for (const ir::Edge& use : array->uses()) {
      if (loop.parent == nullptr || !use.user->is_floating_read() || use.user->pin() == nullptr) continue;
      const ir::Block* block = plan_.body.nest().BlockOf(use.user->pin());
      if (loop.parent->Contains(block) && block->loop != loop.parent && block->loop != &loop) return true;
    }
    return false;
  }

  // A store that crosses a cache line costs more than a load that does.
  const MemoryAccess* AccessToAlign() const {
    const MemoryAccess* best = nullptr;
    const auto merit = [](const MemoryAccess* access) {
      return std::pair(access->size(), access->is_store());
    };
    for (const MemoryAccess* access : plan_.accesses) {
      if (access->stride != 1 || access->size() * lanes_ < 32 || access->is_superseded) continue;
      if (best == nullptr || merit(access) > merit(best)) best = access;
    }
    return best;
  }

  bool CanMask(const MemoryAccess& access) const {
    return ir::VectorBuilder::CanMask(target_, {access.lane(), lanes_});
  }
  bool CanMaskAll() const {
    return std::ranges::all_of(plan_.accesses, [&](const MemoryAccess* access) {
      return access->pattern == Pattern::kUniform || CanMask(*access);
    });
  }

  float PriceSetUp() const {
    // Each store may need an alias test against each other array.
    const auto stores = static_cast<float>(std::ranges::count_if(plan_.accesses, &MemoryAccess::is_store));
    float price = 8 + std::max(stores - 1, 0.0F) * static_cast<float>(plan_.accesses.size()) / 2;
    for (const MemoryAccess* access : plan_.accesses) price += TableVectors(*access) * kCycle;
    for (const Carried* variable : plan_.carried) {
      if (variable->role == Role::kReduction || variable->role == Role::kPolynomial) {
        price += ReductionSteps() * (kShuffle + kVectorOperation);
      }
      if (variable->store != nullptr) price += 4;
    }
    return price +
           static_cast<float>(plan_.selections.size()) * 2 * ReductionSteps() * (kShuffle + kVectorOperation);
  }
  float ReductionSteps() const { return std::log2(static_cast<float>(lanes_)); }

  // One scalar iteration, and one vector of them. Neither is faster than its longest chain of latencies.
  Prices PriceStep() {
    Prices sum = {kLoopOverhead + plan_.mispredictions * kMisprediction, kLoopOverhead};
    Prices latency = {kCycle, kCycle};
    for (const Recipe* recipe : plan_.recipes) {
      if (!recipe->is_live()) continue;
      const Prices price = PriceOf(*recipe);
      sum = {sum.scalar + price.scalar * recipe->share, sum.vector + price.vector + PriceResizes(*recipe)};
    }
    for (const MemoryAccess* access : plan_.accesses) {
      if (access->is_store()) sum = {sum.scalar + 2, sum.vector + PriceStore(*access)};
    }
    for (const Carried* variable : plan_.carried) {
      if (variable->role == Role::kInduction) continue;
      sum = {sum.scalar + 1, sum.vector + PriceUpdate(*variable)};
      if (variable->role == Role::kOrderedSum) {
        latency = {2 * kCycle, 2 * kCycle * static_cast<float>(lanes_)};
      }
      if (variable->role == Role::kPolynomial || variable->op == Op::kMul || ir::IsFloating(variable->kind)) {
        latency.scalar =
            std::max(latency.scalar, (variable->op == Op::kMin || variable->op == Op::kMax ? 5 : 2) * kCycle);
      }
    }
    if (plan_.leaves != nullptr) sum = {sum.scalar + 1, sum.vector + 2 * kVectorOperation};
    return {std::max(sum.scalar, latency.scalar), std::max(sum.vector, latency.vector)};
  }

  static float PriceResizes(const Recipe& recipe) {
    return kShuffle * static_cast<float>(std::ranges::count_if(recipe.inputs, [&](const Recipe* input) {
             return input != nullptr && !input->is_mask() && input->form > Form::kInduction &&
                    input->lane != recipe.lane;
           }));
  }

  Prices PriceOf(const Recipe& recipe) {
    switch (recipe.form) {
      case Form::kUniform:
      case Form::kCarried:
      case Form::kScanned:
      case Form::kResize:
      case Form::kNot: return {0, 0};
      case Form::kInduction: return {0, kShuffle + kVectorOperation};
      case Form::kLoad: return {1.5F, PriceLoad(*plan_.accesses[recipe.index])};
      case Form::kOperation: return PriceOperation(recipe);
      default: return {1, kVectorOperation};
    }
  }

  Prices PriceOperation(const Recipe& recipe) const {
    const bool is_floating = ir::IsFloating(recipe.kind());
    const auto operations = [](float with_avx512) { return with_avx512 * kVectorOperation; };
    switch (recipe.op) {
      case Op::kDiv:
      case Op::kMod: return is_floating ? Prices{4 * kCycle, 5 * kCycle} : Prices{6 * kCycle, 8 * kCycle};
      case Op::kSqrt: return {8 * kCycle, 9 * kCycle};
      case Op::kSin:
      case Op::kCos:
      case Op::kTan:
      case Op::kExp:
      case Op::kLog:
      case Op::kLog10: return {20 * kCycle, 35 * kCycle};
      case Op::kPow: return {40 * kCycle, 80 * kCycle};
      case Op::kMin:
      case Op::kMax: return is_floating ? Prices{5, operations(7)} : Prices{2, operations(1)};
      case Op::kMul:
        return {2, operations(recipe.lane == JavaKind::kLong && !has_avx512_ &&
                                      FittingBytes(plan_.OperandType(recipe)) > 4
                                  ? 7
                                  : 1)};
      case Op::kMulHi:
      case Op::kUMulHi: return {4, operations(recipe.op == Op::kMulHi ? 20 : 14)};
      case Op::kConv: return {3, operations(is_floating ? 1.5F : 5)};
      case Op::kPopCount:
        return {1, operations(has_avx512_ && target_.Has(host::CpuFeature::kAvx512Popcount) ? 1 : 12)};
      case Op::kCountTrailingZeros: return {1, operations(has_avx512_ ? 3 : 14)};
      case Op::kCountLeadingZeros: return {1, operations(has_avx512_ ? 1 : 24)};
      case Op::kReverse: return {14, operations(7)};
      default: return {is_floating ? 2.0F : 1.0F, operations(1)};
    }
  }

  float TableVectors(const MemoryAccess& access) const {
    return access.pattern != Pattern::kTable ? 0
                                             : static_cast<float>(access.table_length() * access.size()) /
                                                   static_cast<float>(target_.vector_bytes());
  }

  // The vectors that a group's elements are spread over.
  float Chunks(const MemoryAccess& access) const {
    const int bytes = std::abs(access.stride) * lanes_ * access.size();
    return std::ceil(static_cast<float>(bytes) / static_cast<float>(target_.vector_bytes()));
  }

  float PriceShuffle(const MemoryAccess& access, float sources) const {
    if (access.stride == 1) return 0;
    const bool has_permute =
        has_avx512_ ? access.size() > 1 || target_.Has(host::CpuFeature::kAvx512Vbmi) : access.size() >= 4;
    if (has_permute) return has_avx512_ ? std::ceil(sources / 2) * kShuffle : sources * (kShuffle + 1);
    return sources * static_cast<float>(target_.vector_bytes()) / 16 * (kShuffle + 1);
  }

  float PriceLoad(const MemoryAccess& access) {
    if (access.pattern == Pattern::kUniform) return 0;
    if (access.pattern == Pattern::kStrided) {
      return (access.leader == &access ? Chunks(access) * kVectorOperation : 0) +
             PriceShuffle(access, Chunks(access));
    }
    if (access.pattern == Pattern::kTable) return std::ceil(TableVectors(access) / 2) * (kShuffle + 1);
    if (access.size() < 4) plan_.Refuse({"elements of under 32 bits cannot be gathered", access.node});
    return 2 * kCycle + kCycle * static_cast<float>(lanes_);
  }

  float PriceStore(const MemoryAccess& access) {
    if (access.pattern == Pattern::kUniform || access.is_superseded || access.leader != &access) return 0;
    if (access.pattern == Pattern::kCompressed) {
      if (!has_avx512_ || (access.size() < 4 && !target_.Has(host::CpuFeature::kAvx512Vbmi2))) {
        plan_.Refuse({"this processor cannot compress such lanes", access.node});
      }
      return 4 * kCycle;
    }
    const bool is_masked = access.mask != nullptr || access.has_gaps;
    if (is_masked && !CanMask(access)) {
      plan_.Refuse({"without AVX-512, elements of under 32 bits cannot be stored selectively", access.node});
    }
    const float store = is_masked && !has_avx512_ ? 3 * kCycle : kCycle;
    return Chunks(access) * (store + PriceShuffle(access, static_cast<float>(access.width)));
  }

  float PriceUpdate(const Carried& variable) const {
    switch (variable.role) {
      case Role::kCount: return 4;
      case Role::kOrderedSum: return 4 * static_cast<float>(lanes_);
      case Role::kPolynomial:
        return (variable.kind == Kind::kLong && !has_avx512_ ? 8 : 2) * kVectorOperation;
      case Role::kScan:
        return (ReductionSteps() + 1) *
               (kShuffle + (ir::IsFloating(variable.kind) ? 7 : 1) * kVectorOperation);
      case Role::kSelected: return 3 * kVectorOperation;
      default:
        return (ir::IsFloating(variable.kind) && variable.role == Role::kReduction ? 7 : 1) *
               kVectorOperation;
    }
  }

  Plan& plan_;
  const host::Target target_;
  const bool has_avx512_;
  int lanes_ = 0;
};

}  // namespace

bool Price(Plan& plan, int most_lanes) { return Pricer(plan).Run(most_lanes); }

}  // namespace fathom::opt::loops
