// Comparisons and conditional moves. A negation is Not, which a branch takes into its polarity.
#include "compiler/ir/rules/vocabulary.h"

namespace fathom::ir::rules {
namespace {

// What fcmpl and fcmpg yield for NaN.
constexpr int kLow = -1;
constexpr int kHigh = 1;

constexpr Rule kRules[] = {
    Rule("boolean-is-zero", Equal(b, 0)).Becomes(Not(b)),
    Rule("boolean-is-one", Equal(b, 1)).Becomes(b),
    Rule("boolean-is-positive", Less(0, b)).Becomes(b),
    Rule("boolean-is-below-one", Less(b, 1)).Becomes(Not(b)),

    Rule("cmp3-equal", Equal(Cmp3(x, y, kLow), 0)).For(kNumbers).Becomes(Equal(x, y)),
    Rule("cmp3-equal", Equal(Cmp3(x, y, kHigh), 0)).For(kNumbers).Becomes(Equal(x, y)),
    Rule("cmp3-less", Less(Cmp3(x, y, kHigh), 0)).For(kNumbers).Becomes(Less(x, y)),
    Rule("cmp3-less", Less(Cmp3(x, y, kLow), 0)).Becomes(Less(x, y)),
    Rule("cmp3-less-or-unordered", Less(Cmp3(x, y, kLow), 0)).For(kFloating).Becomes(Not(LessEqual(y, x))),
    Rule("cmp3-greater", Less(0, Cmp3(x, y, kLow))).For(kNumbers).Becomes(Less(y, x)),
    Rule("cmp3-greater", Less(0, Cmp3(x, y, kHigh))).Becomes(Less(y, x)),
    Rule("cmp3-greater-or-unordered", Less(0, Cmp3(x, y, kHigh)))
        .For(kFloating)
        .Becomes(Not(LessEqual(x, y))),

    Rule("difference-is-zero", Equal(Sub(x, y), 0)).Becomes(Equal(x, y)),
    Rule("xor-is-zero", Equal(Xor(x, y), 0)).Becomes(Equal(x, y)),
    // A loop's test should use the stepped counter, so that the old value is dead by then.
    Rule("equal-moves-offset", Equal(Add(x, j), k)).When(IsNoLoopPhi(x)).Becomes(Equal(x, Sub(k, j))),
    Rule("bit-is-set", Equal(And(x, k), k)).When(IsPowerOfTwo(k)).Becomes(Not(Equal(And(x, k), 0))),
    Rule("remainder-is-zero", Equal(Mod(x, k), 0)).When(IsPowerOfTwo(k)).Becomes(Equal(And(x, Sub(k, 1)), 0)),
    Rule("compare-choice", Same(CMove(b, i, j), k))
        .Over({Op::kCmp})
        .Becomes(CMove(b, Same(i, k), Same(j, k))),
    Rule("compare-choice", Same(k, CMove(b, i, j)))
        .Over({Op::kCmp})
        .Becomes(CMove(b, Same(k, i), Same(k, j))),

    // Integer.compareUnsigned is written so.
    Rule("unsigned-by-bias", Less(Add(x, k), Add(y, k))).When(IsMinimum(k)).Becomes(Below(x, y)),
    Rule("unsigned-by-bias", Less(Add(x, j), k)).When(IsMinimum(j)).Becomes(Below(x, Add(k, j))),
    Rule("unsigned-by-bias", Less(k, Add(x, j))).When(IsMinimum(j)).Becomes(Below(Add(k, j), x)),

    // Range checks that only an empty array can fail.
    Rule("masked-index", Below(And(x, Add(y, -1)), y)).When(IsNonNegative(y)).Becomes(Less(0, y)),
    Rule("last-index", Below(Add(x, -1), x)).When(IsNonNegative(x)).Becomes(Less(0, x)),
    Rule("remainder-index", Below(Mod(x, y), y)).When(IsNonNegative(x), IsNonNegative(y)).Becomes(1),

    Rule("choose-true", CMove(1, x, y)).For(kAnyKind).Becomes(x),
    Rule("choose-false", CMove(0, x, y)).For(kAnyKind).Becomes(y),
    Rule("choose-same", CMove(b, x, x)).For(kAnyKind).Becomes(x),
    Rule("choose-by-negation", CMove(Not(b), x, y)).For(kAnyKind).Becomes(CMove(b, y, x)),
    Rule("choose-boolean", CMove(b, 1, 0)).Becomes(Converted(b)),
    Rule("choose-negated-boolean", CMove(b, 0, 1)).Becomes(Converted(Not(b))),
    Rule("choose-min", CMove(Less(x, y), x, y)).Becomes(Min(x, y)),
    Rule("choose-max", CMove(Less(x, y), y, x)).Becomes(Max(x, y)),
    Rule("choose-abs", CMove(Less(x, 0), Neg(x), x)).Becomes(Abs(x)),
    Rule("choose-abs", CMove(Less(0, x), x, Neg(x))).Becomes(Abs(x)),
    Rule("choose-among-equals", CMove(Equal(x, y), x, y)).Becomes(y),
    // This takes the choice off the loop's critical path, and leaves a plain sum.
    Rule("choose-addend", CMove(b, Add(x, y), x)).When(IsLoopPhi(x)).Becomes(Add(x, CMove(b, y, 0))),
    Rule("choose-addend", CMove(b, x, Add(x, y))).When(IsLoopPhi(x)).Becomes(Add(x, CMove(b, 0, y))),
};

}  // namespace

std::span<const Rule> ComparisonRules() { return kRules; }

}  // namespace fathom::ir::rules
