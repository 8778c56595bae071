// Fuses `new StringBuilder().append(a).append(b).toString()` into one step that makes no builder.
//
// The operands must be computed with no side effect, so that any failed bet can restart at the `new`.

#include <optional>

#include "absl/container/inlined_vector.h"
#include "compiler/host/options.h"
#include "compiler/parse/intrinsic_expander.h"
#include "compiler/parse/method_parser.h"

namespace fathom::parse {
namespace {

using bytecode::Bytecode;
using bytecode::Instruction;

constexpr absl::string_view kBuilder = "java/lang/StringBuilder";
// Each is expanded inline.
constexpr int kMostPieces = 16;

// The descriptor of a call of the builder's method of that name, or nothing.
absl::string_view BuilderCall(const bytecode::Code& code, Instruction instruction, absl::string_view name) {
  if (instruction.op() != Bytecode::kInvokevirtual && instruction.op() != Bytecode::kInvokespecial) return {};
  const bytecode::MemberRef member = code.pool->MemberAt(instruction.pool_index());
  return member.class_name == kBuilder && member.name == name ? member.descriptor : absl::string_view();
}

// The kind of piece that the instruction appends, or kVoid.
JavaKind AppendedKind(const bytecode::Code& code, Instruction instruction) {
  const absl::string_view descriptor = BuilderCall(code, instruction, "append");
  for (absl::string_view start : {"(Ljava/lang/String;)", "(C)", "(I)", "(J)"}) {
    if (descriptor.substr(0, start.size()) == start) return KindOfDescriptor(start[1]);
  }
  return JavaKind::kVoid;
}

// How many values an instruction with no side effect pops. It pushes one.
std::optional<int> OperandCount(Instruction instruction) {
  const Bytecode op = instruction.op();
  if (op == Bytecode::kGetstatic || (op >= Bytecode::kAconstNull && op <= Bytecode::kAload3)) return 0;
  if (op == Bytecode::kGetfield || op == Bytecode::kArraylength || op == Bytecode::kCheckcast) return 1;
  const bool computes = (op >= Bytecode::kIaload && op <= Bytecode::kSaload) ||
                        (op >= Bytecode::kIadd && op <= Bytecode::kI2s && op != Bytecode::kIinc);
  if (!computes) return std::nullopt;
  return static_cast<int>(absl::string_view(InfoOf(op).pops).size());
}

struct Chain {
  int first_operand_bci;
  int to_string_bci;
};

std::optional<Chain> FindChain(const bytecode::Code& code, Instruction start, int end_bci) {
  if (code.pool->ClassNameAt(start.pool_index()) != kBuilder || start.next_bci() + 1 >= end_bci) {
    return std::nullopt;
  }
  if (Instruction(code.bytes, start.next_bci()).op() != Bytecode::kDup) return std::nullopt;
  const Instruction constructor(code.bytes, start.next_bci() + 1);
  if (BuilderCall(code, constructor, "<init>") != "()V") return std::nullopt;

  int pieces = 0;
  int values_above_builder = 0;
  for (Instruction instruction : bytecode::BytecodeStream(code.bytes, constructor.next_bci(), end_bci)) {
    if (const std::optional<int> popped = OperandCount(instruction);
        popped.has_value() && *popped <= values_above_builder) {
      values_above_builder += 1 - *popped;
    } else if (values_above_builder == 1 && AppendedKind(code, instruction) != JavaKind::kVoid &&
               ++pieces <= kMostPieces) {
      values_above_builder = 0;
    } else if (values_above_builder == 0 &&
               BuilderCall(code, instruction, "toString") == "()Ljava/lang/String;") {
      return Chain{constructor.next_bci(), instruction.bci()};
    } else {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace

int MethodParser::FuseConcatenation(Instruction start) {
  if (!kit_.is_optimizing() || !kit_.graph().options().fuse_concatenation ||
      builder_.intrinsics() == nullptr) {
    return start.bci();
  }
  const std::optional<Chain> chain = FindChain(code_, start, block_->end);
  if (!chain.has_value()) return start.bci();
  MoveTo(start.bci());
  const std::optional<host::CallLink> to_string = kit_.host().ResolveCall(method_, chain->to_string_bci);
  if (!to_string.has_value() || !kit_.CanBet(host::Failure::kIntrinsic)) return start.bci();

  fused_state_ = CaptureState(host::Resume::kReexecute);
  absl::InlinedVector<StringPiece, kMostPieces> pieces;
  for (Instruction instruction :
       bytecode::BytecodeStream(code_.bytes, chain->first_operand_bci, chain->to_string_bci)) {
    if (kit_.is_dead()) break;
    if (const JavaKind kind = AppendedKind(code_, instruction); kind != JavaKind::kVoid) {
      pieces.push_back({frame_.Pop(), kind});
    } else {
      ParseInstruction(instruction);
    }
  }
  if (!kit_.is_dead()) {
    MoveTo(start.bci());
    kit_.Note({.topic = ir::Remark::Topic::kAllocation,
               .is_applied = true,
               .message = "the concatenation needs no StringBuilder"});
    Push(builder_.intrinsics()->Concatenate(kit_, *to_string->method, pieces));
  }
  fused_state_ = nullptr;
  return Instruction(code_.bytes, chain->to_string_bci).next_bci();
}

}  // namespace fathom::parse
