// A method as a flat array of machine instructions in SSA form. The target's matcher makes it, the register
// allocator annotates it in place, and the target's emitter encodes it.
//
// Its blocks are those of the ControlFlow, in that order. The last instruction of each is its only jump, and
// has no result. An instruction's index is its position.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/codegen/operand.h"
#include "compiler/codegen/registers.h"
#include "compiler/host/compiled_code.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/graph.h"

namespace fathom::codegen {

// A value that no instruction defines: it is made anew wherever it is needed, and never spilled.
struct Constant {
  enum class Kind : uint8_t { kBits, kClass, kMethod, kObject, kSymbol, kBytes };

  // It fits in an instruction.
  bool is_immediate() const {
    if (kind == Kind::kBits) return bits == static_cast<int32_t>(bits);
    return kind == Kind::kClass || kind == Kind::kMethod;
  }

  Kind kind = Kind::kBits;
  int64_t bits = 0;
  // What the kind names; for kBytes, as many as the value has.
  const void* target = nullptr;
};

struct ValueInfo {
  static constexpr int32_t kNoSlot = -1;

  // Calls into the runtime preserve only scalars.
  bool is_wide() const { return kind >= ir::Kind::kVector; }
  // Its home can be a memory operand.
  bool is_addressable() const {
    if (constant == nullptr) return register_class != RegisterClass::kMask;
    return register_class == RegisterClass::kVector || constant->kind == Constant::Kind::kObject;
  }

  ir::Kind kind = ir::Kind::kVoid;
  RegisterClass register_class = RegisterClass::kGeneral;
  uint8_t bytes = 0;
  // It points into an object, so it dies before the next safepoint.
  bool is_derived = false;
  // An argument that arrives on the stack. Its slot counts from the first such.
  bool is_incoming = false;
  // Its slot holds it wherever it is live.
  bool is_spilled_at_definition = false;
  // From rsp.
  int32_t slot = kNoSlot;
  const Constant* constant = nullptr;
};

// What the registers hold at some point.
struct RegisterFile {
  Value At(Register reg) const { return values[std::popcount(occupied & (SetOf(reg) - 1))]; }

  RegisterSet occupied = 0;
  // Those whose value is at its home too.
  RegisterSet clean = 0;
  // One for each occupied register, in order.
  const Value* values = nullptr;
};

// A FrameState node.
struct State {
  ir::Node* node = nullptr;
  State* caller = nullptr;
  // What it and its virtual objects need, constants aside.
  std::span<const Value> values;
  // Here or in a caller.
  bool has_virtual_objects = false;
  uint32_t index = 0;
};

// A point at which the runtime may inspect the frame. It becomes a host::Site.
struct Trap {
  enum class Kind : uint8_t {
    kCall,        // The code goes on afterwards.
    kDeoptimize,  // It does not.
    kThrow,       // Nor here, and there is no state.
  };

  Kind kind = Kind::kCall;
  // It is taken when the instruction faults, and so before any result is written.
  bool is_null_fault = false;
  // An exception goes to the next instruction, which tests for it, and not out of the method.
  bool is_caught = false;
  host::Failure failure = host::Failure::kUnreached;
  int32_t position = 0;
  State* state = nullptr;

  // From the register allocator. Only a call has live references beyond its state.
  std::span<const Value> live_references = {};
  RegisterFile registers = {};

  // From WriteRecords.
  int32_t frame = host::kNoIndex;
  host::LocationRange references = {};
};

// A register, or the home of the value.
struct Place {
  Value value;
  Register reg;
};

// Never between two homes, unless the source is an immediate.
struct Move {
  Place to;
  Place from;
};

struct Instruction {
  enum Trait : uint8_t {
    kNoTraits = 0,
    // It is shorter when its first result has the register of an input.
    kTwoAddress = 1 << 0,
    // It may call a runtime stub and go on.
    kCallsRuntime = 1 << 1,
    // It reads the flags that the instruction before it set, so moves in between must keep them.
    kReadsFlags = 1 << 2,
    // It has no effect and cannot fault, unless it has a memory operand.
    kPure = 1 << 3,
    // It accesses its memory operand before it does anything else.
    kAccessesFirst = 1 << 4,
    // It only goes to the block's one successor.
    kGoto = 1 << 5,
  };

