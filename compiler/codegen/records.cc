#include "compiler/codegen/records.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "compiler/support/check.h"

namespace fathom::codegen {
namespace {

using host::kNoIndex;
using host::Location;
using host::LocationRange;
using ir::Node;
using Where = Location::Place;

bool AreSame(const Location& a, const Location& b) {
  return a.place == b.place && a.kind == b.kind && a.index == b.index;
}

Location At(Where place, JavaKind kind, int32_t index) {
  FATHOM_CHECK(index <= Location::kMaxIndex);
  return {place, kind, index};
}

class RecordWriter {
 public:
  RecordWriter(MachineCode& code, host::CompiledCode& out)
      : code_(code),
        out_(out),
        arena_(code.arena()),
        registers_(arena_.NewArray<Register>(code.values.size(), kAtHome)),
        listed_for_(arena_.NewArray<const Trap*>(code.values.size())),
        constants_(code.graph, kNoIndex),
        last_records_(arena_.NewArray<LastRecord>(code.state_count)),
        locations_(arena_),
        virtuals_(arena_) {}

  void Run() {
    locations_.reserve(code_.instructions.size());
    for (const Instruction* instruction : code_.instructions) {
      if (instruction->trap != nullptr) Write(*instruction->trap);
    }
    for (const ValueInfo& info : code_.values) {
      if (info.constant != nullptr && info.constant->kind == Constant::Kind::kObject) {
        ObjectIndex(static_cast<const host::Object*>(info.constant->target));
      }
    }
    out_.locations.assign(locations_.begin(), locations_.end());
  }

 private:
  struct LastRecord {
    int32_t frame = kNoIndex;
    // Nothing was in a register then.
    bool is_all_at_home = false;
    // The map of a deoptimization at that record, if there was one.
    bool has_map = false;
    LocationRange map = {};
  };

  uint32_t Size() const { return static_cast<uint32_t>(locations_.size()); }
  LocationRange Since(uint32_t first) const { return {first, Size() - first}; }

  void Write(Trap& trap) {
    if (trap.kind == Trap::Kind::kThrow) return;
    trap_ = &trap;
    const Value* value = trap.registers.values;
    for (Register reg : Each(trap.registers.occupied)) registers_[*value++] = reg;
    if (trap.state != nullptr) {
      FindVirtualObjects(trap.state);
      trap.frame = WriteFrame(*trap.state);
      WriteVirtualObjects();
    }
    if (code_.graph.capabilities().safepoints) {
      trap.references = trap.kind == Trap::Kind::kCall ? MapOfCall() : MapOfDeoptimization();
    }
    while (value != trap.registers.values) registers_[*--value] = kAtHome;
  }

  // The collector must update every copy that may be read again.
  LocationRange MapOfCall() {
    const uint32_t first = Size();
    for (Value value : trap_->live_references) {
      const Register reg = registers_[value];
      if (reg != kAtHome) locations_.push_back(LocationOf({value, reg}));
      if (reg == kAtHome || Contains(trap_->registers.clean, reg) ||
          code_.values[value].is_spilled_at_definition) {
        locations_.push_back(LocationOf({value, kAtHome}));
      }
    }
    for (Register reg : Each(trap_->registers.occupied & trap_->registers.clean & kGeneralRegisters)) {
      const Value value = trap_->registers.At(reg);
      const Constant* constant = code_.values[value].constant;
      if (constant != nullptr && constant->kind == Constant::Kind::kObject) {
        locations_.push_back(LocationOf({value, reg}));
      }
    }
    return Since(first);
  }

  LocationRange MapOfDeoptimization() {
    if (trap_->state == nullptr) return {};
    LastRecord& last = last_records_[trap_->state->index];
    if (std::exchange(last.has_map, true)) return last.map;
    const uint32_t first = Size();
    for (const State* state = trap_->state; state != nullptr; state = state->caller) {
      for (Value value : state->values) {
        if (code_.values[value].kind == ir::Kind::kRef && std::exchange(listed_for_[value], trap_) != trap_) {
          locations_.push_back(LocationOf({value, registers_[value]}));
        }
      }
    }
    return last.map = Since(first);
  }

