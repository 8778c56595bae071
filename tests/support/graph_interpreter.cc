#include "tests/support/graph_interpreter.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "compiler/ir/early_points.h"
#include "compiler/ir/evaluator.h"
#include "compiler/ir/names.h"
#include "tests/support/model_heap.h"
#include "tests/support/sample_values.h"

namespace fathom::test {
namespace {

using absl::StrAppend;
using absl::StrCat;
using ir::Edge;
using ir::Kind;
using ir::Node;
using ir::Op;
namespace slot = ir::slot;

constexpr int kMostSteps = 100000;
constexpr int kUsualLength = 8;

const host::Class& AsClass(int64_t bits) { return *reinterpret_cast<const host::Class*>(bits); }

class Interpreter {
 public:
  Interpreter(ir::Graph& graph, uint64_t seed)
      : graph_(graph),
        heap_(graph),
        seed_(seed),
        values_(graph.id_limit()),
        floating_(graph.id_limit()),
        is_placed_(graph.id_limit()) {
    const ir::ControlFlow flow(graph);
    ir::EarlyPoints points(graph, flow);
    for (Node* node : graph.nodes()) {
      if (!node->is_dead()) Place(node, points);
    }
  }

  Outcome Run(std::span<const std::optional<int64_t>> given) {
    MakeArguments(given);
    const Node* node = graph_.start();
    for (int steps = 0; node != nullptr && outcome_.fault.empty(); ++steps) {
      if (steps == kMostSteps) return {"runs too long", "", ""};
      for (const Node* floating : floating_[node->id()]) Define(floating, Compute(floating));
      node = outcome_.fault.empty() ? Enter(NextAfter(node)) : nullptr;
    }
    for (int64_t object : argument_objects_) {
      StrAppend(&outcome_.effects, heap_.Describe(Kind::kRef, object, numbers_), " ");
    }
    return outcome_;
  }

 private:
  void Place(Node* node, ir::EarlyPoints& points) {
    if (node == nullptr || node->Has(ir::kFixed) || node->Has(ir::kState) || node->Is(Op::kPhi) ||
        is_placed_[node->id()]) {
      return;
    }
    is_placed_[node->id()] = true;
    for (const Edge& edge : node->inputs()) Place(edge.input, points);
    floating_[points.Of(node)->id()].push_back(node);
  }

  // Each argument has a seed of its own, so that it stays the same when a pass drops another.
  void MakeArguments(std::span<const std::optional<int64_t>> given) {
    for (size_t i = 0; i < graph_.parameters().size(); ++i) {
      // A parameter's node comes right after Start, and keeps its type when it is dead.
      const ir::Type* type = graph_.nodes()[i + 1]->type();
      Sampler sampler(seed_ * 256 + i);
      if (i < given.size() && given[i].has_value()) {
        arguments_.push_back(*given[i]);
      } else if (type->kind == Kind::kRef) {
        arguments_.push_back(MakeObject(type, sampler));
      } else {
        const int64_t small = sampler.Below(kUsualLength + 2) - 1;
        arguments_.push_back(
            IsInteger(type->kind) && type->MayBe(small) && !sampler.OneIn(4) ? small : sampler.ValueOf(type));
      }
    }
  }

  int64_t MakeObject(const ir::Type* type, Sampler& sampler) {
    if (!type->is_not_null() && sampler.OneIn(12)) return 0;
    const host::Class& klass =
        type->klass != nullptr ? *type->klass : *graph_.host().FindClass("java/lang/Object", nullptr);
    for (int64_t earlier : argument_objects_) {
      if (HasType(earlier, type) && sampler.OneIn(3)) return earlier;
    }
    const int64_t length = std::clamp<int64_t>(sampler.OneIn(6) ? sampler.Below(kUsualLength) : kUsualLength,
                                               type->min, type->max);
    const int64_t object = heap_.New(klass, klass.is_array() ? static_cast<int32_t>(length) : 0);
    const std::vector<ModelHeap::Slot> slots = heap_.SlotsOf(object);
    for (size_t i = 0; i < slots.size(); ++i) {
      const auto [offset, kind] = slots[i];
      if (kind != JavaKind::kReference) {
        heap_.Write(object, offset, kind,
                    ir::NarrowTo(kind, ir::BitsOf(ir::KindOf(kind), sampler.Below(20) - 4)));
      } else if (!klass.is_array() && klass.instance_fields[i]->descriptor == StrCat("L", klass.name, ";")) {
        heap_.Write(object, offset, kind, object);
      }
    }
    argument_objects_.push_back(object);
    return object;
  }

