#include "compiler/ir/verifier.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "compiler/ir/early_points.h"
#include "compiler/ir/evaluator.h"
#include "compiler/ir/names.h"
#include "compiler/support/status_macros.h"

namespace fathom::ir {
namespace {

// The opcode alone, since the suffix may depend on the very input that is at fault.
std::string Describe(const Node* node) { return absl::StrCat(node->info().name, " n", node->id()); }

template <typename... Parts>
absl::Status Require(bool holds, const Node* node, const Parts&... complaint) {
  return holds ? absl::OkStatus() : absl::InternalError(absl::StrCat(Describe(node), " ", complaint...));
}

bool FitsEdge(const Node* input, EdgeKind kind, const Node* user) {
  switch (kind) {
    case EdgeKind::kState: return input->Is(Op::kFrameState);
    case EdgeKind::kControl:
      return input->Has(kFixed) && !input->Has(kExit) && input->Has(kBranch) == user->Has(kProjection);
    case EdgeKind::kPin:
    case EdgeKind::kMemory: return input->Has(kFixed) && !input->Has(kExit);
    case EdgeKind::kValue: break;
  }
  return input->Is(Op::kVirtualObject) ? user->Has(kState) : input->kind() != Kind::kVoid;
}

absl::Status VerifyEdges(const Node* node) {
  const OpInfo& info = node->info();
  const uint32_t count = node->input_count();
  RETURN_IF_ERROR(Require(info.is_variadic ? count + 1 >= info.named_inputs : count == info.named_inputs,
                          node, "has ", count, " inputs instead of: ", info.inputs));
  for (uint32_t slot = 0; slot < count; ++slot) {
    const Node* input = node->input(slot);
    if (input == nullptr) {
      RETURN_IF_ERROR(Require(info.MayBeNull(slot), node, "lacks input ", slot));
    } else if (input->is_dead() || !FitsEdge(input, info.edge(slot), node)) {
      return Require(false, node, "has the ", input->is_dead() ? "dead " : "unfit ", Describe(input),
                     " as input ", slot);
    }
  }
  return absl::OkStatus();
}

absl::Status VerifyTargets(const Node* jump, ArenaVector<uint32_t>& targets) {
  std::ranges::sort(targets);
  const auto has_target = [&](uint32_t index) { return std::ranges::binary_search(targets, index); };
  RETURN_IF_ERROR(Require(std::ranges::all_of(jump->attribute().As<const JumpTable*>()->cases, has_target),
                          jump, "lacks a target"));
  return Require(std::ranges::adjacent_find(targets) == targets.end(), jump,
                 "has two projections for one target");
}

absl::Status VerifySuccessors(const Node* node, ArenaVector<uint32_t>& cases) {
  cases.clear();
  for (const Edge& edge : node->successors()) {
    const Node* next = edge.user;
    const bool is_if_side = next->Is(Op::kIfTrue) || next->Is(Op::kIfFalse);
    const bool fits =
        node->Is(Op::kIf) ? is_if_side : next->Is(node->Is(Op::kJump) ? Op::kJumpProj : Op::kCatchProj);
    if (node->Has(kBranch) && !fits) return Require(false, node, "is followed by ", Describe(next));
    cases.push_back(is_if_side ? next->Is(Op::kIfTrue) : next->attribute().As<Case>().index);
  }
  if (node->Is(Op::kJump)) return VerifyTargets(node, cases);
  if (node->Has(kBranch)) {
    return Require(cases.size() == 2 && cases[0] <= 1 && cases[1] == 1 - cases[0], node,
                   "lacks one of its two projections");
  }
  return Require(cases.size() == (node->Has(kExit) ? 0 : 1), node, "has ", cases.size(), " successors");
}

bool IsInstance(const Type* type) { return type->klass == nullptr || !type->klass->is_array(); }

// The box's one field takes the value, and the cache is a known array.
bool IsFittingBox(const Node* box) {
  const host::Class* klass = box->type()->klass;
  const host::Object* cache = box->input(slot::kBoxCache)->type()->object;
  const Kind value = box->input(slot::kBoxed)->kind();
  return klass != nullptr && klass->instance_fields.size() == 1 && IsInstance(box->type()) &&
         IsInteger(value) && value == KindOf(klass->instance_fields[0]->kind) && cache != nullptr &&
         cache->klass->component == klass;
}

bool IsVectorOperation(const Node* node) { return node->op() >= Op::kConV; }
bool HasLanes(const Node* node) { return node->kind() >= Kind::kVector; }

// Text may give any node any type. Those of arithmetic, loads and phis are checked with their inputs.
bool HasFittingType(const Node* node) {
  const Kind kind = node->kind();
  switch (node->op()) {
    case Op::kAllocate:
      return kind == Kind::kRef && IsInstance(node->type()) && IsInstance(node->input(slot::kClass)->type());
    case Op::kBox: return kind == Kind::kRef && IsFittingBox(node);
    case Op::kAllocateArray:
    case Op::kVirtualObject:
    case Op::kCreateEx: return kind == Kind::kRef;
    case Op::kFrameState: return kind == Kind::kVoid;
    case Op::kLoadKlass:
    case Op::kLookupInterfaceMethod: return kind == Kind::kMeta;
    case Op::kAddP:
    case Op::kSymbol:
    case Op::kThreadLocal: return kind == Kind::kLong;
    case Op::kLoadVector:
    case Op::kLoadVectorGather: return HasLanes(node);
    case Op::kAddressBits:
    case Op::kLoadRange:
    case Op::kSubTypeCheck:
    case Op::kCompareAndSwap: return kind == Kind::kInt;
    case Op::kCast: return kind == node->attribute().As<const Type*>()->kind;
    case Op::kCallJava:
    case Op::kCallRuntime:
    case Op::kCallLeaf: return true;
    case Op::kLoadOrdered:
    case Op::kCompareAndExchange:
    case Op::kGetAndAdd:
    case Op::kGetAndSet: return kind != Kind::kVoid && !HasLanes(node);
    case Op::kExtract:
    case Op::kAddReductionV:
    case Op::kVectorMaskToLong: return IsNumeric(kind);
    default: return IsVectorOperation(node) ? HasLanes(node) : !node->Has(kFixed) || kind == Kind::kVoid;
  }
}

bool HasFittingAddress(const Node* node) {
  const Kind base = node->base()->kind();
  const bool is_raw = !node->access().is_element && (base == Kind::kLong || base == Kind::kMeta);
  if (base != Kind::kRef && !is_raw) return false;
  return node->index() == nullptr || IsInteger(node->index()->kind()) || node->Is(Op::kLoadVectorGather);
}

bool Holds(Kind kind, JavaKind type) {
  return kind == KindOf(type) || (kind == Kind::kMeta && type == JavaKind::kInt);
}

bool HasFittingInputs(const Node* node) {
  if (IsArithmetic(node->op())) return HasFittingOperands(*node);
  if (node->Has(kAccess) && !HasFittingAddress(node)) return false;
  if (IsVectorOperation(node)) {
    return std::ranges::all_of(node->inputs(), [](const Edge& edge) {
      return edge.kind() != EdgeKind::kValue || edge.input == nullptr || IsNumeric(edge.input->kind()) ||
             HasLanes(edge.input);
    });
  }
  const auto has = [&](uint32_t slot, Kind kind) { return node->input(slot)->kind() == kind; };
  switch (node->op()) {
    case Op::kIf:
    case Op::kGuard:
    case Op::kCheck: return node->condition()->kind() == Kind::kInt;
    case Op::kJump: return has(1, Kind::kInt);
    case Op::kStoreVector: return HasLanes(node->stored());
    case Op::kCatch: return node->control()->Has(kThrows);
    case Op::kRegion: return node->input_count() > 0;
    case Op::kLoad:
      return Holds(node->kind(), node->access().type) &&
             (node->memory() == nullptr) == (node->access().slice == Slice::kImmutable);
    case Op::kStore: return Holds(node->stored()->kind(), node->access().type);
    case Op::kAllocate: return has(slot::kClass, Kind::kMeta);
    case Op::kAllocateArray: return has(slot::kClass, Kind::kMeta) && has(slot::kLength, Kind::kInt);
    case Op::kLoadKlass:
    case Op::kLoadRange: return has(0, Kind::kRef);
    case Op::kSubTypeCheck: return has(0, Kind::kMeta) && has(1, Kind::kMeta);
    case Op::kCon: return node->type()->is_constant();
    case Op::kCast: return has(slot::kCastValue, node->kind());
    case Op::kFrameState:
      return node->input_count() == 1 + node->frame().locals + node->frame().stack + node->frame().locks &&
             std::ranges::all_of(node->inputs().last(node->frame().locks),
                                 [](const Edge& lock) { return lock.input != nullptr; });
    case Op::kPhi: {
      const std::span<const Edge> values = node->inputs().subspan(slot::kFirstPhiValue);
      return node->merge()->Has(kMerge) && values.size() == node->merge()->input_count() &&
             std::all_of(values.begin(), values.end(),
                         [&](const Edge& edge) { return edge.input->kind() == node->kind(); });
    }
    default: return true;
  }
}

class Verifier {
 public:
  explicit Verifier(const Graph& graph) : graph_(graph), live_(graph.arena()), marks_(graph) {}

