// What each instruction needs of the types, and what it does to them (JVMS 4.10.1.9).
#include "compiler/bytecode/verifier/method_verifier.h"

#include <algorithm>
#include <cstring>

#include "compiler/bytecode/descriptor.h"

namespace fathom::bytecode::verifier {
namespace {

using enum Bytecode;

constexpr size_t kMostStoredTypes = size_t{32} << 20;

// For a letter of BytecodeInfo other than A.
Type PrimitiveType(char letter) {
  return letter == 'I'   ? Type::kInt
         : letter == 'J' ? Type::kLong
         : letter == 'F' ? Type::kFloat
                         : Type::kDouble;
}

absl::string_view PrimitiveArrayName(JavaKind element) {
  return absl::string_view("[Z[B[C[S[I[J[F[D").substr(2 * static_cast<size_t>(element), 2);
}

}  // namespace

void MethodVerifier::Reject(const absl::AlphaNum& a, const absl::AlphaNum& b, const absl::AlphaNum& c,
                            const absl::AlphaNum& d) {
  if (failed()) return;
  std::string text = absl::StrCat(a, b, c, d, " in method ", ExternalName(types_.file().name), ".",
                                  method_.name, method_.descriptor);
  if (bci_ >= 0) absl::StrAppend(&text, " at bci ", bci_, " (", NameOf(At(bci_).op()), ")");
  types_.Reject(VerifyError(text));
}

void MethodVerifier::Malformed(absl::string_view why) {
  types_.Reject(ClassFormatError(absl::StrCat(why, " in method ", ExternalName(types_.file().name), ".",
                                              method_.name, method_.descriptor)));
}

void MethodVerifier::Mismatch(const char* place, absl::string_view expected, Type found) {
  Reject(place, ": expected ", expected, absl::StrCat(", found ", types_.Describe(found), ","));
}

void MethodVerifier::Charge(size_t types) {
  if ((charged_ += types) > kMostStoredTypes) Reject("Too many local variables at too many branch targets");
}

void MethodVerifier::EnterMethod() {
  if (!method_.Is(kAccStatic)) {
    frame_.is_this_uninitialized = method_.name == "<init>" && types_.current() != types_.object();
    frame_.locals.push_back(frame_.is_this_uninitialized ? Type::kUninitializedThis : types_.current());
  }
  for (absl::string_view parameter : Parameters(method_.descriptor)) {
    const Type type = frame_.locals.emplace_back(types_.OfDescriptor(parameter));
    if (type.is_wide()) frame_.locals.push_back(type.half());
  }
}

Type MethodVerifier::CaughtType(const ExceptionHandler& handler) {
  return types_.Named(handler.catch_type == 0 ? "java/lang/Throwable"
                                              : pool_.ClassNameAt(handler.catch_type));
}

bool MethodVerifier::IsConstructorCall(Instruction instruction) const {
  return instruction.op() == kInvokespecial && pool_.MemberAt(instruction.pool_index()).name == "<init>";
}

void MethodVerifier::Push(Type type) {
  frame_.stack.push_back(type);
  if (type.is_wide()) frame_.stack.push_back(type.half());
  if (frame_.stack.size() > code_.max_stack) Reject("Operand stack overflow");
}

Type MethodVerifier::PopSlot() {
  if (frame_.stack.empty()) {
    Reject("Operand stack underflow");
    return {};
  }
  const Type type = frame_.stack.back();
  frame_.stack.pop_back();
  return type;
}

Type MethodVerifier::Pop(Type expected) {
  Type found = PopSlot();
  if (expected.is_wide() && found == expected.half()) found = PopSlot();
  if (!types_.IsAssignable(found, expected)) {
    Mismatch("Bad type on operand stack", types_.Describe(expected), found);
  }
  return found;
}

// It may be uninitialized.
Type MethodVerifier::PopReference() {
  const Type found = PopSlot();
  if (!found.is_reference()) Mismatch("Bad type on operand stack", "a reference", found);
  return found;
}

void MethodVerifier::SetLocal(size_t index, Type type) {
  if (index >= frame_.locals.size()) frame_.locals.resize(index + 1);
  frame_.locals[index] = type;
}

void MethodVerifier::Execute(Instruction instruction) {
  const Bytecode op = instruction.op();
  if (Has(op, kReadsLocal)) return LoadLocal(instruction);
  if (Has(op, kWritesLocal)) return StoreLocal(instruction);
  if (Has(op, kAccessesField)) return AccessField(instruction);
  if (Has(op, kInvokes)) return Invoke(instruction);
  if (Has(op, kReturns)) return Return(op);
  if (op >= kIaload && op <= kSastore) return AccessArray(op);
  if (op >= kPop && op <= kSwap) return ShuffleStack(op);

  switch (op) {
    case kAconstNull: return Push(Type::kNull);
    case kLdc:
    case kLdcW:
    case kLdc2W: return Push(ConstantType(instruction.pool_index()));
    case kNew: {
      // What an earlier run of this instruction made must not pass for the new object.
      const Type created(Type::kUninitialized, bci_);
      if (infers_) ReplaceEverywhere(created, Type::kTop);
      return Push(created);
    }
    case kNewarray:
      Pop(Type::kInt);
      return Push(types_.Named(PrimitiveArrayName(instruction.element_kind())));
    case kAnewarray: Pop(Type::kInt); return Push(types_.ArrayOf(ClassOperand(instruction)));
    case kMultianewarray:
      for (int i = 0; i < instruction.dimensions(); ++i) Pop(Type::kInt);
      return Push(ClassOperand(instruction));
    case kArraylength: PopArray(op); return Push(Type::kInt);
    case kAthrow: Pop(types_.Named("java/lang/Throwable")); return;
    case kCheckcast: Pop(types_.object()); return Push(ClassOperand(instruction));
    case kInstanceof: Pop(types_.object()); return Push(Type::kInt);
    default: break;
  }

  // The table says all there is to know of the rest.
  const BytecodeInfo& info = InfoOf(op);
  const bool takes_uninitialized = !infers_ || op == kIfnull || op == kIfnonnull;
  for (size_t i = std::strlen(info.pops); i-- > 0;) {
    if (info.pops[i] != 'A') {
      Pop(PrimitiveType(info.pops[i]));
    } else {
      takes_uninitialized ? PopReference() : Pop(types_.object());
    }
  }
  if (info.pushes[0] != '\0') Push(PrimitiveType(info.pushes[0]));
}

// kTop if the entry cannot be loaded.
Type MethodVerifier::ConstantType(int index) {
  switch (pool_.tag(index)) {
    case Tag::kInteger: return Type::kInt;
    case Tag::kFloat: return Type::kFloat;
    case Tag::kLong: return Type::kLong;
    case Tag::kDouble: return Type::kDouble;
    case Tag::kString: return types_.Named("java/lang/String");
    case Tag::kClass: return types_.Named("java/lang/Class");
    case Tag::kMethodHandle: return types_.Named("java/lang/invoke/MethodHandle");
    case Tag::kMethodType: return types_.Named("java/lang/invoke/MethodType");
    case Tag::kDynamic: return types_.OfDescriptor(pool_.DescriptorAt(index));
    default: return Type::kTop;
  }
}

void MethodVerifier::LoadLocal(Instruction instruction) {
  const int index = instruction.local_index();
  const JavaKind kind = instruction.local_kind();
  const Type found = frame_.local(index);
  const bool suits =
      kind == JavaKind::kReference ? found.is_reference() : found == PrimitiveType(DescriptorLetter(kind));
  if (!suits || (found.is_wide() && frame_.local(index + 1) != found.half())) {
    Mismatch("Bad local variable type", JavaKindName(kind), suits ? Type() : found);
  }
  if (instruction.op() != kIinc) Push(found);
}

void MethodVerifier::StoreLocal(Instruction instruction) {
  const JavaKind kind = instruction.local_kind();
  Type type;
  if (kind != JavaKind::kReference) {
    type = Pop(PrimitiveType(DescriptorLetter(kind)));
  } else {
    type = !frame_.stack.empty() && frame_.stack.back().kind == Type::kReturnAddress ? PopSlot()
                                                                                     : PopReference();
  }
  SetLocal(instruction.local_index(), type);
  if (type.is_wide()) SetLocal(instruction.local_index() + 1, type.half());
}

Type MethodVerifier::PopArray(Bytecode op) {
  const Type array = PopSlot();
  bool suits = types_.DimensionsOf(array) > 0;
  if (suits && op != kArraylength) {
    const char element = "IJFDLBCS"[op - (op >= kIastore ? kIastore : kIaload)];
    const char found = types_.NameOf(array)[1];
    suits = found == element || (element == 'L' && found == '[') || (element == 'B' && found == 'Z');
  }
  if (suits) return array;
  if (array.kind != Type::kNull) Mismatch("Bad type on operand stack", "a suitable array", array);
  return Type::kNull;
}

void MethodVerifier::AccessArray(Bytecode op) {
  const BytecodeInfo& info = InfoOf(op);
  if (op >= kIastore) Pop(op == kAastore ? types_.object() : PrimitiveType(info.pops[2]));
  Pop(Type::kInt);
  const Type array = PopArray(op);
  if (op >= kIastore) return;
  if (op != kAaload) return Push(PrimitiveType(info.pushes[0]));
  Push(array.kind == Type::kNull ? array : types_.ComponentOf(array));
}

void MethodVerifier::ShuffleStack(Bytecode op) {
  // From pop to swap: how many slots it moves or copies, and how many it passes over.
  constexpr struct {
    size_t moved, passed;
  } kShapes[] = {{1, 0}, {2, 0}, {1, 0}, {1, 1}, {1, 2}, {2, 0}, {2, 1}, {2, 2}, {1, 1}};
  const auto [moved, passed] = kShapes[op - kPop];
  std::vector<Type>& stack = frame_.stack;
  if (stack.size() < moved + passed) return Reject("Operand stack underflow");
  const size_t top = stack.size() - moved;
  const size_t bottom = top - passed;
  if (stack[top].is_half() || stack[bottom].is_half() ||
      std::count(stack.begin() + bottom, stack.end(), Type()) != 0) {
    return Reject("Bad type on operand stack: a value would be split");
  }
  if (op == kPop || op == kPop2) return stack.resize(top);
  if (op == kSwap) return std::swap(stack[top], stack[bottom]);
  const Type copy[] = {stack[top], stack.back()};
  stack.insert(stack.begin() + bottom, copy, copy + moved);
  if (stack.size() > code_.max_stack) Reject("Operand stack overflow");
}

void MethodVerifier::Return(Bytecode op) {
  const Type declared = types_.OfDescriptor(ReturnType(method_.descriptor));
  if (op == kReturn) {
    if (declared != Type()) Reject("Method expects a return value");
    if (frame_.is_this_uninitialized && method_.name == "<init>") {
      Reject("Constructor must call super() or this() before return");
    }
    return;
  }
  if (op == kAreturn ? !declared.is_reference() : declared != PrimitiveType(InfoOf(op).pops[0])) {
    return Reject("Wrong return type");
  }
  Pop(declared);
}

void MethodVerifier::AccessField(Instruction instruction) {
  const Bytecode op = instruction.op();
  const MemberRef field = pool_.MemberAt(instruction.pool_index());
  const Type type = types_.OfDescriptor(field.descriptor);
  if (op == kPutstatic || op == kPutfield) Pop(type);
  if (op == kGetfield || op == kPutfield) {
    const Type holder = types_.Named(field.class_name);
    if (types_.DimensionsOf(holder) > 0 && !infers_) Reject("An array has no fields");
    // A constructor may set its own class's fields before it calls another.
    if (op == kPutfield && !frame_.stack.empty() && frame_.stack.back().kind == Type::kUninitializedThis &&
        holder == types_.current() && types_.file().FindField(field.name, field.descriptor) != nullptr) {
      frame_.stack.back() = holder;
    }
    if (types_.ViolatesProtection(field, Pop(holder))) Reject("Bad access to protected data");
  }
  if (op == kGetstatic || op == kGetfield) Push(type);
}

void MethodVerifier::Invoke(Instruction instruction) {
  const Bytecode op = instruction.op();
  const int index = instruction.pool_index();
  const absl::string_view descriptor = pool_.DescriptorAt(index);
  arguments_.clear();
  for (absl::string_view parameter : Parameters(descriptor)) {
    arguments_.push_back(types_.OfDescriptor(parameter));
  }
  for (size_t i = arguments_.size(); i-- > 0;) Pop(arguments_[i]);

  if (op != kInvokestatic && op != kInvokedynamic) {
    const MemberRef member = pool_.MemberAt(index);
    if (IsConstructorCall(instruction)) {
      InitializeObject(member);
    } else if (op == kInvokespecial) {
      CheckSpecialCall(member, pool_.tag(index) == Tag::kInterfaceMethodref);
      Pop(types_.current());
    } else {
      const Type receiver = Pop(types_.Named(member.class_name));
      if (op == kInvokevirtual && types_.ViolatesProtection(member, receiver)) {
        Reject("Bad access to protected data");
      }
    }
  }
  if (const Type result = types_.OfDescriptor(ReturnType(descriptor)); result != Type()) Push(result);
}

void MethodVerifier::CheckSpecialCall(const MemberRef& member, bool names_interface) {
  const ClassFile& file = types_.file();
  if (member.class_name == file.name || member.class_name == file.super_name) return;
  if (infers_) {
    if (!types_.IsSuperclassOfCurrent(member.class_name)) Reject("Illegal use of nonvirtual function call");
    return;
  }
  for (const int index : file.interfaces) {
    if (pool_.ClassNameAt(index) == member.class_name) return;
  }
  if (!types_.IsAssignable(types_.current(), types_.Named(member.class_name))) {
    Reject("Bad invokespecial instruction: current class isn't assignable to reference class");
  }
  if (names_interface) {
    Reject("Bad invokespecial instruction: interface method reference is in an indirect superinterface");
  }
}

void MethodVerifier::InitializeObject(const MemberRef& constructor) {
  const Type receiver = PopSlot();
  const Type named = types_.Named(constructor.class_name);
  if (receiver.kind == Type::kUninitializedThis) {
    if (named != types_.current() && constructor.class_name != types_.file().super_name) {
      Reject("Bad <init> method call");
    }
    frame_.is_this_uninitialized = false;
    return ReplaceEverywhere(receiver, types_.current());
  }
  if (receiver.kind != Type::kUninitialized) {
    return Mismatch("Bad operand type when invoking <init>", "a new object", receiver);
  }
  if (named != ClassOperand(At(receiver.data))) Reject("Call to wrong <init> method");
  if (types_.ViolatesProtection(constructor, named)) Reject("Bad access to protected <init> method");
  ReplaceEverywhere(receiver, named);
}

void MethodVerifier::ReplaceEverywhere(Type old_type, Type new_type) {
  std::replace(frame_.stack.begin(), frame_.stack.end(), old_type, new_type);
  for (size_t i = 0; i < frame_.locals.size(); ++i) {
    if (frame_.locals[i] == old_type) SetLocal(i, new_type);
  }
}

}  // namespace fathom::bytecode::verifier
