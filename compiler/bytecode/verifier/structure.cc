// The static constraints on code (JVMS 4.9.1). They hold for unreachable instructions too.
#include <algorithm>

#include "absl/strings/match.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/format_rules.h"
#include "compiler/bytecode/verifier/method_verifier.h"

namespace fathom::bytecode::verifier {

void MethodVerifier::CheckStructure() {
  is_start_.resize(code_size());
  for (int bci = 0, length = 0; bci < code_size(); bci += length) {
    length = CheckedLength(code_.bytes, bci);
    if (length == 0) return Reject("Bad instruction at bci ", bci);
    is_start_[bci] = true;
  }
  CheckTables();
  for (const Instruction instruction : BytecodeStream(code_.bytes)) {
    bci_ = instruction.bci();
    CheckOperands(instruction);
  }
  bci_ = -1;
}

void MethodVerifier::CheckTables() {
  const auto is_range = [&](int start, int end) {
    return IsInstruction(start) && (end == code_size() || IsInstruction(end));
  };
  for (const ExceptionHandler& handler : code_.handlers) {
    if (!is_range(handler.start_bci, handler.end_bci)) Malformed("Illegal exception table range");
    if (!IsInstruction(handler.handler_bci)) Malformed("Illegal exception table handler");
    if (!types_.IsAssignable(CaughtType(handler), types_.Named("java/lang/Throwable"))) {
      Reject("Catch type is not a subclass of Throwable in exception handler ", int{handler.handler_bci});
    }
  }
  if (infers_) return;
  for (const LocalVariable& variable : code_.local_variables) {
    if (!is_range(variable.start_bci, variable.start_bci + variable.length)) {
      Malformed("Illegal local variable table range");
    }
  }
}

void MethodVerifier::CheckOperands(Instruction instruction) {
  const Bytecode op = instruction.op();
  if (Has(op, kReadsLocal | kWritesLocal)) {
    if (instruction.local_index() + SlotCount(instruction.local_kind()) > code_.max_locals) {
      Reject("Illegal local variable number");
    }
  } else if (Has(op, kBranches | kSwitches)) {
    instruction.ForEachTarget([&](int target) {
      if (!IsInstruction(target)) Reject("Illegal target of jump or branch");
    });
    if (Has(op, kSwitches)) CheckSwitch(instruction);
  } else if (Has(op, kAccessesField)) {
    if (pool_.tag(instruction.pool_index()) != Tag::kFieldref) Reject("Illegal type in constant pool");
  } else if (Has(op, kInvokes)) {
    CheckInvoke(instruction);
  } else if (Has(op, kUsesPool)) {
    op <= Bytecode::kLdc2W ? CheckConstant(instruction) : CheckClassOperand(instruction);
  } else if (op == Bytecode::kNewarray && instruction.element_kind() == JavaKind::kVoid) {
    Reject("Illegal primitive array type");
  }
}

void MethodVerifier::CheckSwitch(Instruction instruction) {
  for (int at = instruction.bci() + 1; at % 4 != 0 && types_.file().major_version < kJava7Version; ++at) {
    if (code_.bytes[at] != 0) Reject("Nonzero padding byte in switch");
  }
  const SwitchView view = instruction.switch_view();
  for (int i = 1; i < view.case_count(); ++i) {
    if (view.key(i - 1) >= view.key(i)) Reject("Unsorted lookupswitch");
  }
}

void MethodVerifier::CheckConstant(Instruction instruction) {
  const Type type = ConstantType(instruction.pool_index());
  const bool is_too_early =
      pool_.tag(instruction.pool_index()) == Tag::kClass && types_.file().major_version < kJava5Version;
  if (type == Type() || is_too_early || type.is_wide() != (instruction.op() == Bytecode::kLdc2W)) {
    Reject("Illegal type in constant pool");
  }
}

void MethodVerifier::CheckInvoke(Instruction instruction) {
  const Bytecode op = instruction.op();
  const int index = instruction.pool_index();
  const Tag tag = pool_.tag(index);
  const bool takes_either = (op == Bytecode::kInvokespecial || op == Bytecode::kInvokestatic) &&
                            types_.file().major_version >= kJava8Version;
  const Tag expected = op == Bytecode::kInvokedynamic     ? Tag::kInvokeDynamic
                       : op == Bytecode::kInvokeinterface ? Tag::kInterfaceMethodref
                                                          : Tag::kMethodref;
  if (tag != expected && !(takes_either && tag == Tag::kInterfaceMethodref)) {
    return Reject("Illegal type in constant pool");
  }

  const auto [name, descriptor] = pool_.NameAndTypeAt(pool_.SecondIndex(index));
  if (absl::StartsWith(name, "<") && !IsConstructorCall(instruction)) {
    Reject("Illegal call to internal method");
  }
  if (instruction.length() == 3) return;
  const int count = op == Bytecode::kInvokeinterface ? ParameterSlots(descriptor) + 1 : 0;
  if (code_.bytes[bci_ + 3] != count || code_.bytes[bci_ + 4] != 0) {
    Reject("Bad third or fourth operand byte");
  }
}

void MethodVerifier::CheckClassOperand(Instruction instruction) {
  if (pool_.tag(instruction.pool_index()) != Tag::kClass) return Reject("Illegal type in constant pool");
  const int dimensions = types_.DimensionsOf(ClassOperand(instruction));
  const Bytecode op = instruction.op();
  if (op == Bytecode::kNew && dimensions > 0) Reject("Illegal new instruction");
  if (op == Bytecode::kAnewarray && dimensions >= kMaxArrayDimensions) {
    Reject("Array with too many dimensions");
  }
  if (op == Bytecode::kMultianewarray &&
      (instruction.dimensions() == 0 || instruction.dimensions() > dimensions)) {
    Reject("Illegal dimension in multianewarray instruction");
  }
}

}  // namespace fathom::bytecode::verifier
