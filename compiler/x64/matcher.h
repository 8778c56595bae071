// Instruction selection. Tiles cover the scheduled graph from the last node to the first, so a user is seen
// before its inputs, and a floating node is only computed if some instruction asked for its value. To fold a
// node into another's instruction, a tile just does not ask.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

#include "absl/status/status.h"
#include "compiler/codegen/machine_code.h"
#include "compiler/codegen/state_walker.h"
#include "compiler/x64/instructions.h"

namespace fathom::x64 {

using codegen::Anywhere;
using codegen::Exclusive;
using codegen::Fixed;
using codegen::Immediate;
using codegen::kNoValue;
using codegen::Low;
using codegen::Memory;
using codegen::Overwrite;
using codegen::Result;
using codegen::Use;
using codegen::UseOrHome;
using ir::Kind;
using ir::Node;
using ir::Op;

class Matcher;

// A set of ir::Kind.
enum Kinds : uint16_t {
  kIntegers = 1 << static_cast<int>(Kind::kInt) | 1 << static_cast<int>(Kind::kLong) |
              1 << static_cast<int>(Kind::kRef) | 1 << static_cast<int>(Kind::kMeta),
  kFloats = 1 << static_cast<int>(Kind::kFloat) | 1 << static_cast<int>(Kind::kDouble),
  kVectors = 1 << static_cast<int>(Kind::kVector),
  kMasks = 1 << static_cast<int>(Kind::kMask),
  kAnyKind = 0xFFFF,
};

// One way to compute the nodes of an opcode and kind. Of those that fit, the first in its table wins.
//
// `select` returns false, having changed nothing, if the tile does not fit. For a kTest opcode it only sets
// the flags, and ends with Matcher::Yield.
struct Tile {
  Op op;
  Kinds kinds;
  const char* name;
  bool (*select)(Matcher&, Node*);
};

// The tables, in the order in which they are tried.
std::span<const Tile> VectorTiles();
std::span<const Tile> IntegerTiles();
std::span<const Tile> FloatingTiles();
std::span<const Tile> TestTiles();
std::span<const Tile> MemoryTiles();
std::span<const Tile> ControlTiles();

// Fails if no tile fits a node.
absl::Status SelectInstructions(const ir::Schedule& schedule, codegen::MachineCode& code);

// The value of an integer constant, or 0 for null.
std::optional<int64_t> ConstantOf(Node* node);

class Matcher {
 public:
  Matcher(const ir::Schedule& schedule, codegen::MachineCode& code);

  absl::Status Run();

  codegen::MachineCode& code() const { return code_; }
  ir::Graph& graph() const { return code_.graph; }
  const host::Layout& layout() const { return code_.graph.layout(); }
  bool Has(host::CpuFeature feature) const { return code_.graph.target().Has(feature); }

  // Values. Asking for a node's value makes it be computed. A cast has the value of its input.
  Value operator[](Node* node) {
    const Value known = code_.node_values[node->id()];
    return known != kNoValue ? known : Request(node);
  }
  Value NewValue(Kind kind);
  // A vector register is used at 16, 32 or 64 bytes.
  Value NewVector(int bytes);
  Value NewValueLike(const Node* node);
  Value NumberConstant(Kind kind, int64_t bits);
  // 16, 32 or 64 bytes, which it copies. Constants are kept in registers through loops that have room.
  Value VectorConstant(std::span<const uint8_t> bytes);
  Value SymbolConstant(const host::Symbol& symbol);

  int WidthOf(Kind kind) const;
  // For a vector or mask, the bytes of the register that holds the vector.
  int WidthOf(const Node* node) const;

  // Operands.
  Operand Temporary(Kind kind) { return Exclusive(Result(NewValue(kind))); }
  // A register, a home, or the address of a scalar load that can be folded.
  Operand Source(Node* node);
  Operand SourceOrImmediate(Node* node);
  Operand RegisterOrImmediate(Node* node);
  std::optional<Operand> AsImmediate(Node* node);

  // Addresses: addressing.cc.
  Operand AddressOf(Node* base, Node* index, ir::Access access);
  // Of a node with the trait kAccess, or of a LoadKlass or LoadRange.
  Operand AddressOf(Node* access);
  // The base and offset from which an access's index counts, with no index.
  Operand OriginOf(Node* base, ir::Access access);
  static Operand InThread(int32_t offset) { return codegen::MemoryAtRegister(kThread, offset); }

  // Folding. A node is owned if it is in this block and has no other user.
  bool Owns(const Node* node) const { return node->has_one_use() && BlockOf(node) == block_; }
  bool Owns(const Node* node, Op op) const { return node->Is(op) && Owns(node); }
  // Whether a load of any sort may be done by the instruction that is being selected.
  bool CanFold(const Node* load) const;
  // The same, for a scalar load as wide as its value.
  bool CanFoldWhole(const Node* load) const;

