#include "compiler/opt/stores.h"

#include <algorithm>
#include <optional>

#include "compiler/host/options.h"
#include "compiler/ir/address.h"
#include "compiler/opt/vocabulary.h"

namespace fathom::opt {
namespace {

using ir::Address;
using ir::Alias;

constexpr int kLookAlong = 16;
constexpr int kWidestStore = 8;

bool IsPlainStore(const Node* node) {
  return node->Is(Op::kStore) && node->access().order == ir::MemoryOrder::kPlain;
}

// Whether a load reads the slice as it is just after this point.
bool IsReadAt(const Node* point, ir::Slice slice) {
  for (const Edge& edge : point->anchored()) {
    if (edge.kind() == ir::EdgeKind::kMemory && MayAlias(edge.user->access().slice, slice)) return true;
  }
  return false;
}

// Any other fixed node may leave the method or enter the interpreter, and then the store is seen.
bool IsOverwritten(const Graph& graph, const Node* store) {
  const Address address = Address::Of(graph, store);
  const Node* node = store;
  for (int steps = 0; steps < kLookAlong && !IsReadAt(node, address.access.slice); ++steps) {
    node = node->next();
    if (!IsPlainStore(node)) break;
    if (AliasOf(address, Address::Of(graph, node)) == Alias::kExactly) return true;
  }
  return false;
}

bool RewritesInitialZero(const Graph& graph, const Node* store) {
  const Type* value = store->stored()->type();
  if (!ir::IsAllocation(store->base()->Uncast()) || !value->is_constant() ||
      store->access().slice == ir::Slice::kAny ||
      !(IsNumeric(value->kind) ? value->bits() == 0 : value->is_null())) {
    return false;
  }
  const Address address = Address::Of(graph, store);
  if (address.base->Is(Op::kAllocateArray) && address.base->attribute().As<ir::ArrayInfo>().is_unzeroed) {
    return false;
  }
  const Node* node = store->control();
  for (int steps = 0; node != address.base; ++steps, node = node->control()) {
    if (steps == kLookAlong || node->Has(ir::kMerge)) return false;
    if (!node->Writes().Overlaps(address.access.slice)) continue;
    if (!IsPlainStore(node) || AliasOf(address, Address::Of(graph, node)) != Alias::kNever) return false;
  }
  return true;
}

// A store's value, as the low bits of `source >> shift`.
struct Piece {
  Node* store;
  int64_t offset;
  Node* source;
  int shift = 0;