  int64_t Fault(const Node* node, absl::string_view what) {
    if (outcome_.fault.empty()) outcome_.fault = StrCat(ir::NameOf(*node), " n", node->id(), " ", what);
    return 0;
  }

  int64_t ValueOf(const Node* node) const { return values_[node->id()]; }

  bool HasType(int64_t bits, const ir::Type* type) {
    if (IsNumeric(type->kind)) return IsOfType(bits, type);
    if (bits == 0 || type->is_null()) return bits == 0 && !type->is_not_null();
    if (type->klass == nullptr) return true;
    const host::Class& klass = type->kind == Kind::kRef ? *heap_[bits].klass : AsClass(bits);
    if (type->kind == Kind::kRef && klass.is_array() &&
        (heap_[bits].length < type->min || heap_[bits].length > type->max)) {
      return false;
    }
    return type->is_exact ? &klass == type->klass : klass.IsSubtypeOf(*type->klass);
  }

  void Define(const Node* node, int64_t bits) {
    values_[node->id()] = bits;
    if (outcome_.fault.empty() && !HasType(bits, node->type())) {
      Fault(node, StrCat("yields ", bits, ", which is not of its type"));
    }
  }

  std::optional<int64_t> OffsetOf(const Node* node) {
    const ir::Access access = node->access();
    const int64_t offset =
        access.offset + (node->index() != nullptr ? ValueOf(node->index()) * (1 << access.scale) : 0);
    if (node->base()->kind() == Kind::kRef && heap_.Contains(ValueOf(node->base()), offset, access.type)) {
      return offset;
    }
    Fault(node, "is outside its object");
    return std::nullopt;
  }

  int64_t Load(const Node* load) {
    const std::optional<int64_t> offset = OffsetOf(load);
    return offset.has_value() ? heap_.Read(ValueOf(load->base()), *offset, load->access().type) : 0;
  }

  int64_t ValueOfConstant(const ir::Type* type) {
    if (type->object != nullptr) return heap_.Constant(*type->object);
    return type->kind == Kind::kMeta ? reinterpret_cast<int64_t>(type->klass) : type->bits();
  }

  int64_t Compute(const Node* node) {
    if (!outcome_.fault.empty()) return 0;
    switch (node->op()) {
      case Op::kCon: return ValueOfConstant(node->type());
      case Op::kParm: return arguments_[node->integer()];
      case Op::kCast: return ValueOf(node->input(slot::kCastValue));
      case Op::kLoad: return Load(node);
      case Op::kSubTypeCheck: return AsClass(ValueOf(node->lhs())).IsSubtypeOf(AsClass(ValueOf(node->rhs())));
      case Op::kLoadKlass:
      case Op::kLoadRange: {
        if (ValueOf(node->value()) == 0) return Fault(node, "reads from null");
        const ModelHeap::Object& object = heap_[ValueOf(node->value())];
        return node->Is(Op::kLoadRange) ? object.length : reinterpret_cast<int64_t>(object.klass);
      }
      default: break;
    }
    if (!ir::IsArithmetic(node->op())) return Fault(node, "is unknown to the interpreter");
    if (node->Is(Op::kCmp) && !IsNumeric(node->lhs()->kind())) {
      return ValueOf(node->lhs()) == ValueOf(node->rhs());
    }
    int64_t operands[ir::kMaxOperands];
    for (uint32_t slot = 0; slot < OperandCount(*node); ++slot) operands[slot] = ValueOf(node->input(slot));
    const std::optional<int64_t> value = Evaluate(*node, {operands, OperandCount(*node)});
    return value.has_value() ? *value : Fault(node, "divides by zero");
  }

