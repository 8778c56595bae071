// The matcher's addressing modes.
//
// An object lies at `reference << shift`, so a field is `[reference * 8 + offset]` and a byte of an array
// `[index + reference * 8 + offset]`. Wider elements need the scale for their index, and so a data pointer.
// That is a derived pointer, which the collector cannot update: accesses share one only up to a safepoint,
// and it leaves a loop only if the loop has none.
#include "compiler/x64/matcher.h"

namespace fathom::x64 {
namespace {

constexpr int kMostScale = 3;
// Keeps sums of offsets well within 32 bits.
constexpr int64_t kMostFoldedOffset = 1 << 28;

bool IsSmall(int64_t offset) { return -kMostFoldedOffset < offset && offset < kMostFoldedOffset; }

std::optional<int64_t> SmallAddend(Node* node) {
  const std::optional<int64_t> addend = node->Is(Op::kAdd) ? ConstantOf(node->rhs()) : std::nullopt;
  return addend && IsSmall(*addend) ? addend : std::nullopt;
}

// Reading the old value of a counter after its step would keep both alive.
bool IsCounterStep(Node* sum) {
  const Node* phi = sum->lhs()->Uncast();
  return phi->Is(Op::kPhi) && phi->merge()->is_loop() && phi->phi_value(ir::slot::kBackEdge)->Uncast() == sum;
}

}  // namespace

// Moves what it can of an index into the scale and the offset. Returns the rest, which may be null.
Node* Matcher::SimplifyIndex(Node* index, bool may_scale, int* scale, int64_t* offset) const {
  while (IsSmall(*offset)) {
    Node* node = index->Uncast();
    if (const std::optional<int64_t> constant = ConstantOf(node);
        constant && IsSmall(*constant << *scale) && IsSmall(*constant)) {
      *offset += *constant << *scale;
      return nullptr;
    }
    // An int is zero-extended in its register, so only one that is not negative will do.
    const bool is_long = node->kind() == Kind::kLong;
    if (const std::optional<int64_t> addend = SmallAddend(node); addend && IsSmall(*addend << *scale)) {
      const int64_t least = node->lhs()->type()->min;
      const bool is_exact = is_long || least >= 0 || (*addend < 0 && least + *addend >= INT32_MIN);
      if (!is_exact || IsCounterStep(node)) break;
      *offset += *addend << *scale;
    } else if (node->Is(Op::kLShift) && may_scale && Owns(node)) {
      const int64_t count = ConstantOf(node->rhs()).value_or(-1);
      if (count < 0 || count + *scale > kMostScale) break;
      const ir::Type& type = *node->lhs()->type();
      if (!is_long && (type.min < 0 || type.max > INT32_MAX >> count)) break;
      *scale += static_cast<int>(count);
    } else if (!node->Is(Op::kConv) || node->value()->kind() != Kind::kInt || !is_long ||
               !node->value()->type()->is_non_negative()) {
      break;
    }
    index = node->lhs();
  }
  return index;
}

Operand Matcher::OriginOf(Node* base, ir::Access access) {
  if (base->Is(Op::kThreadLocal)) return InThread(access.offset);
  if (base->kind() != Kind::kRef) return Memory((*this)[base], access.offset);
  const bool is_indirect = access.is_element && layout().array_data_is_indirect;
  const int32_t offset = access.offset + (access.is_element && !is_indirect ? layout().array_data : 0);
  return Memory(is_indirect || layout().reference_shift != 0 ? DataPointerOf(base) : (*this)[base], offset);
}

Operand Matcher::AddressOf(Node* base, Node* index, ir::Access access) {
  const bool is_reference = base->kind() == Kind::kRef;
  const bool is_indirect = is_reference && access.is_element && layout().array_data_is_indirect;
  const int shift = is_reference && !is_indirect ? layout().reference_shift : 0;
  int scale = access.scale;
  int64_t offset = access.offset;
  // A raw address that is a sum leaves the addition to the addressing mode.
  if (base->kind() == Kind::kLong && index == nullptr && Owns(base, Op::kAdd) &&
      !base->rhs()->is_constant() && !IsCounterStep(base)) {
    const bool is_widened_first = base->lhs()->Is(Op::kConv);
    index = is_widened_first ? base->lhs() : base->rhs();
    base = is_widened_first ? base->rhs() : base->lhs();
    scale = 0;
  }
  if (index != nullptr) index = SimplifyIndex(index, shift == 0 || scale != 0, &scale, &offset);
  if (base->kind() == Kind::kLong && IsSmall(offset) && SmallAddend(base) && !IsCounterStep(base)) {
    offset += *SmallAddend(base);
    base = base->lhs();
  }
  access.offset = static_cast<int32_t>(offset);

  Operand address;
  if (shift != 0 && (index == nullptr || scale == 0)) {
    address = Memory(index != nullptr ? (*this)[index] : kNoValue, (*this)[base], shift,
                     access.offset + (access.is_element ? layout().array_data : 0));
  } else {
    address = OriginOf(base, access);
    address.index = index != nullptr ? (*this)[index] : kNoValue;
    address.scale = static_cast<uint8_t>(scale);
  }
  const bool faults = is_reference && !is_indirect && index == nullptr && access.is_typed &&
                      address.number >= 0 && address.number < host::kNullPageSize;
  return faults ? address.With(Operand::kFaultsOnNull) : address;
}

Operand Matcher::AddressOf(Node* access) {
  if (access->Has(ir::kAccess)) return AddressOf(access->base(), access->index(), access->access());
  const int32_t offset = access->Is(Op::kLoadKlass) ? layout().object_class : layout().array_length;
  return AddressOf(access->value(), nullptr, ir::Access{.offset = offset});
}

const ir::Loop* Matcher::LoopToHoistFrom(Node* array) const {
  // Shifting a reference is harmless anywhere, but loading through it is not.
  const bool needs_check = layout().array_data_is_indirect && !array->Uncast()->type()->is_not_null();
  const ir::Block* definition = BlockOf(needs_check ? array : array->Uncast());
  const ir::Loop* best = nullptr;
  for (const ir::Loop* loop = block_->loop; loop != nullptr && !loop->Contains(definition);
       loop = loop->parent) {
    if (loop->has_safepoint && (graph().capabilities().safepoints || best != nullptr)) break;
    if (loop->entry()->frequency < (best != nullptr ? best->entry() : block_)->frequency) best = loop;
  }
  return best;
}

Value Matcher::DataPointerOf(Node* array) {
  const ir::Loop* loop = LoopToHoistFrom(array);
  DataPointer*& pointer = memos_[array->Uncast()->id()].data_pointer;
  const bool is_shared =
      pointer != nullptr && pointer->loop == loop && (loop != nullptr || pointer->epoch == epoch_);
  if (!is_shared) {
    pointer = arena_.New<DataPointer>(
        DataPointer{.value = NewValue(Kind::kLong), .array = (*this)[array], .loop = loop, .epoch = epoch_});
    code_.values[pointer->value].is_derived = true;
    if (loop != nullptr) pointer->next_hoisted = std::exchange(hoisted_[loop->entry()->index], pointer);
  }
  // The definition moves up to each earlier access in turn.
  if (loop == nullptr && (pointer->definition == nullptr || pointer->definition->node != root_)) {
    if (pointer->definition != nullptr) Cancel(pointer->definition);
    pointer->definition = &DefineDataPointer(*pointer);
  }
  return pointer->value;
}

Instruction& Matcher::DefineDataPointer(const DataPointer& pointer) {
  const int shift = layout().reference_shift;
  if (!layout().array_data_is_indirect) {
    return Emit(Opcode::kLea, 8, {Result(pointer.value), Memory(kNoValue, pointer.array, shift, 0)});
  }
  return Emit(Opcode::kCopy, 8,
              {Result(pointer.value), Memory(kNoValue, pointer.array, shift, layout().array_data)});
}

}  // namespace fathom::x64