  static Piece Of(Node* store, const Address& address) {
    Node* value = store->stored();
    if (value->Is(Op::kConv) && value->value()->kind() == Kind::kLong) value = value->value();
    const bool is_shifted = (value->Is(Op::kRShift) || value->Is(Op::kURShift)) &&
                            value->rhs()->is_constant() && value->rhs()->bits() >= 0 &&
                            value->rhs()->bits() + 8 * address.size <= BitWidth(value->kind());
    if (!is_shifted) return {store, address.offset, value};
    return {store, address.offset, value->lhs(), static_cast<int>(value->rhs()->bits())};
  }
};

// The value that pieces of `bits` each make up, in the order of their addresses. Null if there is none.
Node* Combine(Builder& builder, std::span<const Piece> pieces, int bits) {
  const int count = static_cast<int>(pieces.size());
  const Kind kind = count * bits == 64 ? Kind::kLong : Kind::kInt;
  const Piece& first = pieces.front();
  uint64_t constant = 0;
  bool are_constant = true;
  bool ascend = true;
  bool descend = bits == 8;
  for (int i = 0; i < count; ++i) {
    const Piece& piece = pieces[i];
    are_constant &= piece.source->is_constant();
    if (are_constant) {
      constant |= (piece.source->bits() >> piece.shift & ((uint64_t{1} << bits) - 1)) << i * bits;
    }
    ascend &= piece.source == first.source && piece.shift == first.shift + i * bits;
    descend &= piece.source == first.source && piece.shift == first.shift - i * bits;
  }
  if (are_constant) return builder.Constant(kind, static_cast<int64_t>(constant));
  if (ascend) return builder.Convert(builder.URShift(first.source, first.shift), kind);
  if (!descend) return nullptr;
  Node* value = builder.Convert(builder.URShift(first.source, pieces.back().shift), kind);
  return builder.URShift(builder.Unary(Op::kReverseBytes, value), BitWidth(kind) - count * bits);
}

// Tries the first `count` stores of a run.
bool TryMerge(Graph& graph, std::span<const Piece> run, size_t count, int size) {
  Piece sorted[kWidestStore];
  std::copy_n(run.begin(), count, sorted);
  std::sort(sorted, sorted + count, [](const Piece& a, const Piece& b) { return a.offset < b.offset; });
  for (size_t i = 1; i < count; ++i) {
    if (sorted[i].offset != sorted[i - 1].offset + size) return false;
  }
  Node* last = run[count - 1].store;
  Builder builder(graph, nullptr, last->position());
  Node* value = Combine(builder, {sorted, count}, 8 * size);
  if (value == nullptr) return false;

  Note(graph, last, Applied(Topic::kOther), count, " adjacent stores become one");
  ir::Access access = sorted[0].store->access();
  access.type = value->kind() == Kind::kLong ? JavaKind::kLong
                : count * size == 4          ? JavaKind::kInt
                                             : JavaKind::kShort;
  graph.SetInput(last, slot::kIndex, sorted[0].store->index());
  graph.SetInput(last, slot::kStored, value);
  graph.SetAttribute(last, access);
  for (const Piece& piece : run.first(count - 1)) graph.Unlink(piece.store);
  return true;
}

void MergeFrom(Graph& graph, Node* first) {
  const ir::Access access = first->access();
  if (!access.is_element || first->stored()->kind() != Kind::kInt || !IsPlainStore(first) ||
      !IsPlainStore(first->next())) {
    return;
  }
  const Address start = Address::Of(graph, first);
  Piece run[kWidestStore];
  size_t length = 0;
  for (Node* store = first; IsPlainStore(store) && static_cast<int>(length) * start.size < kWidestStore;
       store = store->next()) {
    const Address address = Address::Of(graph, store);
    if (address.base != start.base || !address.HasSameIndex(start) || address.access.type != access.type ||
        address.access.slice != access.slice) {
      break;
    }
    run[length++] = Piece::Of(store, address);
    if (IsReadAt(store, access.slice)) break;
  }
  for (size_t count = kWidestStore; count > 1; count /= 2) {
    if (count <= length && TryMerge(graph, {run, length}, count, start.size)) return;
  }
}

bool IsNewestObject(const Node* object, const Node* point) {
  constexpr int kLookBack = 64;
  for (int steps = 0; steps < kLookBack && !point->Has(ir::kSafepoint) && !point->Has(ir::kMerge); ++steps) {
    point = point->control();
  }
  return point == object;
}

}  // namespace

void EliminateStores(Graph& graph) {
  if (!graph.options().eliminate_stores) return;
  ForEachNode(graph, Op::kStore, [&](Node* store) {
    if (!IsPlainStore(store) || !(IsOverwritten(graph, store) || RewritesInitialZero(graph, store))) return;
    Note(graph, store, Applied(Topic::kOther), "a store that nothing can see is removed");
    graph.Unlink(store);
  });
}

void MergeStores(Graph& graph) {
  if (graph.options().merge_stores) {
    ForEachNode(graph, Op::kStore, [&](Node* store) { MergeFrom(graph, store); });
  }
}

void MarkInitializingStores(Graph& graph) {
  if (!graph.options().reduce_card_marks) return;
  ForEachNode(graph, Op::kStore, [&](Node* store) {
    const Node* object = store->base()->Uncast();
    if (store->stored()->kind() != Kind::kRef || !ir::IsAllocation(object) ||
        !IsNewestObject(object, store)) {
      return;
    }
    ir::Access access = store->access();
    access.is_initializing = true;
    graph.SetAttribute(store, access);
  });
}

}  // namespace fathom::opt