  // Recurses only as deep as calls are inlined.
  int32_t WriteFrame(const State& state) {
    LastRecord& last = last_records_[state.index];
    const bool is_all_at_home = trap_->registers.occupied == 0;
    const bool may_share = last.frame != kNoIndex && !state.has_virtual_objects;
    if (may_share && last.is_all_at_home && is_all_at_home) return last.frame;

    const int32_t caller = state.caller != nullptr ? WriteFrame(*state.caller) : kNoIndex;
    const uint32_t first = Size();
    for (const ir::Edge& slot : state.node->inputs().subspan(ir::slot::kFirstStateSlot)) {
      locations_.push_back(LocationOf(slot.input));
    }
    if (may_share && out_.frames[last.frame].caller == caller &&
        std::equal(&locations_[first], locations_.end(), &locations_[out_.frames[last.frame].locals.first],
                   AreSame)) {
      locations_.resize(first);
      return last.frame;
    }

    const ir::FrameInfo& info = state.node->frame();
    out_.frames.push_back({.method = info.method,
                           .bci = info.bci,
                           .resume = info.resume,
                           .caller = caller,
                           .locals = {first, info.locals},
                           .stack = {first + info.locals, info.stack},
                           .locks = {first + info.locals + info.stack, info.locks}});
    last = {.frame = static_cast<int32_t>(out_.frames.size() - 1), .is_all_at_home = is_all_at_home};
    return last.frame;
  }

  // Of the nodes that stand for one object, the first that has values describes it, from the innermost frame.
  void FindVirtualObjects(const State* state) {
    virtuals_.clear();
    const auto note = [&](const Node* owner) {
      for (const ir::Edge& edge : owner->inputs()) {
        if (edge.input == nullptr || !edge.input->Is(ir::Op::kVirtualObject)) continue;
        const size_t index = VirtualIndex(edge.input);
        if (index == virtuals_.size()) virtuals_.push_back(edge.input);
        if (virtuals_[index]->input_count() == 0) virtuals_[index] = edge.input;
      }
    };
    for (; state != nullptr && state->has_virtual_objects; state = state->caller) note(state->node);
    for (size_t i = 0; i < virtuals_.size(); ++i) note(virtuals_[i]);
    first_virtual_ = static_cast<int32_t>(out_.virtual_objects.size());
  }

  size_t VirtualIndex(const Node* object) const {
    return std::find_if(virtuals_.begin(), virtuals_.end(),
                        [&](const Node* known) { return known->attribute() == object->attribute(); }) -
           virtuals_.begin();
  }

  void WriteVirtualObjects() {
    for (const Node* object : virtuals_) {
      const uint32_t first = Size();
      for (const ir::Edge& edge : object->inputs()) locations_.push_back(LocationOf(edge.input));
      out_.virtual_objects.push_back({object->attribute().As<const ir::VirtualInfo*>()->klass, Since(first)});
    }
  }

  Location LocationOf(Node* node) {
    if (node == nullptr) return {};
    node = node->Uncast();
    if (node->Is(ir::Op::kVirtualObject)) {
      const size_t index = VirtualIndex(node);
      FATHOM_CHECK(index < virtuals_.size());
      return At(Where::kVirtual, JavaKind::kReference, first_virtual_ + static_cast<int32_t>(index));
    }
    if (node->is_constant()) return LocationOfConstant(node);
    const Value value = code_.node_values[node->id()];
    return LocationOf({value, registers_[value]});
  }

  Location LocationOf(Place place) const {
    const JavaKind kind = ir::JavaKindOf(code_.values[place.value].kind);
    if (place.reg == kAtHome) return At(Where::kStack, kind, code_.SlotOffset(place.value));
    const bool is_general = ClassOf(place.reg) == RegisterClass::kGeneral;
    return At(is_general ? Where::kRegister : Where::kFloatRegister, kind, EncodingOf(place.reg));
  }

  Location LocationOfConstant(const Node* node) {
    const host::Object* object = node->type()->object;
    int32_t& index = constants_[node];
    if (index == kNoIndex && object != nullptr) index = ObjectIndex(object);
    if (index == kNoIndex) {
      index = static_cast<int32_t>(out_.constants.size());
      out_.constants.push_back(node->kind() == ir::Kind::kRef ? 0 : node->bits());
    }
    return At(object != nullptr ? Where::kObject : Where::kConstant, ir::JavaKindOf(node->kind()), index);
  }

  int32_t ObjectIndex(const host::Object* object) {
    const auto [entry, is_new] = objects_.try_emplace(object, static_cast<int32_t>(out_.objects.size()));
    if (is_new) out_.objects.push_back(object);
    return entry->second;
  }

  MachineCode& code_;
  host::CompiledCode& out_;
  Arena& arena_;
  const Trap* trap_ = nullptr;
  // By value: its register at the current trap, and the last trap whose map has it.
  std::span<Register> registers_;
  std::span<const Trap*> listed_for_;
  ir::NodeMap<int32_t> constants_;
  absl::flat_hash_map<const host::Object*, int32_t> objects_;
  // By state.
  std::span<LastRecord> last_records_;
  ArenaVector<Location> locations_;
  ArenaVector<const Node*> virtuals_;
  int32_t first_virtual_ = 0;
};

}  // namespace

void WriteRecords(MachineCode& code, host::CompiledCode& out) { RecordWriter(code, out).Run(); }

}  // namespace fathom::codegen
