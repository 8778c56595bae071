// What the arithmetic opcodes mean. Constant folding uses it, and every rule and type transfer function is
// tested against it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "compiler/ir/node.h"

namespace fathom::ir {

inline constexpr uint32_t kMaxOperands = 3;

// Whether the opcode computes a number from its value inputs alone.
constexpr bool IsArithmetic(Op op) { return op == Op::kCMove || (op >= Op::kCmp && op <= Op::kPow); }
constexpr bool IsDivision(Op op) { return op >= Op::kDiv && op <= Op::kUMod; }
// Its second operand is an int, of which only the low bits count.
constexpr bool IsShift(Op op) { return op >= Op::kLShift && op <= Op::kRotateLeft; }

// The value inputs of an arithmetic node. They come first.
inline uint32_t OperandCount(const Node& node) { return IsDivision(node.op()) ? 2 : node.input_count(); }

// The value of an arithmetic node on numeric operands, all in the form of Type::bits(). An integer division
// by zero has none.
std::optional<int64_t> Evaluate(const Node& node, std::span<const int64_t> operands);

// The bits as a field of that kind would hold them.
int64_t NarrowTo(JavaKind kind, int64_t bits);

// The bits of a number, converted to a numeric kind.
int64_t BitsOf(Kind kind, double value);
// The value of a float or double.
double FloatingValue(Kind kind, int64_t bits);

}  // namespace fathom::ir
