#include "compiler/parse/method_parser.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/host/options.h"
#include "compiler/parse/intrinsic_expander.h"

namespace fathom::parse {
namespace {

using host::Resume;
using ir::Kind;
using ir::Op;

using NodeList = absl::InlinedVector<Node*, 32>;

constexpr int32_t kOsrSlotBytes = 8;

bool Counts(host::Tier tier) {
  return tier == host::Tier::kQuickCounting || tier == host::Tier::kQuickProfiling;
}

}  // namespace

MethodParser::MethodParser(GraphBuilder& builder, const host::Method& method, const BlockMap& blocks,
                           const CallSite* site)
    : builder_(builder),
      kit_(builder.kit()),
      arena_(kit_.graph().arena()),
      method_(method),
      code_(*method.code),
      blocks_(blocks),
      profiler_(kit_, method),
      site_(site),
      caller_(site != nullptr ? &kit_.activation() : nullptr),
      caller_position_(site != nullptr ? kit_.position() : host::kNoIndex),
      caller_route_(site != nullptr ? caller_->RouteOfExceptions() : ExceptionRoute::kUnwind),
      states_(arena_.NewArray<BlockState>(blocks.blocks().size())),
      frame_(arena_, code_.max_locals, std::max<uint32_t>(code_.max_stack, 1),
             blocks.monitor_count() + method.is_synchronized),
      returns_(kit_),
      escaping_exceptions_(kit_) {
  kit_.graph().AddBytecodeBytes(static_cast<uint32_t>(code_.bytes.size()));
}

void MethodParser::Begin(ir::Inputs arguments) {
  kit_.set_activation(this);
  uint32_t local = 0;
  for (Node* argument : arguments) {
    frame_.locals()[local] = argument;
    local += SlotCount(JavaKindOf(argument->kind()));
  }
  MoveTo(blocks_.entry()->start);
}

void MethodParser::ParseFromEntry() {
  NodeList arguments;
  const auto add_parameter = [&](const ir::Type* type) {
    arguments.push_back(kit_.Pure(Op::kParm, type, {kit_.graph().start()}, arguments.size()));
  };
  ir::Types& types = kit_.types();
  if (!method_.is_static) {
    add_parameter(types.Join(types.Declared(JavaKind::kReference, method_.holder), types.NotNull()));
  }
  for (absl::string_view type : bytecode::Parameters(method_.descriptor)) {
    add_parameter(kit_.DeclaredType(type, method_.holder));
  }

  Begin(arguments);
  kit_.Append(Op::kStackCheck, {kit_.is_optimizing() ? kit_.StateBefore() : nullptr});
  if (Counts(kit_.graph().tier())) {
    kit_.Append(Op::kCountDown, {kit_.StateBefore()}, host::RuntimeCall::kInvocationCountdown);
  }

  if (method_.intrinsic != host::kNoIntrinsic && builder_.intrinsics() != nullptr) {
    is_expanding_ = true;
    const std::optional<Node*> result = builder_.intrinsics()->Expand(kit_, method_, arguments);
    is_expanding_ = false;
    if (result.has_value()) {
      if (!kit_.is_dead()) kit_.Append(Op::kReturn, {*result});
      return;
    }
  }
  ParseBody();
}

// Calling the method would only come back to the expansion, so its slow path is the bytecode.
Node* MethodParser::CallOriginal(const host::Method& target, ir::Inputs arguments) {
  if (!is_expanding_) return kit_.CallDirect(target, arguments);
  MethodParser original(builder_, method_, blocks_, nullptr);
  original.Begin(arguments);
  original.ParseBody();
  kit_.set_activation(this);
  MoveTo(0);
  return nullptr;
}

void MethodParser::ParseFromLoop() {
  Begin({});
  Node* buffer = kit_.Pure(Op::kParm, Kind::kLong, {kit_.graph().start()}, 0);
  // The loads are fixed, so that they come before any safepoint.
  const auto load = [&](size_t slot, JavaKind kind, const ir::Type* type) {
    const ir::Access access = {.offset = static_cast<int32_t>(slot) * kOsrSlotBytes,
                               .type = kind,
                               .order = ir::MemoryOrder::kOpaque};
    return kit_.Append(Op::kLoadOrdered, type, {buffer, nullptr}, access);
  };
  const std::span<const JavaKind> kinds = blocks_.entry_locals();
  for (size_t local = 0; local < kinds.size(); ++local) {
    if (kinds[local] != JavaKind::kVoid) {
      frame_.locals()[local] = load(local, kinds[local], kit_.types().Declared(kinds[local]));
    }
  }
  for (int lock = 0; lock < blocks_.entry()->lock_depth + method_.is_synchronized; ++lock) {
    if (!frame_.has_room_for_lock()) return kit_.Refuse("monitors are not balanced");
    frame_.PushLock(load(kinds.size() + lock, JavaKind::kReference, kit_.types().NotNull()));
  }
  if (method_.is_synchronized) own_lock_ = frame_.locks().front();
  ParseBlocks();
}

Node* MethodParser::ParseInlined(ir::Inputs arguments) {
  Begin(arguments);
  ParseBody();
  kit_.set_activation(caller_);
  kit_.set_position(caller_position_);
  return returns_.Merge();
}

void MethodParser::ParseBody() {
  profiler_.CountInvocation();
  if (method_.is_synchronized) {
    const host::Object* mirror = method_.is_static ? kit_.host().MirrorOf(*method_.holder) : nullptr;
    if (method_.is_static && mirror == nullptr) return kit_.Refuse("this host has no monitors");
    own_lock_ = method_.is_static ? kit_.Object(*mirror) : frame_.locals()[0];
    Lock(own_lock_, 0);
  }
  ParseBlocks();
}

void MethodParser::ParseBlocks() {
  GoTo(*blocks_.entry(), frame_);
  for (const BytecodeBlock* block : blocks_.blocks()) {
    if (!EnterBlock(*block)) continue;
    if (block->is_loop_head) OpenLoop(states_[block->index]);
    if (block->is_dispatch()) {
      ParseDispatch();
    } else {
      ParseInstructions();
    }
  }
  for (const BytecodeBlock* block : blocks_.blocks()) {
    if (states_[block->index].loop != nullptr) CloseLoop(*block, states_[block->index]);
  }
  PassOnEscapingExceptions();
}

void MethodParser::GoTo(const BytecodeBlock& target, Frame frame) {
  if (kit_.is_dead()) return;
  Arrival*& arrivals = states_[target.index].arrivals;
  arrivals = arena_.New<Arrival>(Arrival{kit_.control(), frame, arrivals});
  kit_.set_control(nullptr);
}

// Merges the paths that have arrived at a block, and makes the block current. False if there are none.
bool MethodParser::EnterBlock(const BytecodeBlock& block) {
  Arrival* const arrivals = std::exchange(states_[block.index].arrivals, nullptr);
  if (arrivals == nullptr || !kit_.status().ok()) return false;
  if (const uint32_t limit = kit_.graph().options().max_node_limit; kit_.graph().id_limit() > limit) {
    kit_.Fail(absl::ResourceExhaustedError(
        absl::StrCat("the graph has over ", limit, " nodes (-XX:MaxNodeLimit)")));
    return false;
  }
  block_ = &block;
  frame_ = arrivals->frame;
  MoveTo(block.start);
  const std::span<Node*> locals = frame_.locals();
  for (uint32_t local = 0; local < locals.size(); ++local) {
    if (!block.live_in.Contains(local)) locals[local] = nullptr;
  }
  kit_.set_control(arrivals->control);
  if (arrivals->next == nullptr) return true;

  NodeList nodes;
  for (const Arrival* arrival = arrivals; arrival != nullptr; arrival = arrival->next) {
    if (!arrival->frame.HasSameShape(frame_)) {
      kit_.Refuse("monitors are not balanced");
      return false;
    }
    nodes.push_back(arrival->control);
  }
  std::reverse(nodes.begin(), nodes.end());
  Node* merge = kit_.Region(nodes);
  const std::span<Node*> slots = frame_.slots();
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot] == nullptr) continue;
    size_t path = nodes.size();
    for (const Arrival* arrival = arrivals; arrival != nullptr; arrival = arrival->next) {
      nodes[--path] = arrival->frame.slots()[slot];
    }
    slots[slot] = MergeValues(merge, nodes);
  }
  return true;
}

