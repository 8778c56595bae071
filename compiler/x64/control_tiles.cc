// The tiles of branches, exits, checks and calls.
#include "compiler/host/options.h"
#include "compiler/x64/matcher.h"

namespace fathom::x64 {
namespace {

using codegen::Trap;
using host::RuntimeCall;

// A method of up to this many nodes that calls no other uses so little stack that the host's reserve has
// room.
constexpr uint32_t kMostUncheckedNodes = 1000;

bool Branch(Matcher& m, Node* node) {
  const Condition condition = m.SetFlags(node->condition());
  m.Emit(Opcode::kBranch, 0, {}, condition);
  return true;
}

bool JumpThroughTable(Matcher& m, Node* node) {
  const Value target = m.NewValue(Kind::kLong);
  m.Emit(Opcode::kTableTarget, 8,
         {Exclusive(Result(target)), Use(m[node->input(1)]), m.Temporary(Kind::kLong)});
  m.Emit(Opcode::kJumpIndirect, 8, {Use(target)});
  return true;
}

Operand PendingException(Matcher& m) { return Matcher::InThread(m.layout().thread_pending_exception); }

bool CatchByCarry(Matcher& m, Node* node) {
  if (!node->control()->Has(ir::kThrows) || !m.AreAdjacent(node->control(), node)) return false;
  m.Emit(Opcode::kBranch, 0, {}, Condition::kAboveEqual);
  return true;
}

bool CatchByThread(Matcher& m, Node*) {
  m.Emit(Opcode::kCompare, m.WidthOf(Kind::kRef), {PendingException(m), Immediate(0)});
  m.Emit(Opcode::kBranch, 0, {}, Condition::kEqual);
  return true;
}

bool TakeException(Matcher& m, Node* node) {
  m.Emit(Opcode::kCopy, m.WidthOf(node), {Result(m[node]), PendingException(m)});
  m.Emit(Opcode::kStore, m.WidthOf(node), {PendingException(m), Immediate(0)});
  return true;
}

bool Return(Matcher& m, Node* node) {
  if (Node* value = node->input(1)) {
    m.Emit(Opcode::kReturn, 0, {Fixed(Use(m[value]), ResultRegister(value->kind()))});
  } else {
    m.Emit(Opcode::kReturn, 0);
  }
  return true;
}

bool Rethrow(Matcher& m, Node* node) {
  m.Emit(Opcode::kStore, m.WidthOf(Kind::kRef), {PendingException(m), Use(m[node->input(1)])});
  m.Emit(Opcode::kUnwind, 0);
  return true;
}

bool Halt(Matcher& m, Node*) {
  m.Emit(Opcode::kHalt, 0);
  return true;
}

// Of a Guard, Check or Deoptimize.
Trap* FailureOf(Matcher& m, Node* node) {
  Trap* trap = node->Is(Op::kCheck) ? m.NewTrap(Trap::Kind::kThrow, nullptr)
                                    : m.NewTrap(Trap::Kind::kDeoptimize, node->state());
  trap->failure = node->check().failure;
  return trap;
}

bool Deoptimize(Matcher& m, Node* node) {
  m.Emit(Opcode::kTrap, 0).trap = FailureOf(m, node);
  return true;
}

// The object that a check requires not to be null, if a fault may stand for it. A fault takes microseconds,
// which only a failure that is an error can afford.
Node* ImplicitlyChecked(Matcher& m, Node* node) {
  Node* test = node->condition();
  if (!m.graph().capabilities().implicit_null_checks || !m.graph().options().implicit_null_checks) {
    return nullptr;
  }
  if (node->check().expected || !test->Is(Op::kCmp) || test->relation() != ir::Relation::kEqual) {
    return nullptr;
  }
  if (node->Is(Op::kCheck) && m.code().is_optimizing()) return nullptr;
  return test->rhs()->type()->is_null() ? test->lhs() : nullptr;
}

bool Check(Matcher& m, Node* node) {
  Trap* trap = FailureOf(m, node);
  if (Node* object = ImplicitlyChecked(m, node); object != nullptr && m.TrapOnFault(object, trap)) {
    return true;
  }

  const Condition holds = m.SetFlags(node->condition());
  Operand details[2];
  size_t count = 0;
  for (const ir::Edge& edge : node->inputs().subspan(ir::slot::kCheckCondition + 1)) {
    if (edge.input != nullptr) details[count++] = Anywhere(m[edge.input]);
  }
  const Condition fails = node->check().expected ? !holds : holds;
  m.Emit(Opcode::kTrapIf, 0, std::span<const Operand>(details, count), static_cast<uint32_t>(fails)).trap =
      trap;
  return true;
}

bool Stop(Matcher& m, Node* node, Instruction& instruction) {
  instruction.trap = m.NewTrap(Trap::Kind::kCall, node->state());
  return true;
}

bool OmitStackCheck(Matcher& m, Node*) {
  return !m.calls_java() && m.graph().live_count() <= kMostUncheckedNodes;
}

template <RuntimeCall kCall>
bool Poll(Matcher& m, Node* node) {
  return Stop(m, node, m.Emit(Opcode::kPoll, 0, {}, kCall));
}

bool CountDown(Matcher& m, Node* node) {
  return Stop(m, node, m.Emit(Opcode::kCountDown, 0, {}, node->attribute().As<RuntimeCall>()));
}

bool InitCheck(Matcher& m, Node* node) {
  return Stop(m, node, m.Emit(Opcode::kInitCheck, 0, {Use(m[node->input(ir::slot::kClass)])}));
}

Value ResultOf(Matcher& m, Node* call) {
  return call->kind() != Kind::kVoid && call->has_uses() ? m[call] : kNoValue;
}

bool CallJava(Matcher& m, Node* node, Opcode opcode, uint32_t variant = 0) {
  Instruction& call = m.Call(opcode, m[node->input(ir::slot::kCallee)], ResultOf(m, node),
                             m.ValuesOf(node->inputs().subspan(ir::slot::kFirstJavaArgument)));
  call.variant = variant;
  return Stop(m, node, call);
}

bool CallThroughEntry(Matcher& m, Node* node) { return CallJava(m, node, Opcode::kCallJava); }

// Optimized code tends to stay, and the processor follows a direct call sooner than an indirect one.
bool CallOptimizedCode(Matcher& m, Node* node) {
  const host::Method* callee = node->input(ir::slot::kCallee)->type()->method;
  if (!m.code().is_optimizing() || callee == nullptr) return false;
  // Code for on-stack replacement has other parameters, and is not the method's entry.
  const bool is_self =
      callee == &m.graph().method() && m.graph().parameters().data() == callee->parameters.data();
  return (is_self || m.graph().host().OptimizedCodeSize(*callee) != 0) &&
         CallJava(m, node, Opcode::kCallExpected, is_self);
}

bool CallLeaf(Matcher& m, Node* node) {
  const host::Symbol& symbol = node->attribute().As<const ir::Routine*>()->symbol;
  const Value result = ResultOf(m, node);
  // C leaves the upper half of a 32-bit result undefined.
  const bool needs_extension = result != kNoValue && !ir::IsFloating(node->kind()) && m.WidthOf(node) == 4;
  const Value raw = needs_extension ? m.NewValue(Kind::kLong) : result;
  m.CallLeaf(symbol, raw, m.ValuesOf(node->inputs().subspan(1)));
  if (needs_extension) m.Emit(Opcode::kTruncate, 4, {Result(result), Use(raw)});
  return true;
}

bool CallRuntime(Matcher& m, Node* node, RuntimeCall call, uint32_t first_argument) {
  const int32_t slots = m.layout().thread_runtime_arguments;
  int32_t offset = slots;
  for (const ir::Edge& edge : node->inputs().subspan(first_argument)) {
    m.Emit(Opcode::kStore, m.WidthOf(edge.input),
           {Matcher::InThread(offset), m.RegisterOrImmediate(edge.input)});
    offset += 8;
  }
  Instruction& instruction = m.Emit(Opcode::kCallRuntime, 0, {}, call);
  if (host::InfoOf(call).is_safepoint) Stop(m, node, instruction);
  if (const Value result = ResultOf(m, node); result != kNoValue) {
    m.Emit(Opcode::kCopy, m.WidthOf(node), {Result(result), Matcher::InThread(slots)});
  }
  return true;
}

constexpr Tile kTiles[] = {
    {Op::kIf, kAnyKind, "branch", Branch},
    {Op::kJump, kAnyKind, "jump-table", JumpThroughTable},
    {Op::kCatch, kAnyKind, "catch-by-carry", CatchByCarry},
    {Op::kCatch, kAnyKind, "catch-by-thread", CatchByThread},
    {Op::kCreateEx, kAnyKind, "take-exception", TakeException},
    {Op::kReturn, kAnyKind, "return", Return},
    {Op::kRethrow, kAnyKind, "rethrow", Rethrow},
    {Op::kHalt, kAnyKind, "halt", Halt},
    {Op::kDeoptimize, kAnyKind, "deoptimize", Deoptimize},
    {Op::kGuard, kAnyKind, "guard", Check},
    {Op::kCheck, kAnyKind, "check", Check},
    {Op::kStackCheck, kAnyKind, "small-leaf", OmitStackCheck},
    {Op::kStackCheck, kAnyKind, "stack-check", Poll<RuntimeCall::kStackCheck>},
    {Op::kSafePoint, kAnyKind, "poll", Poll<RuntimeCall::kSafepoint>},
    {Op::kCountDown, kAnyKind, "count-down", CountDown},
    {Op::kInitCheck, kAnyKind, "init-check", InitCheck},
    {Op::kCallJava, kAnyKind, "call-optimized-code", CallOptimizedCode},
    {Op::kCallJava, kAnyKind, "call-through-entry", CallThroughEntry},
    {Op::kCallLeaf, kAnyKind, "call-leaf", CallLeaf},
    {Op::kCallRuntime, kAnyKind, "call-runtime",
     [](Matcher& m, Node* node) {
       return CallRuntime(m, node, node->attribute().As<RuntimeCall>(), ir::slot::kState + 1);
     }},
    {Op::kLock, kAnyKind, "lock",
     [](Matcher& m, Node* node) { return CallRuntime(m, node, RuntimeCall::kLock, ir::slot::kLocked); }},
    {Op::kUnlock, kAnyKind, "unlock",
     [](Matcher& m, Node* node) { return CallRuntime(m, node, RuntimeCall::kUnlock, ir::slot::kUnlocked); }},
};

}  // namespace

std::span<const Tile> ControlTiles() { return kTiles; }

}  // namespace fathom::x64
