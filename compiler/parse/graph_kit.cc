// GraphKit's states, checks, calls and exceptions. graph_kit_objects.cc has fields, arrays and classes.

#include "compiler/parse/graph_kit.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/class_file.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/host/failure_class.h"
#include "compiler/host/options.h"

namespace fathom::parse {
namespace {

using host::Failure;
using host::Resume;
using ir::Kind;
using ir::Op;

using NodeList = absl::InlinedVector<Node*, 12>;

// An older state keeps older values alive, so guards share only a near one.
constexpr int kStateSearchLimit = 12;

bool IsKnownToHold(Condition condition) { return condition.test->IsInteger(condition.is_negated ? 0 : 1); }

// Whether the interpreter could run the node's bytecode a second time with nobody the wiser.
bool IsRepeatable(const Node* node) {
  switch (node->op()) {
    case Op::kIf:
    case Op::kIfTrue:
    case Op::kIfFalse:
    case Op::kGuard:
    case Op::kCheck:
    case Op::kAllocate:
    case Op::kAllocateArray:
    case Op::kBox:
    case Op::kStackCheck:
    case Op::kCountDown:
    case Op::kCount:
    case Op::kCountType: return true;
    default: return false;
  }
}

}  // namespace

Node* GraphKit::StateBefore() {
  if (!graph().capabilities().deoptimization) return nullptr;
  Node* node = control();
  for (int steps = 0; steps < kStateSearchLimit && IsRepeatable(node); ++steps, node = node->control()) {
    if (node->Has(ir::kHasState) && node->state() != nullptr) return node->state();
  }
  return activation_->CaptureState(Resume::kReexecute);
}

Node* GraphKit::StateAfter() {
  return is_optimizing() && graph().capabilities().deoptimization ? activation_->CaptureState(Resume::kAfter)
                                                                  : nullptr;
}

bool GraphKit::CanBet(Failure failure) const {
  return graph().capabilities().deoptimization &&
         !host().HasFailed(activation_->method(), activation_->bci(), failure);
}

Node* GraphKit::Bet(Condition condition, Failure failure) {
  return IsKnownToHold(condition) ? control() : Guard(condition, failure, StateBefore());
}

void GraphKit::Trap(Failure failure) { Append(Op::kDeoptimize, {StateBefore()}, ir::CheckInfo{failure}); }

void GraphKit::Fail(absl::Status status) {
  status_.Update(std::move(status));
  set_control(nullptr);
}

void GraphKit::Refuse(absl::string_view reason) {
  const host::Method& method = activation_->method();
  const bytecode::Instruction instruction(method.code->bytes, activation_->bci());
  Fail(absl::UnimplementedError(
      absl::StrCat(bytecode::NameOf(instruction.op()), " at bci ", instruction.bci(), " of ",
                   bytecode::ExternalName(method.holder->name), "::", method.name, ": ", reason)));
}

Node* GraphKit::Require(Condition condition, Failure failure, Node* first, Node* second) {
  if (IsKnownToHold(condition)) return control();
  // A Check needs no state, so it is the quicker to compile; a Guard can move, so it optimizes better.
  const bool unwinds = activation_->RouteOfExceptions() == ExceptionRoute::kUnwind;
  if ((is_optimizing() || !unwinds) && CanBet(failure)) return Bet(condition, failure);
  if (unwinds && !ThrowsBlankExceptions()) return Check(condition, failure, first, second);

  const ir::Fork fork = Branch(condition, kAlmostAlways);
  set_control(fork.if_false);
  if (!is_dead()) ThrowFailure(failure, first, second);
  set_control(fork.if_true);
  return control();
}

// With no constructor run, a Throwable has no message, and a stack trace that stays empty. The optimizer
// throws only where it has lost its bet that the check holds.
bool GraphKit::ThrowsBlankExceptions() const {
  return graph().options().omit_stack_traces && is_optimizing() && graph().capabilities().deoptimization;
}

void GraphKit::ThrowFailure(Failure failure, Node* first, Node* second) {
  if (const host::Class* thrown = host().FindClass(host::ExceptionClassOf(failure), nullptr)) {
    if (graph().options().elide_exceptions && activation_->DispatchIfIgnored(*thrown)) return;
    if (ThrowsBlankExceptions() && host().IsInitialized(*thrown)) return Throw(NewInstance(*thrown));
  }
  NodeList arguments = {Int(static_cast<int>(failure))};
  if (first != nullptr) arguments.push_back(first);
  if (second != nullptr) arguments.push_back(second);
  CallRuntime(host::RuntimeCall::kThrow, types().All(Kind::kVoid), arguments);
  if (!is_dead()) Append(Op::kHalt);
}

Node* GraphKit::NullCheck(Node* object) {
  if (object->type()->is_not_null()) return object;
  Node* pin = Require(!IsNull(object), Failure::kNullPointer);
  return pin != nullptr ? Cast(pin, object, types().NotNull()) : nullptr;
}

Node* GraphKit::RangeCheck(Node* array, Node* index) {
  Node* length = LoadRange(array);
  return Require(Below(index, length), Failure::kIndexOutOfBounds, index, length);
}

Node* GraphKit::ZeroCheck(Node* divisor) {
  return Require(!Equal(divisor, Zero(divisor->kind())), Failure::kDivisionByZero);
}

void GraphKit::InitCheck(const host::Class& klass) {
  if (host().IsInitialized(klass) || activation_->HasInitialized(klass)) return;
  if (!graph().capabilities().deoptimization) {
    return Refuse(absl::StrCat(bytecode::ExternalName(klass.name), " needs a static initializer to run"));
  }
  // A method that has a profile has run, so the class is needed only on a path that it did not take.
  const bool has_run = is_optimizing() && host().ProfileOf(graph().method(), false) != nullptr;
  if (has_run && CanBet(Failure::kUninitialized)) return Trap(Failure::kUninitialized);
  Node* state = is_optimizing() ? activation_->CaptureState(Resume::kReexecute) : nullptr;
  AppendThrowing(Op::kInitCheck, types().All(Kind::kVoid), state, {Class(klass)});
}

Node* GraphKit::CallJava(Node* address, const host::Method& declared, ir::Inputs arguments) {
  NodeList operands = {address};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return AppendThrowing(Op::kCallJava, ResultType(declared), StateAfter(), operands, &declared);
}

Node* GraphKit::CallRuntime(host::RuntimeCall call, const ir::Type* result, ir::Inputs arguments) {
  return AppendThrowing(Op::kCallRuntime, result, StateAfter(), arguments, call);
}

Node* GraphKit::CallLeaf(const ir::Routine& routine, ir::Inputs arguments) {
  Node* call = Append(Op::kCallLeaf, types().All(routine.result), arguments, &routine);
  return routine.result != Kind::kVoid ? call : nullptr;
}

Node* GraphKit::AppendThrowing(Op op, const ir::Type* type, Node* state, ir::Inputs operands,
                               ir::Attribute attribute) {
  NodeList inputs = {state};
  inputs.insert(inputs.end(), operands.begin(), operands.end());
  Node* node = Append(op, type, inputs, attribute);
  if (activation_->RouteOfExceptions() != ExceptionRoute::kUnwind) CatchException(node);
  return type->kind != Kind::kVoid ? node : nullptr;
}

void GraphKit::CatchException(Node* thrower) {
  Node* branch = Append(Op::kCatch);
  const auto take = [&](ir::Case way) {
    set_control(branch);
    Append(Op::kCatchProj, {}, way);
  };
  take({1, 1 - kAlmostAlways});
  if (activation_->RouteOfExceptions() == ExceptionRoute::kDeoptimize && thrower->state() != nullptr &&
      CanBet(Failure::kUnreached)) {
    Append(Op::kDeoptimize, {thrower->state()}, ir::CheckInfo{Failure::kUnreached});
  } else {
    activation_->Dispatch(Append(Op::kCreateEx, types().NotNull(), {}));
  }
  take({0, kAlmostAlways});
}

void GraphKit::Throw(Node* exception) {
  if (activation_->RouteOfExceptions() == ExceptionRoute::kUnwind) {
    Append(Op::kRethrow, {exception});
  } else {
    activation_->Dispatch(exception);
  }
}

void GraphKit::ThrowInInterpreter(Node* exception, Node* state, Failure failure) {
  // The thread is no object, so the store has no barrier.
  const ir::Access pending = {
      .offset = layout().thread_pending_exception, .type = JavaKind::kReference, .is_initializing = true};
  Store(Pure(Op::kThreadLocal, Kind::kLong, {}), nullptr, exception, pending);
  Append(Op::kDeoptimize, {state}, ir::CheckInfo{failure});
}

void GraphKit::Note(ir::Remark remark) const {
  if (!is_observed()) return;
  remark.position = position();
  graph().observer()->OnRemark(graph(), remark);
}

void Paths::Add(Node* value) {
  Add(builder_.control(), value);
  builder_.set_control(nullptr);
}

void Paths::Add(Node* control, Node* value) {
  if (control == nullptr) return;
  controls_.push_back(control);
  values_.push_back(value);
}

Node* Paths::Merge() {
  if (controls_.size() <= 1) {
    builder_.set_control(empty() ? nullptr : controls_.front());
    return empty() ? nullptr : values_.front();
  }
  Node* merge = builder_.Region({controls_.data(), controls_.size()});
  return values_.front() != nullptr ? builder_.Phi(merge, {values_.data(), values_.size()}) : nullptr;
}

}  // namespace fathom::parse
