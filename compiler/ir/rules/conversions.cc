// Conversions that undo each other, or that the operation around them makes needless.
#include "compiler/ir/evaluator.h"
#include "compiler/ir/rules/vocabulary.h"

namespace fathom::ir::rules {
namespace {

int64_t Narrowed(const Node& narrow, int64_t value) {
  return NarrowTo(narrow.attribute().As<JavaKind>(), value);
}

FATHOM_PREDICATE_OF_ONE(IsNarrowAlready, Narrowed(root, a.type()->min) == a.type()->min &&
                                             Narrowed(root, a.type()->max) == a.type()->max)
FATHOM_PREDICATE_OF_ONE(KeepsNarrowBits, Narrowed(root, ~a.bits()) == 0)
FATHOM_PREDICATE_OF_ONE(IsWithinByte, (a.bits() & ~0xFF) == 0)
FATHOM_PREDICATE_OF_ONE(IsWithinShort, (a.bits() & ~0xFFFF) == 0)
FATHOM_PREDICATE_OF_ONE(HasRootKind, a.kind() == root.kind())

constexpr Rule kRules[] = {
    Rule("narrow-already", Same(x)).Over({Op::kNarrow}).When(IsNarrowAlready(x)).Becomes(x),
    Rule("narrow-twice", Same(ToShort(x))).Over({Op::kNarrow}).Becomes(Same(x)),
    Rule("narrow-twice", Same(ToChar(x))).Over({Op::kNarrow}).Becomes(Same(x)),
    Rule("narrow-needs-no-mask", Same(And(x, k)))
        .Over({Op::kNarrow})
        .When(KeepsNarrowBits(k))
        .Becomes(Same(x)),
    Rule("mask-needs-no-narrow", And(ToByte(x), k)).When(IsWithinByte(k)).Becomes(And(x, k)),
    Rule("mask-needs-no-narrow", And(ToShort(x), k)).When(IsWithinShort(k)).Becomes(And(x, k)),
    Rule("mask-needs-no-narrow", And(ToChar(x), k)).When(IsWithinShort(k)).Becomes(And(x, k)),

    Rule("int-through-long", ToInt(ToLong(x))).For(kInts).Becomes(x),
    Rule("int-through-long", ToDouble(ToLong(x))).For(kInts).Becomes(ToDouble(x)),
    Rule("int-through-double", ToInt(ToDouble(x))).For(kInts).Becomes(x),
    Rule("long-through-int", ToLong(ToInt(x))).For(kLongs).When(FitsInInt(x)).Becomes(x),
    Rule("float-through-double", ToFloat(ToDouble(x))).For(kFloats).Becomes(x),
    // A double has more than twice a float's precision, so rounding twice does no harm here.
    Rule("float-root", ToFloat(Sqrt(ToDouble(x)))).For(kFloats).Becomes(Sqrt(x)),
    Rule("int-sum-through-long", ToInt(Add(ToLong(x), k))).For(kInts).Becomes(Add(x, ToInt(k))),
    Rule("int-mask-through-long", ToInt(And(ToLong(x), k))).For(kInts).Becomes(And(x, ToInt(k))),
    Rule("move-back", Same(Same(x))).Over({Op::kMove}).For(kNumbers).When(HasRootKind(x)).Becomes(x),

    Rule("compare-as-ints", Same(ToLong(x), ToLong(y)))
        .Over({Op::kCmp})
        .For(kInts)
        .When(HasRootKind(y))
        .Becomes(Same(x, y)),
    Rule("compare-as-ints", Same(ToLong(x), k))
        .Over({Op::kCmp})
        .For(kInts)
        .When(FitsInInt(k))
        .Becomes(Same(x, ToInt(k))),
    Rule("compare-as-ints", Same(k, ToLong(x)))
        .Over({Op::kCmp})
        .For(kInts)
        .When(FitsInInt(k))
        .Becomes(Same(ToInt(k), x)),
};

}  // namespace

std::span<const Rule> ConversionRules() { return kRules; }

}  // namespace fathom::ir::rules
