// The abstract interpreter's frame: the node that each local, stack slot and monitor holds.
//
// As in the JVM, a long or double takes two slots, of which the second is null. A dead local is null too.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/ir/node.h"
#include "compiler/support/arena.h"

namespace fathom::parse {

class Frame {
 public:
  Frame() = default;
  Frame(Arena& arena, uint32_t max_locals, uint32_t max_stack, uint32_t max_locks)
      : slots_(arena.NewArray<ir::Node*>(max_locks + max_locals + max_stack)),
        first_local_(max_locks),
        first_operand_(max_locks + max_locals),
        top_(first_operand_) {}

  Frame Copy(Arena& arena) const {
    Frame copy = *this;
    copy.slots_ = arena.Copy(slots_);
    return copy;
  }

  // Every slot that may be in use. An unused lock slot is null.
  std::span<ir::Node*> slots() const { return slots_.first(top_); }
  std::span<ir::Node*> locks() const { return slots_.first(lock_count_); }
  std::span<ir::Node*> locals() const { return slots_.subspan(first_local_, first_operand_ - first_local_); }
  std::span<ir::Node*> stack() const { return StackOfDepth(stack_depth()); }
  uint32_t stack_depth() const { return top_ - first_operand_; }
  // Popping leaves the values in place, so the stack as it was stays at hand until the next push.
  std::span<ir::Node*> StackOfDepth(uint32_t depth) const { return slots_.subspan(first_operand_, depth); }
  bool HasSameShape(const Frame& other) const {
    return top_ == other.top_ && lock_count_ == other.lock_count_;
  }

  void Push(ir::Node* value) {
    PushSlot(value);
    if (value->kind() == ir::Kind::kLong || value->kind() == ir::Kind::kDouble) PushSlot(nullptr);
  }
  ir::Node* Pop() {
    ir::Node* value = PopSlot();
    return value != nullptr ? value : PopSlot();
  }
  void PushSlot(ir::Node* value) { slots_[top_++] = value; }
  ir::Node* PopSlot() { return slots_[--top_]; }
  void ClearStack() { top_ = first_operand_; }

  bool has_room_for_lock() const { return lock_count_ < first_local_; }
  void PushLock(ir::Node* object) { slots_[lock_count_++] = object; }
  ir::Node* PopLock() { return std::exchange(slots_[--lock_count_], nullptr); }

  // Lets the frame use a cast in place of the value that it narrows.
  void Sharpen(ir::Node* value, ir::Node* cast) {
    if (value == cast || value->is_constant()) return;
    const ir::Node* uncast = value->Uncast();
    for (ir::Node*& slot : slots()) {
      if (slot == value || slot == uncast) slot = cast;
    }
  }

 private:
  std::span<ir::Node*> slots_;
  uint32_t lock_count_ = 0;
  uint32_t first_local_ = 0;
  uint32_t first_operand_ = 0;
  uint32_t top_ = 0;
};

}  // namespace fathom::parse