  const Edge& NextAfter(const Node* node) const {
    for (const Edge& edge : node->successors()) {
      const uint32_t index = edge.user->attribute().As<ir::Case>().index;
      if (node->Is(Op::kIf) && edge.user->Is(Op::kIfTrue) != (ValueOf(node->condition()) != 0)) continue;
      if (node->Is(Op::kJump) &&
          index != node->attribute().As<const ir::JumpTable*>()->cases[ValueOf(node->input(1))]) {
        continue;
      }
      if (!node->Is(Op::kCatch) || index == 0) return edge;
    }
    return node->successors().front();
  }

  // Runs the node that the edge leads to, and yields it unless the method ends there.
  const Node* Enter(const Edge& edge) {
    const Node* node = edge.user;
    std::vector<std::pair<const Node*, int64_t>> arriving;
    for (const Edge& anchored : node->anchored()) {
      if (anchored.user->Is(Op::kPhi)) {
        arriving.emplace_back(anchored.user, ValueOf(anchored.user->phi_value(edge.slot())));
      }
    }
    for (const auto& [phi, value] : arriving) Define(phi, value);
    Execute(node);
    return outcome_.result.empty() ? node : nullptr;
  }

  void Execute(const Node* node) {
    const auto input = [&](uint32_t slot) { return ValueOf(node->input(slot)); };
    switch (node->op()) {
      case Op::kReturn:
        outcome_.result = node->input(1) != nullptr ? Describe(node->input(1)) : "void";
        return;
      case Op::kRethrow: outcome_.result = StrCat("throws ", Describe(node->input(1))); return;
      case Op::kDeoptimize: return Deoptimize(node);
      case Op::kGuard:
        if (ValueOf(node->condition()) != node->check().expected) Deoptimize(node);
        return;
      case Op::kCheck:
        if (ValueOf(node->condition()) != node->check().expected) {
          outcome_.result = StrCat("throws ", host::NameOf(node->check().failure));
        }
        return;
      case Op::kStore:
        if (const auto offset = OffsetOf(node)) {
          heap_.Write(input(slot::kBase), *offset, node->access().type, input(slot::kStored));
        }
        return;
      case Op::kLoadOrdered: return Define(node, Load(node));
      case Op::kAllocate: return Define(node, heap_.New(AsClass(input(slot::kClass))));
      case Op::kAllocateArray:
        return Define(node,
                      heap_.New(AsClass(input(slot::kClass)), static_cast<int32_t>(input(slot::kLength))));
      case Op::kBox:
        return Define(
            node, Box(*node->type()->klass, input(slot::kBoxed), input(slot::kBoxCache), node->integer()));
      case Op::kLock: ++heap_[input(slot::kLocked)].locks; return;
      case Op::kUnlock:
        if (heap_[input(slot::kUnlocked)].locks-- == 0) Fault(node, "exits a monitor that is not held");
        return;
      case Op::kCallJava: return Call(node);
      case Op::kHalt: Fault(node, "is reached"); return;
      default:
        if (node->kind() != Kind::kVoid || node->Is(Op::kStoreVector) || node->Is(Op::kCallLeaf)) {
          Fault(node, "is unknown to the interpreter");
        }
    }
  }

  int64_t Box(const host::Class& klass, int64_t value, int64_t cache, int64_t first) {
    if (value >= first && value < first + heap_[cache].length) {
      return heap_.Read(cache, heap_.SlotsOf(cache)[value - first].offset, JavaKind::kReference);
    }
    const int64_t box = heap_.New(klass);
    heap_.Write(box, klass.instance_fields[0]->offset, klass.instance_fields[0]->kind, value);
    return box;
  }

