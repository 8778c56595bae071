// The instruction set, and the instructions that only move or compute values.

#include <algorithm>

#include "compiler/parse/method_parser.h"
#include "compiler/support/check.h"

namespace fathom::parse {
namespace {

using bytecode::Bytecode;
using ir::Kind;
using ir::Op;

bool IsIn(Bytecode op, Bytecode first, Bytecode last) { return op >= first && op <= last; }

// The array loads and the array stores each come in this order.
JavaKind ElementKind(int index) { return KindOfDescriptor("IJFDLBCS"[index]); }

// The arithmetic comes in fours (int, long, float, double), and the bit operations in pairs.
Op OperationOf(Bytecode op) {
  constexpr Op kArithmetic[] = {Op::kAdd, Op::kSub, Op::kMul, Op::kDiv, Op::kMod, Op::kNeg};
  constexpr Op kBitwise[] = {Op::kLShift, Op::kRShift, Op::kURShift, Op::kAnd, Op::kOr, Op::kXor};
  return op < Bytecode::kIshl ? kArithmetic[(op - Bytecode::kIadd) / 4]
                              : kBitwise[(op - Bytecode::kIshl) / 2];
}

}  // namespace

void MethodParser::ParseInstructions() {
  next_access_ = block_->accesses.data();
  for (int bci = block_->start; bci < block_->end && !kit_.is_dead();) {
    const Instruction instruction(code_.bytes, bci);
    if (instruction.op() == Bytecode::kNew) bci = FuseConcatenation(instruction);
    if (bci != instruction.bci()) continue;
    ParseInstruction(instruction);
    bci = instruction.next_bci();
  }
  if (!kit_.is_dead()) GoTo(*block_->edges.front(), frame_);
}

void MethodParser::ParseInstruction(Instruction instruction) {
  if (ParseFrameOperation(instruction)) return;
  MoveTo(instruction.bci());
  ParseOperation(instruction);
}

// Handles the instructions that build no node but a constant, and so need no position.
bool MethodParser::ParseFrameOperation(Instruction instruction) {
  const Bytecode op = instruction.op();
  if (IsIn(op, Bytecode::kIload, Bytecode::kAload3)) {
    frame_.Push(ReadLocal());
    return true;
  }
  if (IsIn(op, Bytecode::kIstore, Bytecode::kAstore3)) {
    WriteLocal(frame_.Pop());
    return true;
  }
  if (IsIn(op, Bytecode::kIconstM1, Bytecode::kIconst5) || op == Bytecode::kBipush ||
      op == Bytecode::kSipush) {
    frame_.Push(kit_.Int(instruction.immediate()));
    return true;
  }
  switch (op) {
    case Bytecode::kNop:
    case Bytecode::kGoto:
    case Bytecode::kGotoW: break;
    case Bytecode::kJsr:
    case Bytecode::kJsrW: frame_.Push(kit_.Int(instruction.next_bci())); break;
    case Bytecode::kAconstNull: frame_.Push(kit_.Null()); break;
    case Bytecode::kLconst0:
    case Bytecode::kLconst1: frame_.Push(kit_.Long(op - Bytecode::kLconst0)); break;
    case Bytecode::kFconst0:
    case Bytecode::kFconst1:
    case Bytecode::kFconst2: frame_.Push(kit_.Float(static_cast<float>(op - Bytecode::kFconst0))); break;
    case Bytecode::kDconst0:
    case Bytecode::kDconst1: frame_.Push(kit_.Double(op - Bytecode::kDconst0)); break;
    case Bytecode::kPop2: frame_.PopSlot(); [[fallthrough]];
    case Bytecode::kPop: frame_.PopSlot(); break;
    case Bytecode::kDup:
    case Bytecode::kDupX1:
    case Bytecode::kDupX2: Duplicate(1, op - Bytecode::kDup); break;
    case Bytecode::kDup2:
    case Bytecode::kDup2X1:
    case Bytecode::kDup2X2: Duplicate(2, op - Bytecode::kDup2); break;
    case Bytecode::kSwap: std::swap(frame_.stack().back(), frame_.stack().last(2).front()); break;
    default: return false;
  }
  return true;
}

void MethodParser::ParseOperation(Instruction instruction) {
  const Bytecode op = instruction.op();
  if (instruction.Has(bytecode::kAccessesField)) return AccessField(instruction);
  if (instruction.Has(bytecode::kInvokes)) return Invoke(instruction);
  if (instruction.Has(bytecode::kBranches)) return If(instruction);
  if (instruction.Has(bytecode::kSwitches)) return Switch(instruction);
  if (instruction.Has(bytecode::kReturns)) return Return(op == Bytecode::kReturn ? nullptr : frame_.Pop());
  if (IsIn(op, Bytecode::kIadd, Bytecode::kLxor)) return Arithmetic(op);
  if (IsIn(op, Bytecode::kIaload, Bytecode::kSaload)) return LoadElement(ElementKind(op - Bytecode::kIaload));
  if (IsIn(op, Bytecode::kIastore, Bytecode::kSastore)) {
    return StoreElement(ElementKind(op - Bytecode::kIastore));
  }
  if (IsIn(op, Bytecode::kI2l, Bytecode::kD2f)) {
    return Push(kit_.Convert(frame_.Pop(), ir::KindOf(KindOfDescriptor(InfoOf(op).pushes[0]))));
  }
  switch (op) {
    case Bytecode::kLdc:
    case Bytecode::kLdcW:
    case Bytecode::kLdc2W: return LoadConstant(instruction);
    case Bytecode::kIinc: return WriteLocal(kit_.Add(ReadLocal(), kit_.Int(instruction.increment())));
    case Bytecode::kI2b: return Push(kit_.Narrow(frame_.Pop(), JavaKind::kByte));
    case Bytecode::kI2c: return Push(kit_.Narrow(frame_.Pop(), JavaKind::kChar));
    case Bytecode::kI2s: return Push(kit_.Narrow(frame_.Pop(), JavaKind::kShort));
    case Bytecode::kLcmp: return CompareThreeWay(instruction, 0);
    case Bytecode::kFcmpl:
    case Bytecode::kDcmpl: return CompareThreeWay(instruction, -1);
    case Bytecode::kFcmpg:
    case Bytecode::kDcmpg: return CompareThreeWay(instruction, 1);
    case Bytecode::kRet: return Ret();
    case Bytecode::kNew: return NewInstance();
    case Bytecode::kNewarray: return NewArray(kit_.host().PrimitiveArrayOf(instruction.element_kind()));
    case Bytecode::kAnewarray: {
      const host::Class* component = kit_.host().ResolveClass(method_, bci_);
      return NewArray(component != nullptr ? kit_.host().ArrayOf(*component) : nullptr);
    }
    case Bytecode::kMultianewarray: return NewMultiArray(instruction);
    case Bytecode::kArraylength:
      if (Node* array = NullCheck(frame_.Pop())) Push(kit_.LoadRange(array));
      return;
    case Bytecode::kAthrow:
      if (Node* exception = NullCheck(frame_.Pop())) kit_.Throw(exception);
      return;
    case Bytecode::kCheckcast: return CheckCast();
    case Bytecode::kInstanceof: return InstanceOf(instruction);
    case Bytecode::kMonitorenter: return MonitorEnter(instruction);
    case Bytecode::kMonitorexit: return MonitorExit();
    default: FATHOM_UNREACHABLE();
  }
}

Node* MethodParser::ReadLocal() {
  const LocalAccess& access = *next_access_++;
  Node*& local = frame_.locals()[access.local];
  FATHOM_CHECK(local != nullptr);
  return access.is_last ? std::exchange(local, nullptr) : local;
}

void MethodParser::WriteLocal(Node* value) {
  const LocalAccess& access = *next_access_++;
  frame_.locals()[access.local] = access.is_last ? nullptr : value;
  if (SlotCount(access.kind) == 2) frame_.locals()[access.local + 1] = nullptr;
}

// Copies the top `count` slots to beneath the `depth` slots under them.
void MethodParser::Duplicate(int count, int depth) {
  for (int i = 0; i < count; ++i) frame_.PushSlot(frame_.stack().last(count).front());
  const std::span<Node*> moved = frame_.stack().last(2 * count + depth);
  std::rotate(moved.begin(), moved.begin() + depth, moved.end() - count);
}

void MethodParser::Arithmetic(Bytecode op) {
  const Op operation = OperationOf(op);
  Node* rhs = frame_.Pop();
  if (operation == Op::kNeg) return Push(kit_.Unary(operation, rhs));
  Node* lhs = frame_.Pop();
  if (operation != Op::kDiv && operation != Op::kMod) return Push(kit_.Binary(operation, lhs, rhs));

  const bool may_trap = ir::IsInteger(rhs->kind()) && !(rhs->is_constant() && rhs->bits() != 0);
  Node* pin = may_trap ? kit_.ZeroCheck(rhs) : nullptr;
  if (!kit_.is_dead()) Push(kit_.Divide(operation, lhs, rhs, pin));
}

void MethodParser::Ret() {
  const Node* address = ReadLocal();
  if (block_->successors().empty() || !address->IsInteger(block_->edges.front()->start)) {
    kit_.Refuse("it does not return from the innermost subroutine");
  }
}

Node* MethodParser::NullCheck(Node* object) {
  Node* checked = kit_.NullCheck(object);
  if (checked != nullptr) frame_.Sharpen(object, checked);
  return checked;
}

}  // namespace fathom::parse