  // Appends an instruction. If an operand is overwritten, the other inputs become exclusive.
  Instruction& Emit(Opcode opcode, int width, std::span<const Operand> operands, uint32_t variant = 0);
  template <typename Variant = uint32_t>
  Instruction& Emit(Opcode opcode, int width, std::initializer_list<Operand> operands = {},
                    Variant variant = {}) {
    return Emit(opcode, width, std::span(operands.begin(), operands.size()), static_cast<uint32_t>(variant));
  }
  // The same with a new value of that kind as its result, which it returns.
  template <typename Variant = uint32_t>
  Value Compute(Opcode opcode, Kind kind, Operand first, std::optional<Operand> second = std::nullopt,
                Variant variant = {}) {
    const Operand operands[] = {Result(NewValue(kind)), first, second.value_or(Operand())};
    Emit(opcode, WidthOf(kind), std::span(operands, second ? 3 : 2), static_cast<uint32_t>(variant));
    return operands[0].value;
  }

  // Sets the flags for a value of 0 or 1, and returns the condition that holds if it is 1. The next
  // instruction must be the one that reads them.
  Condition SetFlags(Node* test);
  bool Yield(Condition condition) {
    condition_ = condition;
    return true;
  }

  // For a tile that ends in a comparison and an instruction that keeps its flags: drops the next tile's
  // comparison if it is the same.
  void ShareFlags();

  // Calls a C function. `result` may be kNoValue.
  Instruction& CallLeaf(const host::Symbol& function, Value result, std::span<const Value> arguments);
  // The callee goes in rax.
  Instruction& Call(Opcode opcode, Value callee, Value result, std::span<const Value> arguments);
  // Valid until the next call.
  std::span<const Value> ValuesOf(std::span<const ir::Edge> inputs);

  // Traps.
  codegen::Trap* NewTrap(codegen::Trap::Kind kind, Node* state);
  // Lets a following access to the object take the trap by faulting, if there is one.
  bool TrapOnFault(Node* object, codegen::Trap* trap);
  // Takes over the definition of a later node that this block dominates, if it has one of its own.
  std::optional<Value> TakeDefinition(Node* node);

  // Whether two nodes are next to each other in the schedule.
  bool AreAdjacent(const Node* first, const Node* second) const {
    return places_[first->id()].index + 1 == places_[second->id()].index;
  }
  // Of the part of the method that is selected so far.
  bool calls_java() const { return calls_java_; }

 private:
  struct NodePlace {
    const ir::Block* block = nullptr;
    uint32_t index = 0;
    // The same for nodes that no fixed node separates.
    uint32_t segment = 0;
  };

  // A pointer from which an array's elements are addressed.
  struct DataPointer {
    Value value = kNoValue;
    Value array = kNoValue;
    // It is computed ahead of this loop, or else by `definition`, within `epoch`.
    const ir::Loop* loop = nullptr;
    Instruction* definition = nullptr;
    uint32_t epoch = 0;
    DataPointer* next_hoisted = nullptr;
  };

  const ir::Block* BlockOf(const Node* node) const { return places_[node->id()].block; }
  Value Request(Node* node);
  Value NewConstant(Value value, const codegen::Constant& constant);
  codegen::State* StateOf(Node* node);

  void PlaceNodes();
  void DeclarePhis(codegen::MachineBlock& block);
  void SelectBlock(codegen::MachineBlock& block);
  void Select(Node* node);
  bool NeedsSelection(const Node* node) const;
  void ApplyTile(Node* node);
  void DefineParameters();
  void StartTile(Node* root, const char* name);
  void EndTile();
  void Finish();
  static void Cancel(Instruction* instruction) { instruction->node = nullptr; }

  Node* SimplifyIndex(Node* index, bool may_scale, int* scale, int64_t* offset) const;
  Value DataPointerOf(Node* array);
  const ir::Loop* LoopToHoistFrom(Node* array) const;
  Instruction& DefineDataPointer(const DataPointer& pointer);

  const ir::Schedule& schedule_;
  codegen::MachineCode& code_;
  Arena& arena_;
  codegen::StateWalker state_walker_;

  // By node id.
  std::span<NodePlace> places_;
  union Memo {
    codegen::State* state;
    // Of a reference.
    DataPointer* data_pointer;
    // Of an integer: the last instruction of its tile.
    Instruction* definition;
  };
  std::span<Memo> memos_;
  // By Block::index: the pointers that it computes for the loop that it enters.
  std::span<DataPointer*> hoisted_;
  // Those that tiles made up.
  ArenaVector<Value> constants_;
  ArenaVector<Value> values_;
  ArenaVector<Operand> operands_;

  // Last to first, except that those of the current tile, from `tile_start_` on, are still in order.
  ArenaVector<Instruction*> instructions_;
  size_t tile_start_ = 0;
  size_t block_start_ = 0;

  const ir::Block* block_ = nullptr;
  Node* root_ = nullptr;
  const char* tile_ = nullptr;
  const Node* unmatched_ = nullptr;
  // Changes at each block and safepoint.
  uint32_t epoch_ = 0;
  Condition condition_ = Condition::kEqual;
  bool may_fold_loads_ = true;
  bool calls_java_ = false;
};

}  // namespace fathom::x64