  absl::Status Run() {
    RETURN_IF_ERROR(VerifyControlChain());
    RETURN_IF_ERROR(CollectFloating());
    for (const Node* node : live_) {
      RETURN_IF_ERROR(Require(HasFittingInputs(node), node, "has inputs that do not fit it"));
      RETURN_IF_ERROR(Require(HasFittingType(node), node, "has a type that does not fit it"));
    }
    RETURN_IF_ERROR(VerifyLoopsAreNatural());
    const ControlFlow flow(graph_);
    EarlyPoints points(graph_, flow);
    for (Node* node : live_) RETURN_IF_ERROR(VerifyDominance(node, points));
    for (Node* node : live_) {
      if (node->is_floating_read() && node->memory() != nullptr) {
        RETURN_IF_ERROR(VerifyMemory(node, flow, points.Of(node)));
      }
    }
    for (const Node* node : live_) {
      if (!node->Is(Op::kReturn)) continue;
      const Kind kind = node->input(1) != nullptr ? node->input(1)->kind() : Kind::kVoid;
      RETURN_IF_ERROR(
          Require(kind == KindOf(graph_.method().result), node, "does not yield the graph's result"));
    }
    return absl::OkStatus();
  }

 private:
  enum class Mark : uint8_t { kUnseen, kOpen, kDone };

