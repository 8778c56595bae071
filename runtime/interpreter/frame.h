// The interpreter's frames. They lie on the thread's slot stack, which grows up:
//
//   locals | InterpreterFrame | operand stack ... free ... locked objects
//
// A callee's first locals are the very slots in which its caller pushed the arguments. Locked objects grow
// down from the far end, so that a frame may hold any number.
#pragma once

#include <cstdint>

#include "runtime/classes/method.h"
#include "runtime/classes/value.h"
#include "runtime/heap/object.h"
#include "runtime/threads/frames.h"

namespace fathom::vm {

// A local variable or a place on the operand stack. Each says whether it holds a reference, so the collector
// needs no map. A long or double is split over two slots, the low half first.
class Slot {
 public:
  Slot() = default;

  static Slot OfBits(uint32_t bits) { return Slot(bits); }
  static Slot OfRef(Ref reference) { return Slot(kReferenceTag | reference.bits()); }

  // Returns the slot after those that it filled: none for kVoid, two for a long or double.
  static Slot* Store(Slot* at, JavaKind kind, Value value) {
    if (kind == JavaKind::kVoid) return at;
    *at++ = kind == JavaKind::kReference ? OfRef(value.AsRef()) : OfBits(static_cast<uint32_t>(value.bits));
    if (SlotCount(kind) == 2) *at++ = OfBits(static_cast<uint32_t>(value.bits >> 32));
    return at;
  }
  static Value Load(const Slot* at, JavaKind kind) {
    return Value::FromBits(at[0].bits() | (SlotCount(kind) == 2 ? uint64_t{at[1].bits()} << 32 : 0));
  }

  uint32_t bits() const { return static_cast<uint32_t>(word_); }
  Ref ref() const { return Ref::FromBits(bits()); }
  bool is_reference() const { return (word_ & kReferenceTag) != 0; }

 private:
  static constexpr uint64_t kReferenceTag = uint64_t{1} << 32;

  explicit Slot(uint64_t word) : word_(word) {}

  uint64_t word_ = 0;
};

// What it tells of the bci and the stack holds whenever its thread is anywhere but in the interpreter's loop.
class InterpreterFrame : public FrameLink {
 public:
  int32_t bci() const { return static_cast<int32_t>(pc - code); }
  Slot* stack_base() { return reinterpret_cast<Slot*>(this + 1); }

  // The locks that it holds, outermost first. A synchronized method's own leads.
  Ref& lock(uint32_t index) const { return locks_end[-1 - static_cast<int64_t>(index)]; }

  // Writes what on-stack replacement expects: max_locals locals, with a long or double whole in its first
  // slot, and then lock_count objects.
  void CopyStateTo(uint64_t* buffer) const;

  void ForEachReference(ReferenceVisitor& visitor);

  // Its return leaves the interpreter's loop.
  bool is_entry;
  Method* method;
  // In the interpreter's own copy of the bytecode. Both are null in a native method.
  const uint8_t* code;
  const uint8_t* pc;
  union {
    Slot* locals;
    Value* native_arguments;
  };
  Slot* stack_top;
  Ref* locks_end;
  uint32_t lock_count;
  // What Thread::slot_stack_top was before the frame was pushed.
  char* outer_top;
};

}  // namespace fathom::vm
