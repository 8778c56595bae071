// Bitwise logic, shifts and rotations. In canonical form a constant count is below the width.
#include "compiler/ir/rules/vocabulary.h"

namespace fathom::ir::rules {
namespace {

// The bits of a count that matter.
int64_t CountMask(const Node& shift) { return BitWidth(shift.kind()) - 1; }
bool IsCount(const Node& shift, int64_t count) { return count > 0 && count <= CountMask(shift); }

// Each bit that the first may have, the second has.
FATHOM_PREDICATE_OF_TWO(IsCoveredBy, (~a.type()->zeros & ~c.type()->ones) == 0)
FATHOM_PREDICATE_OF_TWO(HaveNoCommonBit, (~a.type()->zeros & ~c.type()->zeros) == 0)
FATHOM_PREDICATE_OF_ONE(IsUnreduced, (a.bits() & ~CountMask(root)) != 0)
FATHOM_PREDICATE_OF_ONE(KeepsCount, (~a.bits() & CountMask(root)) == 0)
FATHOM_PREDICATE_OF_ONE(IsMultipleOfWidth, (a.bits() & CountMask(root)) == 0)
FATHOM_PREDICATE_OF_ONE(IsLastCount, a.bits() == CountMask(root))
FATHOM_PREDICATE_OF_TWO(SumIsCount, IsCount(root, a.bits()) && IsCount(root, c.bits()) &&
                                        IsCount(root, a.bits() + c.bits()))
FATHOM_PREDICATE_OF_TWO(SumIsWidth, IsCount(root, a.bits()) && a.bits() + c.bits() == BitWidth(root.kind()))

constexpr std::initializer_list<Op> kShifts = {Op::kLShift, Op::kRShift, Op::kURShift, Op::kRotateLeft};

constexpr Rule kRules[] = {
    Rule("and-keeps-all", And(x, y)).When(IsCoveredBy(x, y)).Becomes(x),
    Rule("and-absorbs-or", And(Or(x, y), x)).Becomes(x),
    Rule("and-drops-or", And(Or(x, y), k)).When(HaveNoCommonBit(y, k)).Becomes(And(x, k)),
    Rule("or-adds-nothing", Or(x, y)).When(IsCoveredBy(y, x)).Becomes(x),
    Rule("or-absorbs-and", Or(And(x, y), x)).Becomes(x),
    Rule("xor-zero", Xor(x, 0)).Becomes(x),
    Rule("xor-self", Xor(x, x)).Becomes(0),
    Rule("xor-undoes-xor", Xor(Xor(x, y), y)).Becomes(x),

    Rule("shift-by-zero", Same(x, 0)).Over(kShifts).Becomes(x),
    Rule("reduce-count", Same(x, k))
        .Over(kShifts)
        .When(IsUnreduced(k))
        .Becomes(Same(x, And(k, Sub(width, 1)))),
    Rule("count-needs-no-mask", Same(x, And(y, k))).Over(kShifts).When(KeepsCount(k)).Becomes(Same(x, y)),
    Rule("count-from-width", Same(x, Sub(k, y)))
        .Over(kShifts)
        .When(IsMultipleOfWidth(k))
        .Becomes(Same(x, Neg(y))),
    Rule("combine-shifts", Same(Same(x, j), k))
        .Over(kShifts)
        .When(SumIsCount(j, k))
        .Becomes(Same(x, Add(j, k))),
    Rule("clear-low-bits", LShift(RShift(x, k), k)).Becomes(And(x, LShift(-1, k))),
    Rule("clear-low-bits-unsigned", LShift(URShift(x, k), k)).Becomes(And(x, LShift(-1, k))),
    Rule("clear-high-bits", URShift(LShift(x, k), k)).Becomes(And(x, URShift(-1, k))),
    Rule("sign-survives-shift", URShift(RShift(x, y), k)).When(IsLastCount(k)).Becomes(URShift(x, k)),
    Rule("extend-byte", RShift(LShift(x, 24), 24)).For(kInts).Becomes(ToByte(x)),
    Rule("extend-short", RShift(LShift(x, 16), 16)).For(kInts).Becomes(ToShort(x)),

    // The two halves share no bit, so it does not matter how they are combined.
    Rule("rotate-by-constant", Same(LShift(x, j), URShift(x, k)))
        .Over({Op::kOr, Op::kXor, Op::kAdd})
        .When(SumIsWidth(j, k))
        .Becomes(Rotate(x, j)),
    // Here the count may be zero, and only x | x is x.
    Rule("rotate-left", Or(LShift(x, y), URShift(x, Neg(y)))).Becomes(Rotate(x, y)),
    Rule("rotate-right", Or(URShift(x, y), LShift(x, Neg(y)))).Becomes(Rotate(x, Neg(y))),
};

}  // namespace

std::span<const Rule> BitRules() { return kRules; }

}  // namespace fathom::ir::rules