  void Call(const Node* call) {
    outcome_.effects += "call ";
    for (const Edge& edge : call->inputs().subspan(slot::kFirstJavaArgument)) {
      std::map<int64_t, size_t> numbers;
      const int64_t value = ValueOf(edge.input);
      StrAppend(&outcome_.effects, heap_.Describe(edge.input->kind(), value, numbers), " ");
      if (edge.input->kind() != Kind::kRef || value == 0) continue;
      argument_objects_.push_back(value);
      const std::vector<ModelHeap::Slot> slots = heap_.SlotsOf(value);
      if (slots.empty() || slots[0].kind != JavaKind::kInt ||
          heap_[value].klass->instance_fields.size() == 1) {
        continue;
      }
      heap_.Write(value, slots[0].offset, JavaKind::kInt,
                  heap_.Read(value, slots[0].offset, JavaKind::kInt) + 1);
    }
    if (call->kind() != Kind::kVoid) Define(call, IsNumeric(call->kind()) ? ir::BitsOf(call->kind(), 7) : 0);
  }

  std::string Describe(const Node* node) { return heap_.Describe(node->kind(), ValueOf(node), numbers_); }

  int64_t Rebuild(const Node* node) {
    if (node == nullptr || !node->Is(Op::kVirtualObject)) return node != nullptr ? ValueOf(node) : 0;
    const auto* identity = node->attribute().As<const ir::VirtualInfo*>();
    if (rebuilt_.contains(identity)) return rebuilt_[identity];
    const host::Class& klass = *identity->klass;
    if (!klass.is_array() && node->input_count() > klass.instance_fields.size()) {
      return rebuilt_[identity] =
                 Box(klass, ValueOf(node->input(0)), ValueOf(node->input(1)), ValueOf(node->input(2)));
    }
    const int64_t object = rebuilt_[identity] =
        heap_.New(klass, klass.is_array() ? static_cast<int32_t>(node->input_count()) : 0);
    const std::vector<ModelHeap::Slot> slots = heap_.SlotsOf(object);
    for (const Edge& edge : node->inputs()) {
      heap_.Write(object, slots[edge.slot()].offset, slots[edge.slot()].kind, Rebuild(edge.input));
    }
    return object;
  }

  void Deoptimize(const Node* node) {
    for (const Node* state = node->state(); state != nullptr; state = state->input(slot::kCallerState)) {
      for (const Edge& lock : state->inputs().last(state->frame().locks)) {
        if (lock.input->Is(Op::kVirtualObject)) ++heap_[Rebuild(lock.input)].locks;
      }
    }
    outcome_.result = "deoptimizes";
    for (const Node* state = node->state(); state != nullptr; state = state->input(slot::kCallerState)) {
      StrAppend(&outcome_.result, " at ", state->frame().bci, ":");
      for (const Edge& edge : state->inputs().subspan(slot::kFirstStateSlot)) {
        StrAppend(
            &outcome_.result, " ",
            edge.input != nullptr ? heap_.Describe(edge.input->kind(), Rebuild(edge.input), numbers_) : "_");
      }
    }
  }

  ir::Graph& graph_;
  ModelHeap heap_;
  const uint64_t seed_;
  // These three by node id.
  std::vector<int64_t> values_;
  std::vector<std::vector<const Node*>> floating_;
  std::vector<bool> is_placed_;
  std::vector<int64_t> arguments_;
  // Also those that calls have seen.
  std::vector<int64_t> argument_objects_;
  std::map<int64_t, size_t> numbers_;
  std::map<const ir::VirtualInfo*, int64_t> rebuilt_;
  Outcome outcome_;
};

}  // namespace

Outcome Interpret(ir::Graph& graph, uint64_t seed, std::span<const std::optional<int64_t>> given) {
  return Interpreter(graph, seed).Run(given);
}

}  // namespace fathom::test
