// The language of rewrite rules. A rule is data, so it can be traced, switched off, and tested on cases that
// are generated from its own pattern:
//
//   Rule("add-undoes-sub", Add(Sub(x, y), y)).Becomes(x)
//   Rule("divide-by-shifting", Div(x, k)).When(IsNonNegative(x), IsPowerOfTwo(k)).Becomes(RShift(x, Log2(k)))
//
// x, y and z match any value, i, j and k any constant, and b a value of 0 or 1. x is an integer unless the
// rule says otherwise. A number stands for that constant in whatever kind its place asks for. Commutative
// operands match in either order, and constants among them are always on the right. The result goes through
// the builder, so arithmetic on constants costs nothing. A rule never makes code worse, and never undoes
// another.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "compiler/ir/builder.h"

namespace fathom::ir::rules {

struct Atom {
  enum class Tag : uint8_t {
    kVariable,
    kLiteral,
    kWidth,  // The number of bits of the root's kind, as an int.
    kOperation,
    kSame,  // The root's own opcode and attribute.
  };

  Tag tag = Tag::kLiteral;
  // A Variable, a literal, or an operation's attribute.
  int8_t number = 0;
  Op op = Op::kCon;
  uint8_t arity = 0;
  // An operation's result, where it is not that of its operands.
  Kind kind = Kind::kVoid;
};

enum Variable : int8_t { kX, kY, kZ, kB, kI, kJ, kK, kVariableCount };

constexpr bool IsConstantVariable(int variable) { return variable >= kI; }

// A tree of atoms, in prefix order.
struct Term {
  constexpr Term() = default;
  constexpr Term(int literal) : Term(Atom{.number = static_cast<int8_t>(literal)}) {}  // Implicit.
  constexpr explicit Term(Atom root, std::initializer_list<Term> operands = {}) {
    root.arity = static_cast<uint8_t>(operands.size());
    atoms[size++] = root;
    for (const Term& operand : operands) {
      for (uint8_t at = 0; at < operand.size; ++at) atoms[size++] = operand.atoms[at];
    }
  }

  Atom atoms[11] = {};
  uint8_t size = 0;
};

// A condition on one or two variables, which may also look at the node that is being rewritten.
struct Predicate {
  using Test = bool (*)(const Node& root, const Node& first, const Node& second);

  constexpr Predicate() = default;
  constexpr Predicate(Term only, Test test) : Predicate(only, only, test) {}
  constexpr Predicate(Term first, Term second, Test test)
      : test(test), first(first.atoms[0].number), second(second.atoms[0].number) {}

  Test test = nullptr;
  int8_t first = 0;
  int8_t second = 0;
};

enum KindSet : uint16_t {
  kInts = 1 << static_cast<int>(Kind::kInt),
  kLongs = 1 << static_cast<int>(Kind::kLong),
  kFloats = 1 << static_cast<int>(Kind::kFloat),
  kDoubles = 1 << static_cast<int>(Kind::kDouble),
  kIntegers = kInts | kLongs,
  kFloating = kFloats | kDoubles,
  kNumbers = kIntegers | kFloating,
  kAnyKind = UINT16_MAX,
};

struct Rule {
  // For what no pattern can say. It yields the replacement, or null.
  using Function = Node* (*)(Builder& builder, const Node& node);

  constexpr Rule(const char* name, Term pattern) : name(name), pattern(pattern) {
    ops[op_count++] = pattern.atoms[0].op;
  }
  constexpr Rule(const char* name, Op op, Function function) : name(name), function(function) {
    ops[op_count++] = op;
  }

  // The opcodes that Same stands for.
  constexpr Rule Over(std::initializer_list<Op> family) {
    op_count = 0;
    for (Op op : family) ops[op_count++] = op;
    return *this;
  }
  // The kinds that x may have.
  constexpr Rule For(KindSet set) {
    kinds = set;
    return *this;
  }
  constexpr Rule When(Predicate first, Predicate second = {}) {
    predicates = {first, second};
    return *this;
  }
  constexpr Rule Becomes(Term term) {
    result = term;
    return *this;
  }

  std::span<const Op> roots() const { return {ops, op_count}; }

  const char* name;
  Function function = nullptr;
  std::array<Predicate, 2> predicates = {};
  KindSet kinds = kIntegers;
  Op ops[7] = {};
  uint8_t op_count = 0;
  Term pattern;
  Term result;
};

// The tables, one for each file in rules/. Within one opcode, the first rule that fits wins.
std::span<const Rule> ArithmeticRules();
std::span<const Rule> BitRules();
std::span<const Rule> ComparisonRules();
std::span<const Rule> ConversionRules();
std::span<const Rule> ObjectRules();

inline auto AllTables() {
  return std::array{ArithmeticRules(), BitRules(), ComparisonRules(), ConversionRules(), ObjectRules()};
}

}  // namespace fathom::ir::rules
