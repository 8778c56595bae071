// Verification by type inference, for class files without stack maps: a data-flow analysis over the blocks.
//
// A subroutine is analysed once for all its callers. So that it does not blur their types, each state records
// which locals were written since each pending jsr; ret takes only those from the subroutine, and the others
// from the jsr that it returns to.
#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "compiler/bytecode/verifier/method_verifier.h"

namespace fathom::bytecode::verifier {
namespace {

bool IsJsr(Bytecode op) { return op == Bytecode::kJsr || op == Bytecode::kJsrW; }

class TypeInference final : MethodVerifier {
 public:
  TypeInference(TypeSystem& types, const MethodInfo& method) : MethodVerifier(types, method, true) {}

  void Run() {
    CheckStructure();
    if (failed()) return;
    FindBlocks();
    EnterMethod();
    FlowInto(0, frame_.stack);
    while (!pending_.empty() && !failed()) RunBlock(pending_.extract(pending_.begin()).value());
  }

 private:
  struct Subroutine {
    int entry;
    std::vector<bool> written;
  };
  // Outermost first.
  using Subroutines = std::vector<Subroutine>;

  struct State {
    Frame frame;
    Subroutines subroutines;
  };

  // A jsr and a ret each start a block, so that their states are at hand for each other.
  void FindBlocks() {
    starts_block_.resize(code_size());
    for (const ExceptionHandler& handler : code_.handlers) starts_block_[handler.handler_bci] = true;
    for (const Instruction instruction : BytecodeStream(code_.bytes)) {
      instruction.ForEachTarget([&](int target) { starts_block_[target] = true; });
      if (IsJsr(instruction.op())) callers_[instruction.branch_target()].push_back(instruction.bci());
      if (IsJsr(instruction.op()) || instruction.op() == Bytecode::kRet) {
        starts_block_[instruction.bci()] = true;
      }
    }
  }

  void RunBlock(int start) {
    frame_ = states_[start].frame;
    subroutines_ = states_[start].subroutines;
    for (bci_ = start; !failed(); bci_ = At(bci_).next_bci()) {
      const Instruction instruction = At(bci_);
      FlowIntoHandlers();
      if (IsJsr(instruction.op())) return CallSubroutine(instruction.branch_target());
      if (instruction.op() == Bytecode::kRet) return LeaveSubroutine(frame_.local(instruction.local_index()));
      Execute(instruction);
      if (IsConstructorCall(instruction)) FlowIntoHandlers();
      instruction.ForEachTarget([&](int target) { FlowInto(target, frame_.stack); });
      if (instruction.Has(kStops)) return;
      const int next = instruction.next_bci();
      if (next == code_size() || starts_block_[next]) return FlowInto(next, frame_.stack);
    }
  }

  void FlowIntoHandlers() {
    for (const ExceptionHandler& handler : code_.handlers) {
      if (!handler.Covers(bci_)) continue;
      if (code_.max_stack == 0) Reject("Operand stack overflow");
      const Type caught = CaughtType(handler);
      FlowInto(handler.handler_bci, {&caught, 1});
    }
  }

  void SetLocal(size_t index, Type type) override {
    MethodVerifier::SetLocal(index, type);
    for (Subroutine& subroutine : subroutines_) subroutine.written[index] = true;
  }

  Subroutines::iterator FindSubroutine(int entry) {
    return std::find_if(subroutines_.begin(), subroutines_.end(),
                        [&](const Subroutine& each) { return each.entry == entry; });
  }

  void CallSubroutine(int entry) {
    if (FindSubroutine(entry) != subroutines_.end()) return Reject("Recursive call to jsr entry");
    subroutines_.push_back({entry, std::vector<bool>(code_.max_locals)});
    Push(Type(Type::kReturnAddress, entry));
    FlowInto(entry, frame_.stack);
    if (const auto known = ret_of_.find(entry); known != ret_of_.end()) pending_.insert(known->second);
  }

  void LeaveSubroutine(Type address) {
    if (address.kind != Type::kReturnAddress) {
      return Reject("The local variable does not hold a return address");
    }
    const int entry = address.data;
    const auto left = FindSubroutine(entry);
    if (left == subroutines_.end()) return Reject("Illegal return from subroutine");
    if (ret_of_.try_emplace(entry, bci_).first->second != bci_) {
      return Reject("Multiple returns to single jsr");
    }

    const std::vector<bool> written = std::move(left->written);
    subroutines_.erase(left, subroutines_.end());
    const Frame at_ret = frame_;
    for (const int jsr : callers_[entry]) {
      const auto caller = states_.find(jsr);
      if (caller == states_.end()) continue;
      const Frame& at_jsr = caller->second.frame;
      frame_.locals.resize(std::max(at_ret.locals.size(), at_jsr.locals.size()));
      for (size_t i = 0; i < frame_.locals.size(); ++i) {
        frame_.locals[i] = (written[i] ? at_ret : at_jsr).local(i);
      }
      FlowInto(At(jsr).next_bci(), frame_.stack);
    }
  }

  // Merges the current locals and subroutines, and `stack`, into the state at `target`.
  void FlowInto(int target, std::span<const Type> stack) {
    if (target == code_size()) return Reject("Falling off the end of the code");
    const auto [entry, is_new] = states_.try_emplace(target);
    State& state = entry->second;
    if (is_new) {
      state = {{frame_.locals, {stack.begin(), stack.end()}, frame_.is_this_uninitialized}, subroutines_};
      Charge(frame_.locals.size() + stack.size() + subroutines_.size() * code_.max_locals);
    }
    const bool frame_changed = MergeFrame(state.frame, stack);
    if (MergeSubroutines(state.subroutines) || frame_changed || is_new) pending_.insert(target);
  }

  bool MergeFrame(Frame& into, std::span<const Type> stack) {
    if (stack.size() != into.stack.size()) {
      Reject("Inconsistent stack height ", stack.size(), " != ", into.stack.size());
      return false;
    }
    bool changed = frame_.is_this_uninitialized && !into.is_this_uninitialized;
    into.is_this_uninitialized |= changed;
    const auto merge = [&](Type& known, Type arriving) {
      const Type merged = types_.Merge(known, arriving);
      changed |= merged != known;
      return known = merged;
    };
    for (size_t i = 0; i < into.locals.size(); ++i) merge(into.locals[i], frame_.local(i));
    for (size_t i = 0; i < stack.size(); ++i) {
      if (merge(into.stack[i], stack[i]) == Type()) Reject("Mismatched stack types");
    }
    return changed;
  }

  // Code is within a subroutine only if it is on every path.
  bool MergeSubroutines(Subroutines& into) {
    bool changed = std::erase_if(into, [&](const Subroutine& each) {
                     return FindSubroutine(each.entry) == subroutines_.end();
                   }) != 0;
    for (Subroutine& known : into) {
      const std::vector<bool>& written = FindSubroutine(known.entry)->written;
      for (size_t i = 0; i < written.size(); ++i) {
        if (written[i] && !known.written[i]) known.written[i] = changed = true;
      }
    }
    return changed;
  }

  std::vector<bool> starts_block_;
  std::map<int, State> states_;
  std::set<int> pending_;
  Subroutines subroutines_;
  // Both by a subroutine's entry.
  std::map<int, std::vector<int>> callers_;
  std::map<int, int> ret_of_;
};

}  // namespace

void InferTypes(TypeSystem& types, const MethodInfo& method) { TypeInference(types, method).Run(); }

}  // namespace fathom::bytecode::verifier