Node* MethodParser::MergeValues(Node* merge, std::span<Node*> values) {
  Node* first = values.front();
  if (std::all_of(values.begin(), values.end(), [&](const Node* value) { return value == first; })) {
    return first;
  }
  bool is_one_object = true;
  for (Node* value : values) {
    if (value == nullptr || first == nullptr || value->kind() != first->kind()) return nullptr;
    is_one_object &= value->Uncast() == first->Uncast();
  }
  if (!is_one_object) return kit_.Phi(merge, values);

  // Casts of one value need no phi. Keep the last cast that all share, and what all know beyond it.
  Node* shared = first;
  const ir::Type* type = first->type();
  for (Node* value : values) {
    type = kit_.types().Meet(type, value->type());
    for (Node* cast = value; cast != shared;) {
      Node*& later = cast->id() > shared->id() ? cast : shared;
      later = later->Is(Op::kCast) ? later->input(ir::slot::kCastValue) : nullptr;
      if (later == nullptr) cast = shared = first->Uncast();
    }
  }
  return ir::Types::IsSubtype(shared->type(), type) ? shared : kit_.Cast(merge, shared, type);
}

void MethodParser::OpenLoop(BlockState& state) {
  ir::Graph& graph = kit_.graph();
  if (kit_.is_optimizing() && graph.capabilities().deoptimization) {
    kit_.Append(Op::kAnchor, {CaptureState(Resume::kReexecute)});
  }
  state.loop = kit_.Append(Op::kLoop, {nullptr}, ir::LoopInfo{});
  const auto add_phi = [&](Node*& value) {
    if (value != nullptr) {
      value = graph.Add(Op::kPhi, kit_.types().All(value->kind()), {state.loop, value, nullptr}, {},
                        kit_.position());
    }
  };
  block_->assigned.ForEach([&](uint32_t local) { add_phi(frame_.locals()[local]); });
  for (Node*& operand : frame_.stack()) add_phi(operand);
  state.loop_frame = frame_.Copy(arena_);
}