  // Lists a fixed node once all its forward predecessors are. What then is left over is unreachable, or lies
  // in a cycle that has no loop head.
  absl::Status VerifyControlChain() {
    NodeMap<uint32_t> arrivals(graph_);
    ArenaVector<uint32_t> cases(graph_.arena());
    live_.push_back(graph_.start());
    for (size_t i = 0; i < live_.size(); ++i) {
      Node* node = live_[i];
      marks_[node] = Mark::kDone;
      RETURN_IF_ERROR(VerifyEdges(node));
      RETURN_IF_ERROR(VerifySuccessors(node, cases));
      for (const Edge& edge : node->successors()) {
        if (edge.user->is_loop() && edge.slot() == slot::kBackEdge) continue;
        if (++arrivals[edge.user] == (edge.user->Is(Op::kRegion) ? edge.user->input_count() : 1)) {
          live_.push_back(edge.user);
        }
      }
    }
    for (const Node* node : live_) {
      for (const Edge& edge : node->successors()) {
        RETURN_IF_ERROR(Require(marks_[edge.user] == Mark::kDone, edge.user,
                                "has a path that is unreachable, or a back edge"));
      }
    }
    return absl::OkStatus();
  }

  // Depth first. A phi's values start searches of their own, so a node that is met while open is in a cycle.
  absl::Status CollectFloating() {
    ArenaVector<const Edge*> path(graph_.arena());
    for (size_t i = 0; i < live_.size(); ++i) {
      const Node* root = live_[i];
      if (!root->Has(kFixed) && !MayCloseCycle(root)) continue;
      for (const Edge& edge : root->inputs()) {
        path.push_back(&edge);
        while (!path.empty()) RETURN_IF_ERROR(Step(path));
      }
    }
    return absl::OkStatus();
  }

  static bool MayCloseCycle(const Node* node) { return node->Is(Op::kPhi) || node->Is(Op::kVirtualObject); }

  absl::Status Step(ArenaVector<const Edge*>& path) {
    Node* node = path.back()->input;
    if (node == nullptr || marks_[node] != Mark::kUnseen) {
      if (node != nullptr) marks_[node] = Mark::kDone;
      path.pop_back();
      return absl::OkStatus();
    }
    if (node->Has(kFixed)) {
      return Require(false, node, "is unreachable, but used by ", Describe(path.back()->user));
    }
    RETURN_IF_ERROR(VerifyEdges(node));
    marks_[node] = Mark::kOpen;
    live_.push_back(node);
    if (MayCloseCycle(node)) return absl::OkStatus();
    for (const Edge& edge : node->inputs()) {
      if (edge.input == nullptr) continue;
      RETURN_IF_ERROR(Require(marks_[edge.input] != Mark::kOpen, edge.input, "depends on itself"));
      path.push_back(&edge);
    }
    return absl::OkStatus();
  }

