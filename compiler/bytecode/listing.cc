#include "compiler/bytecode/listing.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/modified_utf8.h"

namespace fathom::bytecode {
namespace {

std::string ConstantText(const ConstantPool& pool, int index) {
  switch (pool.tag(index)) {
    case Tag::kInteger: return absl::StrCat(pool.IntAt(index));
    case Tag::kLong: return absl::StrCat(pool.LongAt(index));
    case Tag::kFloat: return absl::StrCat(pool.FloatAt(index));
    case Tag::kDouble: return absl::StrCat(pool.DoubleAt(index));
    case Tag::kString: return absl::StrCat("\"", absl::Utf8SafeCEscape(pool.StringAt(index)), "\"");
    case Tag::kClass: return ExternalName(pool.ClassNameAt(index));
    case Tag::kMethodType: return std::string(pool.MethodTypeAt(index));
    case Tag::kMethodHandle: return ConstantText(pool, pool.MethodHandleAt(index).member_index);
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: return absl::StrCat(pool.DynamicAt(index).name, " ", pool.DescriptorAt(index));
    case Tag::kFieldref:
      return absl::StrCat(ExternalName(pool.MemberAt(index).class_name), ".", pool.MemberAt(index).name);
    case Tag::kMethodref:
    case Tag::kInterfaceMethodref: {
      const MemberRef member = pool.MemberAt(index);
      return absl::StrCat(ExternalName(member.class_name), "::", member.name, member.descriptor);
    }
    default: return absl::StrCat("#", index);
  }
}

std::string SwitchText(SwitchView view) {
  std::string text;
  for (int i = 0; i < view.case_count(); ++i) absl::StrAppend(&text, view.key(i), ": ", view.target(i), ", ");
  return absl::StrCat(text, "default: ", view.default_target());
}

std::string OperandText(const Code& code, Instruction instruction) {
  const Bytecode op = instruction.op();
  if (Has(op, kUsesPool)) return ConstantText(*code.pool, instruction.pool_index());
  if (Has(op, kBranches)) return absl::StrCat(instruction.branch_target());
  if (Has(op, kSwitches)) return SwitchText(instruction.switch_view());
  if (op == Bytecode::kIinc) return absl::StrCat(instruction.local_index(), ", ", instruction.increment());
  if (op == Bytecode::kNewarray) return JavaKindName(instruction.element_kind());
  return absl::StrCat(Has(op, kReadsLocal | kWritesLocal) ? instruction.local_index()
                                                          : instruction.immediate());
}

}  // namespace

std::string InstructionText(const Code& code, Instruction instruction) {
  const char* const name = NameOf(instruction.op());
  return instruction.length() == 1
             ? name
             : ModifiedUtf8ToUtf8(absl::StrCat(name, " ", OperandText(code, instruction)));
}

}  // namespace fathom::bytecode
