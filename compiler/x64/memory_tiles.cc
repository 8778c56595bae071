// The tiles of loads, stores, atomics, allocation and profiling.
#include <utility>

#include "compiler/x64/matcher.h"

namespace fathom::x64 {
namespace {

constexpr int32_t kObjectAlignment = 8;
// Up to this length, a constant array's size is computed here.
constexpr int64_t kMostConstantLength = 1 << 16;
constexpr int64_t kCheaplyZeroedBytes = 128;

int BytesOf(Matcher& m, Node* access) { return 1 << m.layout().SizeLog2(access->access().type); }

// The instruction that gives a value of this type its place in a register.
Opcode LoadOpcode(JavaKind type) {
  if (type >= JavaKind::kInt) return Opcode::kCopy;
  return type == JavaKind::kByte || type == JavaKind::kShort ? Opcode::kSignExtend : Opcode::kZeroExtend;
}

bool Load(Matcher& m, Node* node) {
  const int bytes = BytesOf(m, node);
  m.Emit(LoadOpcode(node->access().type), std::max(bytes, 4), {Result(m[node]), m.AddressOf(node)}, bytes);
  return true;
}

bool LoadHeader(Matcher& m, Node* node) {
  m.Emit(Opcode::kCopy, 4, {Result(m[node]), m.AddressOf(node)});
  return true;
}

void MarkCard(Matcher& m, Node* store, Operand address) {
  const ir::Access access = store->access();
  if (access.type != JavaKind::kReference || m.layout().card_shift == 0 || access.is_initializing) return;
  if (store->base()->kind() != Kind::kRef || store->stored()->type()->is_null()) return;
  address.flags = 0;
  m.Emit(Opcode::kMarkCard, 8, {Result(m.NewValue(Kind::kLong)), address});
}

bool IsSamePlace(Node* load, Node* store) {
  const ir::Access a = load->access();
  const ir::Access b = store->access();
  const auto uncast = [](Node* node) { return node != nullptr ? node->Uncast() : nullptr; };
  return uncast(load->base()) == uncast(store->base()) && uncast(load->index()) == uncast(store->index()) &&
         a.offset == b.offset && a.type == b.type && a.scale == b.scale && a.is_element == b.is_element;
}

std::optional<Arithmetic> InPlaceOperation(const Node* node) {
  switch (node->op()) {
    case Op::kAdd: return Arithmetic::kAdd;
    case Op::kSub: return Arithmetic::kSub;
    case Op::kAnd: return Arithmetic::kAnd;
    case Op::kOr: return Arithmetic::kOr;
    case Op::kXor: return Arithmetic::kXor;
    default: return std::nullopt;
  }
}

// a[i] op= y
bool ReadModifyWrite(Matcher& m, Node* node) {
  Node* value = node->stored();
  const std::optional<Arithmetic> operation = InPlaceOperation(value);
  if (!operation || !ir::IsInteger(value->kind()) || !m.Owns(value)) return false;
  if (node->access().order != ir::MemoryOrder::kPlain) return false;
  const auto is_old_value = [&](Node* x) {
    return x->Is(Op::kLoad) && m.CanFoldWhole(x) && IsSamePlace(x, node);
  };
  Node* x = value->lhs();
  Node* y = value->rhs();
  if (!is_old_value(x) && value->Has(ir::kCommutative)) std::swap(x, y);
  if (!is_old_value(x)) return false;
  m.Emit(Opcode::kModify, BytesOf(m, node), {m.AddressOf(node), m.RegisterOrImmediate(y)}, *operation);
  return true;
}

Operand StoredOperand(Matcher& m, Node* value, int bytes) {
  // The store itself cuts the value and ignores its kind.
  if (value->Is(Op::kNarrow) && value->attribute().As<JavaKind>() != JavaKind::kBoolean &&
      1 << PrimitiveSizeLog2(value->attribute().As<JavaKind>()) >= bytes && m.Owns(value)) {
    value = value->value();
  }
  if (m.Owns(value, Op::kMove) && m.WidthOf(value->value()) == bytes) value = value->value();
  if (value->is_constant() && ir::IsFloating(value->kind()) && (bytes == 4 || FitsInt32(value->bits()))) {
    return Immediate(static_cast<int32_t>(value->bits()));
  }
  return m.RegisterOrImmediate(value);
}

bool Store(Matcher& m, Node* node) {
  const int bytes = BytesOf(m, node);
  const Operand address = m.AddressOf(node);
  m.Emit(Opcode::kStore, bytes, {address, StoredOperand(m, node->stored(), bytes)});
  MarkCard(m, node, address);
  if (node->access().order == ir::MemoryOrder::kVolatile) m.Emit(Opcode::kFence, 0);
  return true;
}

// An atomic instruction on a byte or short leaves the rest of its register as it was.
Value OldValueOf(Matcher& m, Node* node) { return BytesOf(m, node) < 4 ? m.NewValue(Kind::kInt) : m[node]; }

bool FinishAtomic(Matcher& m, Node* node, Value old, Operand address) {
  if (!node->Is(Op::kCompareAndSwap) && BytesOf(m, node) < 4) {
    m.Emit(LoadOpcode(node->access().type), 4, {Result(m[node]), Use(old)}, BytesOf(m, node));
  }
  MarkCard(m, node, address);
  return true;
}

bool CompareExchange(Matcher& m, Node* node) {
  if (ir::IsFloating(node->stored()->kind())) return false;
  const bool yields_success = node->Is(Op::kCompareAndSwap);
  const Value old = yields_success ? m.NewValue(Kind::kLong) : OldValueOf(m, node);
  const Operand address = m.AddressOf(node);
  m.Emit(Opcode::kCompareExchange, BytesOf(m, node),
         {Fixed(Result(old), kRax), address, Use(m[node->stored()]),
          Fixed(Use(m[node->input(ir::slot::kExpected)]), kRax)});
  if (yields_success) m.Emit(Opcode::kSet, 4, {Result(m[node])}, Condition::kEqual);
  return FinishAtomic(m, node, old, address);
}

template <Opcode kOpcode>
bool Exchange(Matcher& m, Node* node) {
  const Value old = OldValueOf(m, node);
  const Operand address = m.AddressOf(node);
  m.Emit(kOpcode, BytesOf(m, node), {Result(old), Overwrite(m[node->stored()]), address});
  return FinishAtomic(m, node, old, address);
}

template <Opcode kOpcode>
bool Plain(Matcher& m, Node*) {
  m.Emit(kOpcode, 0);
  return true;
}

bool Nothing(Matcher&, Node*) { return true; }

bool KeepAlive(Matcher& m, Node* node) {
  m.Emit(Opcode::kNop, 0, {Anywhere(m[node->input(1)])});
  return true;
}

bool Allocation(Matcher& m, Node* node, Instruction& instruction) {
  instruction.trap = m.NewTrap(codegen::Trap::Kind::kCall, node->state());
  return true;
}

bool AllocateInstance(Matcher& m, Node* node) {
  Node* klass = node->input(ir::slot::kClass)->Uncast();
  const Operand size =
      klass->is_constant()
          ? Immediate(static_cast<int32_t>(klass->type()->klass->instance_size))
          : Use(m.Compute(Opcode::kCopy, Kind::kInt, Memory(m[klass], m.layout().class_instance_size)));
  return Allocation(
      m, node,
      m.Emit(Opcode::kAllocate, m.WidthOf(node),
             {Exclusive(Result(m[node])), m.RegisterOrImmediate(klass), size, m.Temporary(Kind::kLong)}));
}

int ElementScale(Matcher& m, Node* allocation) {
  return m.layout().SizeLog2(allocation->attribute().As<ir::ArrayInfo>().element);
}

bool IsUnzeroed(Matcher& m, Node* allocation) {
  return allocation->attribute().As<ir::ArrayInfo>().is_unzeroed && m.layout().thread_buffer_limit != 0;
}

bool AllocateFixedArray(Matcher& m, Node* node) {
  const int64_t length = ConstantOf(node->input(ir::slot::kLength)).value_or(-1);
  if (length < 0 || length > kMostConstantLength) return false;
  const int64_t bytes =
      (m.layout().array_data + (length << ElementScale(m, node)) + kObjectAlignment - 1) & -kObjectAlignment;
  if (IsUnzeroed(m, node) && bytes > kCheaplyZeroedBytes) return false;
  return Allocation(m, node,
                    m.Emit(Opcode::kAllocate, m.WidthOf(node),
                           {Exclusive(Result(m[node])), m.RegisterOrImmediate(node->input(ir::slot::kClass)),
                            Immediate(static_cast<int32_t>(bytes)), Immediate(static_cast<int32_t>(length)),
                            m.Temporary(Kind::kLong)}));
}

bool AllocateArray(Matcher& m, Node* node) {
  return Allocation(
      m, node,
      m.Emit(IsUnzeroed(m, node) ? Opcode::kAllocateUnzeroed : Opcode::kAllocateArray, m.WidthOf(node),
             {Exclusive(Result(m[node])), m.RegisterOrImmediate(node->input(ir::slot::kClass)),
              Use(m[node->input(ir::slot::kLength)]), m.Temporary(Kind::kLong)},
             ElementScale(m, node)));
}

bool LookupInterfaceMethod(Matcher& m, Node* node) {
  m.Emit(Opcode::kLookupInterfaceMethod, 4,
         {Exclusive(Result(m[node])), Use(m[node->value()]), Immediate(static_cast<int32_t>(node->integer())),
          m.Temporary(Kind::kLong)});
  return true;
}

bool Count(Matcher& m, Node* node) {
  if (Node* index = node->input(1)) {
    m.Emit(Opcode::kCount, 4, {Use(m[index])});
  } else {
    m.Emit(Opcode::kCount, 4);
  }
  return true;
}

bool CountType(Matcher& m, Node* node) {
  Node* object = node->input(1);
  m.Emit(Opcode::kCountType, 4, {Use(m[object]), m.Temporary(Kind::kInt), m.Temporary(Kind::kInt)},
         !object->type()->is_not_null());
  return true;
}

constexpr Tile kTiles[] = {
    {Op::kLoad, kAnyKind, "load", Load},
    {Op::kLoadOrdered, kAnyKind, "load-ordered", Load},
    {Op::kLoadKlass, kAnyKind, "load-class", LoadHeader},
    {Op::kLoadRange, kAnyKind, "load-length", LoadHeader},
    {Op::kStore, kAnyKind, "read-modify-write", ReadModifyWrite},
    {Op::kStore, kAnyKind, "store", Store},
    {Op::kCompareAndSwap, kIntegers, "compare-and-swap", CompareExchange},
    {Op::kCompareAndExchange, kIntegers, "compare-and-exchange", CompareExchange},
    {Op::kGetAndAdd, kIntegers, "xadd", Exchange<Opcode::kExchangeAdd>},
    {Op::kGetAndSet, kIntegers, "xchg", Exchange<Opcode::kExchange>},
    {Op::kMemBarRelease, kAnyKind, "release", Nothing},
    {Op::kMemBarAcquire, kAnyKind, "acquire", Nothing},
    {Op::kMemBarVolatile, kAnyKind, "fence", Plain<Opcode::kFence>},
    {Op::kOnSpinWait, kAnyKind, "pause", Plain<Opcode::kPause>},
    {Op::kKeepAlive, kAnyKind, "keep-alive", KeepAlive},
    {Op::kAnchor, kAnyKind, "anchor", Nothing},
    {Op::kAllocate, kAnyKind, "allocate", AllocateInstance},
    {Op::kAllocateArray, kAnyKind, "allocate-fixed-array", AllocateFixedArray},
    {Op::kAllocateArray, kAnyKind, "allocate-array", AllocateArray},
    {Op::kLookupInterfaceMethod, kAnyKind, "interface-lookup", LookupInterfaceMethod},
    {Op::kCount, kAnyKind, "count", Count},
    {Op::kCountType, kAnyKind, "count-type", CountType},
};

}  // namespace

std::span<const Tile> MemoryTiles() { return kTiles; }

}  // namespace fathom::x64
