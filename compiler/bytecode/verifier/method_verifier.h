// What the two verifiers share: the constraints on a method's code, and each instruction's effect on types.
// They differ only in where the types at a join come from.
//
// Errors are sticky. After one, an operation does something harmless, and the driving loop stops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/verifier/type_system.h"

namespace fathom::bytecode::verifier {

// JVMS 4.10.1: the StackMapTable gives the types at each join.
void CheckTypes(TypeSystem& types, const MethodInfo& method);
// JVMS 4.10.2: they are found by iterating to a fixed point.
void InferTypes(TypeSystem& types, const MethodInfo& method);

struct Frame {
  // Those beyond the end are kTop. A long or double counts only while both of its halves are there, so
  // storing over one half needs no care for the other.
  std::vector<Type> locals;
  std::vector<Type> stack;
  // In a constructor that has yet to call another.
  bool is_this_uninitialized = false;

  Type local(size_t index) const { return index < locals.size() ? locals[index] : Type(); }
};

class MethodVerifier {
 protected:
  MethodVerifier(TypeSystem& types, const MethodInfo& method, bool infers)
      : types_(types), method_(method), code_(method.code), pool_(*code_.pool), infers_(infers) {}
  ~MethodVerifier() = default;

  bool failed() const { return types_.failed(); }
  int code_size() const { return static_cast<int>(code_.bytes.size()); }
  Instruction At(int bci) const { return {code_.bytes, bci}; }
  bool IsInstruction(int bci) const { return bci >= 0 && bci < code_size() && is_start_[bci]; }

  [[gnu::cold]] void Reject(const absl::AlphaNum& a, const absl::AlphaNum& b = "",
                            const absl::AlphaNum& c = "", const absl::AlphaNum& d = "");
  [[gnu::cold]] void Malformed(absl::string_view why);
  // Counts the types that are stored for joins, so that a hostile method cannot take gigabytes.
  void Charge(size_t types);

  // Finds the instructions, and checks them and the tables that refer to them, all without types.
  void CheckStructure();
  void EnterMethod();
  // Applies any instruction but jsr and ret to `frame_`.
  void Execute(Instruction instruction);
  Type CaughtType(const ExceptionHandler& handler);
  bool IsConstructorCall(Instruction instruction) const;

  void Push(Type type);
  virtual void SetLocal(size_t index, Type type);

  TypeSystem& types_;
  const MethodInfo& method_;
  const Code& code_;
  const ConstantPool& pool_;
  Frame frame_;
  // Where errors are reported, or -1.
  int bci_ = -1;

 private:
  // structure.cc
  void CheckTables();
  void CheckOperands(Instruction instruction);
  void CheckSwitch(Instruction instruction);
  void CheckConstant(Instruction instruction);
  void CheckInvoke(Instruction instruction);
  void CheckClassOperand(Instruction instruction);

  // method_verifier.cc
  void Mismatch(const char* place, absl::string_view expected, Type found);
  Type PopSlot();
  Type Pop(Type expected);
  Type PopReference();
  Type PopArray(Bytecode op);
  void LoadLocal(Instruction instruction);
  void StoreLocal(Instruction instruction);
  void AccessArray(Bytecode op);
  void ShuffleStack(Bytecode op);
  void Return(Bytecode op);
  void AccessField(Instruction instruction);
  void Invoke(Instruction instruction);
  void CheckSpecialCall(const MemberRef& member, bool names_interface);
  void InitializeObject(const MemberRef& constructor);
  void ReplaceEverywhere(Type old_type, Type new_type);
  Type ConstantType(int index);
  Type ClassOperand(Instruction instruction) {
    return types_.Named(pool_.ClassNameAt(instruction.pool_index()));
  }

  const bool infers_;
  std::vector<bool> is_start_;
  std::vector<Type> arguments_;
  size_t charged_ = 0;
};

}  // namespace fathom::bytecode::verifier
