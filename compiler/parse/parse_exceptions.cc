// Exception handlers and monitors. Monitors must nest, as they do in all code from javac.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/host/options.h"
#include "compiler/parse/method_parser.h"

namespace fathom::parse {

using host::Failure;
using host::Resume;
using ir::Op;

namespace {

// Whether a handler starts by dropping its exception, or by storing it in a local that nothing reads.
bool IgnoresException(const bytecode::Code& code, const BytecodeBlock& handler) {
  const bytecode::Instruction first(code.bytes, handler.start);
  return first.op() == bytecode::Bytecode::kPop ||
         (first.Has(bytecode::kWritesLocal) && first.local_kind() == JavaKind::kReference &&
          handler.accesses.front().is_last);
}

}  // namespace

ExceptionRoute MethodParser::RouteOfExceptions() {
  const BytecodeBlock* dispatch = block_ != nullptr ? block_->on_exception() : nullptr;
  if (dispatch == nullptr && frame_.locks().empty()) return caller_route_;
  if (!profiler_.has_data() || !kit_.graph().options().prune_unreached) return ExceptionRoute::kDispatch;
  const auto has_caught = [&](uint16_t row) { return profiler_.HandlerCount(row) != 0; };
  if (dispatch != nullptr && std::any_of(dispatch->handlers.begin(), dispatch->handlers.end(), has_caught)) {
    return ExceptionRoute::kDispatch;
  }
  return std::max(caller_route_, ExceptionRoute::kDeoptimize);
}

void MethodParser::Dispatch(Node* exception) {
  const BytecodeBlock* dispatch = block_ != nullptr ? block_->on_exception() : nullptr;
  if (dispatch == nullptr) return Escape(exception);
  GoToHandler(*dispatch, exception);
}

bool MethodParser::DispatchIfIgnored(const host::Class& thrown) {
  if (const BytecodeBlock* dispatch = block_ != nullptr ? block_->on_exception() : nullptr) {
    // A loop must be entered by its head.
    if (dispatch->is_loop_head) return false;
    for (size_t i = 0; i < dispatch->handlers.size(); ++i) {
      const uint16_t row = dispatch->handlers[i];
      if (const int catch_type = code_.handlers[row].catch_type; catch_type != 0) {
        const host::Class* caught = kit_.host().ResolveCatchType(method_, catch_type);
        if (caught == nullptr) return false;
        if (!thrown.IsSubtypeOf(*caught)) continue;
      }
      if (!IgnoresException(code_, *dispatch->edges[i])) return false;
      profiler_.CountHandler(row);
      GoToHandler(*dispatch->edges[i], kit_.Zero(ir::Kind::kRef));
      return true;
    }
  }
  return caller_ != nullptr && frame_.locks().empty() && caller_->DispatchIfIgnored(thrown);
}

void MethodParser::GoToHandler(const BytecodeBlock& target, Node* exception) {
  Frame frame = frame_.Copy(arena_);
  frame.ClearStack();
  frame.Push(exception);
  GoTo(target, frame);
}

// Tests the exception against each handler in turn. If its class is known, this is just a jump.
void MethodParser::ParseDispatch() {
  Node* exception = frame_.Pop();
  for (size_t i = 0; i < block_->handlers.size() && !kit_.is_dead(); ++i) {
    const uint16_t row = block_->handlers[i];
    ir::Fork fork = {kit_.control(), nullptr};
    Node* caught = exception;
    if (const int catch_type = code_.handlers[row].catch_type; catch_type != 0) {
      const host::Class* klass = kit_.host().ResolveCatchType(method_, catch_type);
      if (klass == nullptr && !kit_.graph().capabilities().deoptimization) {
        return Unresolved(
            absl::StrCat("the class ", bytecode::ExternalName(code_.pool->ClassNameAt(catch_type))));
      }
      if (klass == nullptr) {
        return kit_.ThrowInInterpreter(exception, CaptureState(Resume::kAfter), Failure::kUnresolved);
      }
      fork = kit_.Branch(kit_.IsInstance(exception, kit_.Class(*klass)), kEven);
      if (fork.if_true != nullptr) {
        caught = kit_.Cast(fork.if_true, exception, kit_.types().Instance(klass, ir::Nullness::kNotNull));
      }
    }
    kit_.set_control(fork.if_true);
    if (!kit_.is_dead()) {
      profiler_.CountHandler(row);
      GoToHandler(*block_->edges[i], caught);
    }
    kit_.set_control(fork.if_false);
  }
  if (!kit_.is_dead()) Escape(exception);
}

void MethodParser::Escape(Node* exception) {
  if (frame_.locks().size() != (own_lock_ != nullptr ? 1U : 0U)) {
    return kit_.Refuse("an exception would leave a monitor locked");
  }
  if (own_lock_ == nullptr && caller_route_ == ExceptionRoute::kUnwind) {
    kit_.Append(Op::kRethrow, {exception});
  } else {
    escaping_exceptions_.Add(exception);
  }
}

void MethodParser::PassOnEscapingExceptions() {
  Node* exception = escaping_exceptions_.Merge();
  if (kit_.is_dead()) return;
  if (own_lock_ != nullptr) kit_.Append(Op::kUnlock, {own_lock_});
  if (caller_route_ == ExceptionRoute::kUnwind) {
    kit_.Append(Op::kRethrow, {exception});
    return;
  }
  kit_.set_activation(caller_);
  kit_.set_position(caller_position_);
  caller_->Dispatch(exception);
}

// The thread may be deoptimized while it waits, and then resumes with the lock held.
void MethodParser::Lock(Node* object, int resume_bci) {
  if (!kit_.graph().capabilities().deoptimization) return kit_.Refuse("this host has no monitors");
  if (!frame_.has_room_for_lock()) return kit_.Refuse("monitors are not balanced");
  frame_.PushLock(object);
  restart_bci_ = resume_bci;
  restart_depth_ = frame_.stack_depth();
  kit_.Append(Op::kLock, {kit_.is_optimizing() ? CaptureState(Resume::kReexecute) : nullptr, object});
}

void MethodParser::MonitorEnter(Instruction instruction) {
  if (Node* object = NullCheck(frame_.Pop())) Lock(object, instruction.next_bci());
}

void MethodParser::MonitorExit() {
  if (frame_.locks().size() <= (method_.is_synchronized ? 1U : 0U)) {
    return kit_.Refuse("monitors are not balanced");
  }
  Node* object = frame_.Pop();
  Node* locked = frame_.locks().back();
  if (object->Uncast() != locked->Uncast()) {
    if (!kit_.CanBet(Failure::kUnexpectedClass)) {
      return kit_.Refuse("monitors are not exited in the order of their entry");
    }
    if (kit_.Bet(kit_.Equal(object, locked), Failure::kUnexpectedClass) == nullptr) return;
  }
  kit_.Append(Op::kUnlock, {frame_.PopLock()});
}

}  // namespace fathom::parse