void MethodParser::CloseLoop(const BytecodeBlock& head, BlockState& state) {
  if (!EnterBlock(head)) return builder_.NoteLoopWithoutBackEdge(state.loop);
  if (!frame_.HasSameShape(state.loop_frame)) return kit_.Refuse("monitors are not balanced");
  ir::Graph& graph = kit_.graph();
  if (graph.capabilities().safepoints) {
    Node* resumed = CaptureState(Resume::kReexecute);
    if (Counts(graph.tier())) kit_.Append(Op::kCountDown, {resumed}, host::RuntimeCall::kBackEdgeCountdown);
    kit_.Append(Op::kSafePoint, {resumed});
  }
  graph.SetInput(state.loop, ir::slot::kBackEdge, kit_.control());

  const std::span<Node*> phis = state.loop_frame.slots();
  constexpr uint32_t kBackValue = ir::slot::kFirstPhiValue + ir::slot::kBackEdge;
  for (size_t slot = 0; slot < phis.size(); ++slot) {
    Node* phi = phis[slot];
    if (phi == nullptr || !phi->Is(Op::kPhi) || phi->merge() != state.loop) continue;
    Node* value = frame_.slots()[slot];
    if (value == nullptr || value->kind() != phi->kind()) {
      return kit_.Refuse("a local changes its type in a loop");
    }
    graph.SetInput(phi, kBackValue, value);
  }
  kit_.set_control(nullptr);
}

void MethodParser::Return(Node* value) {
  if (frame_.locks().size() != (method_.is_synchronized ? 1U : 0U)) {
    return kit_.Refuse("monitors are not balanced");
  }
  if (own_lock_ != nullptr) kit_.Append(Op::kUnlock, {own_lock_});
  if (method_.result < JavaKind::kInt) value = kit_.Narrow(value, method_.result);
  if (caller_ != nullptr) return returns_.Add(value);
  kit_.Append(Op::kReturn, {value});
}

void MethodParser::MoveTo(int bci) {
  FuseWith(bci);
  restart_bci_ = bci;
  restart_depth_ = frame_.stack_depth();
}

void MethodParser::FuseWith(int bci) {
  bci_ = bci;
  kit_.set_position(kit_.graph().AddPosition({&method_, bci, caller_position_}));
}

Node* MethodParser::CaptureState(Resume resume) {
  const bool restarts = resume == Resume::kReexecute;
  if (is_expanding_ && !restarts) return nullptr;
  if (fused_state_ != nullptr && restarts) return fused_state_;
  if (caller_ != nullptr && caller_state_ == nullptr) caller_state_ = caller_->CaptureState(Resume::kAfter);

  const std::span<Node*> stack = restarts ? frame_.StackOfDepth(restart_depth_) : frame_.stack();
  NodeList slots = {caller_state_};
  for (std::span<Node*> part : {frame_.locals(), stack, frame_.locks()}) {
    for (Node* value : part) slots.push_back(value != nullptr ? value->Uncast() : nullptr);
  }
  const ir::FrameInfo* info =
      arena_.New<ir::FrameInfo>(ir::FrameInfo{.method = &method_,
                                              .bci = restarts ? restart_bci_ : bci_,
                                              .resume = resume,
                                              .locals = code_.max_locals,
                                              .stack = static_cast<uint32_t>(stack.size()),
                                              .locks = static_cast<uint32_t>(frame_.locks().size())});
  return kit_.graph().Add(Op::kFrameState, kit_.types().All(Kind::kVoid), slots, info, kit_.position());
}

// An instance method proves nothing: its object may have reached another thread while the class initializes.
bool MethodParser::HasInitialized(const host::Class& klass) const {
  if ((method_.is_static || method_.name == "<init>") && method_.holder == &klass) return true;
  return caller_ != nullptr && caller_->HasInitialized(klass);
}

void MethodParser::Unresolved(absl::string_view what) {
  if (kit_.graph().capabilities().deoptimization) return kit_.Trap(host::Failure::kUnresolved);
  kit_.Refuse(absl::StrCat("this host cannot supply ", what));
}

}  // namespace fathom::parse
