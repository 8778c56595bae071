// Decodes instructions in place. The code must be well formed: see CheckedLength.
#pragma once

#include <cstdint>

#include "compiler/bytecode/big_endian.h"
#include "compiler/bytecode/bytecodes.h"
#include "compiler/bytecode/java_kind.h"

namespace fathom::bytecode {

// The operands of a tableswitch or lookupswitch. Cases ascend by key, and targets are bcis.
class SwitchView {
 public:
  SwitchView(const uint8_t* code, int bci)
      : words_(code + ((bci + 4) & ~3)),
        bci_(bci),
        is_table_(Bytecode{code[bci]} == Bytecode::kTableswitch) {}

  bool is_table() const { return is_table_; }
  int case_count() const { return is_table_ ? Word(2) - Word(1) + 1 : Word(1); }
  int32_t key(int index) const { return is_table_ ? Word(1) + index : Word(2 + 2 * index); }
  int target(int index) const { return TargetAt(is_table_ ? 3 + index : 3 + 2 * index); }
  int default_target() const { return TargetAt(0); }
  int length() const { return 4 - (bci_ & 3) + 4 * (is_table_ ? 3 + case_count() : 2 + 2 * case_count()); }

  // The index of the case for `value`, or -1.
  int Find(int32_t value) const {
    if (is_table_) return value >= Word(1) && value <= Word(2) ? value - Word(1) : -1;
    for (int low = 0, high = case_count(); low < high;) {
      const int middle = (low + high) / 2;
      if (key(middle) == value) return middle;
      if (key(middle) < value) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return -1;
  }

  int TargetOf(int32_t value) const {
    const int index = Find(value);
    return index < 0 ? default_target() : target(index);
  }

 private:
  int32_t Word(int index) const { return ReadS4(words_ + 4 * index); }
  // Unverified offsets may wrap.
  int TargetAt(int index) const { return static_cast<int>(bci_ + ReadU4(words_ + 4 * index)); }

  const uint8_t* words_;
  int bci_;
  bool is_table_;
};

// The instruction at a bci. A wide prefix is folded in: op() is never kWide.
class Instruction {
 public:
  Instruction(Bytes code, int bci) : at_(code.data() + bci), bci_(bci) {}

  int bci() const { return bci_; }
  bool is_wide() const { return Bytecode{at_[0]} == Bytecode::kWide; }
  Bytecode op() const { return Bytecode{at_[is_wide() ? 1 : 0]}; }
  bool Has(int traits) const { return bytecode::Has(op(), traits); }

  int length() const {
    if (const int fixed = kBytecodes[at_[0]].length; fixed != 0) [[likely]]
      return fixed;
    if (is_wide()) return op() == Bytecode::kIinc ? 6 : 4;
    return switch_view().length();
  }
  int next_bci() const { return bci_ + length(); }

  // For loads, stores, iinc and ret; iload_0 and its like included.
  int local_index() const {
    const Bytecode first{at_[0]};
    if (first >= Bytecode::kIload0 && first <= Bytecode::kAload3) return (first - Bytecode::kIload0) % 4;
    if (first >= Bytecode::kIstore0 && first <= Bytecode::kAstore3) return (first - Bytecode::kIstore0) % 4;
    return is_wide() ? ReadU2(at_ + 2) : at_[1];
  }
  JavaKind local_kind() const {
    if (op() == Bytecode::kIinc) return JavaKind::kInt;
    if (op() == Bytecode::kRet) return JavaKind::kReference;
    return KindOfDescriptor(Has(kReadsLocal) ? InfoOf(op()).pushes[0] : InfoOf(op()).pops[0]);
  }
  int increment() const { return is_wide() ? ReadS2(at_ + 4) : static_cast<int8_t>(at_[2]); }

  // For iconst_*, bipush and sipush.
  int32_t immediate() const {
    if (op() == Bytecode::kBipush) return static_cast<int8_t>(at_[1]);
    return op() == Bytecode::kSipush ? ReadS2(at_ + 1) : op() - Bytecode::kIconst0;
  }

  int pool_index() const { return op() == Bytecode::kLdc ? at_[1] : ReadU2(at_ + 1); }

  int branch_target() const {
    if (op() < Bytecode::kGotoW) return bci_ + ReadS2(at_ + 1);
    return static_cast<int>(bci_ + ReadU4(at_ + 1));
  }
  SwitchView switch_view() const { return {at_ - bci_, bci_}; }

  // For newarray. kVoid if the operand is out of range.
  JavaKind element_kind() const {
    return at_[1] >= 4 && at_[1] <= 11 ? KindOfDescriptor("ZCFDBSIJ"[at_[1] - 4]) : JavaKind::kVoid;
  }
  // For multianewarray.
  int dimensions() const { return at_[3]; }

  // Calls `visit(bci)` for each explicit target: none, a branch's, or a switch's default and then its cases.
  template <typename Visitor>
  void ForEachTarget(Visitor visit) const {
    if (Has(kBranches)) visit(branch_target());
    if (!Has(kSwitches)) return;
    const SwitchView view = switch_view();
    visit(view.default_target());
    for (int i = 0, count = view.case_count(); i < count; ++i) visit(view.target(i));
  }

 private:
  const uint8_t* at_;
  int bci_;
};

// for (Instruction instruction : BytecodeStream(code.bytes)) ...
class BytecodeStream {
 public:
  explicit BytecodeStream(Bytes code) : BytecodeStream(code, 0, static_cast<int>(code.size())) {}
  BytecodeStream(Bytes code, int start_bci, int end_bci) : code_(code), bci_(start_bci), end_bci_(end_bci) {}

  BytecodeStream begin() const { return *this; }
  int end() const { return end_bci_; }
  bool operator!=(int end_bci) const { return bci_ < end_bci; }
  Instruction operator*() const { return {code_, bci_}; }
  void operator++() { bci_ = (**this).next_bci(); }

 private:
  Bytes code_;
  int bci_;
  int end_bci_;
};

// The length of the instruction at `bci` in unverified code; 0 if it is illegal or runs past the end.
int CheckedLength(Bytes code, int bci);

}  // namespace fathom::bytecode