  // ControlFlow takes this for granted: walking back from a back edge comes to its head, and never to Start.
  absl::Status VerifyLoopsAreNatural() {
    NodeMap<const Node*> walked_for(graph_);
    ArenaVector<const Node*> pending(graph_.arena());
    for (const Node* loop : live_) {
      if (!loop->is_loop()) continue;
      walked_for[loop] = loop;
      for (pending.push_back(loop->input(slot::kBackEdge)); !pending.empty();) {
        const Node* node = pending.pop_back();
        if (std::exchange(walked_for[node], loop) == loop) continue;
        RETURN_IF_ERROR(Require(node != graph_.start(), loop, "does not dominate its back edge"));
        for (const Edge& edge : node->inputs().first(node->Is(Op::kRegion) ? node->input_count() : 1)) {
          pending.push_back(edge.input);
        }
      }
    }
    return absl::OkStatus();
  }

  static absl::Status VerifyDominance(Node* node, EarlyPoints& points) {
    if (node->Is(Op::kVirtualObject)) return absl::OkStatus();
    for (const Edge& edge : node->inputs()) {
      const bool is_structural =
          edge.kind() == EdgeKind::kControl || (node->Is(Op::kPhi) && edge.slot() == slot::kPin);
      if (edge.input == nullptr || is_structural) continue;
      const Node* use = PointOfUse(edge);
      if (!points.IsAvailableAt(edge.input, use != nullptr ? use : points.Of(node))) {
        return Require(false, node, "is not dominated by its input ", Describe(edge.input));
      }
    }
    return absl::OkStatus();
  }

  // A load can be scheduled only if its memory is still current once its other inputs are there.
  static absl::Status VerifyMemory(const Node* load, const ControlFlow& flow, const Node* point) {
    const SliceSet slice = load->access().slice;
    while (point != load->memory()) {
      const Block* block = flow.BlockOf(point);
      const SliceSet writes = point->Has(kMerge) ? block->writes_since_dominator : point->Writes();
      if (writes.Overlaps(slice)) {
        return Require(false, load, "reads memory that ", Describe(point), " has overwritten");
      }
      point = point->Has(kMerge) ? block->dominator->last : point->control();
    }
    return absl::OkStatus();
  }

  const Graph& graph_;
  // The fixed nodes first.
  ArenaVector<Node*> live_;
  NodeMap<Mark> marks_;
};

}  // namespace

absl::Status Verify(const Graph& graph) { return Verifier(graph).Run(); }

bool HasFittingOperands(const Node& node) {
  const Kind result = node.kind();
  const Kind first = node.input(0)->kind();
  const Kind last = node.input(OperandCount(node) - 1)->kind();
  const bool is_uniform = first == result && last == result;
  switch (node.op()) {
    case Op::kCMove: return first == Kind::kInt && node.input(1)->kind() == result && last == result;
    case Op::kCmp:
      if (result != Kind::kInt || first != last) return false;
      if (node.relation() == Relation::kEqual) return first < Kind::kVector;
      return node.relation() == Relation::kLess    ? IsNumeric(first)
             : node.relation() == Relation::kBelow ? IsInteger(first)
                                                   : IsFloating(first);
    case Op::kCmp3: return result == Kind::kInt && first == last && IsNumeric(first);
    case Op::kOverflowAdd:
    case Op::kOverflowSub:
    case Op::kOverflowMul:
    case Op::kPopCount:
    case Op::kCountLeadingZeros:
    case Op::kCountTrailingZeros: return result == Kind::kInt && first == last && IsInteger(first);
    case Op::kMulHi:
    case Op::kUMulHi: return is_uniform && result == Kind::kLong;
    case Op::kUDiv:
    case Op::kUMod:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
    case Op::kReverseBytes:
    case Op::kReverse: return is_uniform && IsInteger(result);
    case Op::kLShift:
    case Op::kRShift:
    case Op::kURShift:
    case Op::kRotateLeft: return first == result && IsInteger(result) && last == Kind::kInt;
    case Op::kCrc32c: return result == Kind::kInt && IsInteger(first) && last == Kind::kInt;
    case Op::kNarrow: return is_uniform && result == Kind::kInt;
    case Op::kConv: return first != result && IsNumeric(first) && IsNumeric(result);
    case Op::kMove: return first != result && BitWidth(first) == BitWidth(result);
    case Op::kSqrt: return is_uniform && IsFloating(result);
    case Op::kFma: return is_uniform && IsFloating(result) && node.input(1)->kind() == result;
    default:
      return is_uniform && (node.op() >= Op::kRoundDoubleMode ? result == Kind::kDouble : IsNumeric(result));
  }
}

}  // namespace fathom::ir