  bool Has(Trait trait) const { return (traits & trait) != 0; }
  // They follow the instruction in memory.
  std::span<Operand> operands() { return {reinterpret_cast<Operand*>(this + 1), operand_count}; }
  std::span<const Operand> operands() const {
    return {reinterpret_cast<const Operand*>(this + 1), operand_count};
  }
  const Operand& operator[](size_t index) const { return operands()[index]; }

  // The target's opcode. Its function in the emitter gives meaning to `width` and `variant`.
  uint16_t opcode = 0;
  uint8_t traits = kNoTraits;
  uint8_t operand_count = 0;
  // In bytes.
  uint8_t width = 0;
  // Some operand is kFixed.
  bool has_fixed_operand = false;
  // Some operand is kOverwritten.
  bool overwrites = false;
  uint32_t variant = 0;
  // What it destroys beside its results.
  RegisterSet clobbers = 0;
  Trap* trap = nullptr;
  // What it was selected for, and by which tile.
  const ir::Node* node = nullptr;
  const char* tile = nullptr;
  // From the register allocator: these come first, in order.
  std::span<const Move> moves = {};
};

struct Phi {
  Place place;
  // One for each predecessor.
  std::span<const Value> inputs;
};

struct MachineBlock {
  const ir::Block* source = nullptr;
  // Its instructions are [first, end).
  uint32_t first = 0;
  uint32_t end = 0;
  std::span<Phi> phis;
};

struct MachineCode {
  MachineCode(ir::Graph& graph, const ir::ControlFlow& flow)
      : graph(graph),
        flow(flow),
        values(graph.arena(), 1),
        node_values(graph.arena().NewArray<Value>(graph.id_limit())) {}

  Arena& arena() const { return graph.arena(); }
  bool is_optimizing() const { return graph.tier() == host::Tier::kOptimizing; }

  Value AddValue(const ValueInfo& info) {
    values.push_back(info);
    return static_cast<Value>(values.size() - 1);
  }

  RegisterSet RegistersFor(Value value) const {
    const ValueInfo& info = values[value];
    const RegisterSet registers = allocatable[static_cast<int>(info.register_class)];
    return ir::IsFloating(info.kind) ? registers & kLowVectorRegisters : registers;
  }

  std::span<Instruction* const> InstructionsOf(const MachineBlock& block) const {
    return instructions.subspan(block.first, block.end - block.first);
  }
  const MachineBlock& BlockOf(const ir::Block* source) const { return blocks[source->index]; }
  uint32_t EndOf(const ir::Loop& loop) const { return BlockOf(loop.blocks.back()).end; }

  // From rsp at a Site. Without `has_frame`, only slow paths push the frame.
  int32_t SlotOffset(Value value) const {
    const ValueInfo& info = values[value];
    return info.is_incoming ? info.slot + static_cast<int32_t>(frame_size) + kReturnAddressBytes : info.slot;
  }

  static constexpr int32_t kReturnAddressBytes = 8;

  ir::Graph& graph;
  const ir::ControlFlow& flow;
  RegisterSet allocatable[kRegisterClassCount] = {};

  ArenaVector<ValueInfo> values;
  // By the id of a node that is not a cast.
  std::span<Value> node_values;
  std::span<Instruction*> instructions;
  std::span<MachineBlock> blocks;
  uint32_t state_count = 0;
  // The size of the largest vector, or 0.
  uint32_t vector_bytes = 0;

  // The stack arguments of calls, at the bottom of the frame.
  uint32_t outgoing_bytes = 0;
  // It has stack slots, or calls that are not on slow paths.
  bool has_frame = false;
  uint32_t frame_size = 0;
};

// Calls `visit(value, reg)` for each value that an operand reads.
template <typename OperandType, typename Visitor>
void ForEachRead(OperandType& operand, Visitor visit) {
  if (operand.is_result() || operand.is_immediate()) return;
  if (operand.value != kNoValue) visit(operand.value, operand.reg);
  if (operand.index != kNoValue) visit(operand.index, operand.index_reg);
}

}  // namespace fathom::codegen
