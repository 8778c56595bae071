#include "compiler/parse/late_inlining.h"

#include "compiler/parse/call_generator.h"

namespace fathom::parse {
namespace {

using ir::Op;

Node* CatchProjection(const Node* branch, uint32_t index) {
  for (ir::Edge& edge : branch->successors()) {
    if (edge.user->attribute().As<ir::Case>().index == index) return edge.user;
  }
  return nullptr;
}

// Stands in for the parser that built a call, with the call's frame state as its frame.
class CallActivation final : public Activation {
 public:
  CallActivation(GraphKit& kit, Node* call, ir::Inputs arguments)
      : kit_(kit), state_(call->state()), arguments_(arguments), is_caught_(call->next()->Is(Op::kCatch)) {}

  const host::Method& method() const override { return *state_->frame().method; }
  int bci() const override { return state_->frame().bci; }
  Node* CaptureState(host::Resume resume) override {
    return resume == host::Resume::kAfter ? state_ : StateWithArguments();
  }
  ExceptionRoute RouteOfExceptions() override {
    return is_caught_ ? ExceptionRoute::kDeoptimize : ExceptionRoute::kUnwind;
  }
  void Dispatch(Node* exception) override {
    if (is_caught_) return kit_.ThrowInInterpreter(exception, state_, host::Failure::kUnreached);
    kit_.Append(Op::kRethrow, {exception});
  }
  bool HasInitialized(const host::Class&) const override { return false; }
  Node* CallOriginal(const host::Method& target, ir::Inputs arguments) override {
    return kit_.CallDirect(target, arguments);
  }

 private:
  Node* StateWithArguments() const {
    ir::Graph& graph = kit_.graph();
    auto* frame = graph.arena().New<ir::FrameInfo>(state_->frame());
    const uint32_t first_lock = state_->input_count() - frame->locks;
    ArenaVector<Node*> slots(graph.arena());
    for (uint32_t slot = 0; slot < first_lock; ++slot) slots.push_back(state_->input(slot));
    for (Node* argument : arguments_) {
      slots.push_back(argument);
      if (SlotCount(JavaKindOf(argument->kind())) == 2) slots.push_back(nullptr);
    }
    frame->resume = host::Resume::kReexecute;
    frame->stack += static_cast<uint32_t>(slots.size()) - first_lock;
    for (uint32_t slot = first_lock; slot < state_->input_count(); ++slot) {
      slots.push_back(state_->input(slot));
    }
    return graph.Add(Op::kFrameState, state_->type(), {slots.data(), slots.size()},
                     static_cast<const ir::FrameInfo*>(frame), kit_.position());
  }

  GraphKit& kit_;
  Node* const state_;
  const ir::Inputs arguments_;
  const bool is_caught_;
};

// Loads that read just after the call may serve both ways from its Catch, and no one point of the callee's
// body could take its place for them. A way that only deoptimizes has no such loads.
bool HasHandlerPath(const Node* call) {
  return call->next()->Is(Op::kCatch) && !CatchProjection(call->next(), 1)->next()->Is(Op::kDeoptimize);
}

}  // namespace

bool BindLate(GraphBuilder& builder, const VirtualCall& virtual_call) {
  GraphKit& kit = builder.kit();
  ir::Graph& graph = kit.graph();
  Node* call = virtual_call.call;
  if (call->state() == nullptr || HasHandlerPath(call)) return false;
  CallGenerator generator(builder, *virtual_call.site);
  const host::Method* target = generator.Bind(virtual_call.link, call->input(ir::slot::kFirstJavaArgument));
  if (target == nullptr) return false;

  const std::span<Node*> arguments =
      graph.arena().NewArray<Node*>(call->input_count() - ir::slot::kFirstJavaArgument);
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = call->input(ir::slot::kFirstJavaArgument + i);
  }
  Node* returned = call->next()->Is(Op::kCatch) ? CatchProjection(call->next(), 0) : call;
  CallActivation activation(kit, call, arguments);
  kit.set_activation(&activation);
  kit.set_control(call->control());
  kit.set_position(call->position());
  graph.SetInput(call, ir::slot::kControl, nullptr);

  Node* result = generator.Direct(*target, arguments);
  kit.set_activation(nullptr);
  if (!kit.status().ok()) return true;
  if (kit.is_dead()) {
    graph.RemoveDeadNodes();
    return true;
  }
  graph.MoveSuccessors(returned, kit.control());
  graph.MoveAnchored(returned, kit.control());
  if (returned != call) graph.MoveAnchored(call->next(), kit.control());
  graph.MoveAnchored(call, kit.control());
  // The call's declared type stays, since nodes have been folded by it.
  if (result != nullptr) graph.MoveUses(call, kit.Cast(kit.control(), result, call->type()));
  return true;
}

}  // namespace fathom::parse
