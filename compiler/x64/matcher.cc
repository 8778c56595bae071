#include "compiler/x64/matcher.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "absl/strings/str_cat.h"
#include "compiler/host/options.h"
#include "compiler/support/check.h"
#include "compiler/support/coverage.h"

namespace fathom::x64 {
namespace {

using codegen::Constant;
using codegen::RegisterClass;
using codegen::Trap;

constexpr uint8_t kTraits[] = {
#define FATHOM_INSTRUCTION(name, traits, operands) \
  [] {                                             \
    using enum Instruction::Trait;                 \
    return static_cast<uint8_t>(traits);           \
  }(),
#include "compiler/x64/instructions.inc"
#undef FATHOM_INSTRUCTION
};

constexpr int kLeastVectorBytes = 16;
// How many instructions a null check may move past to reach an access.
constexpr size_t kNullCheckReach = 6;

void Cover(Coverage coverage, const Tile& tile) {
  if (LogsCoverage()) [[unlikely]]
    LogCoverage(coverage, absl::StrCat("tile ", tile.name, " of ", ir::InfoOf(tile.op).name));
}

const std::vector<Tile>& TilesOf(Op op) {
  static const auto* const kTilesByOp = [] {
    auto* tiles = new std::array<std::vector<Tile>, ir::kOpCount>;
    for (auto table : {VectorTiles, IntegerTiles, FloatingTiles, TestTiles, MemoryTiles, ControlTiles}) {
      for (const Tile& tile : table()) {
        (*tiles)[static_cast<int>(tile.op)].push_back(tile);
        Cover(Coverage::kExists, tile);
      }
    }
    return tiles;
  }();
  return (*kTilesByOp)[static_cast<int>(op)];
}

Constant ConstantFor(const Node* node) {
  const ir::Type& type = *node->type();
  if (node->Is(Op::kSymbol)) {
    return {.kind = Constant::Kind::kSymbol, .target = node->attribute().As<const host::Symbol*>()};
  }
  if (type.kind == Kind::kMeta && type.method != nullptr) {
    return {.kind = Constant::Kind::kMethod, .target = type.method};
  }
  if (type.kind == Kind::kMeta) return {.kind = Constant::Kind::kClass, .target = type.klass};
  if (type.object != nullptr) return {.kind = Constant::Kind::kObject, .target = type.object};
  return {.bits = type.kind == Kind::kRef ? 0 : type.bits()};
}

// Those that instructions and calls name are kept, with enough others for any one instruction.
RegisterSet FewRegisters(const ir::Graph& graph) {
  RegisterSet kept = RegisterSet{0xFF} << kXmm0 | RegisterSet{0xF} << kK0;
  for (Register reg : {kRax, kRcx, kRdx, kRsi, kRdi, kR8, kR9, kR10}) kept |= codegen::SetOf(reg);
  for (Register reg : codegen::Each(codegen::kAllRegisters)) {
    if (graph.Random(8) == 0) kept |= codegen::SetOf(reg);
  }
  return kept;
}

void OfferRegisters(codegen::MachineCode& code) {
  using codegen::SetOf;
  const bool has_avx512 = code.graph.target().Has(host::CpuFeature::kAvx512);
  const RegisterSet kept =
      code.graph.options().stress_registers ? FewRegisters(code.graph) : codegen::kAllRegisters;
  const auto offer = [&](RegisterClass c, RegisterSet registers) {
    code.allocatable[static_cast<int>(c)] = registers & kept;
  };
  offer(RegisterClass::kGeneral, codegen::kGeneralRegisters & ~(SetOf(kRsp) | SetOf(kThread)));
  offer(RegisterClass::kVector, has_avx512 ? codegen::kVectorRegisters : codegen::kLowVectorRegisters);
  // As a mask, k0 means all lanes.
  offer(RegisterClass::kMask, has_avx512 ? codegen::kMaskRegisters & ~SetOf(kK0) : 0);
}

}  // namespace

absl::Status SelectInstructions(const ir::Schedule& schedule, codegen::MachineCode& code) {
  OfferRegisters(code);
  return Matcher(schedule, code).Run();
}

std::optional<int64_t> ConstantOf(Node* node) {
  node = node->Uncast();
  if (!node->is_constant()) return std::nullopt;
  if (ir::IsInteger(node->kind())) return node->bits();
  return node->type()->is_null() ? std::optional<int64_t>(0) : std::nullopt;
}

Matcher::Matcher(const ir::Schedule& schedule, codegen::MachineCode& code)
    : schedule_(schedule),
      code_(code),
      arena_(code.arena()),
      state_walker_(code.graph),
      places_(arena_.NewArray<NodePlace>(code.graph.id_limit())),
      memos_(arena_.NewArray<Memo>(code.graph.id_limit())),
      hoisted_(arena_.NewArray<DataPointer*>(schedule.nodes.size())),
      constants_(arena_),
      values_(arena_),
      operands_(arena_),
      instructions_(arena_) {
  code.values.reserve(code.graph.live_count());
  instructions_.reserve(size_t{code.graph.live_count()} * 3 / 2);
}

absl::Status Matcher::Run() {
  code_.blocks = arena_.NewArray<codegen::MachineBlock>(schedule_.nodes.size());
  PlaceNodes();
  for (codegen::MachineBlock& block : code_.blocks) DeclarePhis(block);
  for (size_t i = code_.blocks.size(); i-- > 0;) SelectBlock(code_.blocks[i]);
  if (unmatched_ != nullptr) {
    return absl::UnimplementedError(
        absl::StrCat("no x86-64 instruction computes this ", unmatched_->info().name));
  }
  Finish();
  return absl::OkStatus();
}

void Matcher::PlaceNodes() {
  NodePlace place;
  for (const ir::Block* block : schedule_.flow.blocks()) {
    code_.blocks[block->index].source = place.block = block;
    for (const Node* node : schedule_.nodes[block->index]) {
      places_[node->id()] = place;
      ++place.index;
      place.segment += node->Has(ir::kFixed) ? 1 : 0;
    }
  }
}

// A back edge's values are selected before their phi, so all are asked for in advance.
void Matcher::DeclarePhis(codegen::MachineBlock& block) {
  const std::span<Node*> nodes = schedule_.nodes[block.source->index].subspan(1);
  const auto end =
      std::find_if(nodes.begin(), nodes.end(), [](const Node* node) { return !node->Is(Op::kPhi); });
  block.phis = arena_.NewArray<codegen::Phi>(end - nodes.begin());
  for (size_t i = 0; i < block.phis.size(); ++i) {
    block.phis[i] = {{(*this)[nodes[i]], codegen::kAtHome},
                     arena_.Copy(ValuesOf(nodes[i]->inputs().subspan(ir::slot::kFirstPhiValue)))};
  }
}

void Matcher::SelectBlock(codegen::MachineBlock& block) {
  block_ = block.source;
  block_start_ = instructions_.size();
  ++epoch_;
  if (!block_->last->Has(ir::kBlockEnd)) {
    StartTile(block_->last, "goto");
    for (const DataPointer* pointer = hoisted_[block_->index]; pointer != nullptr;
         pointer = pointer->next_hoisted) {
      DefineDataPointer(*pointer);
    }
    Emit(Opcode::kGoto, 0);
    EndTile();
  }
  const std::span<Node*> nodes = schedule_.nodes[block_->index];
  for (size_t i = nodes.size(); i-- > 1;) {
    if (NeedsSelection(nodes[i])) Select(nodes[i]);
  }
  if (block_->index == 0) DefineParameters();
  // For now, these count from the end.
  block.end = static_cast<uint32_t>(block_start_);
  block.first = static_cast<uint32_t>(instructions_.size());
}

bool Matcher::NeedsSelection(const Node* node) const {
  if (code_.node_values[node->id()] == kNoValue) return node->Has(ir::kFixed);
  switch (node->op()) {
    case Op::kCon:
    case Op::kSymbol:
    case Op::kParm:
    case Op::kPhi:
    case Op::kCast: return false;
    default: return true;
  }
}

void Matcher::Select(Node* node) {
  StartTile(node, nullptr);
  if (node->Has(ir::kSafepoint)) ++epoch_;
  ApplyTile(node);
  if (node->Has(ir::kTest)) Emit(Opcode::kSet, 4, {Result((*this)[node])}, condition_);
  if (ir::IsInteger(node->kind()) && instructions_.size() != tile_start_) {
    memos_[node->id()].definition = instructions_.back();
  }
  EndTile();
}

void Matcher::ApplyTile(Node* node) {
  for (const Tile& tile : TilesOf(node->op())) {
    if ((tile.kinds >> static_cast<int>(node->kind()) & 1) == 0) continue;
    tile_ = tile.name;
    if (tile.select(*this, node)) return Cover(Coverage::kFired, tile);
  }
  unmatched_ = node;
}

void Matcher::StartTile(Node* root, const char* name) {
  root_ = root;
  tile_ = name;
  tile_start_ = instructions_.size();
}

void Matcher::EndTile() { std::reverse(instructions_.begin() + tile_start_, instructions_.end()); }

void Matcher::DefineParameters() {
  const std::span<const JavaKind> kinds = graph().parameters();
  const std::span<Value> values = arena_.NewArray<Value>(kinds.size());
  for (const ir::Edge& edge : graph().start()->anchored()) {
    if (edge.user->Is(Op::kParm)) values[edge.user->integer()] = code_.node_values[edge.user->id()];
  }
  StartTile(graph().start(), "parameter");
  ArgumentPlaces places;
  for (size_t i = 0; i < kinds.size(); ++i) {
    const Register reg = places.Next(ir::KindOf(kinds[i]));
    if (values[i] == kNoValue) continue;
    if (reg == codegen::kAtHome) {
      code_.values[values[i]].is_incoming = true;
      code_.values[values[i]].slot = places.last_offset();
    }
    Emit(Opcode::kNop, 0, {reg == codegen::kAtHome ? Result(values[i]) : Fixed(Result(values[i]), reg)});
  }
  EndTile();
}

// Turns the instructions round, and drops those that were cancelled.
void Matcher::Finish() {
  const std::span<Instruction*> ordered = arena_.NewArray<Instruction*>(instructions_.size());
  uint32_t count = 0;
  for (codegen::MachineBlock& block : code_.blocks) {
    const uint32_t first = count;
    for (uint32_t i = block.first; i-- > block.end;) {
      if (instructions_[i]->node != nullptr) ordered[count++] = instructions_[i];
    }
    block.first = first;
    block.end = count;
  }
  code_.instructions = ordered.first(count);
}

Value Matcher::Request(Node* node) {
  if (node->Is(Op::kAddP)) {
    const Value address = Compute(Opcode::kLea, Kind::kLong, AddressOf(node));
    code_.values[address].is_derived = node->base()->kind() == Kind::kRef;
    return address;
  }
  Value value;
  if (node->Is(Op::kCast)) {
    value = (*this)[node->Uncast()];
  } else {
    value = NewValueLike(node);
    if (node->is_constant() || node->Is(Op::kSymbol)) NewConstant(value, ConstantFor(node));
  }
  return code_.node_values[node->id()] = value;
}

std::span<const Value> Matcher::ValuesOf(std::span<const ir::Edge> inputs) {
  values_.clear();
  for (const ir::Edge& edge : inputs) values_.push_back((*this)[edge.input]);
  return {values_.data(), values_.size()};
}

int Matcher::WidthOf(Kind kind) const {
  if (kind == Kind::kRef) return 1 << layout().reference_size_log2;
  return kind == Kind::kLong || kind == Kind::kDouble || kind == Kind::kMask ? 8 : 4;
}

int Matcher::WidthOf(const Node* node) const {
  if (node->kind() < Kind::kVector) return WidthOf(node->kind());
  return std::max(node->type()->lanes << layout().SizeLog2(node->type()->lane), kLeastVectorBytes);
}

Value Matcher::NewValue(Kind kind) {
  const RegisterClass register_class = kind == Kind::kMask    ? RegisterClass::kMask
                                       : ir::IsFloating(kind) ? RegisterClass::kVector
                                                              : RegisterClass::kGeneral;
  if (kind == Kind::kMask) code_.vector_bytes = std::max<uint32_t>(code_.vector_bytes, kLeastVectorBytes);
  return code_.AddValue(
      {.kind = kind, .register_class = register_class, .bytes = static_cast<uint8_t>(WidthOf(kind))});
}

Value Matcher::NewVector(int bytes) {
  bytes = std::max(bytes, kLeastVectorBytes);
  code_.vector_bytes = std::max<uint32_t>(code_.vector_bytes, bytes);
  return code_.AddValue({.kind = Kind::kVector,
                         .register_class = RegisterClass::kVector,
                         .bytes = static_cast<uint8_t>(bytes)});
}

Value Matcher::NewValueLike(const Node* node) {
  return node->kind() == Kind::kVector ? NewVector(WidthOf(node)) : NewValue(node->kind());
}

Value Matcher::NewConstant(Value value, const Constant& constant) {
  code_.values[value].constant = arena_.New<Constant>(constant);
  return value;
}

Value Matcher::NumberConstant(Kind kind, int64_t bits) {
  for (Value known : constants_) {
    if (code_.values[known].kind == kind && code_.values[known].constant->bits == bits) return known;
  }
  constants_.push_back(NewConstant(NewValue(kind), {.bits = bits}));
  return constants_.back();
}

Value Matcher::VectorConstant(std::span<const uint8_t> bytes) {
  for (Value known : constants_) {
    const codegen::ValueInfo& info = code_.values[known];
    if (info.bytes == bytes.size() && std::memcmp(info.constant->target, bytes.data(), bytes.size()) == 0) {
      return known;
    }
  }
  const Constant constant = {.kind = Constant::Kind::kBytes, .target = arena_.Copy(bytes).data()};
  constants_.push_back(NewConstant(NewVector(static_cast<int>(bytes.size())), constant));
  return constants_.back();
}

Value Matcher::SymbolConstant(const host::Symbol& symbol) {
  return NewConstant(NewValue(Kind::kLong), {.kind = Constant::Kind::kSymbol, .target = &symbol});
}

bool Matcher::CanFold(const Node* load) const {
  return may_fold_loads_ && load->has_one_use() && code_.node_values[load->id()] == kNoValue &&
         places_[load->id()].segment == places_[root_->id()].segment;
}

bool Matcher::CanFoldWhole(const Node* load) const {
  const bool is_whole = load->Is(Op::kLoad) ? load->access().type >= JavaKind::kInt
                                            : load->Is(Op::kLoadRange) || load->Is(Op::kLoadKlass);
  return is_whole && CanFold(load);
}

Operand Matcher::Source(Node* node) {
  return CanFoldWhole(node) ? AddressOf(node) : UseOrHome((*this)[node]);
}

std::optional<Operand> Matcher::AsImmediate(Node* node) {
  node = node->Uncast();
  if (!node->is_constant()) return std::nullopt;
  if (node->kind() == Kind::kMeta) return Operand{.role = Operand::Role::kImmediate, .value = (*this)[node]};
  const std::optional<int64_t> constant = ConstantOf(node);
  if (!constant || !FitsInt32(*constant)) return std::nullopt;
  return Immediate(static_cast<int32_t>(*constant));
}

Operand Matcher::SourceOrImmediate(Node* node) {
  const std::optional<Operand> immediate = AsImmediate(node);
  return immediate ? *immediate : Source(node);
}

Operand Matcher::RegisterOrImmediate(Node* node) {
  const std::optional<Operand> immediate = AsImmediate(node);
  return immediate ? *immediate : Use((*this)[node]);
}

Instruction& Matcher::Emit(Opcode opcode, int width, std::span<const Operand> operands, uint32_t variant) {
  auto* instruction = new (arena_.Allocate(sizeof(Instruction) + operands.size_bytes())) Instruction{
      .opcode = static_cast<uint16_t>(opcode),
      .traits = kTraits[static_cast<int>(opcode)],
      .operand_count = static_cast<uint8_t>(operands.size()),
      .width = static_cast<uint8_t>(width),
      .variant = variant,
      .node = root_,
      .tile = tile_,
  };
  uint8_t flags = 0;
  Operand* copy = instruction->operands().data();
  for (const Operand& operand : operands) flags |= (new (copy++) Operand(operand))->flags;
  instruction->has_fixed_operand = (flags & Operand::kFixed) != 0;
  if ((flags & Operand::kOverwritten) != 0) {
    instruction->overwrites = true;
    instruction->traits = (instruction->traits | Instruction::kTwoAddress) & ~Instruction::kAccessesFirst;
    for (Operand& operand : instruction->operands().subspan(1)) {
      if ((operand.flags & (Operand::kOverwritten | Operand::kFixed)) == 0) operand = Exclusive(operand);
    }
  }
  instructions_.push_back(instruction);
  return *instruction;
}

Condition Matcher::SetFlags(Node* test) {
  bool is_negated = false;
  const bool could_fold_loads = may_fold_loads_;
  // A test is repeated for each of its users, but a load must not be.
  for (;; test = test->Is(Op::kCast) ? test->input(ir::slot::kCastValue) : test->lhs()) {
    may_fold_loads_ &= test->has_one_use();
    const bool negates = test->Is(Op::kXor) && test->rhs()->IsInteger(1) && test->lhs()->Has(ir::kTest);
    if (!negates && !test->Is(Op::kCast)) break;
    is_negated ^= negates;
  }
  if (test->Has(ir::kTest)) {
    const char* user = tile_;
    ApplyTile(test);
    tile_ = user;
  } else {
    Emit(Opcode::kCompare, 4, {Source(test), Immediate(0)});
    condition_ = Condition::kNotEqual;
  }
  may_fold_loads_ = could_fold_loads;
  return is_negated ? !condition_ : condition_;
}

void Matcher::ShareFlags() {
  if (tile_start_ == block_start_) return;
  const Instruction& mine = *instructions_[instructions_.size() - 2];
  Instruction* next = instructions_[tile_start_ - 1];
  if (next->opcode == mine.opcode && next->width == mine.width && next->trap == nullptr &&
      std::ranges::equal(next->operands(), mine.operands())) {
    Cancel(next);
  }
}

Instruction& Matcher::Call(Opcode opcode, Value callee, Value result, std::span<const Value> arguments) {
  const auto passed_as = [&](Value value) {
    return code_.values[value].register_class == RegisterClass::kVector ? Kind::kDouble : Kind::kLong;
  };
  operands_.clear();
  if (result != kNoValue) operands_.push_back(Fixed(Result(result), ResultRegister(passed_as(result))));
  operands_.push_back(Fixed(Use(callee), kRax));
  ArgumentPlaces places;
  for (Value argument : arguments) {
    if (const Register reg = places.Next(passed_as(argument)); reg != codegen::kAtHome) {
      operands_.push_back(Fixed(Use(argument), reg));
    } else {
      Emit(Opcode::kStore, 8, {codegen::MemoryAtRegister(kRsp, places.last_offset()), Use(argument)});
    }
  }
  code_.outgoing_bytes = std::max<uint32_t>(code_.outgoing_bytes, places.stack_bytes());
  code_.has_frame = true;
  calls_java_ |= opcode != Opcode::kCallLeaf;
  Instruction& call = Emit(opcode, 0, std::span<const Operand>(operands_.data(), operands_.size()));
  call.clobbers = opcode == Opcode::kCallLeaf ? kVolatileInC : codegen::kAllRegisters;
  return call;
}

Instruction& Matcher::CallLeaf(const host::Symbol& function, Value result, std::span<const Value> arguments) {
  Instruction& call = Call(Opcode::kCallLeaf, SymbolConstant(function), result, arguments);
  call.variant =
      std::any_of(arguments.begin(), arguments.end(), [&](Value v) { return code_.values[v].is_wide(); });
  return call;
}

// Recurses only as deep as calls are inlined.
codegen::State* Matcher::StateOf(Node* node) {
  if (node == nullptr) return nullptr;
  codegen::State*& state = memos_[node->id()].state;
  if (state != nullptr) return state;
  codegen::State* caller = StateOf(node->input(ir::slot::kCallerState));
  values_.clear();
  const bool has_virtual_objects = state_walker_.ForEachValue(node, [&](Node* slot) {
    if (!slot->Uncast()->is_constant()) values_.push_back((*this)[slot]);
  });
  return state = arena_.New<codegen::State>(codegen::State{
             .node = node,
             .caller = caller,
             .values = arena_.Copy(values_),
             .has_virtual_objects = has_virtual_objects || (caller != nullptr && caller->has_virtual_objects),
             .index = code_.state_count++});
}

Trap* Matcher::NewTrap(Trap::Kind kind, Node* state) {
  const Node* next = root_->next();
  return arena_.New<Trap>(Trap{.kind = kind,
                               .is_caught = next != nullptr && next->Is(Op::kCatch),
                               .position = root_->position(),
                               .state = StateOf(state)});
}

bool Matcher::TrapOnFault(Node* object, Trap* trap) {
  const Value value = code_.node_values[object->Uncast()->id()];
  if (value == kNoValue) return false;
  const size_t last = std::max(block_start_, tile_start_ - std::min(tile_start_, kNullCheckReach));
  for (size_t i = tile_start_; i-- > last;) {
    Instruction& instruction = *instructions_[i];
    if (instruction.node == nullptr) continue;
    if (instruction.trap != nullptr || instruction.has_fixed_operand) return false;
    if (instruction.opcode == static_cast<uint16_t>(Opcode::kLea)) continue;
    for (const Operand& operand : instruction.operands()) {
      if (!operand.is_memory()) continue;
      if (!operand.Has(Operand::kFaultsOnNull) || !instruction.Has(Instruction::kAccessesFirst)) return false;
      if (operand.value != value && operand.index != value) return false;
      trap->is_null_fault = true;
      instruction.trap = trap;
      return true;
    }
    if (!instruction.Has(Instruction::kPure)) return false;
  }
  return false;
}

std::optional<Value> Matcher::TakeDefinition(Node* node) {
  Instruction*& definition = memos_[node->id()].definition;
  if (definition == nullptr || definition->trap != nullptr || !block_->Dominates(BlockOf(node))) {
    return std::nullopt;
  }
  Cancel(std::exchange(definition, nullptr));
  return (*this)[node];
}

}  // namespace fathom::x64
