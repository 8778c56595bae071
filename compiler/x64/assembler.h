// xbyak over a plain arena buffer, with its own labels, jumps and constant pool.
//
// xbyak's labels cost a hash table entry each, and cannot shorten a forward jump. Here a jump leaves a gap in
// the buffer, and Finish gives each its shortest form and moves every recorded offset to match.
#pragma once

#include <xbyak/xbyak.h>

#include <cstdint>
#include <span>

#include "compiler/host/compiled_code.h"
#include "compiler/support/arena.h"
#include "compiler/x64/instructions.h"

namespace fathom::x64 {

enum class Label : uint32_t { kNone = UINT32_MAX };

class Assembler : public Xbyak::CodeGenerator {
 public:
  // A 32-bit field that is filled in later. It is too large for any shorter encoding.
  static constexpr int32_t kPlaceholder = 0x7EDCBA98;

  Assembler(Arena& arena, size_t expected_instructions, host::CompiledCode& out);

  uint32_t offset() const { return static_cast<uint32_t>(size_); }
  // Makes room for any one Instruction.
  void Reserve() {
    if (size_ + kMostBytesAtOnce > maxSize_) [[unlikely]]
      Grow();
  }

  Label NewLabel();
  void Bind(Label label);
  void Jump(Label target) { AddGap(Gap::Kind::kJump, Condition::kEqual, target); }
  void JumpIf(Condition condition, Label target) { AddGap(Gap::Kind::kJumpIf, condition, target); }
  // A call whose distance is kPlaceholder.
  void CallPlaceholder() { call(getCurr() + 5 + kPlaceholder); }
  // Pads so that the loop from here to `end` spans the fewest cache lines.
  void AlignLoop(Label end) { AddGap(Gap::Kind::kPadding, Condition::kEqual, end); }

  // Each returns an offset in the pool. A constant is aligned to its size.
  uint32_t AddConstant(const void* bytes, uint32_t size);
  // Its entries are 32-bit distances from the table. A repeat of the last table is shared.
  uint32_t AddJumpTable(std::span<const Label> targets);

  // These fill in the kPlaceholder of the last instruction, which at most one byte follows.
  void ReferToPool(uint32_t pool_offset);
  void ReferToStart();
  void Relocate(host::Relocation::Kind kind, const void* target, int32_t addend = 0);

  // A fault of the next instruction goes on at the label.
  void AddNullTrap(Label continuation);

  // Writes the bytes to the CompiledCode, and corrects the offsets of its sites, relocations and notes.
  void Finish();

 private:
  static constexpr size_t kMostBytesAtOnce = 1024;

  struct Gap {
    enum class Kind : uint8_t { kJump, kJumpIf, kPadding };

    uint32_t offset;
    Label target;
    Kind kind;
    Condition condition;
    uint8_t size;
    // How far the code that precedes it moves.
    int32_t shift;
  };

  struct Binding {
    uint32_t offset;
    uint32_t gaps_before;
  };

  // A field that holds the distance to the start of the pool or of the code, plus `addend`.
  struct Reference {
    uint32_t offset;
    int32_t addend;
    bool is_to_pool;
  };

  struct TableEntry {
    uint32_t table;
    uint32_t offset;
    Label target;
  };

  void Grow();
  void AddGap(Gap::Kind kind, Condition condition, Label target);
  uint32_t FindPlaceholder() const;
  uint32_t ExtendPool(uint32_t size, uint32_t alignment);

  int32_t FinalOffset(Label label) const;
  void ComputeShifts();
  void ShortenJumps();
  void ChoosePadding();
  void CopyCode(uint8_t* bytes) const;
  template <typename Records>
  void CorrectOffsets(Records& records) const;

  Arena& arena_;
  host::CompiledCode& out_;
  ArenaVector<Binding> labels_;
  ArenaVector<Gap> gaps_;
  ArenaVector<uint8_t> pool_;
  uint32_t pool_alignment_ = 1;
  ArenaVector<Reference> references_;
  ArenaVector<TableEntry> table_entries_;
};

}  // namespace fathom::x64
