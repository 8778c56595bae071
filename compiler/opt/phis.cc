#include "compiler/opt/phis.h"

#include <algorithm>
#include <bit>

namespace fathom::opt {
namespace {

constexpr size_t kLargestCycle = 32;

// Around a loop a range may shrink by one value at a time, billions of times. These steps soon run out.
bool IsBigStep(const Type* from, const Type* to) {
  const auto magnitude = [](const Type* type) {
    return std::bit_width(static_cast<uint64_t>(type->max) - static_cast<uint64_t>(type->min));
  };
  if (from->kind == Kind::kRef) return from->min == to->min || from->min == 0;
  return magnitude(from) != magnitude(to) || from->zeros != to->zeros || from->ones != to->ones;
}

bool IsCastOf(const Node* node, const Node* value) {
  while (node != value && node->Is(Op::kCast)) node = node->input(slot::kCastValue);
  return node == value;
}

// The nearest node of which every value of a Region's phi is a cast.
Node* CommonValue(const Node* phi) {
  Node* common = phi->phi_value(0);
  for (const Edge& edge : phi->inputs().subspan(slot::kFirstPhiValue + 1)) {
    while (!IsCastOf(edge.input, common)) {
      if (!common->Is(Op::kCast)) return nullptr;
      common = common->input(slot::kCastValue);
    }
  }
  return common;
}

// Whether only the entry value can come round the loop, through any phis on the way.
bool IsInvariant(Node* phi) {
  const Node* entry = phi->phi_value(slot::kEntry)->Uncast();
  Node* cycle[kLargestCycle] = {phi};
  size_t size = 1;
  for (size_t i = 0; i < size; ++i) {
    for (const Edge& edge : cycle[i]->inputs().subspan(slot::kFirstPhiValue)) {
      Node* value = edge.input->Uncast();
      if (value == entry || std::find(cycle, cycle + size, value) != cycle + size) continue;
      if (!value->Is(Op::kPhi) || size == kLargestCycle) return false;
      cycle[size++] = value;
    }
  }
  return true;
}

}  // namespace

const Type* NarrowedPhiType(Types& types, const Node* phi) {
  const Type* met = phi->phi_value(0)->type();
  for (const Edge& edge : phi->inputs().subspan(slot::kFirstPhiValue + 1)) {
    if (edge.input != phi) met = types.Meet(met, edge.input->type());
  }
  const Type* narrowed = types.Join(met, phi->type());
  const bool is_better = !narrowed->is_empty && Types::IsSubtype(narrowed, phi->type()) &&
                         (!phi->merge()->is_loop() || IsBigStep(phi->type(), narrowed));
  return is_better ? narrowed : phi->type();
}

Node* OnlyValueOf(Builder& builder, Node* phi) {
  Node* value = phi->merge()->is_loop() ? (IsInvariant(phi) ? phi->phi_value(slot::kEntry) : nullptr)
                                        : CommonValue(phi);
  if (value == nullptr || value->kind() >= Kind::kVector) return value;
  // The phi's users may rely on its type, which holds only from the merge on.
  return builder.Cast(phi->merge(), value, phi->type());
}

}  // namespace fathom::opt
